"""`litmus run` and `litmus publish`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from litmus_pipeline.cli.options import AgainOption, LabOption, StudiesArgument
from litmus_pipeline.collecting.collector import RunOptions
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.running import PublishResult, ask_and_publish, publish_studies, run_studies


def run(
    studies: StudiesArgument = None,
    max_usd: Annotated[float | None, Option(metavar="X", min=0, help="The most that this command may spend.")] = None,
    again: AgainOption = False,
    cluster: Annotated[bool, Option("--cluster", help="Use the lab's workers. See `litmus cluster`.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Ask what is due, resume what is unfinished, and publish. A second call asks nothing, unless --again."""
    _exit_unless_complete(
        run_studies(lab, RunOptions(studies or (), again, max_usd), cluster=cluster, second_process=True)
    )


def run_lab(lab: Lab, options: RunOptions) -> None:
    _exit_unless_complete(ask_and_publish(lab, options, second_process=True))


def publish(
    full: Annotated[bool, Option("--full", help="Ignore every cache, and hash every file.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Rebuild the site from the lab's files. This makes no call and runs no model's code."""
    _exit_unless_complete(publish_studies(lab, full=full))


def _exit_unless_complete(result: PublishResult) -> None:
    if not result.complete:
        raise Exit(result.exit_status)
