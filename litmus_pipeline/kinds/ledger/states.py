"""Where each question stands (baseline, daily or archived), folded from the runs in order."""

from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from litmus_pipeline.kinds.coded import numbered
from litmus_pipeline.kinds.ledger.changes import LedgerChanges
from litmus_pipeline.kinds.ledger.past import NO_ANSWER, CodedHistory, CodedRun
from litmus_pipeline.kinds.ledger.questions import LedgerQuestion
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.ledger.versions import (
    NEW_ID,
    NEW_MODEL,
    NEW_SERVED,
    NEW_SETTINGS,
    VersionLog,
    asked_versions,
)
from litmus_pipeline.record.events import Run

Which = NDArray[np.bool_]  # a flag for each question
_NEVER = 0  # in place of a day's ordinal


class QuestionProgress(NamedTuple):
    streak: int
    archived_on: date | None
    reactivated_on: date | None
    reactivated_by: str | None


class States:
    """Each question's progress after `past`, and after any change of models that no run has met yet."""

    def __init__(self, study: Ledger, past: CodedHistory) -> None:
        self.study = study
        self.log = VersionLog()
        self._history = past.history
        items, self._item_of = numbered(item for item, _, _ in past.series)
        self._places = {item: place for place, item in enumerate(items)}
        self._models, self._model_of = numbered(model for _, model, _ in past.series)
        self._last_answers = np.full(len(past.series), NO_ANSWER)
        # By question. The last place stands for every question that has not been asked.
        self._everything = np.ones(size := len(items) + 1, dtype=bool)
        self._baseline_days, self._last_baseline, self._streak = np.zeros((3, size), dtype=int)
        self._archived_on, self._reactivated_on, self._drifted_on = np.full((3, size), _NEVER)
        self._reactivated_by = np.full(size, None)
        for run in past.runs:
            self._take(run)
        if any(self.log.is_new((name, route), *asked) for name, route, *asked in asked_versions(study, past.history)):
            self._reactivate(self._everything, _NEVER, "a new model or version")
        self._last_day = past.runs[-1].run.day.toordinal() if past.runs else _NEVER
        past.leave_out(study.replaced)
        self.changes = LedgerChanges(study, past)

    def progress(self, item: str) -> QuestionProgress:
        place = self._places.get(item, -1)
        archived, reactivated = (
            None if days[place] == _NEVER else date.fromordinal(days[place])
            for days in (self._archived_on, self._reactivated_on)
        )
        if self._is_turned(item):
            archived = None
        elif archived and self.changes.has_replies:
            archived = max(archived, self.changes.turns_ended.get(item, archived))
        return QuestionProgress(int(self._streak[place]), archived, reactivated, self._reactivated_by[place])

    def state(self, question: LedgerQuestion) -> str:
        place = self._places.get(question.id, -1)
        if question.retired:
            return "retired"
        if self._baseline_days[place] < self.study.baseline.days:
            return "baseline"
        return "daily" if self._archived_on[place] == _NEVER or self._is_turned(question.id) else "archived"

    def _is_turned(self, item: str) -> bool:
        """A question that has turned stays daily whatever its streak. Only one that drifted lately needs the tests."""
        drifted_on = self._drifted_on[self._places.get(item, -1)]
        is_recent = drifted_on != _NEVER and self._last_day - drifted_on < self.study.turned_days
        return bool(is_recent and self.changes.has_replies and item in self.changes.turned_items)

    def in_baseline(self, item: str, day: date) -> bool:
        return bool(self._in_baseline(day.toordinal(), self._places.get(item, -1)))

    def _in_baseline(self, day: int, which: int | slice = slice(None)) -> Which:
        """A second run on a baseline day is a baseline run too."""
        flags: Which = (self._baseline_days[which] < self.study.baseline.days) | (self._last_baseline[which] == day)
        return flags

    def _take(self, past: CodedRun) -> None:
        run, sightings, series, answers, _, _ = past
        changes, day = self.log.note(run, sightings), run.day.toordinal()
        # A new model or id is known when the run is planned, so this run starts the new streak.
        if changes & {NEW_MODEL, NEW_ID, NEW_SETTINGS}:
            self._reactivate(self._everything, day, "a new model" if NEW_MODEL in changes else "a new version")

        last, items = self._last_answers, self._item_of[series]
        # A series that is new has drifted if its repeats differ, whichever of them they are compared with.
        new = last[series] == NO_ANSWER
        last[series[new]] = answers[new]
        drifted = ~self._everything
        drifted[items[last[series] != answers]] = True
        last[series] = answers  # of a series' repeats, the last is assigned

        # A run plans every model that can be asked, but an import may hold only some of the study's.
        everyone = self._current_models(run) if run.source else {sighting[0] for sighting in sightings}
        replied = np.zeros((len(drifted), len(self._models)), dtype=bool)
        replied[items, self._model_of[series]] = True
        complete = replied @ np.array([model in everyone for model in self._models], int) == len(everyone)
        self._advance(day, np.asarray(replied.any(axis=1)), drifted, complete)
        if NEW_SERVED in changes:
            self._reactivate(self._everything, day, "a new version")

    def _current_models(self, run: Run) -> set[str]:
        study, names = self._history.study_at(run), self._history.names_of(run)
        return {names[model][0] for model in study.models if not study.roster[model].retired}

    def _advance(self, day: int, replied: Which, drifted: Which, complete: Which) -> None:
        baseline = replied & self._in_baseline(day)
        self._baseline_days += baseline & (self._last_baseline != day)
        self._last_baseline[baseline] = day

        broken = drifted & ~baseline
        self._reactivate(broken, day, "a drift")
        self._streak[broken], self._drifted_on[drifted] = 0, day

        steady = replied & complete & ~drifted & ~baseline
        self._streak += steady
        self._archived_on[steady & (self._streak >= self.study.archive_after) & (self._archived_on == _NEVER)] = day

    def _reactivate(self, which: Which, day: int, cause: str) -> None:
        woken = which & (self._archived_on != _NEVER)
        self._archived_on[woken], self._streak[woken] = _NEVER, 0
        self._reactivated_on[woken], self._reactivated_by[woken] = day, cause
