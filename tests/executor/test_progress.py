import io
import os
import pty
import subprocess
import sys

import pytest
from rich.console import Console

from litmus_pipeline.collecting import progress
from litmus_pipeline.collecting.executor import Report
from tests.executor.world import asks, lab_at, run


@pytest.mark.parametrize(
    ("report", "words"),
    [
        (Report(replies=1499, errors=1, unsent=500, spent_usd=1.5), "1,500 of 2,000 asks, 1 error, $1.5000 spent"),
        (Report(replies=2, unknown_costs=2), "2 of 2 asks, 0 errors, cost unknown"),
        (Report(replies=2, unknown_costs=1, spent_usd=1), "2 of 2 asks, 0 errors, $1.0000 spent + 1 of unknown cost"),
        (Report(unsent=9, rate_limits=4), "0 of 9 asks, 0 errors, 4 rate-limited, $0.0000 spent"),
        (Report(unsent=9, paused=["a"]), "0 of 9 asks, 0 errors, $0.0000 spent; waiting for a to answer again"),
        (Report(replies=3, programs=3, programs_run=3), "3 of 3 solutions run"),
        (Report(replies=2, programs=1, programs_run=1), "1 of 1 asks, 0 errors, $0.0000 spent; 1 of 1 solutions run"),
    ],
)
def test_the_line_gives_asks_errors_and_spend(report, words):
    assert progress.describe(report) == words


def test_a_terminal_gets_a_bar(tmp_path, provider, monkeypatch):
    screen = io.StringIO()
    monkeypatch.setattr(progress, "err", Console(file=screen, force_terminal=True, force_interactive=True, width=120))
    with progress.progress_bar() as watcher:
        run(lab_at(tmp_path, provider.url), asks(3), watcher=watcher)
    assert "3 of 3 asks, 0 errors, $0.0030 spent" in screen.getvalue()


def test_a_log_gets_plain_lines_and_not_many(capsys, monkeypatch):
    monkeypatch.setattr(progress, "LINE_EVERY_S", 3600)
    with progress.progress_bar() as watcher:
        watcher(Report(unsent=2))
        monkeypatch.setattr(progress, "LINE_EVERY_S", 0)
        watcher(Report(replies=1, unsent=1))
    printed = capsys.readouterr()
    (line,) = printed.err.splitlines()
    assert line.startswith("1 of 2 asks, 0 errors, $0.0000 spent, about ")
    assert printed.out == ""


def test_a_result_erases_the_bar_before_it_is_printed():
    script = (
        "from litmus_pipeline.collecting.progress import Report, progress_bar\n"
        "import litmus_pipeline.common.terminal as t\n"
        "with progress_bar() as watch: watch(Report(unsent=2)); t.say('A note.'); t.show('Done.')"
    )
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", script], stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    printed = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    assert b"\x1b[2KDone." in printed
