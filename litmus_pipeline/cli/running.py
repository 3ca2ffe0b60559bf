"""`litmus run` and `litmus publish`."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from litmus_pipeline.cli.alerts import alerting
from litmus_pipeline.cli.options import AgainOption, LabOption, StudiesArgument
from litmus_pipeline.cli.progress import describe, progress_bar
from litmus_pipeline.collecting.collector import Collector, RunOptions, collecting
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab import drafts
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations.alerts import conditions, post
from litmus_pipeline.orchestration import commands
from litmus_pipeline.orchestration.cluster import require_extra
from litmus_pipeline.publishing.site_folder import refuse_foreign_site
from litmus_pipeline.studies.loading import open_lab


def run(
    studies: StudiesArgument = None,
    max_usd: Annotated[float | None, Option(metavar="X", min=0, help="The most that this command may spend.")] = None,
    again: AgainOption = False,
    cluster: Annotated[bool, Option("--cluster", help="Use the lab's workers. See `litmus cluster`.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Ask what is due, resume what is unfinished, and publish. A second call asks nothing, unless --again."""
    if max_usd is not None and not math.isfinite(max_usd):
        raise BadInput("--max-usd needs an amount in US dollars, such as 2.50.")
    with alerting(lab):
        opened = drafts.release(open_lab(lab, tolerant=True), studies or ())
        _warn(opened.notices_of(studies))
        run_lab(opened, RunOptions(studies or (), again, max_usd), cluster=cluster)


def run_lab(lab: Lab, options: RunOptions, *, cluster: bool = False) -> None:
    with _despite_invalid_studies(lab), progress_bar() as watcher, collecting(lab, options, watcher) as collector:
        with (_on_cluster if cluster else _here)(collector) as run_jobs:
            try:
                _warn(run_jobs())
            finally:
                _summarise(report := collector.report, options)
        _published(lab)
    if report.unsent or report.stops:
        raise Exit(2 if report.bad_input else 1)


@contextmanager
def _here(collector: Collector) -> Iterator[Callable[[], list[str]]]:
    _prepare(collector)
    yield lambda: commands.run(collector, second_process=True)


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


def publish(
    full: Annotated[bool, Option("--full", help="Ignore every cache, and hash every file.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Rebuild the site from the lab's files. This makes no call and runs no model's code."""
    with alerting(lab), _despite_invalid_studies(opened := open_lab(lab, tolerant=True)):
        with collecting(opened, RunOptions()) as collector:
            refuse_foreign_site(opened)
            _warn(commands.publish(opened, collector.day, full=full))
        _published(opened)


def _warn(lines: list[str]) -> None:
    for line in lines:
        say(line, "yellow")


@contextmanager
def _despite_invalid_studies(lab: Lab) -> Iterator[None]:
    """Do the work for the valid studies. Then name the others' faults, last so that they are seen, and exit with 2."""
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
    if lab.invalid:
        raise Exit(2)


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
