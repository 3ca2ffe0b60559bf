"""What has happened to a record since a head that the reader kept."""

import re
from collections.abc import Iterator

from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.publishing.manifest import LOG
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import (
    Authored,
    Configured,
    Dropped,
    Finding,
    Planned,
    Redacted,
    Renamed,
    Reread,
    Run,
    Unlisted,
    Withheld,
)


def checked_head(text: str) -> str:
    head = text.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{64}", head):
        raise BadInput("--since needs a whole head: the 64 hexadecimal digits that a site's data page showed.")
    return head


def entries_up_to(heads: list[str], head: str) -> int:
    if head not in heads:
        raise CheckFailed(
            f"{LOG}: no entry has the head {head}. Something published up to that head was changed or removed, "
            "unless the head is another lab's or is newer than this copy."
        )
    return heads.index(head) + 1


def changes_since(archive: Archive, head: str) -> Iterator[str]:
    """Each entry up to `head` is proved by the chain. Later ones that bear on what it published are listed."""
    log = archive.log
    count = entries_up_to(log.heads, head)
    if log.gaps and log.gaps[0] < count:
        raise BadInput("this release omits entries before that head, so it cannot prove it. Verify the lab's site.")
    earlier, later = [entry.what for entry in log.entries[:count]], log.entries[count:]
    copies = {event.file for event in earlier if isinstance(event, Redacted | Configured | Planned)}
    studies = {event.study for event in earlier if isinstance(event, Configured)}
    changes = []
    for line, entry in enumerate(later, start=count + 1):
        match event := entry.what:
            case Redacted() if event.file in copies:
                change = f"raw/{event.file} was redacted anew: {event.reason}"
            case Dropped():
                change = f"run {event.run} was dropped: {event.reason}"
            case Withheld():
                change = f"in study {event.study}, {event.target} was {'put back' if event.undone else 'withheld'}"
                change += f": {event.reason}" * bool(event.reason)
            case Configured() if event.study in studies:
                change = f"the configuration of {event.study or 'the lab'} was amended"
            case Renamed():
                names = (f"{r.model} over {r.route} is now {r.new_model} over {r.new_route}" for r in event.names)
                change = f"in study {event.study}, {'; '.join(names)}"
            case Reread():
                number = "an unknown number of" if event.changed is None else f"{event.changed:,}"
                change = (
                    f"study {event.study} was read anew under version {event.rules} of the rules. By the lab's own "
                    f"count {number} readings changed, {len(event.found)} findings came and {len(event.undone)} went"
                )
            case Authored() if any(isinstance(each, Authored) for each in earlier):
                change = "the lab's articles, notes or own files changed. Only the latest are published"
            case Unlisted():
                change = f"study {event.study}, which never ran, was removed"
            case Finding(withdrawn=True):
                change = f"a finding was withdrawn: {_title(event, archive)}. {event.reason}".removesuffix(". ")
            case _:
                continue
        changes.append(f"  {LOG}:{line}, {entry.at.date()}: {' '.join(change.split())}")
    runs = sum(isinstance(entry.what, Run) for entry in later)
    yield (
        f"Since that head: its {count:,} entries stand, and {len(later):,} were added, with {runs:,} runs. "
        f"Nothing published was changed or removed{', except as logged:' if changes else '.'}"
    )
    yield from changes


def _title(finding: Finding, archive: Archive) -> str:
    from litmus_pipeline.gate.finding_titles import for_readers
    from litmus_pipeline.lab.snapshots import logged_studies

    return for_readers(finding, logged_studies(archive)).title
