"""Each stage's data as the frame that its suite validates. `run` and `subject` say where each row comes from."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from litmus_pipeline.errors import Where
from litmus_pipeline.lab.store import RunStore
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.events import Run, Sealed
from litmus_pipeline.record.types import REVIEW_ROLES, Record
from litmus_pipeline.warehouse import database
from litmus_pipeline.warehouse.building import cache_of

VOTE_ROLES = REVIEW_ROLES - {"execution"}
_RECORD_COLUMNS = ["run", "subject", "format", "slot_run", "role", "model", "outcome", "attempts", "private", "address"]


def originals(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Each record is of a known format, belongs to its run, has an outcome, and keeps a response if it is settled."""
    return _records(store, runs, store.archive.root, store.archive.originals)


def copies(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """No copy keeps the fields that name the machine or a route's address."""
    return _records(store, runs, store.archive.copies, store.archive.copy)


def answers(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Each ask has one row and an outcome. Only a reply has an answer, and each settled ask points to its record."""
    calls = _calls(store, runs)
    return calls[~calls["role"].isin(REVIEW_ROLES)]


def votes(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Each vote and execution has one row and an outcome, and points to its record once it is settled."""
    calls = _calls(store, runs)
    return calls[calls["role"].isin(REVIEW_ROLES)]


def scores(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Each scored row belongs to its run's study, and no number in it is NaN or infinite."""
    frames = []
    for run in runs:
        for name in stamp.tables if (stamp := store.stamp(run, "scored")) else ():
            table = pq.ParquetFile(path := store.path(run, name)).read(use_threads=False)
            numbers = [table[field.name].fill_null(0).to_pandas() for field in table.schema if field.type == "double"]
            total = sum((number * 0 for number in numbers), pd.Series(0.0, index=range(len(table))))
            rows = pd.DataFrame({"study": table["study"].to_pandas(), "numbers": "finite"})
            rows.loc[total.isna(), "numbers"] = "NaN or infinite"
            subjects = [f"{Where(path)}, row {number}" for number in range(1, len(table) + 1)]
            frames.append(rows.assign(run=run.id, subject=subjects, run_study=run.study))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def facts(store: RunStore) -> pd.DataFrame:
    """The warehouse holds each run once, with a cadence, an edition, and one call for each planned slot."""
    query = """
        select run, cadence, edition, coalesce(calls, 0) as calls
        from facts.runs left join (select run, count(*) as calls from facts.calls group by run) using (run)"""
    with database.connect(cache_of(store)) as connection:
        runs: pd.DataFrame = connection.sql(query).to_arrow_table().to_pandas()
    planned = [sum(plan.slots for plan in store.archive.plans[run]) for run in runs["run"]]
    return runs.assign(subject=[f"table facts.runs, run {run}" for run in runs["run"]], planned=planned)


def cut_off(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Few of a model's replies in a run were cut off at the output limit."""
    replies = _replies(store, runs, votes=False)
    return _shares(replies, replies["truncated"], "replies", "were cut off")


def empty(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Few of a model's replies in a run were empty, other than those that were cut off or refused."""
    replies = _replies(store, runs, votes=False)
    return _shares(replies, replies["empty"] & ~replies["truncated"] & ~replies["refused"], "replies", "were empty")


def refused(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Few of a model's replies in a run were refused or filtered."""
    replies = _replies(store, runs, votes=False)
    return _shares(replies, replies["refused"], "replies", "were refused")


def unreadable(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Few of a model's whole replies in a run gave no answer that the study's rules could read."""
    replies = _replies(store, runs, votes=False)
    whole = ~(replies["truncated"] | replies["refused"] | replies["empty"])
    return _shares(replies, whole & replies["answer"].isin([OTHER]), "replies", "were unreadable")


def invalid_votes(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    """Few of a judge's or second reader's votes in a run were invalid."""
    replies = _replies(store, runs, votes=True)
    return _shares(replies, replies["answer"].isna() | replies["answer"].isin([OTHER]), "votes", "were invalid")


def _records(
    store: RunStore, runs: Sequence[Run], folder: Path, read: Callable[[Sealed], Iterable[Record]]
) -> pd.DataFrame:
    rows = []
    for sealed in (sealed for run in runs for sealed in store.archive.segments[run.id]):
        file = str(Where(folder / sealed.file))
        for line, record in enumerate(read(sealed), start=1):
            slot = record.slot
            identity = (sealed.run, f"{file}:{line}", record.format, slot.run, slot.role, slot.model)
            # Of the private fields only the sizes, so that no message repeats them.
            rows.append((*identity, record.outcome, len(record.attempts), len(record.private), len(record.address)))
    return pd.DataFrame(rows, columns=_RECORD_COLUMNS)


def _calls(store: RunStore, runs: Sequence[Run]) -> pd.DataFrame:
    columns = ["id", "run", "role", "outcome", "answer", "file", "line", "records"]
    frames = [store.table(run, columns).to_pandas().assign(subject=str(Where(store.path(run)))) for run in runs]
    calls: pd.DataFrame = pd.concat(frames, ignore_index=True)
    return calls.assign(subject=calls["subject"] + ", call " + calls["id"])


def _replies(store: RunStore, runs: Sequence[Run], *, votes: bool) -> pd.DataFrame:
    columns = ["run", "model", "api", "role", "outcome", "answer", "text", "truncated", "refused"]
    calls: pd.DataFrame = pd.concat([store.table(run, columns).to_pandas() for run in runs], ignore_index=True)
    wanted = calls["role"].isin(VOTE_ROLES) if votes else ~calls["role"].isin([*REVIEW_ROLES, "probe"])
    replies = calls[wanted & (calls["outcome"] == "reply")]
    return replies.assign(empty=replies["text"].str.strip() == "")


def _shares(replies: pd.DataFrame, flagged: "pd.Series[bool]", noun: str, flaw: str) -> pd.DataFrame:
    """One row for each run and model. A simulated model's flaws are part of the rehearsal, and count as none."""
    counts = replies.assign(flagged=flagged).groupby(["run", "model", "api"])["flagged"].agg(["sum", "size"])
    rows = []
    for run, model, api, count, total in counts.reset_index().itertuples(index=False):
        subject = f"run {run}: {count:,} of {total:,} {noun} ({count / total:.0%}) of {model} {flaw}"
        rows.append((run, subject, 0.0 if api == "simulated" else count / total))
    return pd.DataFrame(rows, columns=["run", "subject", "share"])
