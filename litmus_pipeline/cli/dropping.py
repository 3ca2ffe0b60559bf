"""`litmus drop`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import show
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.continuity import require_whole_record
from litmus_pipeline.record.events import Dropped
from litmus_pipeline.redaction import mask_absolute_paths
from litmus_pipeline.studies.loading import open_settings


def drop(
    run: Annotated[str, Argument(help="The run's id, as `litmus status` lists it.")],
    reason: Annotated[str, Option(metavar="TEXT", help="Why. It is published.")],
    lab: LabOption = Path(),
) -> None:
    """Take a run out of every count. It stays listed and downloadable, with the reason."""
    opened = open_settings(lab)
    require_whole_record(opened)
    if not reason.strip():
        raise BadInput("the reason is empty. Say why the run should not count; readers will see it.")
    with opened.locked():
        archive = opened.archive
        if run not in archive.runs:
            raise BadInput(f"there is no run {run!r}. `litmus status --all` lists the runs.")
        if run in archive.dropped:
            show(f"Run {run} is already dropped: {archive.dropped[run]}")
            return
        masked = mask_absolute_paths(opened.masked(reason.strip()))
        archive.append(Dropped(run=run, reason=masked))
    show(f"Dropped run {run}. Run `litmus publish` to update the site.")
