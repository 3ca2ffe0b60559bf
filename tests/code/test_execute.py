import json
import os
from dataclasses import replace

import pytest

from litmus_pipeline.collecting import solutions
from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.base import Program
from litmus_pipeline.kinds.code import KIND
from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.types import Slot
from litmus_pipeline.sandbox.process import Sandbox

TASKS = """\
- id: double
  entry_point: double
  text: Double it.
  tests: assert double(4) == 8
  reference: "double = lambda n: n * 2"
- id: halve
  entry_point: halve
  text: Mend it.
  buggy: "halve = lambda n: n // 2"
  tests: |
    assert halve(4) == 2
    assert halve(5) == 2.5, "odd numbers"
  reference: "halve = lambda n: n / 2"
"""


def program(item, code, **changes):
    return replace(Program(Slot("s", "run", "execution", item, "m", "r"), code, "assert x == 1", 60), **changes)


def records(lab):
    return {record.slot.item: record for part in lab.archive.segments["run"] for record in lab.archive.originals(part)}


def check(folder, tasks):
    (folder / "tasks.yaml").write_text(tasks)
    (folder / "study.yaml").write_text("{kind: code, models: [m], tasks: tasks.yaml}")
    study = read_yaml(folder / "study.yaml").validate(CodeStudy).model_copy(update={"name": "s"})
    solutions.check_references(Lab(folder, LabSettings(), {"s": study}), list(KIND.references(study)))


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.delenv("LITMUS_SANDBOX", raising=False)
    return Lab(tmp_path, LabSettings())


def test_each_result_is_one_sealed_record_that_names_its_sandbox(lab, best, wasm):
    report = solutions.run_programs(lab, [program("right", "x = 1"), program("wrong", "x = 2", sandbox="wasm")])
    right, wrong = records(lab)["right"], records(lab)["wrong"]
    assert (report.replies, report.unsent, report.stops) == (2, 0, [])
    assert right.request == {
        "sandbox": best.name,
        "code_sha256": sha256(b"x = 1"),
        "tests_sha256": sha256(b"assert x == 1"),
        "cpu_s": 60,
    }
    assert json.loads(right.attempts[0].body)["verdict"] == "pass"
    assert (wrong.request["sandbox"], json.loads(wrong.attempts[0].body)["failure"]) == ("wasm", "assertion")


def test_the_variable_overrides_the_setting(lab, wasm, monkeypatch):
    monkeypatch.setenv("LITMUS_SANDBOX", "wasm")
    solutions.run_programs(lab, [program("right", "x = 1", sandbox="bubblewrap")])
    assert records(lab)["right"].model_id == "wasm"


def test_a_missing_sandbox_settles_nothing(lab, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    report = solutions.run_programs(lab, [program("right", "x = 1", sandbox="bubblewrap")])
    assert (report.replies, report.unsent, records(lab)) == (0, 1, {})
    assert "bubblewrap does not work here" in report.stops[0]


def test_a_fault_of_the_runner_is_not_a_failure(lab, monkeypatch):
    broken = Sandbox("broken", ("/bin/sh", "-c", "echo out of namespaces >&2"))
    monkeypatch.setattr(solutions, "open_sandbox", lambda name: broken)
    report = solutions.run_programs(lab, [program("a", "x = 1"), program("b", "x = 2")])
    assert (report.unsent, records(lab)) == (2, {})
    assert "2 of the solutions (out of namespaces)" in report.stops[0]


def test_ctrl_c_keeps_what_finished_and_blames_nobody_for_the_rest(lab):
    def interrupt(report):
        if report.replies:
            raise KeyboardInterrupt

    programs = [program("quick", "x = 1"), *(program(f"slow-{n}", "while True: pass") for n in range(3))]
    report = solutions.run_programs(lab, programs, interrupt)
    assert (report.interrupted, report.replies, report.unsent, report.stops) == (True, 1, 3, [])
    assert list(records(lab)) == ["quick"]


def test_a_failing_reference_is_named_with_its_line(tmp_path):
    with pytest.raises(BadInput, match=r"tasks.yaml:6: the reference solution of task 'halve'.*line 2.*odd numbers"):
        check(tmp_path, TASKS.replace("n / 2", "n >> 1"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "tests: assert double(4) == 8",
            "tests: 'def check(): assert double(4) == 8'",
            ":1: the tests of task 'double'",
        ),
        ("n // 2", "n * 0.5", ":6: the tests of task 'halve'"),
    ],
)
def test_tests_that_cannot_fail_are_refused(tmp_path, old, new, message):
    with pytest.raises(BadInput, match=f"{message} pass although nothing was solved"):
        check(tmp_path, TASKS.replace(old, new))


def test_checked_references_run_again_only_when_they_change(tmp_path, monkeypatch):
    check(tmp_path, TASKS)
    monkeypatch.setattr(solutions, "open_sandbox", lambda name: Sandbox("broken", ("/bin/sh", "-c", "exit 1")))
    check(tmp_path, TASKS)
    with pytest.raises(BadInput, match="cannot be tried"):
        check(tmp_path, TASKS.replace("== 8", "== 4 + 4"))
