"""Room on disk for what an import cannot hold in memory. These files have no name, so a kill leaves none behind."""

import pickle
import sqlite3
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from litmus_pipeline.config.readers.tables import Cells
from litmus_pipeline.errors import Where

ABSENT = ...  # the cell of a row that does not name the column, as a row of JSON need not
_BATCH_ROWS = 200
_BATCH_BYTES = 50_000


class _Column:
    """Cells that are written a batch at a time, and then read any number of times. Columns share one file."""

    def __init__(self, file: IO[bytes], sizes: list[int]) -> None:
        self._file, self._sizes = file, sizes  # of the batches that every column has been given
        self._positions: dict[int, int] = {}  # by batch

    def write(self, cells: list[Any]) -> None:
        self._positions[len(self._sizes)] = self._file.tell()
        pickle.dump(cells, self._file)

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(map(self._read, range(len(self._sizes))))

    def _read(self, batch: int) -> Any:
        if batch not in self._positions:
            return [ABSENT] * self._sizes[batch]
        self._file.seek(self._positions[batch])
        return pickle.load(self._file)


class SpooledTable:
    """The rows of one file, kept by column, so that a column can be read, renamed or replaced without the others."""

    def __init__(self, path: Path, rows: Iterable[tuple[Where, Cells]]) -> None:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        self.path, self._sizes = path, list[int]()
        self._lines, columns = _Column(file, self._sizes), defaultdict[str, _Column](lambda: _Column(file, self._sizes))
        rows, size = iter(rows), 1
        while batch := list(islice(rows, size)):
            start = file.tell()
            self._lines.write([where.line for where, _ in batch])
            for name in dict.fromkeys(chain.from_iterable(cells for _, cells in batch)):
                columns[name].write([cells.get(name, ABSENT) for _, cells in batch])
            self._sizes.append(len(batch))
            size = min(_BATCH_ROWS, 1 + size * _BATCH_BYTES // (file.tell() - start))  # long rows come fewer at a time
        self.columns: dict[str, Iterable[Any]] = dict(columns)  # in the order in which they came

    def __len__(self) -> int:
        return sum(self._sizes)

    def wheres(self) -> Iterator[Where]:
        """The file and line of each row."""
        return (Where(self.path, line) for line in self._lines)

    def rows(self) -> Iterator[Cells]:
        for row in zip(*self.columns.values(), strict=True):
            yield {name: cell for name, cell in zip(self.columns, row, strict=True) if cell is not ABSENT}


def scratch_database(owner: object, schema: str) -> sqlite3.Connection:
    """SQLite keeps 2 MB of it in memory. It lasts as long as `owner`."""
    database = sqlite3.connect("", check_same_thread=False)  # any thread may collect the owner
    weakref.finalize(owner, database.close)
    database.executescript(f"pragma page_size = 16384; pragma journal_mode = off; {schema}")
    return database
