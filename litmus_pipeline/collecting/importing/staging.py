"""The records of an import, kept on disk until every row has been checked."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import msgspec

from litmus_pipeline.collecting.importing.records import Place, ReplyContent, content_of
from litmus_pipeline.collecting.importing.spool import scratch_database
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.record.types import Record, Slot

MOST_RECORD_BYTES = 10_000_000  # so that a row of a table fits in one published file
# Each file of records is read whole when it is published.
_FILE_RECORDS = 5000
_FILE_BYTES = 4_000_000

_SCHEMA = """
    create table staged (key blob unique, line int, folder text, item text, content blob, record blob);
    create index by_folder on staged (folder);
    create index by_item on staged (item);
"""
_RECORD = msgspec.json.Decoder(Record)
_PLACE = msgspec.json.Decoder(Place)
_CONTENT = msgspec.json.Decoder(ReplyContent)


class Entry(NamedTuple):
    number: int
    where: Where
    place: Place
    content: ReplyContent


class Staged:
    """Each record has a place that no other has, and a folder: the day or the run under which it will be filed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database = scratch_database(self, _SCHEMA)

    def __len__(self) -> int:
        return int(self._database.execute("select count(*) from staged where folder is not null").fetchone()[0])

    def add(self, place: Place, where: Where, folder: date | str, record: Record) -> Where | None:
        """If the place is taken, nothing is added, and the row that took it is returned."""
        if len(data := msgspec.json.encode(record)) > MOST_RECORD_BYTES:
            raise BadInput(f"this row holds over {MOST_RECORD_BYTES // 10**6} MB. Shorten it, or remove it.", where)
        key = msgspec.json.encode(place)
        row = key, where.line, str(folder), record.slot.item, msgspec.json.encode(content_of(record)), data
        if self._database.execute("insert or ignore into staged values (?, ?, ?, ?, ?, ?)", row).rowcount:
            return None
        return Where(self._path, self._database.execute("select line from staged where key = ?", [key]).fetchone()[0])

    def entries(self) -> Iterator[Entry]:
        """In the order added, with those left out."""
        query = "select rowid, line, key, content from staged order by rowid"
        for number, line, key, content in self._database.execute(query):
            yield Entry(number, Where(self._path, line), _PLACE.decode(key), _CONTENT.decode(content))

    def leave_out(self, entry: Entry) -> None:
        self._database.execute("update staged set folder = null where rowid = ?", [entry.number])

    def folder_at(self, place: Place) -> str | None:
        """None if no record has that place, or if it was left out."""
        query = "select folder from staged where key = ?"
        found = self._database.execute(query, [msgspec.json.encode(place)]).fetchone()
        return str(found[0]) if found and found[0] else None

    def move_to_end(self, entry: Entry, folder: str) -> None:
        query = "update staged set folder = ?, rowid = (select max(rowid) + 1 from staged) where rowid = ?"
        self._database.execute(query, [folder, entry.number])

    def folders(self) -> list[str]:
        query = "select distinct folder from staged where folder is not null order by folder"
        return [folder for (folder,) in self._database.execute(query)]

    def slots_of(self, item: str) -> Iterator[tuple[str, Slot]]:
        """Each with its folder."""
        query = "select folder, key from staged where item = ? and folder is not null order by rowid"
        return ((folder, _PLACE.decode(key)[0]) for folder, key in self._database.execute(query, [item]))

    def files(self, folder: str) -> Iterator[list[Record]]:
        """The folder's records in the order added, as many at a time as one file takes."""
        records, size = list[Record](), 0
        for (data,) in self._database.execute("select record from staged where folder = ? order by rowid", [folder]):
            records.append(_RECORD.decode(data))
            size += len(data)
            if len(records) >= _FILE_RECORDS or size >= _FILE_BYTES:
                yield records
                records, size = [], 0
        if records:
            yield records
