"""The records of an import, kept on disk until every row has been checked."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from litmus_pipeline.collecting.importing.records import Place, asked_at, text_of
from litmus_pipeline.collecting.importing.spool import scratch_database
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.record.segments import line_of
from litmus_pipeline.record.types import Record, Slot

MOST_RECORD_BYTES = 10_000_000  # so that a row of a table fits in one published file
# Each file of records is read whole when it is published.
_FILE_RECORDS = 5000
_FILE_BYTES = 4_000_000

_SCHEMA = "create table staged (key blob, line int, run text, item text, turn int, record blob)"
_FIRST_REPEATED = """
    select key, (select line from staged where rowid = first), line
    from (select key, min(rowid) as first from staged group by key having count(*) > 1) join staged using (key)
    where staged.rowid > first order by staged.rowid limit 1
"""
_RECORD = msgspec.json.Decoder(Record)
K = TypeVar("K", Place, Slot)


class Entry(NamedTuple, Generic[K]):
    number: int
    where: Where
    place: K
    record: Record


@dataclass
class Tally:
    replies: int = 0
    empty: int = 0
    undated: int = 0
    conditions: Counter[str] = field(default_factory=Counter)

    def count(self, record: Record, step: int) -> None:
        self.replies += step * (record.outcome == "reply")
        self.empty += step * (record.outcome == "reply" and not text_of(record).strip())
        self.undated += step * (asked_at(record) is None)
        if record.slot.condition:
            self.conditions[record.slot.condition] += step


class StagedRecords(Generic[K]):
    """Each record has a place that no other has. One that is left out keeps its place, and counts nowhere else."""

    def __init__(self, path: Path, place_type: type[K]) -> None:
        self.tally, self._path = Tally(), path
        self._place: Callable[[bytes], K] = msgspec.json.Decoder(place_type).decode
        self._database = scratch_database(self, _SCHEMA)

    def __len__(self) -> int:
        return int(self._database.execute("select count(run) from staged").fetchone()[0])

    def fill(self, rows: Iterable[tuple[K, Where, Record]], twice: Callable[[K, int | None], str]) -> None:
        """Take all the records. `twice` words the fault of a row whose place an earlier line has taken."""
        try:
            self._database.executemany("insert into staged values (?, ?, ?, ?, ?, ?)", starmap(self._row, rows))
        finally:  # also after a fault, since every row that was taken came before it
            self._database.execute("create index by_key on staged (key)")
            if repeated := self._database.execute(_FIRST_REPEATED).fetchone():
                key, first, line = repeated
                raise BadInput(twice(self._place(key), first), Where(self._path, line)) from None
        self._database.execute("create index by_run on staged (run, turn)")

    def _row(self, place: K, where: Where, record: Record) -> tuple[object, ...]:
        if len(data := line_of(record)) > MOST_RECORD_BYTES:
            raise BadInput(f"this row holds over {MOST_RECORD_BYTES // 10**6} MB. Shorten it, or remove it.", where)
        self.tally.count(record, 1)
        key, slot = msgspec.json.encode(place), record.slot
        # sqlite3 binds a bytearray as it is, where for bytes it first seeks an adapter.
        return bytearray(key), where.line, slot.run, slot.item, slot.turn, bytearray(data)

    def entries(self, *, later_turns: bool = False) -> Iterator[Entry[K]]:
        """All in the order added, or only the turns after the first that are not left out, by turn."""
        clause = "where turn > 1 and run is not null order by turn, rowid" if later_turns else "order by rowid"
        for number, line, key, data in self._database.execute(f"select rowid, line, key, record from staged {clause}"):
            yield Entry(number, Where(self._path, line), self._place(key), _RECORD.decode(data))

    def leave_out(self, entry: Entry[K]) -> None:
        self.tally.count(entry.record, -1)
        self._database.execute("update staged set run = null where rowid = ?", [entry.number])

    def move(self, entry: Entry[K], run: str) -> None:
        data = line_of(replace(entry.record, slot=replace(entry.record.slot, run=run)))
        self._database.execute("update staged set run = ?, record = ? where rowid = ?", [run, data, entry.number])

    def run_at(self, place: K) -> str | None:
        """None if no record has that place, or if it was left out."""
        found = self._database.execute("select run from staged where key = ?", [msgspec.json.encode(place)]).fetchone()
        return str(found[0]) if found and found[0] else None

    def runs(self) -> list[str]:
        query = "select distinct run from staged where run is not null order by run"
        return [run for (run,) in self._database.execute(query)]

    def slots_of(self, item: str) -> Iterator[Slot]:
        self._database.execute("create index if not exists by_item on staged (item)")
        query = "select record from staged where item = ? and run is not null order by turn, rowid"
        return (_RECORD.decode(data).slot for (data,) in self._database.execute(query, [item]))

    def files(self, run: str) -> Iterator[list[bytes]]:
        """The lines of the run's records, by turn and then in the order added, as many at a time as one file takes."""
        lines, size = list[bytes](), 0
        for (data,) in self._database.execute("select record from staged where run = ? order by turn, rowid", [run]):
            lines.append(data)
            size += len(data)
            if len(lines) >= _FILE_RECORDS or size >= _FILE_BYTES:
                yield lines
                lines, size = [], 0
        if lines:
            yield lines
