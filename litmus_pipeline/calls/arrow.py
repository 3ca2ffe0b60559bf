"""Typed rows as Arrow tables, so that an empty table still has its columns."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import pyarrow as pa
from msgspec import Struct, structs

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
    columns = list(zip(*map(structs.astuple, rows), strict=True)) or [()] * len(schema)
    table = pa.table(
        [pa.array(values, field.type) for values, field in zip(columns, schema, strict=True)], schema=schema
    )
    if study is None or "study" in schema.names:
        return table
    return table.add_column(0, "study", pa.array([study] * len(rows), pa.string()))


@cache
def _schema(row_type: type[Struct]) -> pa.Schema:
    return pa.schema([(field.name, _TYPES[_plain(field.type)]) for field in structs.fields(row_type)])


def _plain(annotation: Any) -> Any:
    if get_origin(annotation) is Literal:
        return type(get_args(annotation)[0])
    options = [option for option in get_args(annotation) if option is not NoneType]
    return _plain(options[0]) if options else annotation
