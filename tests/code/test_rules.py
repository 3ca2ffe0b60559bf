"""Tasks, plans and verdicts, without a lab."""

import json
from datetime import date

import pytest

from litmus_pipeline.config.models import Member
from litmus_pipeline.config.readers.folder import Folder
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.gate.configs import remove_private
from litmus_pipeline.kinds.code import KIND
from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.kinds.code.tasks import Task
from litmus_pipeline.kinds.code.verdicts import Verdict
from litmus_pipeline.kinds.columns import questions_by
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call

RUN = Run(id="run", study="s", day=date(2026, 1, 5), config="", seed=1)
TASK = {
    "id": "double",
    "text": "Double it.",
    "entry_point": "double",
    "tests": "assert double(21) == 42",
    "reference": "double = lambda hidden: hidden * 2",
}
PROBLEM = {
    "task_id": "Own/0",
    "prompt": 'import math\n\ndef root(n):\n    """The square root."""\n',
    "entry_point": "root",
    "canonical_solution": "    return math.sqrt(n)\n",
    "test": "def check(candidate):\n    assert candidate(81) == 9\n",
    "more_inputs": [[144]],
}
SOLUTION = "```python\ndef double(n):\n    return n + n\n```"


def study_of(*tasks, **settings):
    roster = {name: Member(route="r", id=name, api="simulated") for name in "ab"}
    return CodeStudy(kind="code", name="s", models=["a", "b"], roster=roster, tasks=tasks or [TASK], **settings)


def reply(name, text=SOLUTION, outcome="reply"):
    slot = {"study": "s", "run": "run", "role": "answer", "item": "double", "model": "a", "route": "r"}
    return Call(id=name, day=RUN.day, text=text, outcome=outcome, **slot)


def executed(study, call, text):
    (program,) = KIND.programs(study, RUN, [call])
    return Call.of(program.slot, RUN.day, text=text, outcome="reply", model_id="wasm")


def verdicts(study, *calls):
    return [(row.verdict, row.failure) for row in KIND.score(study, RUN, calls) if isinstance(row, Verdict)]


def test_every_model_gets_the_same_prompt_and_nothing_hidden():
    study = study_of(TASK, {**TASK, "id": "old", "retired": True}, repeats=2)
    asks = list(KIND.plan(study, RUN, None))
    assert [(ask.slot.model, ask.slot.repeat) for ask in asks] == [("a", 0), ("a", 1), ("b", 0), ("b", 1)]
    assert {ask.messages[0].content for ask in asks} == {f"Double it.\n\n{study.instruction}"}
    assert not any("hidden" in text for ask in asks for text in ask.rehearsal)


def test_a_bug_fix_task_shows_its_code_which_is_part_of_its_wording():
    study = study_of({**TASK, "buggy": "double = abs\n"})
    assert "Double it.\n\n```python\ndouble = abs\n```\n\n" in study.prompt(study.tasks[0])
    assert study.tasks[0].wording() != Task(**TASK).wording()


def test_a_further_column_is_kept_for_split_by_and_published_only_if_named():
    study = study_of(TASK | {"level": "easy"}, PROBLEM | {"level": "hard"})
    assert questions_by(study, "level") == {"easy": [study.tasks[0].id], "hard": [study.tasks[1].id]}
    remove_private(study, fields := study.model_dump(mode="json"), costs=True, columns=["level"])
    assert fields["tasks"][1].keys() - Task.model_fields.keys() == {"level"}


def test_the_dump_holds_only_fingerprints_and_gives_the_same_verdicts():
    study = study_of(TASK, PROBLEM)
    dump = study.model_dump_json()
    for hidden in ("double(21)", "hidden * 2", "math.sqrt", "candidate(81)"):
        assert hidden not in dump
    logged = CodeStudy.model_validate_json(dump)
    assert logged.model_dump_json() == dump
    assert verdicts(logged, reply("1"), executed(study, reply("1"), "pass")) == [("pass", None)]


def test_verdicts():
    study = study_of()
    calls = [
        reply("1"),
        executed(study, reply("1"), "fail: timeout"),
        reply("2"),
        reply("3", ""),
        reply("4", "", "error"),
    ]
    assert verdicts(study, *calls) == [("fail", "timeout"), ("pending", None), ("fail", "no_code")]
    assert [program.slot.about for program in KIND.programs(study, RUN, calls)] == ["1", "2"]


@pytest.mark.parametrize("changed", [study_of({**TASK, "tests": "assert double(0) == 0"}), study_of(cpu_s=2)])
def test_new_tests_or_limits_set_old_verdicts_aside(changed):
    old = executed(study_of(), reply("1"), "pass")
    assert verdicts(changed, reply("1"), old) == [("pending", None)]
    assert executed(changed, reply("1"), "pass").slot != old.slot
    assert KIND.rules(changed) != KIND.rules(study_of())


def test_a_reply_that_does_not_define_the_function_is_other():
    assert [KIND.parse(study_of(), reply("1", text)) for text in (SOLUTION, "I cannot.")] == ["CODE", "OTHER"]


def test_humanevals_format_is_read_as_it_is(tmp_path, best):
    (tmp_path / "problems.jsonl").write_text(json.dumps(PROBLEM))
    study = study_of(*Folder(tmp_path).rows("problems.jsonl", Task))
    assert PROBLEM["prompt"] in study.prompt(study.tasks[0])
    results = [(each.must_pass, best.run(each.code, each.tests, 5).failure) for each in KIND.references(study)]
    assert results == [(True, None), (False, "assertion")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({**TASK, "solution": "x"}, "unknown column 'solution'"),
        ({**TASK, "tests": "assert ("}, "the tests of task 'double' are not Python"),
        ({**TASK, "tests": ""}, "task 'double' has no tests"),
        ({**TASK, "entry_point": "double()"}, "entry_point has the wrong form"),
        ({**PROBLEM, "test": None}, "HumanEval's format, but this one has no 'test'"),
    ],
)
def test_a_bad_task_is_named_with_its_line(tmp_path, row, message):
    (tmp_path / "tasks.jsonl").write_text(f"{json.dumps(TASK | {'id': 'first'})}\n{json.dumps(row)}\n")
    with pytest.raises(BadInput, match=f"tasks.jsonl:2: .*{message}"):
        KIND.check(study_of(*Folder(tmp_path).rows("tasks.jsonl", Task)))


def test_a_vendors_figure_names_a_model_of_the_study():
    with pytest.raises(BadSetting, match="'c' is not a model of this study"):
        KIND.check(study_of(vendor_reported=[{"model": "c", "benchmark": "B", "percent": 9, "source": "A card"}]))
