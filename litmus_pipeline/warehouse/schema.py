"""The tables of the warehouse's `facts` schema, which dbt reads as its sources."""

from datetime import date, datetime
from functools import cache

import duckdb
from msgspec import Struct

from litmus_pipeline.calls.arrow import table_of
from litmus_pipeline.calls.store import CALLS
from litmus_pipeline.kinds import KIND_NAMES, kind_named
from litmus_pipeline.kinds.measures import MEASURES, SHARED_FACTS
from litmus_pipeline.record.events import Finding
from litmus_pipeline.record.types import Call
from litmus_pipeline.warehouse.change_rows import CHANGE_FACTS
from litmus_pipeline.warehouse.estimate_rows import ESTIMATE_FACTS


class RunRow(Struct):
    study: str
    kind: str
    run: str
    day: date
    run_order: int
    opened_at: datetime
    cadence: str
    edition: int
    seed: int
    config: str
    source: str
    dropped_reason: str | None


class ItemRow(Struct):
    study: str
    item: str
    position: int
    text: str
    options: str
    reframes: str | None
    replaces: str | None
    replaced: bool
    retired: bool
    extra: str


class ModelRow(Struct):
    study: str
    model: str
    route: str
    api: str
    model_id: str
    maker: str | None
    tier: str
    knowledge_cutoff: str | None
    succeeds: str | None
    released: date | None
    retired: bool  # no longer asked in any role
    answers: bool  # still among the study's `models`
    board: str


class MonthRow(Struct):
    month: date
    key: str  # of its runs and their calls


class LoadedRow(Struct):
    run: str
    sha256: str  # of the file that its calls came from


class BuildRow(Struct):
    key: str


_SHARED: dict[str, type[Struct]] = {
    CALLS: Call,
    "runs": RunRow,
    "items": ItemRow,
    "models": ModelRow,
    "findings": Finding,
    "months": MonthRow,
    "loaded": LoadedRow,
    "build": BuildRow,
    **SHARED_FACTS,
    **ESTIMATE_FACTS,
    **CHANGE_FACTS,
}
INCREMENTAL_TABLES = (CALLS, MEASURES)  # the large tables, which are loaded run by run


@cache
def empty_tables_sql() -> str:
    """SQL that leaves every kind's tables there and empty, but keeps the rows of the large tables."""
    tables = _SHARED | {name: row for kind in KIND_NAMES for name, row in kind_named(kind).facts.items()}
    with duckdb.connect() as scratch:
        statements = [_create(scratch, name, row_type) for name, row_type in tables.items()]
    return ";\n".join(["create schema if not exists facts", *statements])


def _create(scratch: duckdb.DuckDBPyConnection, name: str, row_type: type[Struct]) -> str:
    empty = scratch.from_arrow(table_of(row_type, [], ""))
    columns = ", ".join(f'"{column}" {sql_type}' for column, sql_type in zip(empty.columns, empty.types, strict=True))
    create = "create table if not exists" if name in INCREMENTAL_TABLES else "create or replace table"
    return f'{create} facts."{name}" ({columns})'
