"""`litmus backup` and `litmus restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.operations import backups
from litmus_pipeline.operations.later_withholdings import RepeatedWithholdings
from litmus_pipeline.studies.loading import open_settings


def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="The backup to write, such as lab.tar.gz.")],
    lab: LabOption = Path(),
) -> None:
    """Check every original, pilot and batch, and write the lab to one file. Keep that file private."""
    files = backups.back_up(opened := open_settings(lab), file.resolve())
    show(f"Wrote {file}: {len(opened.archive.runs):,} runs in {files:,} files. Keys are not in it.")


def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="A file that `litmus backup` wrote.")],
    folder: Annotated[
        Path, Argument(metavar="DIR", help="A new folder, or a lab whose record is damaged, missing or behind.")
    ],
    site: Annotated[
        str | None,
        Option(metavar="DIR|URL", help="For a new folder: the lab's latest site, whose withholdings are repeated."),
    ] = None,
) -> None:
    """Make a lab from a backup, or put back what a lab's record has lost. Every fingerprint is checked."""
    file, root = file.resolve(), folder.resolve()
    if not file.is_file():
        raise BadInput("there is no such file. Name one that `litmus backup` wrote.", Where(file))
    if (root / "litmus.yaml").is_file():
        _mend(file, root)
    elif root.is_file() or any(root.glob("*")):
        raise BadInput("this is neither a lab nor an empty folder. Name a new folder.", Where(root))
    else:
        _tell_of_withholdings(backups.restore(file, root, site))
        runs = len(open_settings(root).archive.runs)
        show(f"Restored {runs:,} runs to {folder}. Put its .env back, then run `litmus publish`.")


def _tell_of_withholdings(repeated: RepeatedWithholdings) -> None:
    if repeated.read:
        show(f"Looked for later withholdings in {', '.join(repeated.read)}.")
    else:
        say(
            "No later copy of the lab's log was found, so any text that you withheld after this backup would be "
            "published again. Restore with --site, or repeat each `litmus withhold` before you publish.",
            "yellow",
        )
    for event in repeated.withheld:
        show(f"Withheld again: {event.name}.")
    for event in repeated.unknown:
        say(f"The backup lacks {event.name}, which was withheld later. Withhold it if it comes back.", "yellow")


def _mend(file: Path, root: Path) -> None:
    lab = open_settings(root)
    try:
        if not lab.archive.log.entries and (lab.archive.root / "runs").exists():
            raise CheckFailed("this lab has no log")
    except CheckFailed:
        fix = "Restore the backup into a new folder, and keep this one: it may hold later runs."
        raise BadInput(f"the log is missing or damaged, so nothing can be mended. {fix}", Where(root)) from None
    mended = backups.mend(file, lab)
    for path in mended.files:
        show(f"Put back {path.relative_to(root)}")
    if left := backups.damaged(lab.archives):
        first = left[0].relative_to(root)
        raise CheckFailed(f"{first} is damaged, and not in this backup ({len(left):,} in all). Try a later one.")
    if mended.parted:
        raise CheckFailed(
            f"the logs have parted: {mended.parted[0].relative_to(root)} and the backup's each hold entries that the "
            "other lacks. Two logs cannot be merged, so the calls and batches that only the backup's knows were not "
            "added. To go on from the backup, restore it into a new folder."
        )
    show("Every original is as the log sealed it." + ("" if mended.files else " Nothing was changed."))
