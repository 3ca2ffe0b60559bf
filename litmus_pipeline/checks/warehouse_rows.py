"""The rows of the checks on the warehouse: its runs, and each published total beside a recount made without dbt."""

from collections.abc import Iterator
from functools import partial

import duckdb
import pandas as pd
import pyarrow as pa

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.checks.evaluation import CheckedPart
from litmus_pipeline.checks.file_rows import size_and_time
from litmus_pipeline.checks.monthly_counts import ANSWER_KEYS, counts_by_month
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.base import Recount
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.warehouse import database
from litmus_pipeline.warehouse.facts import build_key, loaded_key

# The tables that every study has, reduced to what `monthly_counts` counts.
_SHARED = {
    "answers": "select study, run, model, route, outcome, folded as answer, count(*) as rows from answers group by all",
    "runs": "from runs where dropped_reason is null and planned > 0",
    "costs": "select study, model, route, sum(calls) as calls, sum(cost_usd) as cost_usd from costs group by all",
}
_RUNS = """
    select run, cadence, edition, coalesce(calls, 0) as calls
    from facts.runs left join (select run, count(*) as calls from facts.calls group by run) using (run)"""
_DECIMALS = ("double", "float", "decimal")
_INTEGERS = ("integer", "bigint", "hugeint")


def loaded_runs(store: RunStore) -> Iterator[CheckedPart]:
    """One row for each run in the warehouse."""

    def read() -> pd.DataFrame:
        with database.connect(store.cache.folder) as connection:
            _require_loaded(store, connection)
            runs: pd.DataFrame = connection.sql(_RUNS).to_arrow_table().to_pandas()
        planned = [sum(plan.slots for plan in store.archive.plans[run]) for run in runs["run"]]
        return runs.assign(where=[f"table facts.runs, run {run}" for run in runs["run"]], planned=planned)

    yield CheckedPart("facts", {run.day for run in store.archive.runs.values()}, build_key(store), read)


def totals(store: RunStore) -> Iterator[CheckedPart]:
    """One row for each cell of a study's tables that has a recount."""
    state = [build_key(store), size_and_time(database.working_file(store.cache.folder))]
    for study in store.studies.values():
        days = {run.day for run in store.archive.runs_of(study.name)}
        yield CheckedPart(study.name, days, state, partial(_cells_of_study, store, study))


def _require_loaded(store: RunStore, connection: duckdb.DuckDBPyConnection) -> None:
    if loaded_key(connection) != build_key(store):
        raise CheckFailed("the warehouse is out of date. Run `litmus publish`.")


def _cells_of_study(store: RunStore, study: Study) -> pd.DataFrame:
    with database.connect(store.cache.folder) as connection:
        _require_loaded(store, connection)
        try:
            tables = [_cells(connection, study, *each) for each in _recounts(store, connection, study)]
        except duckdb.CatalogException as error:
            raise CheckFailed(f"the warehouse is not fully built ({error}). Run `litmus publish`.") from None
    cells: pd.DataFrame = pa.concat_tables(tables).to_pandas()
    return cells


def _recounts(store: RunStore, connection: duckdb.DuckDBPyConnection, study: Study) -> Iterator[tuple[Recount, str]]:
    """Each recount, with the SQL for the table that must equal it."""
    kind, (shared, own) = kind_named(study.kind), counts_by_month(store, study)
    costs = shared["costs"].groupby(["model", "route"], as_index=False)[["calls", "cost_usd"]].sum(min_count=1)
    for recount in (
        Recount("answers", ANSWER_KEYS, shared["answers"]),
        Recount("runs", ["run"], shared["runs"]),
        Recount("costs", ["model", "route"], costs),
    ):
        yield recount, f"({_SHARED[recount.table]})"
    # The intervals and ranks were worked out around these means, without dbt.
    keys = ["edition", "measure", "model", "route", "condition", "turn", "split_by", "split_value"]
    means = f"select {', '.join(keys)}, value, questions, replies from facts.estimated"
    estimated = connection.sql(f"{means} where study = ? and is_latest_version", params=[study.name])
    yield Recount("estimates", keys, estimated.to_arrow_table().to_pandas()), "estimates"
    for name in kind.facts:
        facts = connection.sql(f'from facts."{name}" where study = ?', params=[study.name])
        own[name] = facts.to_arrow_table().to_pandas()
    for recount in kind.recount(study, own.pop("calls"), own):
        yield recount, f'"{study.kind}_{recount.table}"'


def _cells(connection: duckdb.DuckDBPyConnection, study: Study, recount: Recount, table: str) -> pa.Table:
    """The table and its recount, joined by their keys. A decimal cell that both have gets their relative difference."""
    names = list(recount.rows.columns)
    published = connection.sql(f"from {table}")
    types = dict(zip(published.columns, published.types, strict=True))

    def as_text(name: str) -> str:
        """pandas holds whole numbers as floats where a cell is empty."""
        if types[name].id in _DECIMALS + _INTEGERS:
            return f"""regexp_replace("{name}"::double::varchar, '\\.0$', '')"""
        return f'"{name}"::{types[name]}::varchar'

    def side(source: str) -> str:
        """Rows that share a key are numbered, so that each is paired with one other."""
        key = ", ".join(f"coalesce({as_text(name)}, 'empty')" for name in recount.keys)
        cells = ", ".join(f"{as_text(name)} as c{place}" for place, name in enumerate(names))
        order = ", ".join(f"c{place}" for place in range(len(names)))
        rows = f"select [{key}]::varchar[] as key, {cells} from {source}"
        return f"(select *, row_number() over (partition by key order by {order}) as copy from ({rows}))"

    def cell(name: str) -> str:
        left, right = (f"{alias}.c{names.index(name)}" for alias in "rp")
        difference = f"({right}::double - {left}::double) / greatest(1, abs({left}::double))"
        difference = f"if(isfinite({difference}), {difference}, null)" if types[name].id in _DECIMALS else "null"
        return f"""{{
            'name': '{name}',
            'recounted': if(r.copy is null, 'no such row', coalesce({left}, 'empty')),
            'published': if(p.copy is null, 'no such row', coalesce({right}, 'empty')),
            'difference': {difference}::double}}"""

    cells = ", ".join(map(cell, [name for name in names if name not in recount.keys] or names))
    query = f"""
        select $table || ', row ' || label || ', column ' || cell.name as "where",
            cell.recounted, cell.published, cell.difference
        from (
            select array_to_string(coalesce(r.key, p.key), ' / ') as label, unnest([{cells}]) as cell
            from {side("recounted")} r full join {side(f"{table} where study = $study")} p
                on r.key = p.key and r.copy = p.copy)"""
    connection.register("recounted", pa.Table.from_pandas(recount.rows, preserve_index=False, nthreads=1))
    parameters = {"study": study.name, "table": f"table {study.name}/{recount.table}"}
    return connection.sql(query, params=parameters).to_arrow_table()
