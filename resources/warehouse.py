"""The DuckDB file in which a lab's marts are built."""

from pathlib import Path

from dagster_duckdb import DuckDBResource

from litmus_pipeline.build import warehouse
from litmus_pipeline.lab import cache_of


def warehouse_of(root: Path) -> DuckDBResource:
    return DuckDBResource(database=str(warehouse.working_file(cache_of(root))), connection_config=warehouse.CONFIG)
