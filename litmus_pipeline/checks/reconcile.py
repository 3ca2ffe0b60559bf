"""Each stage against the log and an independent count of the files, as a frame of what must agree.

Each function takes the runs to compare. Given none, it compares all runs and the files that belong to no run.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from litmus_pipeline.checks.survey import Look, Survey
from litmus_pipeline.errors import CheckFailed, Where
from litmus_pipeline.lab.store import REBUILD, RunStore, Stage
from litmus_pipeline.record.events import Configured, Run
from litmus_pipeline.record.types import REVIEW_ROLES
from litmus_pipeline.warehouse.building import cache_of

COLUMNS = ["subject", "measure", "expected", "found", "fix"]
RESTORE = "Restore the file from a backup."

Pair = tuple[object, str, object, object, str]
Runs = Sequence[Run] | None


def disagreements(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[(frame["expected"] != frame["found"]) | frame["found"].isna()]


def mismatch(frame: pd.DataFrame) -> str | None:
    """The first disagreement in words, if there is one."""
    wrong = disagreements(frame)
    if wrong.empty:
        return None
    subject, measure, expected, found, fix = wrong[COLUMNS].iloc[0]
    more = f" ({len(wrong) - 1} more differ.)" if len(wrong) > 1 else ""
    return f"{subject}: {measure} should be {expected}, but is {found}. {fix}{more}"


def require(frame: pd.DataFrame) -> None:
    if message := mismatch(frame):
        raise CheckFailed(message)


def originals(store: RunStore, runs: Runs = None) -> pd.DataFrame:
    """Every original, plan and configuration is as the log sealed it."""
    return _frame(store, runs, _originals, _configurations)


def copies(store: RunStore, runs: Runs = None) -> pd.DataFrame:
    """Raw = redacted: each copy is as logged, and holds as many records as its original."""
    return _frame(store, runs, _copies, _configuration_copies)


def outcomes(store: RunStore, runs: Runs = None) -> pd.DataFrame:
    """Planned = replies + errors + unsent, and redacted = parsed, for answers, votes and executions alike."""
    return _frame(store, runs, _outcomes)


def votes(store: RunStore, runs: Runs = None) -> pd.DataFrame:
    """Planned = replies + errors + unsent, and redacted = parsed, in each run that has votes or executions."""
    return _frame(store, runs, _votes)


def scores(store: RunStore, runs: Runs = None) -> pd.DataFrame:
    """Every run is scored from its present calls and rules, and the rows are as they were written."""
    return _frame(store, runs, lambda store, survey, run: _stage(store, survey, run, "scored"))


def _frame(
    store: RunStore,
    runs: Runs,
    of_run: Callable[[RunStore, Survey, Run], Iterable[Pair]],
    of_lab: Callable[[RunStore, Survey], Iterable[Pair]] | None = None,
) -> pd.DataFrame:
    with Survey(cache_of(store)) as survey:
        chosen = store.archive.runs.values() if runs is None else runs
        rows = [(run.id, *pair) for run in chosen for pair in of_run(store, survey, run)]
        if runs is None and of_lab:
            rows += [("", *pair) for pair in of_lab(store, survey)]
    return pd.DataFrame([tuple(map(str, row)) for row in rows], columns=["run", *COLUMNS], dtype=object)


def _originals(store: RunStore, survey: Survey, run: Run) -> Iterator[Pair]:
    archive = store.archive
    for plan in archive.plans[run.id]:
        yield _fingerprint(survey, archive.root / plan.file, plan.sha256, RESTORE)
    for sealed in archive.segments[run.id]:
        look = survey.look(path := archive.root / sealed.file, segment=True)
        yield Where(path), "its SHA-256", sealed.sha256, look.sha256, RESTORE
        yield Where(path), "the number of records", sealed.records, look.lines, RESTORE


def _configurations(store: RunStore, survey: Survey) -> Iterator[Pair]:
    for config in store.archive.log.events(Configured):
        yield _fingerprint(survey, store.archive.root / config.file, config.sha256, RESTORE)


def _copies(store: RunStore, survey: Survey, run: Run) -> Iterator[Pair]:
    for sealed in store.archive.segments[run.id]:
        path, logged = store.archive.copies / sealed.file, store.archive.redactions.get(sealed.file)
        look = survey.look(path, segment=True)
        yield Where(path), "its SHA-256", logged.sha256 if logged else "logged", look.sha256, REBUILD
        yield Where(path), "the number of records", sealed.records, look.lines, REBUILD
        yield Where(path), "the number of replies and errors", sealed.settled, look.settled, REBUILD


def _configuration_copies(store: RunStore, survey: Survey) -> Iterator[Pair]:
    for config in store.archive.log.events(Configured):
        if copy := store.archive.redactions.get(config.file):
            yield _fingerprint(survey, store.archive.copies / config.file, copy.sha256, REBUILD)


def _outcomes(store: RunStore, survey: Survey, run: Run) -> Iterator[Pair]:
    if damage := [pair for pair in _stage(store, survey, run, "parsed") if pair[2] != pair[3]]:
        yield from damage
        return
    looks = _looks_at_copies(store, survey, run)
    table = store.table(run, ["role", "outcome", "records", "settled"])
    sums = [([], "count_all"), ("records", "sum"), ("settled", "sum")]
    count: Counter[str] = Counter()
    for group in table.group_by(["role", "outcome"], use_threads=False).aggregate(sums).to_pylist():
        count[group["outcome"]] += group["count_all"]
        count["records"] += group["records_sum"]
        # A slot that ended in an error can be settled again, so the files are compared with records, not calls.
        count["settled"] += group["settled_sum"]
        if group["role"] in REVIEW_ROLES:
            count["reviews"] += group["settled_sum"]
    subject, planned = f"run {run.id}", sum(plan.slots for plan in store.archive.plans[run.id])
    yield subject, "replies + errors + unsent", planned, count["reply"] + count["error"] + count["unsent"], REBUILD
    yield subject, "replies + errors", sum(look.settled for look in looks), count["settled"], REBUILD
    yield subject, "votes and executions", sum(look.reviews for look in looks), count["reviews"], REBUILD
    yield subject, "the number of records parsed", sum(look.lines for look in looks), count["records"], REBUILD


def _votes(store: RunStore, survey: Survey, run: Run) -> Iterator[Pair]:
    if any(look.reviews for look in _looks_at_copies(store, survey, run)):
        yield from _outcomes(store, survey, run)


def _looks_at_copies(store: RunStore, survey: Survey, run: Run) -> list[Look]:
    return [survey.look(store.archive.copies / sealed.file, segment=True) for sealed in store.archive.segments[run.id]]


def _stage(store: RunStore, survey: Survey, run: Run, stage: Stage) -> Iterator[Pair]:
    stamp = store.stamp(run, stage)
    yield f"run {run.id}", "its state", stage, stage if stamp else "out of date", "Run `litmus publish`."
    for name, digest in stamp.tables.items() if stamp else ():
        yield _fingerprint(survey, store.path(run, name), digest, REBUILD)


def _fingerprint(survey: Survey, path: Path, digest: str, fix: str) -> Pair:
    return Where(path), "its SHA-256", digest, survey.look(path).sha256, fix
