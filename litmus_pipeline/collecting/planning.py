"""What is due: the rules that hold for every kind. Nothing here writes or sends."""

import secrets
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from msgspec.structs import replace

from litmus_pipeline.collecting.executor import MAX_ASKS_PER_RUN
from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.base import Program
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.history import StudyHistory
from litmus_pipeline.lab.snapshots import public_json
from litmus_pipeline.record.events import Cadence, Run
from litmus_pipeline.record.types import Ask, Call, Slot

# A slot without its run: what an edition asks only once.
_PLACE = ("role", "item", "model", "route", "condition", "repeat", "about")


class Due(NamedTuple):
    run: Run  # not in the archive yet, if these asks would open it
    asks: list[Ask]


class Planner:
    """One study's missing calls. `batch` marks the runs that it would open."""

    def __init__(self, lab: Lab, study: Study, *, batch: str = "", keeps: bool = False) -> None:
        self.lab = lab
        self.study = study
        self.kind = kind_named(study.kind)
        self.history = StudyHistory(lab, study.name, keeps=keeps)
        self.batch = batch

    def answers(self, cadence: Cadence, *, again: bool = False, may_open: bool = True) -> list[Due]:
        if cadence not in self.kind.cadences:
            return []
        found = self._recurring(cadence, again, may_open) if self.kind.recurs else self._edition(again, may_open)
        return [due for due in found if due.asks]

    def reviews(self, runs: Iterable[Run]) -> list[Due]:
        found = []
        for run in runs if self.kind.has_reviews else ():
            calls = self.history.calls(run)
            settled = _settled(calls)
            asks = self.askable(self.kind.review(self.study, run, calls))
            found.append(Due(run, [ask for ask in asks if ask.slot not in settled]))
        return [due for due in found if due.asks]

    def programs(self, runs: Iterable[Run]) -> list[Program]:
        found: list[Program] = []
        for run in runs if self.kind.has_programs else ():
            calls = self.history.calls(run)
            settled = _settled(calls)
            found += [program for program in self.kind.programs(self.study, run, calls) if program.slot not in settled]
        return found

    def _recurring(self, cadence: Cadence, again: bool, may_open: bool) -> Iterator[Due]:
        today = self.lab.today()
        own = [run for run in self.lab.archive.runs_of(self.study.name) if run.cadence == cadence and not run.source]
        for run in own:
            if run.id not in self.lab.archive.dropped and (run.day == today or not self.kind.bound_to_day):
                settled = {place for place, outcome in self._places(run) if outcome != "unsent"}
                yield Due(run, [ask for ask in self._plan(run) if _place(ask.slot) not in settled])
        # A dropped run was still today's run: only --again asks the day a second time.
        if may_open and (again or not any(run.day == today for run in own)):
            run = self._new_run(today, cadence, edition=1)
            yield Due(run, self._plan(run))

    def _edition(self, again: bool, may_open: bool) -> Iterator[Due]:
        archive = self.lab.archive
        runs = archive.runs_of(self.study.name)
        latest = max((run.edition for run in runs), default=1)
        # A paid call is never repeated, even when its run was dropped. A dropped import was free, and frees its slots.
        runs = [run for run in runs if run.edition == latest and not (run.source and run.id in archive.dropped)]
        places = {run.id: list(self._places(run)) for run in runs}
        taken = {place for run in runs for place, outcome in places[run.id] if outcome != "unsent"}
        for run in runs:
            waiting = {place for place, _ in places[run.id]} - taken
            if waiting and run.id not in archive.dropped:
                yield Due(run, [ask for ask in self._plan(run) if _place(ask.slot) in waiting])
                taken |= waiting
        if may_open:
            fresh = again and bool(runs)
            run = self._new_run(self.lab.today(), "daily", edition=latest + fresh)
            yield Due(run, [ask for ask in self._plan(run) if fresh or _place(ask.slot) not in taken])

    def _new_run(self, day: date, cadence: Cadence, edition: int) -> Run:
        run = Run(
            id=self.lab.archive.next_run_id(self.study.name, day),
            study=self.study.name,
            day=day,
            config=sha256(public_json(self.lab, self.study)),
            seed=secrets.randbits(48),
            cadence=cadence,
            edition=edition,
            batch=self.batch,
        )
        return replace(run, draw=self.kind.draw(self.study, run, self.history))

    def _plan(self, run: Run) -> list[Ask]:
        return self.askable(self.kind.plan(self.study, run, self.history))

    def _places(self, run: Run) -> Iterator[tuple[tuple[Any, ...], str]]:
        return ((row[1:], row[0]) for row in self.history.columns(run, "outcome", *_PLACE))

    def askable(self, asks: Iterable[Ask]) -> list[Ask]:
        """Without the recorded models. Stops early at the limit, as a grid can be vast."""
        roster, askable = self.study.roster, []
        for ask in asks:
            if roster[ask.slot.model].api != "recorded":
                askable.append(ask)
            if len(askable) > MAX_ASKS_PER_RUN:
                raise BadInput(
                    f"a run of this study would make more than {MAX_ASKS_PER_RUN:,} asks, which is the limit. "
                    "Use fewer questions, models or repeats, or split the study.",
                    Where(self.lab.root / "studies" / self.study.name / "study.yaml"),
                )
        return askable


def _place(slot: Slot) -> tuple[Any, ...]:
    return tuple(getattr(slot, name) for name in _PLACE)


def _settled(calls: Iterable[Call]) -> set[Slot]:
    return {call.slot for call in calls if call.outcome != "unsent"}
