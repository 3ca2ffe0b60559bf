"""A run and a publish from end to end, for the commands and for Python: drafts, the lock, progress and alerts."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from litmus_pipeline.collecting.collector import Collector, RunOptions, collecting
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.collecting.progress import describe, progress_bar
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations.alerts import conditions, post, send_due
from litmus_pipeline.operations.settings import operated_lab
from litmus_pipeline.orchestration import commands
from litmus_pipeline.orchestration.cluster import require_extra
from litmus_pipeline.publishing.site_folder import refuse_foreign_site
from litmus_pipeline.studies import drafts
from litmus_pipeline.studies.loading import load_lab


@dataclass(frozen=True)
class PublishResult:
    """A site that has been published."""

    site: Path
    warnings: list[str]  # those of the checks
    invalid: dict[str, str]  # the fault of each study that was left out because its files are not valid

    @property
    def exit_status(self) -> int:
        """The command's: 0 done, 1 incomplete, 2 bad input."""
        return 2 if self.invalid else 0

    @property
    def complete(self) -> bool:
        """Whether nothing was left out or left unsent."""
        return not self.exit_status


@dataclass(frozen=True)
class RunResult(PublishResult):
    """The site, and what the calls before it came to."""

    calls: Report

    @property
    def exit_status(self) -> int:
        if self.invalid or self.calls.bad_input:
            return 2
        return 1 if self.calls.unsent or self.calls.stops else 0


def run_studies(root: Path, options: RunOptions, *, cluster: bool = False, second_process: bool = False) -> RunResult:
    """Release the drafts that this run may, ask what is due, publish, and send the alerts."""
    if options.max_usd is not None and not 0 <= options.max_usd < math.inf:
        raise BadInput("--max-usd needs an amount in US dollars, such as 2.50.")
    with _alerting(root):
        lab = drafts.release(load_lab(root, tolerant=True), options.studies)
        _warn(lab.notices_of(options.studies))
        return ask_and_publish(lab, options, cluster=cluster, second_process=second_process)


def ask_and_publish(lab: Lab, options: RunOptions, *, cluster: bool = False, second_process: bool = False) -> RunResult:
    """`second_process` is only for the command line: a new process would run a user's script again from its top."""
    with _despite_invalid_studies(lab), progress_bar() as watcher, collecting(lab, options, watcher) as collector:
        with _on_cluster(collector) if cluster else _here(collector, second_process) as run_jobs:
            try:
                _warn(warnings := run_jobs())
            finally:
                _summarise(report := collector.report, options)
        _published(lab)
    return RunResult(lab.site, warnings, _faults(lab), report)


def publish_studies(root: Path, *, full: bool = False) -> PublishResult:
    """Rebuild the site from the lab's files, and send the alerts."""
    with _alerting(root), _despite_invalid_studies(lab := load_lab(root, tolerant=True)):
        with collecting(lab, RunOptions()) as collector:
            refuse_foreign_site(lab)
            _warn(warnings := commands.publish(lab, collector.day, full=full))
        _published(lab)
    return PublishResult(lab.site, warnings, _faults(lab))


@contextmanager
def _here(collector: Collector, second_process: bool) -> Iterator[Callable[[], list[str]]]:
    _prepare(collector)
    yield lambda: commands.run(collector, second_process=second_process)


@contextmanager
def _on_cluster(collector: Collector) -> Iterator[Callable[[], list[str]]]:
    require_extra()
    from litmus_pipeline.orchestration.cluster.leader import leading

    with leading(collector) as leader:
        _prepare(collector)
        yield leader.run_jobs


def _prepare(collector: Collector) -> None:
    """Refuse bad input before the slow imports."""
    refuse_foreign_site(collector.lab)
    collector.prepare()


@contextmanager
def _alerting(root: Path) -> Iterator[None]:
    """Post the block's failure, if it fails, and then send the alerts that are due."""
    lab = operated_lab(root)
    try:
        yield
    except Exception as error:
        post(lab, conditions.failure(lab, error))
        raise
    finally:
        try:
            faults = send_due(lab)
        except (BadInput, OSError) as error:  # must not hide the block's own outcome
            faults = [f"Alerts could not be sent: {error}"]
        _warn(faults)


@contextmanager
def _despite_invalid_studies(lab: Lab) -> Iterator[None]:
    """Do the work for the valid studies. Then name the others' faults, last so that they are seen."""
    post(lab, *conditions.invalid_studies(lab))
    stopped_by = None
    try:
        yield
    except BadInput as error:
        stopped_by = error
        raise
    finally:
        for name, fault in lab.invalid.items():
            if fault is not stopped_by:
                say(f"Study {name} was left out. {fault}", "red")


def _faults(lab: Lab) -> dict[str, str]:
    return {name: str(fault) for name, fault in lab.invalid.items()}


def _warn(lines: Iterable[str]) -> None:
    for line in lines:
        say(line, "yellow")


def _summarise(report: Report, options: RunOptions) -> None:
    if report.replies or report.errors or report.unsent:
        asking = f", in {report.asking_s:.1f} s of asking" if report.requests else ""
        show(f"Done: {describe(report)}{asking}.")
    elif not report.stops:
        show("Nothing was due.")
    for note in report.notes:
        say(note)
    if report.unsent:
        say(f"Incomplete: {report.unsent:,} unsent.", "yellow")
    for stop in report.stops:
        say(stop, "yellow")
    if options.again and report.unsent:
        say("To finish this run, leave out --again: it would also start, and pay for, a further one.", "yellow")


def _published(lab: Lab) -> None:
    for line in drafts.why_private(lab):
        say(line)
    show(f"Published {lab.site / 'index.html'}")
