"""The rows of the checks on parsed calls and scored replies. None holds the words of a question or a reply."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from litmus_pipeline.calls.arrow import values_of
from litmus_pipeline.calls.store import REBUILD, RunStore, Stage
from litmus_pipeline.checks.evaluation import CheckedPart
from litmus_pipeline.checks.file_rows import counted_runs, size_and_time
from litmus_pipeline.common.files import sha256_of_file
from litmus_pipeline.errors import CheckFailed, Where
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES, RecordOutline

VOTE_ROLES = REVIEW_ROLES - {"execution"}
_SHOW_FLAWS = ("model", "api", "role", "outcome", "answer", "other_reason", "text", "withheld", "truncated", "refused")

Parts = Callable[[RunStore], Iterator[CheckedPart]]
Flaw = Callable[[pa.Table], pa.ChunkedArray]  # whether each reply has it


def _of_each_run(stage: Stage, read: Callable[[RunStore, Run], pd.DataFrame], *, every_run: bool = False) -> Parts:
    """A part for each counted run that the stage has made. With `every_run`, dropped ones too, and none may lack."""

    def parts(store: RunStore) -> Iterator[CheckedPart]:
        for run in store.archive.runs.values() if every_run else counted_runs(store):
            if written := store.written_tables(run, stage):
                files = [size_and_time(store.path(run, name)) for name in written.tables]
                yield CheckedPart(run.id, [run.day], [written, files], partial(read, store, run))
            elif every_run:
                yield CheckedPart(run.id, [run.day], None, partial(_missing, run, stage))

    return parts


def _missing(run: Run, stage: Stage) -> NoReturn:
    raise CheckFailed(f"run {run.id} is not {stage} from its present files and rules. Run `litmus publish`.")


def _outcomes(store: RunStore, run: Run) -> pd.DataFrame:
    """One row: the parsed calls beside the log's counts, which `raw_equals_redacted` holds the copies to."""
    segments = store.archive.segments[run.id]
    return _totals(
        run,
        store.table(run, ["outcome", "records", "settled"]).to_pandas(),
        planned=store.archive.planned_calls([run]),
        records=sum(sealed.records for sealed in segments),
        finished=sum(sealed.settled for sealed in segments),
    )


def _vote_outcomes(store: RunStore, run: Run) -> pd.DataFrame:
    """One row if the run has votes or executions: those that were parsed, beside those in the plans and the copies."""
    archive = store.archive
    if not (planned := sum(slot.role in REVIEW_ROLES for slot in archive.slots(run.id))):
        return pd.DataFrame()
    records = (record for sealed in archive.segments[run.id] for record in archive.read_copy(sealed, RecordOutline))
    outcomes = [record.outcome for record in records if record.slot.role in REVIEW_ROLES]
    calls = store.table(run, ["role", "outcome", "records", "settled"]).to_pandas()
    finished = len(outcomes) - outcomes.count("unsent")
    return _totals(run, calls[calls["role"].isin(REVIEW_ROLES)], planned, len(outcomes), finished)


def _totals(run: Run, calls: pd.DataFrame, planned: int, records: int, finished: int) -> pd.DataFrame:
    """A call that ended in an error may be made again, so the files are compared with its records."""
    names = {"replies": "reply", "errors": "error", "unsent": "unsent"}
    counts = {name: (calls["outcome"] == outcome).sum() for name, outcome in names.items()}
    row = {
        "where": f"run {run.id}",
        **counts,
        "calls": sum(counts.values()),
        "planned": planned,
        "parsed_records": calls["records"].sum(),
        "records": records,
        "parsed_finished": calls["settled"].sum(),
        "finished": finished,
    }
    return pd.DataFrame([row])


def _calls(store: RunStore, run: Run, *, reviews: bool) -> pd.DataFrame:
    calls = store.table(run, ["id", "role", "outcome", "answer", "line"])
    calls = calls.filter(pc.equal(_among(calls["role"], REVIEW_ROLES), reviews))
    columns = {
        "where": pc.utf8_replace_slice(calls["id"], 0, 0, f"{Where(store.path(run))}, call "),
        "call": calls["id"],
        "outcome": calls["outcome"],
        "answer_length": pc.utf8_length(calls["answer"]),
        "line": calls["line"],
    }
    rows: pd.DataFrame = pa.table(columns).to_pandas(use_threads=False)
    return rows


def _among(column: pa.ChunkedArray, values: Iterable[str]) -> pa.ChunkedArray:
    return pc.is_in(column, pa.array(values, pa.string()))


def _scored_tables(store: RunStore, run: Run) -> dict[str, str]:
    return written.tables if (written := store.written_tables(run, "scored")) else {}


def _scored_files(store: RunStore, run: Run) -> pd.DataFrame:
    paths = {store.path(run, name): digest for name, digest in _scored_tables(store, run).items()}
    rows = [(str(Where(path)), sha256_of_file(path), digest) for path, digest in paths.items()]
    return pd.DataFrame(rows, columns=["where", "sha256", "written_sha256"])


def _scores(store: RunStore, run: Run) -> pd.DataFrame:
    """Each kind has columns of its own, so a row is given by its largest number, which is NaN if any is."""
    frames = []
    for name, digest in _scored_tables(store, run).items():
        if sha256_of_file(path := store.path(run, name)) != digest:
            raise CheckFailed(f"{Where(path)}: this file has changed since it was written. {REBUILD}")
        file = pq.ParquetFile(path)
        decimals = [field.name for field in file.schema_arrow if field.type == "double"]
        table = file.read(["study", *decimals], use_threads=False)
        numbers = [np.zeros(len(table)), *(np.abs(table[name].fill_null(0).to_numpy()) for name in decimals)]
        places = pa.array(np.arange(1, len(table) + 1)).cast(pa.string())
        columns = {
            "where": pc.utf8_replace_slice(places, 0, 0, f"{Where(path)}, row ").to_pandas(),
            "study": table["study"].to_pandas(),
            "run_study": run.study,
            "largest_number": np.max(numbers, axis=0),
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames) if frames else pd.DataFrame()


def shares(words: str, flaw: Flaw, *, roles: Iterable[str] = ()) -> Parts:
    """One row for each run and model, with how many of its replies have the flaw: those of `roles`, or its answers."""

    def read(store: RunStore, run: Run) -> pd.DataFrame:
        counts = Counter[tuple[str, str, bool]]()
        for calls in store.parts(run, _SHOW_FLAWS):
            is_wanted = pc.equal(_among(calls["role"], roles or [*REVIEW_ROLES, "probe"]), bool(roles))
            if len(replies := calls.filter(pc.and_(is_wanted, pc.equal(calls["outcome"], "reply")))):
                counts.update(zip(*map(values_of, (replies["model"], replies["api"], flaw(replies))), strict=True))
        rows = []
        for model, api in sorted({key[:2] for key in counts}):
            total = (flawed := counts[model, api, True]) + counts[model, api, False]
            simulated = total * (api == "simulated")
            rows.append((f"run {run.id}, model {model}", flawed, total, simulated, flawed / total, words))
        return pd.DataFrame(rows, columns=["where", "flawed", "replies", "simulated", "share", "flaw"])

    return _of_each_run("parsed", read)


def is_empty(replies: pa.Table) -> pa.ChunkedArray:
    """A withheld reply has no text here, though the model gave one."""
    had_text = pc.and_not(pc.is_valid(replies["withheld"]), _among(replies["other_reason"], ["empty"]))
    is_blank = pc.or_(pc.equal(replies["text"], ""), pc.utf8_is_space(replies["text"]))
    return pc.and_not(is_blank, pc.or_(had_text, _is_stopped(replies)))


def is_unreadable(replies: pa.Table) -> pa.ChunkedArray:
    return pc.and_not(_among(replies["answer"], [OTHER]), pc.or_(_is_stopped(replies), is_empty(replies)))


def is_invalid_vote(replies: pa.Table) -> pa.ChunkedArray:
    return pc.or_(pc.is_null(replies["answer"]), _among(replies["answer"], [OTHER]))


def _is_stopped(replies: pa.Table) -> pa.ChunkedArray:
    return pc.or_(replies["truncated"], replies["refused"])


outcomes = _of_each_run("parsed", _outcomes, every_run=True)
vote_outcomes = _of_each_run("parsed", _vote_outcomes)
answers = _of_each_run("parsed", partial(_calls, reviews=False))
votes = _of_each_run("parsed", partial(_calls, reviews=True))
scored_files = _of_each_run("scored", _scored_files, every_run=True)
scores = _of_each_run("scored", _scores)
