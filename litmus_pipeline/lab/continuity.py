"""Refusing a copy of a lab whose record is missing, or older than what the lab has published."""

import msgspec

from litmus_pipeline.common.files import NO_CONVERSION, sha256, write_whole
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.record.events import Withheld

MARKER = "litmus.record"
_EXPLANATION = "# This lab has a record, data/raw. Keep this file in git, so that a clone without it is refused.\n"
_RESTORE = "Copy data/raw from where the lab last ran, or run `litmus restore BACKUP LAB` with its latest backup."


class _Manifest(msgspec.Struct):
    head: str


def require_whole_record(lab: Lab) -> None:
    """The log must hold the head of the lab's site, and the one in its marker file."""
    # The site is read first: another process may be publishing, and the log only grows.
    heads = [(lab.site, _site_head(lab)), (lab.root / MARKER, _marked_head(lab))]
    log = lab.archive.log
    lab.archive.refresh()
    if lacking := [path for path, head in heads if head and head not in log.heads]:
        state = "is missing" if not log.entries else f"is older than {lacking[0].name}, or is another lab's"
        raise BadInput(
            f"the lab's record {state}. Going on would pay for past calls again, and replace the published history. "
            f"{_RESTORE} To give that history up, move {' and '.join(path.name for path in lacking)} out of the lab.",
            Where(lab.archive.root),
        )


def mark_record(lab: Lab) -> None:
    """Once more than a rehearsal has run, leave a note of the record among the files that users keep in git.

    The note moves on with each withholding, so that a record restored from before it cannot publish the text again.
    """
    archive = lab.archive
    if not (attributes := archive.root / ".gitattributes").exists():
        write_whole(attributes, NO_CONVERSION)
    if marked := _marked_head(lab):
        is_due = marked in archive.log.heads and bool(_withheld_since(lab, marked))
    else:
        asked = (study for name, study in logged_studies(archive).items() if archive.runs_of(name))
        is_due = any(member.api != "simulated" for study in asked for member in study.roster.values())
    if is_due:
        write_whole(lab.root / MARKER, f"{_EXPLANATION}{archive.log.head}\n".encode())


def awaits_takedown(lab: Lab) -> bool:
    """Whether the lab has withheld a text since it last published its site."""
    return any(not event.undone for event in _withheld_since(lab, _site_head(lab)))


def _withheld_since(lab: Lab, head: str | None) -> list[Withheld]:
    log = lab.archive.log
    later = log.entries[log.heads.index(head) + 1 :] if head and head in log.heads else log.entries
    return [entry.what for entry in later if isinstance(entry.what, Withheld)]


def _marked_head(lab: Lab) -> str | None:
    marker = lab.root / MARKER
    return next(reversed(marker.read_text(encoding="utf-8-sig").split()), None) if marker.is_file() else None


def _site_head(lab: Lab) -> str | None:
    try:
        return msgspec.json.decode((lab.site / "manifest.json").read_bytes(), type=_Manifest).head
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        log = lab.site / "raw" / "log.jsonl"
        return next(map(sha256, log.read_bytes().splitlines()[-1:]), None) if log.is_file() else None
