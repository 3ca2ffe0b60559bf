"""Rows of a table as files: CSV, JSON and Parquet, in pieces that a static host takes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from litmus_pipeline.record.packing import PIECE_BYTES, compressed

PART_BYTES = PIECE_BYTES  # as CSV, which no compressed format exceeds
PLAIN_JSON_BYTES = 1_000_000  # JSON repeats every column's name in every row, so a larger file is compressed

# A spreadsheet runs a cell that opens with one of these, unless it is a plain number.
# Some skip spaces first, and East Asian ones read the full-width signs alike.
_FORMULA = r"^([\s\pZ\pC]*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]|[\t\r])"
_NUMBER = r"[+-]?[0-9]+(\.[0-9]+)?"
_LONGEST_VALUE = 26  # bytes of CSV, for anything but text


def plain_types(schema: pa.Schema) -> pa.Schema:
    """DuckDB's sums are decimals, which pandas would hold as objects."""
    return pa.schema(
        field.with_type(pa.float64() if field.type.scale else pa.int64()) if pa.types.is_decimal(field.type) else field
        for field in schema
    )


def pieces_of(batches: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """At least one piece, even of an empty table. Where they are cut depends on the rows alone."""
    batches = batches.cast(plain_types(batches.schema))
    held: list[pa.RecordBatch] = []
    total = 0
    for batch in batches:
        ends, start = total + np.cumsum(_csv_bytes(batch)), 0
        # A piece takes its first row, however long that is.
        while (cut := max(int(np.searchsorted(ends, PART_BYTES, "right")), start + (not total))) < len(batch):
            yield pa.Table.from_batches([*held, batch.slice(start, cut - start)])
            ends -= ends[cut - 1] if cut else total
            held, total, start = [], 0, cut
        held.append(batch.slice(start))
        total = int(ends[-1]) if len(batch) else total
    yield pa.Table.from_batches(held, batches.schema)


def write_whole_table(warehouse: DuckDBPyConnection, rows: pa.Table, site: Path, stem: str) -> list[str]:
    """Returns the paths of the CSV, the JSON and the Parquet file."""
    files = [f"{stem}.csv", f"{stem}.json", f"{stem}.parquet"]
    _write(warehouse, rows, [site / file for file in files])
    if (site / files[1]).stat().st_size > PLAIN_JSON_BYTES:
        files[1] = _compress(site, files[1])
    return files


def write_part(warehouse: DuckDBPyConnection, rows: pa.Table, site: Path, stem: str, name: str) -> list[str]:
    """Returns the paths of the CSV and the Parquet file. Each format has a folder, which pandas can read whole."""
    csv, parquet = f"{stem}/csv/{name}.csv", f"{stem}/parquet/{name}.parquet"
    _write(warehouse, rows, [site / csv, site / parquet])
    return [_compress(site, csv), parquet]


def _write(warehouse: DuckDBPyConnection, rows: pa.Table, paths: list[Path]) -> None:
    as_text = ", ".join(_column(field, for_spreadsheets=False) for field in rows.schema)
    as_cells = ", ".join(_column(field, for_spreadsheets=True) for field in rows.schema)
    statements = {
        ".csv": f"copy (select {as_cells} from part) to ? (format csv, header)",
        ".json": f"copy (select {as_text} from part) to ? (format json, array true)",
        ".parquet": "copy part to ? (format parquet, compression zstd)",
    }
    warehouse.register("part", rows.combine_chunks())
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        warehouse.execute(statements[path.suffix], [str(path)])
    warehouse.unregister("part")


def _compress(site: Path, file: str) -> str:
    (site / f"{file}.gz").write_bytes(compressed((site / file).read_bytes()))
    (site / file).unlink()
    return f"{file}.gz"


def _csv_bytes(batch: pa.RecordBatch) -> pa.Array:
    """For each row, no less than it takes as CSV, where text may gain quotes and has its own doubled."""
    texts = [column.fill_null("") for column in batch.columns if pa.types.is_string(column.type)]
    fixed = len("""\"'",""") * len(texts) + _LONGEST_VALUE * (batch.num_columns - len(texts))
    sizes = pa.repeat(fixed, len(batch))
    for text in texts:
        sizes = pc.add(sizes, pc.add(pc.binary_length(text), pc.count_substring(text, '"')))
    return sizes


def _column(field: pa.Field, *, for_spreadsheets: bool) -> str:
    name = f'"{field.name}"'
    if pa.types.is_timestamp(field.type):
        return f"strftime(make_timestamp(epoch_us({name})), '%Y-%m-%dT%H:%M:%S.%gZ') as {name}"
    if for_spreadsheets and pa.types.is_string(field.type):
        risky = f"regexp_matches({name}, '{_FORMULA}') and not regexp_full_match({name}, '{_NUMBER}')"
        return f"case when {risky} then '''' || {name} else nullif({name}, '') end as {name}"
    return name
