"""Run the SQL that dbt has compiled. Starting dbt takes several times as long as a day's queries do."""

import time
from collections.abc import Iterable
from pathlib import Path

import duckdb

from litmus_pipeline.warehouse.database import connect
from litmus_pipeline.warehouse.graph import Node
from litmus_pipeline.warehouse.marts import NodeResult


def run_compiled(cache: Path, nodes: Iterable[Node]) -> list[NodeResult]:
    """Build each model and run each test, as `dbt build` does. What reads a failed model is skipped."""
    results, failed = [], set[str]()
    with connect(cache) as connection:
        for node in nodes:
            started, is_skipped = time.monotonic(), not failed.isdisjoint(node.parents)
            message = "" if is_skipped else _fault(connection, node)
            if is_skipped or message:
                failed.add(node.unique_id)
            results.append(
                NodeResult(node.unique_id, node.unique_id not in failed, message, time.monotonic() - started)
            )
    return results


def _fault(connection: duckdb.DuckDBPyConnection, node: Node) -> str:
    query = f"(\n{node.compiled_code}\n)"
    try:
        if node.is_test:
            [(rows,)] = connection.execute(f"select count(*) from {query}").fetchall()
            return f"Got {rows:,} result{'s' * (rows > 1)}, and expected none." if rows else ""
        _build(connection, node, query)
    except duckdb.Error as error:
        return str(error)
    return ""


def _build(connection: duckdb.DuckDBPyConnection, node: Node, query: str) -> None:
    name, is_view = f'"{node.name}"', node.config.materialized == "view"
    # A model may have been a view in the last version, and be a table in this one.
    other = "select 1 from information_schema.tables where table_schema = 'main' and table_name = ? and table_type = ?"
    if connection.execute(other, [node.name, "BASE TABLE" if is_view else "VIEW"]).fetchall():
        connection.execute(f"drop {'table' if is_view else 'view'} {name}")
    if node.config.materialized == "by_month":
        _update_months(connection, name, query)
    else:
        connection.execute(f"create or replace {node.config.materialized} {name} as {query}")


def _update_months(connection: duckdb.DuckDBPyConnection, name: str, query: str) -> None:
    """What the materialization `by_month` does in dbt."""
    connection.execute(f"create table if not exists {name} as select *, '' as month_key from {query} limit 0")
    connection.execute(f"delete from {name} where month_key not in (select key from facts.months)")
    stale = f"select key, month from facts.months where key not in (select month_key from {name}) order by month"
    for key, month in connection.execute(stale).fetchall():
        connection.execute(f"insert into {name} select *, ? from {query} where month = ?", [key, month])
