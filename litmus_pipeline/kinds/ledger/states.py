"""Where each question stands (baseline, daily or archived), folded from the runs in order."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from operator import itemgetter

from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.ledger.questions import Question
from litmus_pipeline.kinds.ledger.settings import Ledger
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
    """The standings after `runs`, and after any change of models that the configuration holds but no run has met."""

    def __init__(self, study: Ledger, history: History[Ledger], runs: Iterable[Run]) -> None:
        self.study = study
        self.standings: dict[str, Standing] = defaultdict(Standing)
        self.log = VersionLog()
        self._last_answers: dict[tuple[str, str, str], str] = {}
        for run in runs:
            self._take(run, history)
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

    def _take(self, run: Run, history: History[Ledger]) -> None:
        rows = list(history.columns(run, "repeat", "item", "answer", "model", "route", "model_id", "served_model"))
        rows.sort(key=itemgetter(0))
        sightings = dict.fromkeys(map(itemgetter(3, 4, 5, 6), rows))
        changes = self.log.note(run, sightings)
        # A new model or id is known when the run is planned, so this run starts the new streak.
        if changes & {NEW_MODEL, NEW_ID}:
            self._reactivate_all(run.day, "a new model" if NEW_MODEL in changes else "a new version")

        replied: dict[str, set[str]] = defaultdict(set)
        drifted: set[str] = set()
        last = self._last_answers
        for _, item, answer, model, route, _, _ in rows:
            if answer is None:
                continue
            replied[item].add(model)
            series = item, model, route
            if last.setdefault(series, answer) != answer:
                last[series] = answer
                drifted.add(item)

        # A run plans every model that can be asked, but an import may hold only some of the study's.
        everyone = set(history.study_at(run).models) if run.source else {sighting[0] for sighting in sightings}
        for item, models in replied.items():
            self._advance(item, run.day, drifted=item in drifted, complete=models >= everyone)
        if NEW_SERVED in changes:
            self._reactivate_all(run.day, "a new version")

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
