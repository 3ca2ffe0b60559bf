"""Where two files first differ, in words."""

import csv
import gzip
import json
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from litmus_pipeline.publishing.table_files import PART_BYTES
from litmus_pipeline.record.packing import published_name

_AROUND = 40  # characters shown on each side of a difference


def line_difference(name: str, found: Iterable[bytes], expected: Iterable[bytes], source: str) -> str | None:
    for number, (has, gives) in enumerate(zip_longest(found, expected, fillvalue=b""), start=1):
        if has != gives:
            shown = _excerpts(has.decode(errors="replace"), gives.decode(errors="replace"))
            return f"{name}:{number}: the site has {shown[0]}, but {source} {shown[1]}."
    return None


def row_difference(name: str, found: Path, expected: Path) -> str | None:
    """The first row in which two tables differ, in words. Rows count from 1, below any heading."""
    try:
        for number, (has, gives) in enumerate(zip_longest(_rows(found), _rows(expected)), start=1):
            if has != gives:
                return f"{name}, row {number:,}{_within(has, gives)}"
    except (ValueError, TypeError, OverflowError, RecursionError, OSError, csv.Error, pa.ArrowException) as error:
        if found.suffix == ".parquet":
            return f"{name}: this file is damaged ({error})."
    return None


def _within(has: dict[str, Any] | None, gives: dict[str, Any] | None) -> str:
    if has is None:
        return ": the table ends before this row, which the raw files give."
    if gives is None:
        return ": the raw files give no such row."
    if has.keys() != gives.keys():
        return f": its columns should be {', '.join(gives)}."
    column = next(column for column in gives if has[column] != gives[column])
    shown = _excerpts(*("" if row[column] is None else str(row[column]) for row in (has, gives)))
    origin = f" The row comes from raw/{published_name(gives['file'])}:{gives['line']}." if gives.get("file") else ""
    return f", column {column}: the site has {shown[0]}, but the raw files give {shown[1]}.{origin}"


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    opened = gzip.open if path.suffix == ".gz" else open
    if ".csv" in path.suffixes:
        csv.field_size_limit(max(PART_BYTES, csv.field_size_limit()))
        with opened(path, "rt", encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)
    elif ".json" in path.suffixes:
        with opened(path, "rb") as data:
            yield from map(dict, json.load(data))
    else:
        for batch in pq.ParquetFile(path).iter_batches(2048):
            yield from batch.to_pylist()


def _excerpts(one: str, other: str) -> list[str]:
    at = next((at for at, pair in enumerate(zip_longest(one, other)) if pair[0] != pair[1]), 0)
    start, end = max(0, at - _AROUND), at + _AROUND
    return [repr("…" * (start > 0) + text[start:end] + "…" * (len(text) > end)) for text in (one, other)]
