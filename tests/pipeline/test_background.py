"""`litmus run` as a real process: it asks while a worker loads what publishing needs, and skips a needless build."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest

from litmus_pipeline.resources.instance import dagster_home
from tests.executor.world import Gate, until
from tests.support.labs import COMMAND, litmus, small_ledger, table

pytestmark = pytest.mark.slow


def started(root):
    return subprocess.Popen([*COMMAND, "run"], cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def children(pid):
    return [int(each) for path in Path(f"/proc/{pid}/task").glob("*/children") for each in path.read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.fixture
def asking(tmp_path, provider):
    """The command with its four calls in flight, and the pipeline's process."""
    provider.respond = gate = Gate()
    with started(small_ledger(tmp_path, provider.url, 1, 4)) as command:
        gate.holding(4)
        [pipeline] = (
            pid for pid in children(command.pid) if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()
        )
        yield command, pipeline, gate
        gate.open()
        command.kill()


def test_a_killed_command_leaves_no_process_behind(asking):
    command, _, _ = asking
    processes = children(command.pid)
    command.kill()
    until(lambda: all(map(has_ended, processes)))


def test_ctrl_c_while_the_worker_publishes_stops_it_and_is_logged(asking, tmp_path):
    command, pipeline, gate = asking
    gate.open()
    until((tmp_path / "data" / "redacted" / "runs").exists)
    command.send_signal(signal.SIGINT)
    output = command.communicate()[0]
    assert (command.returncode, "was interrupted" in output, "Traceback" in output) == (1, True, False), output
    assert has_ended(pipeline)
    assert not (tmp_path / "site").exists()
    with dg.DagsterInstance.from_config(str(dagster_home(tmp_path))) as instance:
        assert all(run.is_finished for run in instance.get_runs())


def test_replies_are_kept_when_the_pipelines_process_dies(asking, tmp_path, provider):
    command, pipeline, gate = asking
    os.kill(pipeline, signal.SIGKILL)
    gate.open()
    output = command.communicate()[0]
    assert (command.returncode, "Every reply is kept" in output, "Traceback" in output) == (1, True, False)
    assert litmus(tmp_path, "run").exit_code == 0
    assert len(table(tmp_path, "daily", "answers")) == len(provider.requests) == 4


def test_the_worker_imports_no_file_of_the_users_and_ends_without_a_word(tmp_path, provider):
    root = small_ledger(tmp_path, provider.url, 1, 1)
    (root / "signal.py").write_text("raise SystemExit('imported')")
    done = subprocess.run([Path(sys.executable).with_name("litmus"), "run"], cwd=root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_ctrl_c_lets_the_calls_in_flight_finish(asking, tmp_path, provider):
    command, pipeline, gate = asking
    command.send_signal(signal.SIGINT)
    gate.open()
    assert "Traceback" not in command.communicate()[0]
    until(lambda: has_ended(pipeline))
    assert litmus(tmp_path, "run").exit_code == 0
    assert len(table(tmp_path, "daily", "answers")) == len(provider.requests) == 4


def test_a_build_is_skipped_only_while_nothing_has_changed(tmp_path, provider):
    def loads_dagster(command):
        environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = subprocess.run([*COMMAND, command], cwd=root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]
        return "dagster" in done.stderr

    root = small_ledger(tmp_path, provider.url, 1, 4)
    assert [loads_dagster(command) for command in ("run", "run", "publish")] == [True, False, False]

    (root / "site/data/daily/totals.csv").unlink()
    assert litmus(root, "run").exit_code == 0
    assert (root / "site/data/daily/totals.csv").is_file()

    (root / "articles").mkdir()
    (article := root / "articles/bad.md").write_text("No front matter.")
    assert [litmus(root, "publish").exit_code for _ in range(2)] == [2, 2]
    article.unlink()
    assert litmus(root, "publish").exit_code == 0

    original = next(path for path in root.glob("data/raw/runs/*/*.jsonl") if "plan" not in path.name)
    original.chmod(0o600)
    original.write_bytes(original.read_bytes().replace(b"YES", b"YEZ"))
    result = litmus(root, "publish")
    assert (result.exit_code, original.name in result.output) == (1, True)
