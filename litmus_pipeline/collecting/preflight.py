"""The last checks before money is spent on a study. They cover the calls that its replies will bring, too."""

from collections.abc import Sequence
from itertools import islice

from litmus_pipeline.collecting.executor.batches.checks import check_bounds
from litmus_pipeline.collecting.executor.budget import check_cap
from litmus_pipeline.collecting.planning import MAX_ASKS_PER_RUN, DueRun, Planner
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES, Ask, Call
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import require_keys

GUESSED_TOKENS = 500  # the length of a reply that has no limit


def preflight(planner: Planner, found: Sequence[DueRun], max_usd: float | None, *, executes: bool) -> None:
    """Raise `BadInput` for what would stop the study part-way. `executes` says that it has solutions to run."""
    lab, study = planner.lab, planner.study
    samples = [study.ask(due.run, "", model, "") for due in found[:1] for model in study.live(study.roster)]
    require_keys(lab, (ask.slot.route for ask in samples))
    check_cap(lab, samples, max_usd)
    for due in found:
        following = [] if due.asks[0].slot.role in REVIEW_ROLES else follow_ups(planner, due)
        check_bounds(lab, [*due.asks, *following], max_usd)
    if (found or executes) and (references := list(planner.kind.references(study))):
        from litmus_pipeline.collecting.solutions import check_references

        check_references(lab, references)


class _AnsweredHistory(StudyHistory):
    """The history with one run's asks all answered."""

    def __init__(self, planner: Planner, run: Run) -> None:
        super().__init__(planner.lab, planner.study.name)
        self.run = run
        self.settled = {call.slot: call for call in planner.history.calls(run) if call.outcome != "unsent"}

    def calls(self, run: Run) -> Sequence[Call]:
        return list(self.settled.values()) if run.id == self.run.id else super().calls(run)


def follow_ups(planner: Planner, due: DueRun) -> list[Ask]:
    """The votes, turns and translations that replies to these asks would bring.

    Raises `BadInput` if they are too many for a run that is yet to open. An open one has been paid for, and goes on.
    """
    kind, study = planner.kind, planner.study
    if not (kind.in_rounds or kind.is_reviewed(study)):
        return []
    history, following, asks = _AnsweredHistory(planner, due.run), [], due.asks
    while asks:
        history.settled |= {ask.slot: _made_up_reply(planner, ask) for ask in asks}
        planned = planner.askable(kind.plan(study, due.run, history)) if kind.in_rounds else []
        following += (asks := [ask for ask in planned if ask.slot not in history.settled])
    reviews = kind.review(study, due.run, history.calls(due.run))
    is_open = due.run.id in planner.lab.archive.runs
    reviews = islice(planner.live(reviews), MAX_ASKS_PER_RUN) if is_open else planner.askable(reviews)
    return following + [ask for ask in reviews if ask.slot not in history.settled]


def _made_up_reply(planner: Planner, ask: Ask) -> Call:
    text = ask.rehearsal[0] if ask.rehearsal else "word " * min(ask.max_tokens or GUESSED_TOKENS, GUESSED_TOKENS)
    call = Call.of(ask.slot, ask.day, outcome="reply", text=text)
    call.answer = planner.kind.parse(planner.study, call)
    return call
