"""The redacted copy of each sealed segment."""

from collections.abc import Iterable
from functools import cached_property

import msgspec

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.lab.quoted import QuotedReplies
from litmus_pipeline.lab.snapshots import LAB, logged_study, published_costs
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Redacted, Run, Sealed
from litmus_pipeline.record.quotes import with_markers
from litmus_pipeline.routes import copies


def copy_segments(archive: Archive, runs: Iterable[Run], *, again: bool = False) -> list[Run]:
    """Make the copies that are missing or out of date, or all of them `again`. Returns the runs that got one."""
    copied, published = {}, published_costs(archive)
    for run in runs:
        costs = published[run.study]
        copier = Copier(archive, run)
        for sealed in archive.segments[run.id]:
            last = archive.redactions.get(sealed.file)
            current = last is not None and (last.rules, last.costs) == (copies.RULES, costs)
            if current and not again and (archive.copies / sealed.file).is_file():
                continue
            data = copier.copy(sealed, costs=costs)
            write_whole(archive.copies / sealed.file, data)
            event = Redacted(file=sealed.file, sha256=sha256(data), rules=copies.RULES, costs=costs)
            if last is None:
                archive.append(event)
            elif not current or last.sha256 != event.sha256:
                archive.append(msgspec.structs.replace(event, reason=_reason(last, costs)))
            copied[run.id] = run
    return list(copied.values())


def copy_of(archive: Archive, sealed: Sealed, *, costs: bool) -> bytes:
    """The redacted copy of a segment, with one line for each line of the original."""
    return Copier(archive, archive.runs[sealed.run]).copy(sealed, costs=costs)


class Copier:
    """Makes the copies of one run's segments, in the order sealed."""

    def __init__(self, archive: Archive, run: Run) -> None:
        self._archive = archive
        self._run = run

    @cached_property
    def _quoted(self) -> QuotedReplies:
        return QuotedReplies(self._archive, self._run, logged_study(self._archive, self._run.config).kind)

    def copy(self, sealed: Sealed, *, costs: bool) -> bytes:
        records = [copies.redact(record, costs=costs) for record in self._archive.originals(sealed)]
        if self._run.study != LAB:
            records = [with_markers(record, self._quoted.shown_to(record.slot, sealed)) for record in records]
        return msgspec.json.Encoder().encode_lines(records)


def _reason(last: Redacted, costs: bool) -> str:
    if last.costs != costs:
        return "the lab now publishes costs" if costs else "the lab no longer publishes costs"
    if last.rules == copies.RULES:
        return f"Litmus {VERSION} reads these responses differently"
    return f"the redaction rules changed (version {last.rules} to {copies.RULES})"
