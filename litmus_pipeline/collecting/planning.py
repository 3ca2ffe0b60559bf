"""What is due: the rules that hold for every kind. Nothing here writes or sends."""

import dataclasses
import secrets
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import chain, count, islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from litmus_pipeline.collecting import editions
from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.base import Program
from litmus_pipeline.kinds.conversations import most_turns
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.kinds.turns import continued
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.reading import RULES_VERSION
from litmus_pipeline.record.batches import waiting_slots
from litmus_pipeline.record.events import Cadence, Run
from litmus_pipeline.record.types import Ask, Call, Slot
from litmus_pipeline.studies.amendments import public_json
from litmus_pipeline.studies.history import StudyHistory

# A slot without its run: what an edition asks only once.
_PLACE = ("role", "item", "model", "route", "condition", "repeat", "about", "turn")
MAX_ASKS_PER_RUN = 200_000
MOST_ERRORS = 3  # a slot that has ended in this many errors is not asked again


class DueRun(NamedTuple):
    run: Run  # not in the archive yet, if these asks would open it
    asks: list[Ask]


class Planner:
    """One study's missing calls. `batch` marks the runs that it would open."""

    def __init__(self, lab: Lab, study: Study, *, batch: str = "", caches: bool = False) -> None:
        self.lab = lab
        self.study = study
        self.kind = kind_named(study.kind)
        self.history = StudyHistory(lab, study.name, caches=caches)
        self.batch = batch

    def answers(
        self, cadence: Cadence, *, again: bool = False, may_open: bool = True, among: Collection[str] | None = None
    ) -> list[DueRun]:
        """`among` names the only open runs in which anything can have become due."""
        if cadence not in self.kind.cadences:
            return []
        found = self._recurring(cadence, again, may_open, among) if self.kind.recurs else self._edition(again, may_open)
        return [due for due in found if due.asks]

    def reviews(self, runs: Iterable[Run], *, only_planned: bool = False) -> list[DueRun]:
        """`only_planned` finishes the votes that were begun, and starts no others.

        Replies that are there are always judged: past the limit on a run, a part of their votes at a time.
        """
        found = []
        for run in runs if self.kind.is_reviewed(self.study) else ():
            if editions.keeps_its_judges(self, run):
                continue
            calls = self._calls(run)
            batched = self._batched(run)
            settled = _settled(calls) | {call.slot for call in calls if call.id in batched}
            asks = (ask for ask in self.live(self.kind.review(self.study, run, calls)) if ask.slot not in settled)
            if only_planned:
                planned = {call.slot for call in calls}
                asks = (ask for ask in asks if ask.slot in planned)
            found.append(self._filed(run, list(islice(asks, MAX_ASKS_PER_RUN)), calls))
        return [due for due in found if due.asks]

    def programs(self, runs: Iterable[Run]) -> list[Program]:
        found: list[Program] = []
        for run in runs if self.kind.has_programs else ():
            calls = self._calls(run)
            settled = _settled(calls)
            missing = [each for each in self.kind.programs(self.study, run, calls) if each.slot not in settled]
            slots = self._planned_slots(run, [program.slot for program in missing], calls)
            found += (dataclasses.replace(program, slot=slot) for program, slot in zip(missing, slots, strict=True))
        return found

    def _recurring(
        self, cadence: Cadence, again: bool, may_open: bool, among: Collection[str] | None
    ) -> Iterator[DueRun]:
        today = self.lab.today()
        own = [run for run in self.history.every_run if run.cadence == cadence and not run.source]
        for run in (run for run in own if among is None or run.id in among):
            if run.id not in self.lab.archive.dropped and (run.day == today or not self.kind.bound_to_day):
                settled = {place for place, is_done in self._places(run) if is_done}
                yield self._filed(run, [ask for ask in self._plan(run) if _place(ask.slot) not in settled])
        # A dropped run was still today's run: only --again asks the day a second time.
        if may_open and (again or not any(run.day == today for run in own)):
            run = self._new_run(today, cadence, edition=1)
            yield DueRun(run, self._plan(run))

    @cached_property
    def _was_unfinished(self) -> bool:
        """As the command began, so that one `--again` does not both finish an edition and open the next."""
        return editions.is_unfinished(self)

    def _edition(self, again: bool, may_open: bool) -> Iterator[DueRun]:
        archive = self.lab.archive
        runs = self.history.every_run
        latest = max((run.edition for run in runs), default=1)
        runs = [run for run in runs if run.edition == latest]
        # A past edition is never asked, but the command that opened one may go on with it after midnight.
        goes_on = not may_open and any(run.batch == self.batch for run in runs)
        if not goes_on and editions.is_over(self.study, runs, self.lab.today()):
            latest, runs = latest + 1, []
        # A paid call is never repeated, even when its run was dropped. A dropped import was free, and frees its slots.
        runs = [run for run in runs if not (run.source and run.id in archive.dropped)]
        places = {run.id: list(self._places(run)) for run in runs}
        taken = {place for run in runs for place, is_done in places[run.id] if is_done}
        for run in (run for run in runs if run.id not in archive.dropped):
            waiting = {place for place, _ in places[run.id] if place[-1] == 1} - taken
            # A conversation goes on in the run that has its first turn, also with turns that were added since.
            begun = {place for place, is_done in places[run.id] if is_done and most_turns(self.study) > 1} | waiting
            if begun:
                asks = (ask for ask in self._plan(run) if _place(ask.slot.at_turn(1)) in begun)
                yield self._filed(run, [ask for ask in asks if _place(ask.slot) not in taken])
                taken |= waiting
        if may_open:
            fresh = again and bool(runs) and not self._was_unfinished
            run = self._new_run(self.lab.today(), "daily", edition=latest + fresh)
            yield DueRun(run, [ask for ask in self._plan(run) if fresh or _place(ask.slot.at_turn(1)) not in taken])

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
            reading_rules=RULES_VERSION,
        )
        return replace(run, draw=self.kind.draw(self.study, run, self.history))

    def _plan(self, run: Run) -> list[Ask]:
        return self.askable(self.kind.plan(self.study, run, self.history))

    def _places(self, run: Run) -> Iterator[tuple[tuple[Any, ...], bool]]:
        """The place of each of the run's calls but its reviews, and whether it is done with."""
        errors_stand, batched = self.study.errors_stand, self._batched(run)
        columns = ("id", "outcome", "transient", "settled", "stands_for", *_PLACE)
        for call, outcome, transient, settled, stands_for, *place in self.history.columns(run, *columns):
            is_done = call in batched or _is_done(outcome, transient and not errors_stand, settled)
            if stands_for and is_done:
                place[_PLACE.index("model")] = stands_for
            yield tuple(place), is_done

    def _calls(self, run: Run) -> Sequence[Call]:
        """A run that this command opened is about to get its reviews, so its parsed rows are not worth keeping yet."""
        is_new = self.batch and run.batch == self.batch
        return (StudyHistory(self.lab, self.study.name) if is_new else self.history).calls(run)

    def _batched(self, run: Run) -> set[str]:
        """The ids of the run's calls that wait in an open batch. They are paid for, so they are not due."""
        return {slot.id for slot in waiting_slots(self.lab.archive, run.id)}

    def _filed(self, run: Run, asks: Sequence[Ask], calls: Sequence[Call] = ()) -> DueRun:
        """The asks of an open run, each tied to the slot that its record will fill, and with its earlier turns."""
        if asks and not calls:
            calls = self.history.calls(run)
        if any(ask.awaits for ask in asks):
            asks = continued(asks, calls)
        slots = zip(asks, self._planned_slots(run, [ask.slot for ask in asks], calls), strict=True)
        return DueRun(run, [ask if slot == ask.slot else replace(ask, planned_as=slot) for ask, slot in slots])

    def _planned_slots(self, run: Run, wanted: Sequence[Slot], calls: Sequence[Call]) -> Iterator[Slot]:
        """For each slot under today's names, the one that the run holds for it, or else one that is free."""
        if not wanted:
            return
        held = list(self.lab.archive.slots(run.id))
        planned = {call.slot: slot for call, slot in zip(calls, held, strict=True)}
        taken = set(held)
        for slot in wanted:
            variants = chain([slot], (replace(slot, variant=number) for number in count(1)))
            yield planned.get(slot) or next(variant for variant in variants if variant not in taken)

    def live(self, asks: Iterable[Ask]) -> Iterator[Ask]:
        """The asks, less those of recorded and retired models."""
        models = set(self.study.live(self.study.roster))
        return (ask for ask in asks if ask.slot.model in models)

    def askable(self, asks: Iterable[Ask]) -> list[Ask]:
        """The `live` asks, refused if they are too many for a run. It stops early, as a grid can be vast."""
        found = list(islice(self.live(asks), MAX_ASKS_PER_RUN + 1))
        if len(found) > MAX_ASKS_PER_RUN:
            raise BadInput(
                f"a run of this study would make more than {MAX_ASKS_PER_RUN:,} asks, which is the limit. "
                "Use fewer questions, models, judges or repeats, or split the study.",
                Where(self.lab.root / "studies" / self.study.name / "study.yaml"),
            )
        return found


def _place(slot: Slot) -> tuple[Any, ...]:
    return tuple(getattr(slot, name) for name in _PLACE)


def _settled(calls: Iterable[Call]) -> set[Slot]:
    return {call.slot for call in calls if _is_done(call.outcome, call.transient, call.settled)}


def _is_done(outcome: str, may_pass: bool, errors: int) -> bool:
    return outcome == "reply" or (outcome == "error" and not (may_pass and errors < MOST_ERRORS))
