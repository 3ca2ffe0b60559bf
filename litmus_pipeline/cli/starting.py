"""`litmus init` and `litmus demo`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.common.terminal import show
from litmus_pipeline.scaffold import starter


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder, or a lab that gets another example.")],
    kind: Annotated[
        list[str] | None, Option(help=f"The example study: {', '.join(starter.EXAMPLE_NAMES)}. May be repeated.")
    ] = None,
    model: Annotated[
        list[str] | None, Option(metavar="ID", help="A real model, by its id at OpenRouter. May be repeated.")
    ] = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="Ask each --model at this OpenAI-compatible server instead.")
    ] = None,
    questions: Annotated[
        Path | None, Option(metavar="FILE", help="Your questions in place of the example's. The file is copied.")
    ] = None,
) -> None:
    """Start a commented lab to edit, with a ledger unless --kind is given. Without --model its models are simulated."""
    for path in starter.start_lab(folder, kind or ["ledger"], model or (), base_url, questions):
        show(f"Wrote {path}")
    show(f"Next: cd {shlex.quote(str(folder))}, look over these files, then `litmus check` and `litmus run`.")


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to put the lab.")] = Path("demo-lab"),
    offline: Annotated[bool, Option("--offline", help="Download nothing, and publish simulated studies only.")] = False,
) -> None:
    """Make a lab that needs no key, with two small real models and every kind of study; run it and publish it."""
    from litmus_pipeline.cli.running import run_lab
    from litmus_pipeline.collecting.collector import RunOptions
    from litmus_pipeline.orchestration import commands
    from litmus_pipeline.scaffold.demo import prepare
    from litmus_pipeline.studies.loading import load_lab

    prepare(folder, commands.publish, offline=offline)
    run_lab(load_lab(folder), RunOptions())
    program, lab = shlex.quote(sys.argv[0]), shlex.quote(str(folder))
    show(f"See the site:     {program} serve --lab {lab}")
    show(f"See the pipeline: {program} ui --lab {lab}")
