"""Refusing a copy of a lab whose record is missing, or older than what the lab has published."""

import msgspec

from litmus_pipeline.common.files import NO_CONVERSION, sha256, write_whole
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies

MARKER = "litmus.record"
_EXPLANATION = "# This lab has a record, data/raw. Keep this file in git, so that a clone without it is refused.\n"
_RESTORE = "Copy data/raw from where the lab last ran, or run `litmus restore BACKUP LAB` with its latest backup."


class _Manifest(msgspec.Struct):
    head: str


def require_whole_record(lab: Lab) -> None:
    """The log must hold the head of the lab's site, and the one in its marker file."""
    marker = lab.root / MARKER
    marked = marker.read_text(encoding="utf-8-sig").split()[-1:] if marker.is_file() else []
    # The site is read first: another process may be publishing, and the log only grows.
    heads = [(lab.site, head) for head in [_site_head(lab)] if head] + [(marker, head) for head in marked]
    log = lab.archive.log
    lab.archive.refresh()
    if lacking := [path for path, head in heads if head not in log.heads]:
        state = "is missing" if not log.entries else f"is older than {lacking[0].name}, or is another lab's"
        raise BadInput(
            f"the lab's record {state}. Going on would pay for past calls again, and replace the published history. "
            f"{_RESTORE} To give that history up, move {' and '.join(path.name for path in lacking)} out of the lab.",
            Where(lab.archive.root),
        )


def mark_record(lab: Lab) -> None:
    """Once more than a rehearsal has run, leave a note of the record among the files that users keep in git."""
    archive = lab.archive
    if not (attributes := archive.root / ".gitattributes").exists():
        write_whole(attributes, NO_CONVERSION)
    if (lab.root / MARKER).exists():
        return
    asked = (study for name, study in logged_studies(archive).items() if archive.runs_of(name))
    if any(member.api != "simulated" for study in asked for member in study.roster.values()):
        write_whole(lab.root / MARKER, f"{_EXPLANATION}{archive.log.head}\n".encode())


def _site_head(lab: Lab) -> str | None:
    try:
        return msgspec.json.decode((lab.site / "manifest.json").read_bytes(), type=_Manifest).head
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        log = lab.site / "raw" / "log.jsonl"
        return next(map(sha256, log.read_bytes().splitlines()[-1:]), None) if log.is_file() else None
