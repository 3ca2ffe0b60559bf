"""Typed rows as Arrow tables, so that an empty table still has its columns."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from functools import cache
from itertools import repeat
from operator import attrgetter
from types import NoneType
from typing import Any, Literal, TypeVar, get_args, get_origin

import pyarrow as pa
from msgspec import Struct, structs

S = TypeVar("S", bound=Struct)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    date: pa.date32(),
    datetime: pa.timestamp("us", tz="UTC"),
}


def table_of(row_type: type[Struct], rows: Sequence[Struct], study: str | None = None) -> pa.Table:
    """The rows as an Arrow table. With `study`, it also gets that column."""
    schema = _schema(row_type)
    table = pa.table([pa.array([*map(attrgetter(field.name), rows)], field.type) for field in schema], schema=schema)
    if study is None or "study" in schema.names:
        return table
    return table.add_column(0, "study", pa.array([study] * len(rows), pa.string()))


def rows_of(row_type: type[S], table: pa.Table) -> list[S]:
    """The reverse of `table_of`."""
    return list(map(row_type, *(values_of(table[name]) for name in row_type.__struct_fields__)))


def values_of(column: pa.ChunkedArray) -> Iterable[Any]:
    """A column's cells. Equal ones are one object, which saves both time and memory."""
    encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    if len(values := _listed(encoded.dictionary)) == 1:
        return repeat(values[0], len(column))
    return values if len(values) == len(column) else map(values.__getitem__, memoryview(encoded.indices.to_numpy()))


def _listed(cells: pa.Array) -> list[Any]:
    if cells.type != _TYPES[datetime]:
        return list(cells.to_pylist())
    # Arrow would look the time zone up for each.
    spans = cells.cast(pa.int64()).cast(pa.duration("us")).to_numpy(zero_copy_only=False).tolist()
    return [None if span is None else _EPOCH + span for span in spans]


@cache
def _schema(row_type: type[Struct]) -> pa.Schema:
    return pa.schema([(field.name, _TYPES[_plain(field.type)]) for field in structs.fields(row_type)])


def _plain(annotation: Any) -> Any:
    if get_origin(annotation) is Literal:
        return type(get_args(annotation)[0])
    options = [option for option in get_args(annotation) if option is not NoneType]
    return _plain(options[0]) if options else annotation
