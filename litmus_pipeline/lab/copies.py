"""The redacted copy of each sealed segment."""

from collections.abc import Iterable
from functools import cached_property

import msgspec

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.common.forks import forked
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.lab.config_copies import copy_configs
from litmus_pipeline.lab.quoted import QuotedReplies
from litmus_pipeline.lab.snapshots import LAB, logged_study, published_costs
from litmus_pipeline.lab.takedown import WithheldCopies, takedown_of
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Redacted, Run, Sealed
from litmus_pipeline.record.quotes import with_markers
from litmus_pipeline.record.types import Record
from litmus_pipeline.routes import copies

FORKED_FROM = 1500  # records in a segment


def copy_segments(archive: Archive, runs: Iterable[Run], *, again: bool = False) -> list[Run]:
    """Make the copies that are missing or out of date, or all of them `again`. Returns the runs that got one."""
    copied, published = {}, published_costs(archive)
    for run in runs:
        costs, copier = published[run.study], Copier(archive, run)
        for sealed in archive.segments[run.id]:
            last = archive.redactions.get(sealed.file)
            current = last is not None and (last.rules, last.costs, last.withheld) == (copies.RULES, costs, copier.key)
            if current and not again and (archive.copies / sealed.file).is_file():
                continue
            data = copier.copy(sealed, costs=costs)
            write_whole(archive.copies / sealed.file, data)
            event = Redacted(
                file=sealed.file, sha256=sha256(data), rules=copies.RULES, costs=costs, withheld=copier.key
            )
            if last is None:
                archive.append(event)
            elif not current or last.sha256 != event.sha256:
                archive.append(msgspec.structs.replace(event, reason=_reason(last, event)))
            copied[run.id] = run
    # A new reply may give an answer that only withheld ones gave, and its aliases are then published again.
    takedowns = (takedown_of(archive, study) for study in {run.study for run in copied.values()})
    if any(takedown and takedown.veil.spans_runs for takedown in takedowns):
        copy_configs(archive)
    return list(copied.values())


class Copier:
    """Makes the copies of one run's segments, in the order sealed. `as_of` is a site of the lab, whose log decides."""

    def __init__(self, archive: Archive, run: Run, as_of: Archive | None = None) -> None:
        self._archive = archive
        self._run = run
        self._takedown = takedown_of(archive, run.study, as_of)
        self.key = self._takedown.key(run) if self._takedown else ""

    def copy(self, sealed: Sealed, *, costs: bool) -> bytes:
        """With one line for each line of the original."""
        originals = list(enumerate(self._archive.originals(sealed), start=1))

        def copy_lines(part: slice) -> bytes:
            copied = [self._copy(record, sealed, line, costs) for line, record in originals[part]]
            return msgspec.json.Encoder().encode_lines(copied)

        if len(originals) < FORKED_FROM:
            return copy_lines(slice(None))
        first, second = slice(half := len(originals) // 2), slice(half, None)
        with forked(lambda: copy_lines(second)) as helped:
            return copy_lines(first) + (helped() or copy_lines(second))

    def _copy(self, record: Record, sealed: Sealed, line: int, costs: bool) -> Record:
        if self._withheld and record.slot in self._withheld.taken:
            copy = self._withheld.copy(record, sealed.file, line, costs=costs)
        else:
            copy = copies.redact(record, costs=costs)
        return copy if self._run.study == LAB else with_markers(copy, self._quoted.shown_to(record.slot, sealed))

    @cached_property
    def _withheld(self) -> WithheldCopies | None:
        return self._takedown.copies(self._run) if self._takedown and self.key else None

    @cached_property
    def _quoted(self) -> QuotedReplies:
        return QuotedReplies(self._archive, self._run, logged_study(self._archive, self._run.config).kind)


def _reason(last: Redacted, new: Redacted) -> str:
    if last.withheld != new.withheld:
        return "it follows what the lab withholds" if new.withheld else "the lab no longer withholds any of its text"
    if last.costs != new.costs:
        return "the lab now publishes costs" if new.costs else "the lab no longer publishes costs"
    if last.rules == copies.RULES:
        return f"Litmus {VERSION} reads these responses differently"
    return f"the redaction rules changed (version {last.rules} to {copies.RULES})"


def copy_of(archive: Archive, sealed: Sealed, *, costs: bool) -> bytes:
    return Copier(archive, archive.runs[sealed.run]).copy(sealed, costs=costs)
