"""Each run's progress and spend. It changes nothing, so it can be read while a run is at work."""

from collections import Counter
from datetime import date, datetime
from functools import cache, partial

from msgspec import Struct

from litmus_pipeline.collecting.executor.batches import messages
from litmus_pipeline.collecting.executor.spent import PICO
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import LAB
from litmus_pipeline.record.batches import open_batches
from litmus_pipeline.record.events import Run
from litmus_pipeline.routes.prices import is_free
from litmus_pipeline.studies.history import StudyHistory

_NEEDED = ("outcome", "api", "cost_usd", "source")


class RunStatus(Struct):
    run: str
    study: str  # empty for the calls of `litmus check --live`
    day: date
    state: str  # complete, incomplete or dropped; a live check is never resumed, so it is complete or failed
    planned: int
    replies: int
    errors: int
    unsent: int
    spent_usd: float  # the known costs; imported and simulated calls spend nothing
    unknown_costs: int  # replies that were paid for, at an unknown price
    simulated: bool
    source: str  # for an import: its file
    dropped_reason: str | None


class BatchStatus(Struct):
    batch: str
    run: str
    model: str
    route: str
    asks: int
    sent_at: datetime
    state: str  # sending, unconfirmed, running, cancelling, ended or stuck
    reserved_usd: float | None  # None where nothing bounds its cost
    id: str  # the provider's
    trouble: str  # for one that is stuck: why, and what to do


def batch_statuses(lab: Lab) -> list[BatchStatus]:
    return [
        BatchStatus(
            batch=batch.name,
            run=batch.run,
            model=batch.model,
            route=batch.route,
            asks=batch.asks,
            sent_at=batch.sent_at,
            state="stuck" if batch.trouble else batch.state,
            reserved_usd=batch.reserved / PICO or None,
            id=batch.id,
            trouble=batch.trouble and messages.trouble(batch),
        )
        for batch in open_batches(lab.archive)
    ]


def run_statuses(lab: Lab, latest: int | None = None) -> list[RunStatus]:
    """Oldest first: of every run, or of only so many of the latest."""
    history = cache(partial(StudyHistory, lab))
    runs = sorted(lab.archive.runs.values(), key=lambda run: run.day)
    return [_status(lab, run, history(run.study)) for run in (runs[-latest:] if latest else runs)]


def _status(lab: Lab, run: Run, history: StudyHistory) -> RunStatus:
    calls = history.with_costs(run, *_NEEDED)
    outcomes = Counter(outcome for outcome, *_ in calls)
    paid = [(outcome, usd) for outcome, api, usd, source in calls if not source and not is_free(api)]
    blocked = sum(each for (each,) in history.columns(run, "blocked")) if outcomes["unsent"] else 0
    reason = lab.archive.dropped.get(run.id)
    return RunStatus(
        run=run.id,
        study=run.study,
        day=run.day,
        state="dropped" if reason is not None else _state(run, outcomes, blocked),
        planned=len(calls),
        replies=outcomes["reply"],
        errors=outcomes["error"],
        unsent=outcomes["unsent"],
        spent_usd=round(sum((usd or 0.0 for _, usd in paid), 0.0), 9),
        unknown_costs=paid.count(("reply", None)),
        simulated=any(api == "simulated" for _, api, *_ in calls),
        source=run.source,
        dropped_reason=reason,
    )


def _state(run: Run, outcomes: Counter[str], blocked: int) -> str:
    if run.study == LAB and (outcomes["unsent"] or outcomes["error"]):
        return "failed"
    return "incomplete" if outcomes["unsent"] > blocked else "complete"
