"""`litmus cluster`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from litmus_pipeline.cli.options import JsonOption, LabOption
from litmus_pipeline.cli.serving import PortOption
from litmus_pipeline.common.terminal import show, show_json, show_table
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster import has_extra, require_extra
from litmus_pipeline.studies.loading import open_settings

cluster = Typer(help="Start the workers that `litmus run --cluster` uses.", no_args_is_help=True)


@cluster.command()
def up(
    workers: Annotated[int, Option(min=1, max=64, help="How many workers to start.")] = 2, lab: LabOption = Path()
) -> None:
    """Run PostgreSQL, Redis and workers on this machine, on loopback, until Ctrl-C."""
    opened = open_settings(lab)
    require_extra()
    from litmus_pipeline.orchestration.cluster import local

    local.up(opened, workers)


@cluster.command()
def worker(lab: LabOption = Path()) -> None:
    """Run one worker until Ctrl-C. Every machine must have the lab's folder at the same path."""
    opened = open_settings(lab)
    require_extra()
    from litmus_pipeline.orchestration.cluster.worker import work

    raise Exit(work(opened))


@cluster.command()
def ui(port: PortOption = 3001, lab: LabOption = Path()) -> None:
    """Show the cluster's runs in Dagster's web UI, read-only, until Ctrl-C."""
    opened = open_settings(lab)
    require_extra()
    from litmus_pipeline.orchestration.cluster.services import services_of
    from litmus_pipeline.resources.instance import home_variable

    home = services_of(opened).home(opened.root)
    os.chdir(home)  # Dagster imports from the folder in which it starts
    command = [sys.executable, "-m", "dagster_webserver", "--read-only", "--host", "127.0.0.1", "--port", str(port)]
    variables = os.environ | {"DAGSTER_HOME": home_variable(home), "LITMUS_LAB": str(opened.root)}
    os.execve(sys.executable, [*command, "--module-name", "litmus_pipeline.definitions"], variables)


@cluster.command()
def status(json: JsonOption = False, lab: LabOption = Path()) -> None:
    """List the lab's live workers."""
    rows = _workers(open_settings(lab)) if has_extra() else []
    headings = ("worker", "host", "pid", "version")
    if json:
        show_json([dict(zip(headings, row, strict=True)) for row in rows])
    elif rows:
        show_table(headings, [[str(cell) for cell in row] for row in rows])
    else:
        show("This lab has no worker.")


def _workers(lab: Lab) -> list[tuple[str, str, int, str]]:
    from litmus_pipeline.orchestration.cluster.services import is_configured, services_of, workers

    if not is_configured(lab):
        return []
    with services_of(lab).celery() as app:
        return [(each.name, each.host, each.pid, each.version) for each in workers(app, lab.root, wait_s=3)]
