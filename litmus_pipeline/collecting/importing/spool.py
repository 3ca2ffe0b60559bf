"""Room on disk for what an import cannot hold in memory. These files have no name, so a kill leaves none behind."""

import pickle
import sqlite3
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from litmus_pipeline.config.readers.tables import Cells
from litmus_pipeline.errors import Where

T = TypeVar("T")


class Spool(Generic[T]):
    """A list that is first appended to, and then read any number of times."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._length = 0
        weakref.finalize(self, self._file.close)

    def append(self, value: T) -> None:
        self._file.write(pickle.dumps(value))
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        position = 0
        for _ in range(self._length):
            self._file.seek(position)
            value, position = pickle.load(self._file), self._file.tell()
            yield value


class SpooledTable:
    """The rows of one file, each with its line."""

    def __init__(self, path: Path, rows: Iterable[tuple[Where, Cells]]) -> None:
        self.path = path
        self.columns: dict[str, None] = {}  # in the order in which they came
        self._rows = Spool[tuple[int | None, Cells]]()
        for where, cells in rows:
            self.columns.update(dict.fromkeys(cells))
            self._rows.append((where.line, cells))

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[tuple[Where, Cells]]:
        return ((Where(self.path, line), cells) for line, cells in self._rows)


def scratch_database(owner: object, schema: str) -> sqlite3.Connection:
    """SQLite keeps 2 MB of it in memory. It lasts as long as `owner`."""
    database = sqlite3.connect("", check_same_thread=False)  # any thread may collect the owner
    weakref.finalize(owner, database.close)
    database.executescript(f"pragma journal_mode = off; {schema}")
    return database
