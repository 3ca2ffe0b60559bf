"""A Parquet file's rows. A row's number stands for its line."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from litmus_pipeline.config.readers.scalars import Unquoted
from litmus_pipeline.config.readers.text import CHUNK, MAX_TABLE_BYTES, check_file, check_size
from litmus_pipeline.errors import BadInput, Where

_BATCH_ROWS = 256


def parquet_rows(path: Path) -> Iterator[tuple[int, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    check_file(path, MAX_TABLE_BYTES)
    try:
        with pq.ParquetFile(path, buffer_size=CHUNK, pre_buffer=False) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_size(path, sum(group.total_byte_size for group in groups), MAX_TABLE_BYTES)
            rows = (row for batch in file.iter_batches(_BATCH_ROWS, use_threads=False) for row in batch.to_pylist())
            yield from enumerate(map(_as_written, rows), start=1)
    except (pa.ArrowException, OSError, ValueError):
        raise BadInput("this is not a readable Parquet file. Download or save it again.", Where(path)) from None


def _as_written(value: object) -> Any:
    """Values as the other formats give them: text, or an unquoted word that the column's type converts."""
    if isinstance(value, dict):
        return {key: _as_written(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_as_written(inner) for inner in value]
    if isinstance(value, bytes):  # such as a picture
        return f"data:;base64,{base64.b64encode(value).decode()}" if value else None
    if value != value:  # the NaN of an empty cell
        return None
    if isinstance(value, str | None):
        return value
    return Unquoted(str(value).lower() if isinstance(value, bool) else value)
