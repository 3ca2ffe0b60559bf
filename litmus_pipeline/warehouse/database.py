"""The DuckDB file that a build works in. Users get a finished copy, so they can never block a build."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import duckdb

from litmus_pipeline.common.memory import release_freed_memory

# One thread keeps sums, and so every published byte, the same from build to build. dbt's profile repeats these.
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,
    "memory_limit": "700MB",
    "autoinstall_known_extensions": False,
}
_FREE_EARLY = "set allocator_flush_threshold = '8MB'; set allocator_bulk_deallocation_flush_threshold = '8MB'"


def working_file(cache: Path) -> Path:
    return cache / "warehouse" / "warehouse.duckdb"


def connect(cache: Path) -> duckdb.DuckDBPyConnection:
    """The file is made if it is missing, and replaced if it is damaged or another program holds it."""
    path = working_file(cache)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        connection = duckdb.connect(path, config=CONFIG)
    except (duckdb.IOException, duckdb.SerializationException):
        shutil.rmtree(path.parent)
        path.parent.mkdir()
        connection = duckdb.connect(path, config=CONFIG)
    connection.execute(f"set TimeZone = 'UTC'; {_FREE_EARLY}")
    return connection


def reader(cache: Path) -> duckdb.DuckDBPyConnection:
    """A connection that only reads, so that a forked process can have one too. It shares nothing with any other."""
    path = working_file(cache)
    connection = duckdb.connect(config=CONFIG | {"temp_directory": f"{path}.{uuid.uuid4().hex}.tmp"})
    literal = str(path).replace("'", "''")
    connection.execute(f"attach '{literal}' (read_only); {_FREE_EARLY}")
    return reading(connection)


def reading(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """A new cursor of a `reader` needs this too."""
    return connection.execute("use warehouse; set TimeZone = 'UTC'")


def release_buffers(connection: duckdb.DuckDBPyConnection) -> None:
    """DuckDB keeps every block that it has read, up to its limit, and gives them up when that is lowered."""
    with suppress(duckdb.OutOfMemoryException):
        connection.execute("set memory_limit = '32MB'")
    connection.execute(f"set memory_limit = '{CONFIG['memory_limit']}'")
    release_freed_memory()


def column_types(connection: duckdb.DuckDBPyConnection) -> dict[str, dict[str, str]]:
    """For each of dbt's tables and views, its columns in order, with their types."""
    query = """select table_name, column_name, data_type from information_schema.columns
        where table_schema = 'main' order by ordinal_position"""
    types: dict[str, dict[str, str]] = {}
    for table, column, data_type in connection.execute(query).fetchall():
        types.setdefault(table, {})[column] = data_type
    return types


def published_column_types(path: Path) -> dict[str, dict[str, str]]:
    """Those of a finished copy. Empty if there is none, or if a user is writing to it."""
    try:
        with duckdb.connect(path, read_only=True) as connection:
            return column_types(connection)
    except duckdb.Error:
        return {}


def copy_for_users(cache: Path, target: Path) -> None:
    aside = shutil.copyfile(working_file(cache), cache / "warehouse.finished")
    aside.replace(target)
