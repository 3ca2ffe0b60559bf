"""Each published total against a recount that does not go through dbt."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import pandas as pd

from litmus_pipeline.checks.condensing import ANSWER_KEYS, by_month
from litmus_pipeline.checks.differences import Figure, figures_of
from litmus_pipeline.checks.reconcile import COLUMNS, Runs, disagreements
from litmus_pipeline.common.files import fingerprint, write_whole
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.base import Recount
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.store import REBUILD, RunStore
from litmus_pipeline.warehouse import database
from litmus_pipeline.warehouse.building import cache_of
from litmus_pipeline.warehouse.facts import build_key, loaded_key

# The shared tables, reduced to what `condensing` counts.
_SHARED = {
    "answers": "select study, run, model, route, outcome, answer, count(*) as rows from answers group by all",
    "runs": "from runs where dropped_reason is null and planned > 0",
    "costs": "select study, model, route, sum(calls) as calls, sum(cost_usd) as cost_usd from costs group by all",
}


def totals(store: RunStore, runs: Runs = None) -> pd.DataFrame:
    """Each published total equals a recount from the parsed files. It always covers all runs."""
    with database.connect(cache_of(store)) as connection:
        try:
            state = "up to date" if loaded_key(connection) == build_key(store) else "out of date"
            rows = [("the warehouse", "its state", "up to date", state)]
            for study in store.studies.values():
                rows += _study(store, connection, study)
        except duckdb.CatalogException as error:
            raise CheckFailed(f"the warehouse is not fully built ({error}). Run `litmus publish`.") from None
    figures = pd.DataFrame([(*row, REBUILD) for row in rows], columns=COLUMNS, dtype=object).assign(run="")
    write_whole(_agreed(store), _state(store) if disagreements(figures).empty else b"", durable=False)
    return figures


def has_agreed(store: RunStore) -> bool:
    """Whether the totals agreed when they were last recounted, and neither side has changed since."""
    return _agreed(store).is_file() and _agreed(store).read_bytes() == _state(store)


def _agreed(store: RunStore) -> Path:
    return database.working_file(cache_of(store)).with_name("recounted")


def _state(store: RunStore) -> bytes:
    stat = database.working_file(cache_of(store)).stat()
    return fingerprint([build_key(store), stat.st_size, stat.st_mtime_ns]).encode()


def _study(store: RunStore, connection: duckdb.DuckDBPyConnection, study: Study) -> Iterator[Figure]:
    def compared(recount: Recount, table: str) -> Iterator[Figure]:
        columns = ", ".join(f'"{column}"' for column in recount.rows.columns)
        published = connection.execute(f"select {columns} from {table} where study = ?", [study.name]).fetchall()
        return figures_of(f"table {study.name}/{recount.table}", recount, published)

    kind, (shared, own) = kind_named(study.kind), by_month(store, study)
    costs = shared["costs"].groupby(["model", "route"], as_index=False)[["calls", "cost_usd"]].sum(min_count=1)
    for table, keys, rows in (
        ("answers", ANSWER_KEYS, shared["answers"]),
        ("runs", ["run"], shared["runs"]),
        ("costs", ["model", "route"], costs),
    ):
        yield from compared(Recount(table, keys, rows), f"({_SHARED[table]})")
    for name in kind.facts:
        facts = connection.sql(f'from facts."{name}" where study = ?', params=[study.name])
        own[name] = facts.to_arrow_table().to_pandas()
    for recount in kind.recount(study, own.pop("calls"), own):
        yield from compared(recount, f'"{study.kind}_{recount.table}"')
