"""The replies and imported votes that a study already holds, to be looked up without keeping them in memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from litmus_pipeline.collecting.importing.records import Place, ReplyContent, asked_at, content_of, place_of
from litmus_pipeline.collecting.importing.spool import scratch_database
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call, Record, Slot
from litmus_pipeline.studies.history import StudyHistory

_SCHEMA = """
    create table plans (id text primary key, file text);
    create table held (id text, key blob, replies_to text, call blob);
"""
_KEEP_THE_LAST = """
    delete from held where key is null or rowid not in (select max(rowid) from held group by id);
    create index by_key on held (key);
"""


class HeldCall(NamedTuple):
    id: str
    slot: Slot  # under today's names
    content: ReplyContent


_HELD = msgspec.json.Decoder(HeldCall)


def live_runs(archive: Archive, study: str) -> list[Run]:
    """The undropped runs, the latest edition last."""
    return sorted((run for run in archive.runs_of(study) if run.id not in archive.dropped), key=lambda run: run.edition)


def latest_edition(archive: Archive, study: str) -> int:
    return max((run.edition for run in archive.runs_of(study)), default=1)


class HeldCalls:
    """The settled calls of some runs. Where two runs hold one place, the later counts."""

    def __init__(self, lab: Lab, study: Study, runs: Iterable[Run]) -> None:
        self._archive, self._study = lab.archive, study
        self._history = StudyHistory(lab, study.name)
        self._database = scratch_database(self, _SCHEMA)
        rows = (self._row(record) for run in runs for record in self._settled(run))
        self._database.executemany("insert into held values (?, ?, ?, ?)", rows)
        self._database.executescript(_KEEP_THE_LAST)

    def at(self, key: Place | Slot) -> HeldCall | None:
        """The reply at a place, or the vote in a slot."""
        query = "select call from held where key = ? order by rowid desc"
        found = self._database.execute(query, [msgspec.json.encode(key)]).fetchone()
        return _HELD.decode(found[0]) if found else None

    def replies_to(self, item: str) -> Iterator[Call]:
        """They say whose replies there are, and hold no text."""
        self._database.execute("create index if not exists by_item on held (replies_to)")
        for (data,) in self._database.execute("select call from held where replies_to = ? order by rowid", [item]):
            held = _HELD.decode(data)
            yield replace(Call.of(held.slot, self._archive.runs[held.slot.run].day), id=held.id)

    def _settled(self, run: Run) -> Iterator[Record]:
        """In the order written, so that a slot's last record stands, even one that reopens it."""
        archive = self._archive
        for plan in archive.plans[run.id] if self._history.store.subjects[run.study].has_renames else ():
            slots = ((slot.id, plan.file) for slot in archive.planned(plan))
            self._database.executemany("insert or replace into plans values (?, ?)", slots)
        for sealed in archive.segments[run.id]:
            for record in archive.read_original(sealed, Record):
                if record.reopens or (record.outcome != "unsent" and (record.slot.role == "answer" or record.source)):
                    yield record

    def _row(self, record: Record) -> tuple[object, ...]:
        slot, call_id = record.slot, record.slot.id
        if record.reopens:
            return call_id, None, None, None
        subjects, name = self._history.store.subjects[slot.study], (slot.model, slot.route)
        if subjects.has_renames:
            (plan,) = self._database.execute("select file from plans where id = ?", [call_id]).fetchone()
            name = subjects.renamed(name, plan)
        slot = replace(slot, model=subjects.shown(name, record.model_id), route=name[1], variant=msgspec.UNSET)
        is_reply = slot.role == "answer"
        moment = asked_at(record)  # a run that went on past midnight still belongs to the edition of its own day
        day = self._archive.runs[slot.run].day if self._study.every else moment.date() if moment else None
        key = msgspec.json.encode(place_of(slot, day, self._study) if is_reply else slot)
        call = msgspec.json.encode(HeldCall(call_id, slot, content_of(record)))
        return call_id, key, slot.item if is_reply else None, call
