"""`litmus verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import show
from litmus_pipeline.publishing.manifest import site_in


def verify(
    site: Annotated[
        Path | None, Argument(metavar="[SITE]", help="A copy of a site. The default is the lab's own.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="HEAD", help="An earlier head. Prove that the record has only grown since.")
    ] = None,
    originals: Annotated[
        bool, Option("--originals", help="In the lab: prove each published copy against its original.")
    ] = False,
    lab: LabOption = Path(),
) -> None:
    """Check every fingerprint of a site, and recompute every table and page. This needs no lab, key or network."""
    from litmus_pipeline.lab.loading import lab_root
    from litmus_pipeline.verifying import verify_site

    folder = site_in(site or lab).resolve()
    own = lab == Path() and (folder.parent / "litmus.yaml").is_file()
    root = lab_root(folder.parent if own else lab) if originals else None
    for line in verify_site(folder, since=since, lab=root):
        show(line)
    show("Verified.", "green")
