"""The progress bar: asks, errors, spend and time left."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from litmus_pipeline.collecting.executor.report import Report, Watcher
from litmus_pipeline.common.terminal import err, plain, say

LINE_EVERY_S = 30
_BAR_WIDTH = 20


@contextmanager
def progress_bar() -> Iterator[Watcher]:
    """A live bar on a terminal or in a notebook; in a log, a plain line every half minute."""
    if err.is_jupyter:
        yield _NotebookBar()
        return
    if not err.is_interactive:
        yield _Lines()
        return
    columns = (BarColumn(), TextColumn("{task.description}", markup=False), TimeRemainingColumn(), TextColumn("left"))
    # Standard output is left alone: it may be a pipe that is waiting for results.
    with Progress(*columns, console=err, transient=True, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task("", visible=False)

        def watch(report: Report) -> None:
            done = report.replies + report.errors
            bar.update(task, description=describe(report), completed=done, total=done + report.unsent, visible=True)

        yield watch


def describe(report: Report) -> str:
    done = report.replies + report.errors - report.programs_run
    asks = report.replies + report.errors + report.unsent - report.programs
    programs = f"{report.programs_run:,} of {report.programs:,} solutions run" if report.programs else ""
    if programs and not asks:
        return programs
    errors = f"{report.errors:,} error{'' if report.errors == 1 else 's'}"
    spend = f"${report.spent_usd:,.4f} spent"
    if report.unknown_costs:
        spend = f"{spend} + {report.unknown_costs:,} of unknown cost" if report.spent_usd else "cost unknown"
    limits = f", {report.rate_limits:,} rate-limited" if report.rate_limits else ""
    paused = f"; waiting for {', '.join(report.paused)} to answer again" if report.paused else ""
    batched = f"; {report.batched:,} in open batches" if report.batched else ""
    return f"{done:,} of {asks:,} asks, {errors}{limits}, {spend}{paused}{batched}" + (programs and f"; {programs}")


class _NotebookBar:
    """One line that is written over. Rich's own bar would need the notebook to have widgets."""

    def __init__(self) -> None:
        self._line = ""

    def __call__(self, report: Report) -> None:
        done = report.replies + report.errors
        filled = _BAR_WIDTH * done // max(done + report.unsent, 1)
        line = f"{'█' * filled}{'░' * (_BAR_WIDTH - filled)} {plain(describe(report))}"
        if line != self._line:
            print("\r" + line.ljust(len(self._line)), end="", flush=True)
            self._line = line


class _Lines:
    def __init__(self) -> None:
        self._started = self._shown = 0.0

    def __call__(self, report: Report) -> None:
        now = time.monotonic()
        if not self._started:  # the clock starts with the asking
            self._started = self._shown = now
        if now - self._shown < LINE_EVERY_S:
            return
        self._shown = now
        done = report.replies + report.errors
        has_pace = done and not report.batched
        left = f", about {(now - self._started) * report.unsent / done / 60:.1f} min left" if has_pace else ""
        say(describe(report) + left)
