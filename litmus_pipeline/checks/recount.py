"""Each published total against a recount that does not go through dbt."""

from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from litmus_pipeline.checks.reconcile import COLUMNS, Runs, disagreements
from litmus_pipeline.common.files import fingerprint, write_whole
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.base import Recount
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.arrow import table_of
from litmus_pipeline.lab.store import REBUILD, RunStore, StoredHistory
from litmus_pipeline.record.types import Call
from litmus_pipeline.warehouse import database
from litmus_pipeline.warehouse.building import cache_of, loaded_key
from litmus_pipeline.warehouse.facts import build_key

_NOT_COUNTED = {"text", "cause", "file", "line", "records"}

# The shared tables, reduced to what `_shared_recounts` counts.
_SHARED = {
    "answers": """
        select run, model, route, outcome, answer, count(*) as rows from answers where study = ? group by all""",
    "runs": "select run, replies, errors, unsent from runs where study = ? and dropped_reason is null and planned > 0",
    "costs": """
        select model, route, sum(calls) as calls, sum(cost_usd) as cost_usd from costs where study = ? group by all""",
}


def totals(store: RunStore, runs: Runs = None) -> pd.DataFrame:
    """Each published total equals a recount from the parsed files. It always covers all runs."""
    with database.connect(cache_of(store)) as connection:
        try:
            state = "up to date" if loaded_key(connection) == build_key(store) else "out of date"
            frames = [pd.DataFrame([("the warehouse", "its state", "up to date", state, REBUILD)], columns=COLUMNS)]
            for study in store.studies.values():
                frames += _study(store, connection, study)
        except duckdb.CatalogException as error:
            raise CheckFailed(f"the warehouse is not fully built ({error}). Run `litmus publish`.") from None
    figures = pd.concat(frames, ignore_index=True).assign(run="")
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


def _study(store: RunStore, connection: duckdb.DuckDBPyConnection, study: Study) -> Iterator[pd.DataFrame]:
    def fetch(query: str) -> pd.DataFrame:
        frame: pd.DataFrame = connection.sql(query, params=[study.name]).to_arrow_table().to_pandas()
        return frame

    kind, calls = kind_named(study.kind), _calls(store, study)
    for recount in _shared_recounts(calls):
        yield _compared(study, recount, fetch(_SHARED[recount.table]))
    facts = {name: fetch(f'from facts."{name}" where study = ?') for name in kind.facts}
    for recount in kind.recount(study, calls, facts):
        columns = ", ".join(f'"{column}"' for column in recount.rows.columns)
        yield _compared(study, recount, fetch(f'select {columns} from "{study.kind}_{recount.table}" where study = ?'))


def _calls(store: RunStore, study: Study) -> pd.DataFrame:
    columns = [name for name in Call.__struct_fields__ if name not in _NOT_COUNTED]
    tables = [(1, table_of(Call, []).select(columns))]
    tables += [(run.edition, store.table(run, columns)) for run in StoredHistory(store, study.name).runs]
    whole = pa.concat_tables(
        table.append_column("edition", pa.repeat(edition, len(table))) for edition, table in tables
    )
    frame: pd.DataFrame = whole.to_pandas()
    return frame


def _shared_recounts(calls: pd.DataFrame) -> Iterator[Recount]:
    keys = ["run", "model", "route", "outcome", "answer"]
    answers = calls.loc[calls["role"] == "answer", keys]
    yield Recount("answers", keys, answers.groupby(keys, dropna=False).size().reset_index(name="rows"))

    names = {"replies": "reply", "errors": "error", "unsent": "unsent"}
    outcomes = pd.DataFrame({name: calls["outcome"] == outcome for name, outcome in names.items()})
    yield Recount("runs", ["run"], outcomes.groupby(calls["run"]).sum().reset_index())

    made = calls.loc[(calls["role"] != "execution") & ((calls["outcome"] != "unsent") | calls["cost_usd"].notna())]
    costs = made.groupby(["model", "route"])["cost_usd"]
    spent = pd.DataFrame({"calls": costs.size(), "cost_usd": costs.sum(min_count=1)})
    yield Recount("costs", ["model", "route"], spent.reset_index())


def _compared(study: Study, recount: Recount, published: pd.DataFrame) -> pd.DataFrame:
    """One row for each cell of either side. A row that one side lacks has `no such row` there."""
    sides = {"expected": _cells(recount.rows, recount.keys), "found": _cells(published, recount.keys)}
    if all(cells.empty for cells in sides.values()):
        return pd.DataFrame(columns=COLUMNS)
    left, right = (cells.rename(columns={"value": side}) for side, cells in sides.items())
    both = left.merge(right, on=["subject", "copy", "measure"], how="outer")
    # Sums of floats differ in their last digits from one order of adding to another.
    expected, found = (pd.to_numeric(both[side], errors="coerce") for side in sides)
    close = (expected - found).abs() <= 1e-9 * (1 + expected.abs())
    both.loc[close, "expected"] = both.loc[close, "found"]
    both = both.fillna("no such row")
    return both.assign(subject=f"table {study.name}/{recount.table}, row " + both["subject"], fix=REBUILD)[COLUMNS]


def _cells(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    text = pd.DataFrame({name: _as_text(rows[name]) for name in rows.columns})
    subject = reduce(lambda left, right: left + " / " + right, (text[key] for key in keys))
    values = text.drop(columns=keys).assign(subject=subject, copy=subject.groupby(subject).cumcount(), presence="there")
    return values.melt(id_vars=["subject", "copy"], var_name="measure", value_name="value")


def _as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    text = column.astype("str").fillna("empty")
    return text if pd.api.types.is_string_dtype(column) else text.str.removesuffix(".0")
