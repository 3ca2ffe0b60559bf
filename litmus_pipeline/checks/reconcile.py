"""Each stage against the log and an independent count of the files, as a frame of what must agree."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path

import pandas as pd

from litmus_pipeline.checks.survey import Look, Survey
from litmus_pipeline.errors import CheckFailed, Where
from litmus_pipeline.lab.store import REBUILD, RunStore, Stage
from litmus_pipeline.record.events import Configured, Planned, Run, Sealed
from litmus_pipeline.record.types import REVIEW_ROLES

COLUMNS = ["subject", "measure", "expected", "found", "fix"]
RESTORE = "Restore the file from a backup."

Pair = tuple[object, str, object, object, str]


def mismatch(frame: pd.DataFrame) -> str | None:
    """The first disagreement in words, if there is one."""
    wrong = frame[(frame["expected"] != frame["found"]) | frame["found"].isna()]
    if wrong.empty:
        return None
    subject, measure, expected, found, fix = wrong[COLUMNS].iloc[0]
    more = f" ({len(wrong) - 1} more differ.)" if len(wrong) > 1 else ""
    return f"{subject}: {measure} should be {expected}, but is {found}. {fix}{more}"


def require(frame: pd.DataFrame) -> None:
    if message := mismatch(frame):
        raise CheckFailed(message)


def _as_frame(pairs: Callable[[RunStore, Survey], Iterator[Pair]]) -> Callable[[RunStore], pd.DataFrame]:
    @wraps(pairs)
    def frame(store: RunStore) -> pd.DataFrame:
        with Survey(store.folder.parent) as survey:
            return pd.DataFrame([tuple(map(str, pair)) for pair in pairs(store, survey)], columns=COLUMNS, dtype=object)

    return frame


@_as_frame
def originals(store: RunStore, survey: Survey) -> Iterator[Pair]:
    """Every original, plan and configuration is as the log sealed it."""
    for entry in store.archive.log.entries:
        if isinstance(event := entry.what, Configured | Planned | Sealed):
            path = store.archive.root / event.file
            look = survey.look(path, segment=isinstance(event, Sealed))
            yield Where(path), "its SHA-256", event.sha256, look.sha256, RESTORE
            if isinstance(event, Sealed):
                yield Where(path), "the number of records", event.records, look.lines, RESTORE


@_as_frame
def copies(store: RunStore, survey: Survey) -> Iterator[Pair]:
    """Raw = redacted: each copy is as logged, and holds as many records as its original."""
    for sealed in store.archive.log.events(Sealed):
        path, logged = store.archive.copies / sealed.file, store.archive.redactions.get(sealed.file)
        look = survey.look(path, segment=True)
        yield Where(path), "its SHA-256", logged.sha256 if logged else "logged", look.sha256, REBUILD
        yield Where(path), "the number of records", sealed.records, look.lines, REBUILD
        yield Where(path), "the number of replies and errors", sealed.settled, look.settled, REBUILD


@_as_frame
def outcomes(store: RunStore, survey: Survey) -> Iterator[Pair]:
    """Planned = replies + errors + unsent, and redacted = parsed, for answers, votes and executions alike."""
    for run in store.archive.runs.values():
        if damage := [pair for pair in _stage(store, survey, run, "parsed") if pair[2] != pair[3]]:
            yield from damage
            continue
        looks = [_copy(store, survey, sealed) for sealed in store.archive.segments[run.id]]
        table = store.table(run, ["role", "outcome", "records", "settled"])
        groups = table.group_by(["role", "outcome"], use_threads=False).aggregate(
            [([], "count_all"), ("records", "sum"), ("settled", "sum")]
        )
        count: Counter[str] = Counter()
        for group in groups.to_pylist():
            count[group["outcome"]] += group["count_all"]
            count["records"] += group["records_sum"]
            # A slot that ended in an error can be settled again, so the files are compared with records, not calls.
            count["settled"] += group["settled_sum"]
            if group["role"] in REVIEW_ROLES:
                count["reviews"] += group["settled_sum"]
        subject = f"run {run.id}"
        planned = sum(plan.slots for plan in store.archive.plans[run.id])
        yield subject, "replies + errors + unsent", planned, count["reply"] + count["error"] + count["unsent"], REBUILD
        yield subject, "replies + errors", sum(look.settled for look in looks), count["settled"], REBUILD
        yield subject, "votes and executions", sum(look.reviews for look in looks), count["reviews"], REBUILD
        yield subject, "the number of records parsed", sum(look.lines for look in looks), count["records"], REBUILD


@_as_frame
def scores(store: RunStore, survey: Survey) -> Iterator[Pair]:
    """Every run is scored from its present calls and rules, and the rows are as they were written."""
    for run in store.archive.runs.values():
        yield from _stage(store, survey, run, "scored")


def _copy(store: RunStore, survey: Survey, sealed: Sealed) -> Look:
    return survey.look(store.archive.copies / sealed.file, segment=True)


def _stage(store: RunStore, survey: Survey, run: Run, stage: Stage) -> Iterator[Pair]:
    stamp = store.stamp(run, stage)
    yield f"run {run.id}", "its state", stage, stage if stamp else "out of date", "Run `litmus publish`."
    for name, digest in stamp.tables.items() if stamp else ():
        path: Path = store.path(run, name)
        yield Where(path), "its SHA-256", digest, survey.look(path).sha256, REBUILD
