"""`litmus run` and `litmus publish`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from litmus_pipeline.checks import expectations
from litmus_pipeline.cli.alerts import alerting
from litmus_pipeline.cli.options import AgainOption, LabOption, StudiesArgument
from litmus_pipeline.cli.progress import describe, progress_bar
from litmus_pipeline.collecting.collector import Order
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.orchestration.cluster import require_extra

if TYPE_CHECKING:
    from litmus_pipeline.lab.folder import Lab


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
        (_run_on_cluster if cluster else run_lab)(open_lab(lab), Order(studies or (), again, max_usd))


def run_lab(lab: "Lab", order: Order) -> None:
    from litmus_pipeline.resources.stages import open_stages

    with progress_bar() as watcher, open_stages(lab, order, watcher) as stages:
        stages.collector.prepare()
        expectations.start()
        from litmus_pipeline.orchestration import pipeline

        try:
            pipeline.run(stages)
        finally:
            _summarise(report := stages.collector.report, order)
    _conclude(lab, report)


def _run_on_cluster(lab: "Lab", order: Order) -> None:
    require_extra()
    from litmus_pipeline.orchestration import pipeline
    from litmus_pipeline.orchestration.cluster.leader import lead
    from litmus_pipeline.resources.stages import open_stages

    with progress_bar() as watcher, open_stages(lab, order, watcher) as stages, lead(stages) as leader:
        stages.collector.prepare()
        try:
            with pipeline.interruptible():
                pipeline.run_jobs(stages, leader.execute)
        finally:
            _summarise(report := stages.collector.report, order)
    _conclude(lab, report)


def _conclude(lab: "Lab", report: Report) -> None:
    _published(lab)
    if report.unsent or report.stops:
        raise Exit(1)


def publish(
    full: Annotated[bool, Option("--full", help="Ignore every cache, and hash every file.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Rebuild the site from the lab's files. This makes no call and runs no model's code."""
    with alerting(lab):
        opened = open_lab(lab)
        expectations.start()
        from litmus_pipeline.orchestration import pipeline
        from litmus_pipeline.resources.stages import open_stages

        with open_stages(opened, Order(), full=full) as stages:
            pipeline.publish(stages)
    _published(opened)


def _summarise(report: Report, order: Order) -> None:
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
    if order.again and report.unsent:
        say("To finish this run, leave out --again: it would also start, and pay for, a further one.", "yellow")


def _published(lab: "Lab") -> None:
    show(f"Published {lab.site / 'index.html'}")
