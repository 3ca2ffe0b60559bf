"""`litmus export`."""

from pathlib import Path
from typing import Annotated

from pydantic import ValidationError
from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import show
from litmus_pipeline.config.exports import Export
from litmus_pipeline.errors import BadInput
from litmus_pipeline.studies.loading import open_settings


def export(
    to: Annotated[
        str | None,
        Argument(metavar="[TO]", help="A folder or an fsspec address. The default is the `exports` of litmus.yaml."),
    ] = None,
    site: Annotated[bool, Option("--site", help="Deliver the whole site, not only the tables.")] = False,
    full: Annotated[bool, Option("--full", help="Send unchanged files too.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Deliver the tables or the site, as last published. Files that Litmus did not put there are left alone."""
    from litmus_pipeline.operations.exports import deliver_all

    opened = open_settings(lab)
    exports = opened.settings.exports
    if to is not None:
        exports = [next((each for each in exports if each.to.rstrip("/") == to.rstrip("/")), None) or _given(to)]
    if not exports:
        raise BadInput("there is nowhere to export to. Name a folder or an address, or list `exports` in litmus.yaml.")
    if site:
        exports = [each.model_copy(update={"what": "site"}) for each in exports]
    for each, done in deliver_all(opened, exports, full=full):
        counts = f"{done.sent:,} files sent, {done.unchanged:,} unchanged, {done.removed:,} removed"
        show(f"Exported the {each.what} to {each.to}: {counts}.")


def _given(to: str) -> Export:
    if not to.strip():
        raise BadInput("the destination is empty. Name a folder or an address.")
    try:
        return Export(to=to if "://" in to else str(Path(to).expanduser().resolve()))
    except ValidationError as error:
        raise BadInput(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
