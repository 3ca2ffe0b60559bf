"""The DuckDB file in which a lab's marts are built."""

from pathlib import Path

from dagster_duckdb import DuckDBResource

from litmus_pipeline.lab.folder import cache_of
from litmus_pipeline.warehouse import database


def warehouse_of(root: Path) -> DuckDBResource:
    return DuckDBResource(database=str(database.working_file(cache_of(root))), connection_config=database.CONFIG)
