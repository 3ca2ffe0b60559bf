"""Which edition of a study a command goes on with, and when it opens the next."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from msgspec import Struct

from litmus_pipeline.kinds.measures import declared
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.batches import waiting_slots
from litmus_pipeline.record.editions import PERIODS_A_YEAR, Every, edition_days, period_of
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES

if TYPE_CHECKING:
    from litmus_pipeline.collecting.planning import Planner


class DetectableShift(Struct):
    share: float  # of the questions, whose answers change
    editions_before: int
    editions_after: int


def detectable_shift(study: Study, every: Every) -> DetectableShift | None:
    """The smallest sudden change of a model that the study would find, for `litmus check` to state."""
    from litmus_pipeline.statistics.editions import detectable_change  # it imports SciPy

    questions = sum(not item.retired for item in study.items)
    watched = len(declared(study)) + bool(study.plain_items)
    series = len(study.current) * watched * (1 + len(getattr(study, "conditions", ())))
    repeats, rate = getattr(study, "repeats", 1), study.false_discovery_rate
    found = detectable_change(questions, repeats, series, PERIODS_A_YEAR[every], rate) if series else None
    return found and DetectableShift(*found)


def is_over(study: Study, runs: Sequence[Run], today: date) -> bool:
    """Whether the period of the edition that these runs make up has ended."""
    days = edition_days(runs).values()
    return bool(study.every and days and min(days) < period_of(study.every, today))


def is_unfinished(planner: "Planner") -> bool:
    """Whether the latest edition was cut short: an ask of it is unsent, or a reply waits for judges or its tests."""
    latest = max((run.edition for run in planner.history.every_run), default=1)
    runs = [run for run in planner.history.runs if run.edition == latest and not run.source]
    calls = [call for run in runs for call in planner.history.calls(run)]
    unsent = {call.slot for call in calls if call.outcome == "unsent"}
    reviewed = {call.about for call in calls if call.role in REVIEW_ROLES}
    asks = [ask for due in (*planner.answers("daily", may_open=False), *planner.reviews(runs)) for ask in due.asks]
    return (
        any(ask.slot in unsent or (ask.slot.role in REVIEW_ROLES and ask.slot.about not in reviewed) for ask in asks)
        or any(waiting_slots(planner.lab.archive, run.id) for run in runs)
        or bool(planner.programs(runs))
    )


def keeps_its_judges(planner: "Planner", run: Run) -> bool:
    """Whether the run is of a past edition that other judges or fields than today's have judged."""
    store, study = planner.history.store, planner.study
    return is_over(study, [run], planner.lab.today()) and store.study_for(run) is not store.studies[study.name]
