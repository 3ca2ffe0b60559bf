"""A study's calls, counted for the recount a month at a time. A month is read again only when its runs change."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import pandas as pd
import pyarrow as pa

from litmus_pipeline.calls.arrow import table_of
from litmus_pipeline.calls.store import RunStore, StoredHistory
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call

ANSWER_KEYS = ["run", "model", "route", "outcome", "answer"]
_COUNTED = [name for name in Call.__struct_fields__ if name not in {"text", "cause", "file", "line", "records"}]

Frames = dict[str, pd.DataFrame]
_Packed = dict[str, bytes]


def counts_by_month(store: RunStore, study: Study) -> tuple[Frames, Frames]:
    """What the shared tables are recounted from, and what the kind's own are. Each frame holds all months."""
    months = [
        _month(store, study, month, list(runs))
        for month, runs in groupby(StoredHistory(store, study.name).runs, lambda run: f"{run.day:%Y-%m}")
    ]
    shared, own = zip(*months or [_counts(store, study, [])], strict=True)
    return _joined(shared), _joined(own)


def _month(store: RunStore, study: Study, month: str, runs: Sequence[Run]) -> tuple[_Packed, _Packed]:
    entry = f"recounts/{study.name}/{month}"
    inputs = [study.kind, [(run.id, run.edition, store.written_tables(run, "parsed")) for run in runs]]
    if (packed := store.cache.get(entry, inputs, tuple[_Packed, _Packed])) is None:
        store.cache.put(entry, inputs, packed := _counts(store, study, runs))
    return packed


def _counts(store: RunStore, study: Study, runs: Sequence[Run]) -> tuple[_Packed, _Packed]:
    tables = [(1, table_of(Call, []).select(_COUNTED)), *((run.edition, store.table(run, _COUNTED)) for run in runs)]
    calls = pa.concat_tables(
        table.append_column("edition", pa.repeat(edition, len(table))) for edition, table in tables
    ).to_pandas()
    shared, own = _shared(calls), kind_named(study.kind).monthly_totals(calls)
    return {name: _packed(rows) for name, rows in shared.items()}, {name: _packed(rows) for name, rows in own.items()}


def _shared(calls: pd.DataFrame) -> Frames:
    answers = calls.loc[calls["role"] == "answer", ANSWER_KEYS]
    names = {"replies": "reply", "errors": "error", "unsent": "unsent"}
    outcomes = pd.DataFrame({name: calls["outcome"] == outcome for name, outcome in names.items()})
    is_made = (calls["role"] != "execution") & ((calls["outcome"] != "unsent") | calls["cost_usd"].notna())
    costs = calls.loc[is_made, ["model", "route", "cost_usd"]].groupby(["model", "route"])["cost_usd"]
    return {
        "answers": answers.groupby(ANSWER_KEYS, dropna=False).size().reset_index(name="rows"),
        "runs": outcomes.groupby(calls["run"]).sum().reset_index(),
        "costs": pd.DataFrame({"calls": costs.size(), "cost_usd": costs.sum(min_count=1)}).reset_index(),
    }


def _packed(rows: pd.DataFrame) -> bytes:
    table = pa.Table.from_pandas(rows, preserve_index=False, nthreads=1).replace_schema_metadata()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks())
    return bytes(sink.getvalue())


def _joined(months: Sequence[_Packed]) -> Frames:
    tables = defaultdict(list)
    for month in months:
        for name, data in month.items():
            tables[name].append(pa.ipc.open_stream(data).read_all())
    return {name: pa.concat_tables(own, promote_options="permissive").to_pandas() for name, own in tables.items()}
