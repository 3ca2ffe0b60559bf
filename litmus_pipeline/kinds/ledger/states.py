"""Where each question stands (baseline, daily or archived), folded from the runs in order."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

import numpy as np

from litmus_pipeline.kinds.ledger.past import NO_ANSWER, Past, PastRun, numbered
from litmus_pipeline.kinds.ledger.questions import Question
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.ledger.versions import NEW_ID, NEW_MODEL, NEW_SERVED, VersionLog
from litmus_pipeline.record.events import Run


@dataclass(slots=True)
class Standing:
    baseline_days: int = 0
    last_baseline: date | None = None
    streak: int = 0
    archived_on: date | None = None
    reactivated_on: date | None = None
    reactivated_by: str | None = None

    def reactivate(self, day: date | None, cause: str) -> None:
        if self.archived_on:
            self.archived_on, self.streak, self.reactivated_on, self.reactivated_by = None, 0, day, cause


class States:
    """The standings after `past`, and after any change of models that the configuration holds but no run has met."""

    def __init__(self, study: Ledger, past: Past) -> None:
        self.study = study
        self.standings: dict[str, Standing] = defaultdict(Standing)
        self.log = VersionLog()
        self._history = past.history
        self._items, self._item_of = numbered(item for item, _, _ in past.series)
        self._models, self._model_of = numbered(model for _, model, _ in past.series)
        self._last_answers = np.full(len(past.series), NO_ANSWER)
        for run in past.runs:
            self._take(run)
        members = [(name, study.roster[name]) for name in study.asked_models()]
        if any(self.log.is_new((name, member.route), member.id) for name, member in members):
            self._reactivate_all(None, "a new model or version")

    def state(self, question: Question) -> str:
        standing = self.standings[question.id]
        if question.retired:
            return "retired"
        if standing.baseline_days < self.study.baseline.days:
            return "baseline"
        return "archived" if standing.archived_on else "daily"

    def in_baseline(self, item: str, day: date) -> bool:
        """A second run on a baseline day is a baseline run too."""
        standing = self.standings[item]
        return standing.baseline_days < self.study.baseline.days or standing.last_baseline == day

    def _take(self, past: PastRun) -> None:
        run, sightings, series, answers, _, _ = past
        changes = self.log.note(run, sightings)
        # A new model or id is known when the run is planned, so this run starts the new streak.
        if changes & {NEW_MODEL, NEW_ID}:
            self._reactivate_all(run.day, "a new model" if NEW_MODEL in changes else "a new version")

        last, items = self._last_answers, self._item_of[series]
        # A series that is new has drifted if its repeats differ, whichever of them they are compared with.
        new = last[series] == NO_ANSWER
        last[series[new]] = answers[new]
        drifted = set(items[last[series] != answers].tolist())
        last[series] = answers  # of a series' repeats, the last is assigned

        # A run plans every model that can be asked, but an import may hold only some of the study's.
        everyone = self._current_models(run) if run.source else {sighting[0] for sighting in sightings}
        replied = np.zeros((len(self._items), len(self._models)), dtype=bool)
        replied[items, self._model_of[series]] = True
        complete = (replied @ np.array([model in everyone for model in self._models], int) == len(everyone)).tolist()
        for item in np.flatnonzero(replied.any(axis=1)).tolist():
            self._advance(self._items[item], run.day, drifted=item in drifted, complete=complete[item])
        if NEW_SERVED in changes:
            self._reactivate_all(run.day, "a new version")

    def _current_models(self, run: Run) -> set[str]:
        study, names = self._history.study_at(run), self._history.names_of(run)
        return {names[model][0] for model in study.models if not study.roster[model].retired}

    def _advance(self, item: str, day: date, *, drifted: bool, complete: bool) -> None:
        standing = self.standings[item]
        if self.in_baseline(item, day):
            standing.baseline_days += standing.last_baseline != day
            standing.last_baseline = day
        elif drifted:
            standing.reactivate(day, "a drift")
            standing.streak = 0
        elif complete:
            standing.streak += 1
            if standing.streak >= self.study.archive_after and not standing.archived_on:
                standing.archived_on = day

    def _reactivate_all(self, day: date | None, cause: str) -> None:
        for standing in self.standings.values():
            standing.reactivate(day, cause)
