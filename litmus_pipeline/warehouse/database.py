"""The DuckDB file that a build works in. Users get a finished copy, so they can never block a build."""

import shutil
from pathlib import Path

import duckdb

from litmus_pipeline.errors import CheckFailed

# One thread keeps sums, and so every published byte, the same from build to build. dbt's profile repeats these.
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,
    "memory_limit": "700MB",
    "autoinstall_known_extensions": False,
}


def working_file(cache: Path) -> Path:
    return cache / "warehouse" / "warehouse.duckdb"


def start_afresh(cache: Path) -> Path:
    path = working_file(cache)
    shutil.rmtree(path.parent, ignore_errors=True)
    path.parent.mkdir(parents=True)
    return path


def connect(cache: Path, *, afresh: bool = False) -> duckdb.DuckDBPyConnection:
    if afresh:
        start_afresh(cache)
    elif not working_file(cache).is_file():
        raise CheckFailed("the warehouse has not been loaded. Run `litmus publish`.")
    connection = duckdb.connect(working_file(cache), config=CONFIG)
    connection.execute("set TimeZone = 'UTC'")
    return connection


def hand_over(cache: Path, target: Path) -> None:
    aside = shutil.copyfile(working_file(cache), cache / "warehouse.finished")
    aside.replace(target)
