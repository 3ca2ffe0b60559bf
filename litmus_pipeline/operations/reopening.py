"""Finding the refusals and errors that versions up to 0.2.0 settled on their wording alone, and making them unsent."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.continuity import mark_record, require_whole_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import segments
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.types import FORMAT, Record, RecordOutline, Slot
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.base import Reading

FIRST_FORMAT_WITH_EVIDENCE = 3

_Round = tuple[str, str, str]  # one command's calls to a model, in one role
_Moment = tuple[datetime, int]  # a time, and then a line of the file


class DoubtfulCall(NamedTuple):
    run: str  # the run's id, or `pilot/STUDY`
    record: Record
    cause: str  # with the provider's words
    archive: Archive


def doubtful_calls(lab: Lab, runs: Sequence[str] = ()) -> list[DoubtfulCall]:
    """Those of the named runs, or of every run and pilot that counts."""
    found: list[DoubtfulCall] = []
    for archive, prefix in zip(lab.archives, ("", "pilot/"), strict=True):
        archive.refresh()
        for run in list(archive.segments):
            if not (run in archive.dropped or run.startswith("live.")) and (not runs or prefix + run in runs):
                found += (DoubtfulCall(prefix + run, *each, archive) for each in _without_evidence(archive, run))
    names = {call.run for call in found}
    if unknown := next((run for run in runs if run not in names), None):
        fix = choices(unknown, names) if names else "`litmus reopen` lists the runs that have any."
        raise BadInput(f"there is no call to reopen in {unknown!r}. {fix}")
    return found


def reopen(lab: Lab, runs: Sequence[str] = ()) -> list[DoubtfulCall]:
    """Add a record that makes each doubtful call unsent. Its earlier records stay."""
    require_whole_record(lab)
    with lab.locked():
        for archive in lab.archives:
            segments.recover(archive)
        found = doubtful_calls(lab, runs)
        for archive, run in dict.fromkeys((call.archive, call.record.slot.run) for call in found):
            own = (call.record for call in found if call.archive is archive and call.record.slot.run == run)
            archive.append(*segments.store(archive, run, map(_reopening, own)))
        mark_record(lab)
    return found


def _without_evidence(archive: Archive, run: str) -> Iterator[tuple[Record, str]]:
    """The failures that still stand, although the model answered no later call in the same round of asking.

    A reply in another round proves nothing, since the account may have been mended by then.
    """
    outlines = (each for sealed in archive.segments[run] for each in archive.read_original(sealed, RecordOutline))
    if all(each.format >= FIRST_FORMAT_WITH_EVIDENCE for each in outlines):
        return
    failures: dict[Slot, tuple[Record, Reading, _Round, _Moment]] = {}
    last_reply: dict[_Round, _Moment] = {}
    for sealed in archive.segments[run]:
        for line, record in enumerate(archive.originals(sealed)):
            if record.reopens or record.outcome != "unsent":
                failures.pop(record.slot, None)
            if record.outcome == "unsent" or record.source or record.format >= FIRST_FORMAT_WITH_EVIDENCE:
                continue
            attempt = record.attempts[-1]
            assert attempt.at
            reading = api_named(record.api).read(attempt)
            # One round's files differ only in their number. A batch's calls share a time, so their order decides.
            alike = sealed.file.rpartition("-")[0], record.slot.model, record.slot.role
            if reading.failure is None:
                last_reply[alike] = max(sent := (attempt.at, line), last_reply.get(alike, sent))
            elif reading.failure != "simulated":
                ended = attempt.at + timedelta(seconds=attempt.seconds or 0), line
                failures[record.slot] = record, reading, alike, ended
    for record, reading, alike, ended in failures.values():
        was_misread = record.outcome == "reply" and reading.may_pass
        if was_misread or (reading.rejected and last_reply.get(alike, ended) <= ended):
            yield record, reading.cause


def _reopening(record: Record) -> Record:
    return Record(
        format=FORMAT,
        slot=record.slot,
        api=record.api,
        model_id=record.model_id,
        outcome="unsent",
        reopens=True,
        address=record.address,
        private=record.private,
    )
