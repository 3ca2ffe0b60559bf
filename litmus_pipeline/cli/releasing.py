"""`litmus release`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.studies.loading import load_lab


def release(
    study: Annotated[str, Argument(metavar="STUDY", help="A study that is on the lab's site.")],
    out: Annotated[Path, Option(metavar="FILE.zip", help="Where to write the release.")],
    lab: LabOption = Path(),
) -> None:
    """Freeze one study as a zip to deposit and cite: its tables, raw files, plan and pages, as last published."""
    from litmus_pipeline.operations.releasing import release_study

    done = release_study(load_lab(lab, tolerant=True), study, out)
    for note in done.notes:
        say(note, "yellow")
    show(f"Released {study} to {out}: {done.files:,} files. The log's head is {done.head}")
