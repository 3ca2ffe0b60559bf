"""`litmus verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import show
from litmus_pipeline.verifying import NotRecomputed, verify_site
from litmus_pipeline.verifying.unzipping import site_folder


def verify(
    site: Annotated[
        Path | None,
        Argument(metavar="[SITE]", help="A copy of a site, or a release's zip. The default is the lab's own site."),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="HEAD", help="An earlier head. Prove that the record has only grown since.")
    ] = None,
    originals: Annotated[
        bool, Option("--originals", help="In the lab: prove each published copy against its original.")
    ] = False,
    roots: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE.pem",
            exists=True,
            dir_okay=False,
            help="Root certificates that you trust, to check the timestamps against. This may be repeated.",
        ),
    ] = None,
    lab: LabOption = Path(),
) -> None:
    """Check a site's files and chain, then recompute every table and page. This needs no lab, key or network.

    The exit status is 3 if the files and the chain are proved, but the rest needs another version of Litmus.
    """
    with site_folder(site or lab) as folder:
        own = lab == Path() and (folder.parent / "litmus.yaml").is_file()
        root = None
        if originals:
            from litmus_pipeline.studies.loading import lab_root

            root = lab_root(folder.parent if own else lab)
        try:
            for line in verify_site(folder, since=since, lab=root, roots=roots or ()):
                show(line)
        except NotRecomputed as rest:
            show(str(rest), "yellow")
            raise Exit(3) from None
    show("Verified.", "green")
