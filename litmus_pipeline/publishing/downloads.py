"""Each table as CSV, JSON and Parquet, with a Frictionless description of them all."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from litmus_pipeline.kinds.pagekit.links import slug
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.types import Json
from litmus_pipeline.warehouse.tables import TableSpec

# Hosts refuse large files, so a longer table goes on in `TABLE.2.csv` and so on. JSON is the bulkiest format.
PART_BYTES = 40_000_000
_BATCH_ROWS = 2048

# A spreadsheet runs a cell that opens with one of these, unless it is a plain number.
# Some skip spaces first, and East Asian ones read the full-width signs alike.
_FORMULA = r"^([\s\pZ\pC]*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r])"
_NUMBER = r"[+-]?[0-9]+(\.[0-9]+)?"
# Stated in full, or a reader guesses it from the first rows, where a reply may hold anything.
_DIALECT = {"delimiter": ",", "lineTerminator": "\n", "quoteChar": '"', "doubleQuote": True, "skipInitialSpace": False}
_ESCAPED = bytes(range(32)) + b'"\\'
_LONGEST_VALUE = 26  # bytes of JSON, for anything but text
_FIELD_TYPES = (
    (pa.types.is_integer, "integer"),
    (pa.types.is_floating, "number"),
    (pa.types.is_boolean, "boolean"),
    (pa.types.is_date, "date"),
    (pa.types.is_timestamp, "datetime"),
)


def write_downloads(published: Published, site: Path, previous: Path | None) -> None:
    cache, resources = BuildCache(published.cache, previous, site), []
    for study in published.studies:
        (site / "data" / study).mkdir(parents=True)
        for spec in published.tables(study):
            files = published.files[study, spec.name] = []
            with published.warehouse.cursor() as reader:
                reader.execute("set TimeZone = 'UTC'")
                batches = _plain(reader.sql(spec.select(), params=[study]).to_arrow_reader(_BATCH_ROWS))
                for number, part in enumerate(_parts(batches), start=1):
                    stem = f"data/{study}/{spec.name}" + (f".{number}" if number > 1 else "")
                    files += (formats := [f"{stem}.csv", f"{stem}.json", f"{stem}.parquet"])
                    if not cache.reuse(stem, key := _key(part)):
                        _write_part(published.warehouse, part, site / stem)
                        cache.remember(stem, key, formats)
                    resources.append(_resource(study, spec, part.schema, stem))
    package = {"name": "litmus-lab", "title": published.profile.title, "resources": resources}
    (site / "data").mkdir(exist_ok=True)
    (site / "datapackage.json").write_text(json.dumps(package, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _plain(batches: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """DuckDB's sums are decimals, which pandas would hold as objects."""
    fields = (
        field.with_type(pa.float64() if field.type.scale else pa.int64()) if pa.types.is_decimal(field.type) else field
        for field in batches.schema
    )
    return batches.cast(pa.schema(fields))


def _parts(batches: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """At least one part, even for an empty table."""
    held: list[pa.RecordBatch] = []
    total = 0
    for batch, size in (piece for whole in batches for piece in _pieces(whole)):
        if held and total + size > PART_BYTES:
            yield pa.Table.from_batches(held)
            held, total = [], 0
        held.append(batch)
        total += size
    yield pa.Table.from_batches(held, batches.schema)


def _pieces(batch: pa.RecordBatch) -> Iterator[tuple[pa.RecordBatch, int]]:
    if (size := _json_bytes(batch)) <= PART_BYTES or len(batch) < 2:
        yield batch, size
    else:
        yield from _pieces(batch.slice(0, len(batch) // 2))
        yield from _pieces(batch.slice(len(batch) // 2))


def _json_bytes(batch: pa.RecordBatch) -> int:
    """No less than the rows take as JSON."""
    size = 8 * len(batch)
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        size += len(batch) * (len(name) + len('"":null,'))
        if pa.types.is_string(column.type):
            # An escape adds up to five bytes. One search of the joined cells is far quicker than one of each.
            cells = pa.ListArray.from_arrays([0, len(column)], column.fill_null(""))
            text = pc.binary_join(cells, "")[0].as_buffer().to_pybytes()
            size += len(text) + 5 * (len(text) - len(text.translate(None, _ESCAPED)))
        else:
            size += _LONGEST_VALUE * len(batch)
    return size


def _key(part: pa.Table) -> str:
    """All that a part's files are made from: its rows, this code, and DuckDB."""
    digest = hashlib.sha256(Path(__file__).read_bytes() + duckdb.__version__.encode() + part.schema.serialize())
    for column in (chunk for whole in part.columns for chunk in whole.chunks):
        # The bytes beneath a null are whatever was in memory, so they are left out.
        for values in (column.is_null(), column.drop_null()) if column.null_count else (column,):
            digest.update(pa.record_batch([values], names=["values"]).serialize())
    return digest.hexdigest()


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


def _resource(study: str, spec: TableSpec, schema: pa.Schema, stem: str) -> Json:
    fields = [
        {
            "name": field.name,
            "type": next((name for test, name in _FIELD_TYPES if test(field.type)), "string"),
            "description": spec.columns[field.name],
        }
        for field in schema
    ]
    return {
        "name": f"{slug(study)}-{stem.rpartition('/')[2]}",
        "path": f"{stem}.csv",
        "format": "csv",
        "encoding": "utf-8",
        "dialect": _DIALECT,
        "description": spec.description,
        "study": study,
        "table": spec.name,
        "json": f"{stem}.json",
        "parquet": f"{stem}.parquet",
        "schema": {"fields": fields},
    }
