"""Each table as CSV, JSON and Parquet, with a Frictionless description of them all."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from litmus_pipeline.build.catalogue import TableSpec
from litmus_pipeline.build.published import Published
from litmus_pipeline.record.types import Json

# Hosts refuse large files, so a longer table goes on in `TABLE.2.csv` and so on. JSON is the bulkiest format.
PART_BYTES = 40_000_000
_BATCH_ROWS = 2048

# A spreadsheet runs a cell that opens with one of these, unless it is a plain number.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"[+-]?[0-9]+(\.[0-9]+)?"
_FIELD_TYPES = (
    (pa.types.is_integer, "integer"),
    (pa.types.is_floating, "number"),
    (pa.types.is_decimal, "number"),
    (pa.types.is_boolean, "boolean"),
    (pa.types.is_date, "date"),
    (pa.types.is_timestamp, "datetime"),
)


def write_downloads(published: Published, site: Path) -> None:
    resources = []
    for study in published.studies:
        (site / "data" / study).mkdir(parents=True)
        for spec in published.tables(study):
            files = published.files[study, spec.name] = []
            with published.warehouse.cursor() as reader:
                reader.execute("set TimeZone = 'UTC'")
                batches = reader.execute(spec.select(), [study]).to_arrow_reader(_BATCH_ROWS)
                for number, part in enumerate(_parts(batches), start=1):
                    stem = f"data/{study}/{spec.name}" + (f".{number}" if number > 1 else "")
                    _write_part(published.warehouse, part, site / stem)
                    files += [f"{stem}.csv", f"{stem}.json", f"{stem}.parquet"]
                    resources.append(_resource(spec, part.schema, stem))
    package = {"name": "litmus-lab", "title": published.profile.title, "resources": resources}
    (site / "data").mkdir(exist_ok=True)
    (site / "datapackage.json").write_text(json.dumps(package, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _parts(batches: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """At least one part, even for an empty table."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in (piece for whole in batches for piece in _pieces(whole)):
        if held and size + _json_bytes(batch) > PART_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
        held.append(batch)
        size += _json_bytes(batch)
    yield pa.Table.from_batches(held, batches.schema)


def _pieces(batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    if len(batch) < 2 or _json_bytes(batch) <= PART_BYTES:
        yield batch
    else:
        yield from _pieces(batch.slice(0, len(batch) // 2))
        yield from _pieces(batch.slice(len(batch) // 2))


def _json_bytes(batch: pa.RecordBatch) -> int:
    """A little more than the rows take as JSON: text may double with its escapes."""
    size = 0
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        size += len(batch) * (len(name) + 8)
        is_text = pa.types.is_string(column.type)
        size += 2 * (pc.sum(pc.binary_length(column)).as_py() or 0) if is_text else 12 * len(batch)
    return size


def _write_part(warehouse: DuckDBPyConnection, part: pa.Table, stem: Path) -> None:
    warehouse.register("part", part)
    as_text = ", ".join(_column(field, for_spreadsheets=False) for field in part.schema)
    as_cells = ", ".join(_column(field, for_spreadsheets=True) for field in part.schema)
    warehouse.execute(f"copy (select {as_cells} from part) to ? (format csv, header)", [f"{stem}.csv"])
    warehouse.execute(f"copy (select {as_text} from part) to ? (format json, array true)", [f"{stem}.json"])
    warehouse.execute("copy part to ? (format parquet, compression zstd)", [f"{stem}.parquet"])
    warehouse.unregister("part")


def _column(field: pa.Field, *, for_spreadsheets: bool) -> str:
    name = f'"{field.name}"'
    if pa.types.is_timestamp(field.type):
        return f"strftime(make_timestamp(epoch_us({name})), '%Y-%m-%dT%H:%M:%S.%gZ') as {name}"
    if for_spreadsheets and pa.types.is_string(field.type):
        risky = f"regexp_matches({name}, '{_FORMULA}') and not regexp_full_match({name}, '{_NUMBER}')"
        return f"case when {risky} then '''' || {name} else nullif({name}, '') end as {name}"
    return name


def _resource(spec: TableSpec, schema: pa.Schema, stem: str) -> Json:
    fields = [
        {
            "name": field.name,
            "type": next((name for test, name in _FIELD_TYPES if test(field.type)), "string"),
            "description": spec.columns[field.name],
        }
        for field in schema
    ]
    return {
        "name": re.sub(r"[^a-z0-9._-]", "-", stem.removeprefix("data/").lower()),
        "path": f"{stem}.csv",
        "format": "csv",
        "encoding": "utf-8",
        "description": spec.description,
        "schema": {"fields": fields},
    }
