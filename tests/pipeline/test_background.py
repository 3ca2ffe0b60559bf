"""`litmus run` as a real process: it asks while a second process loads the pipeline, and skips a needless build."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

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
        [pipeline] = children(command.pid)
        yield command, pipeline, gate
        gate.open()
        command.kill()


def test_a_killed_command_leaves_no_process_behind(asking):
    command, pipeline, _ = asking
    until(lambda: children(pipeline))
    [checks] = children(pipeline)
    command.kill()
    until(lambda: has_ended(pipeline) and has_ended(checks))


def test_replies_are_kept_when_the_pipelines_process_dies(asking, tmp_path, provider):
    command, pipeline, gate = asking
    os.kill(pipeline, signal.SIGKILL)
    gate.open()
    output = command.communicate()[0]
    assert (command.returncode, "Every reply is kept" in output, "Traceback" in output) == (1, True, False)
    assert litmus(tmp_path, "run").exit_code == 0
    assert len(table(tmp_path, "daily", "answers")) == len(provider.requests) == 4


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
