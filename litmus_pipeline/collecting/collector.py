"""Collecting: log what is due as planned, then have it asked, judged and executed."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import Protocol

from litmus_pipeline.collecting.executor import Executor, Watcher
from litmus_pipeline.collecting.executor.batches import Batcher
from litmus_pipeline.collecting.executor.batches.checks import check_batch_apis
from litmus_pipeline.collecting.executor.budget import NOTHING_ASIDE, Budget, BudgetReserve, is_capped
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.collecting.month import can_wait, set_aside
from litmus_pipeline.collecting.planning import MAX_ASKS_PER_RUN, DueRun, Planner
from litmus_pipeline.collecting.preflight import preflight
from litmus_pipeline.common.memory import release_freed_memory
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.turns import reachable
from litmus_pipeline.lab.continuity import mark_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.timestamping import timestamp_head
from litmus_pipeline.record import segments
from litmus_pipeline.record.batches import Batch, clear_leftovers, open_batches
from litmus_pipeline.record.events import Cadence, Configured, Event, Run, Sealed
from litmus_pipeline.record.types import Ask, Slot
from litmus_pipeline.studies import drafts
from litmus_pipeline.studies.edits import refuse_edits
from litmus_pipeline.studies.loading import chosen_studies
from litmus_pipeline.writing import record_writing

Wanted = Callable[[Batch], bool]


@dataclass(frozen=True)
class RunOptions:
    """What the user asked of one command or one Dagster run."""

    studies: Sequence[str] = ()  # none means all
    again: bool = False
    max_usd: float | None = None
    catch_up: bool = True  # also begin the judging and executing that past days never began
    may_open: bool = True  # False only goes on with the runs that are open, as after a batch has ended


class Asker(Protocol):
    """An `Executor`, or a cluster's workers in its place."""

    budget: Budget

    @property
    def report(self) -> Report: ...

    def run(self, asks: Sequence[Ask], aside: BudgetReserve = NOTHING_ASIDE) -> None: ...


def collect(lab: Lab, studies: Sequence[str] = (), again: bool = False, max_usd: float | None = None) -> Report:
    """Do all that is due, without Dagster and without publishing. The demo makes its simulated past this way."""
    with collecting(lab, RunOptions(studies, again, max_usd)) as collector:
        collector.ask("daily")
        collector.ask("weekly")
        collector.review()
        collector.execute()
        return collector.report


@contextmanager
def collecting(lab: Lab, options: RunOptions, watcher: Watcher | None = None) -> Iterator["Collector"]:
    with lab.locked(), ExitStack() as stack:
        settle(lab)
        yield Collector(lab, options, watcher, stack)


def settle(lab: Lab) -> None:
    """Under the lab's lock: seal what a dead process left, and log the public studies and the lab's writing."""
    segments.recover(lab.archive)
    clear_leftovers(lab.archive)
    for study in lab.studies.values():
        refuse_edits(lab, study)  # another process may have asked a question while this one waited
    drafts.update_holds(lab)
    before = len(lab.archive.log.entries)
    drafts.log_studies(lab)
    record_writing(lab)
    logged = {entry.what.study for entry in lab.archive.log.entries[before:] if isinstance(entry.what, Configured)}
    if any(study.plan for study in lab.studies.values() if study.name in logged):
        timestamp_head(lab)
    mark_record(lab)


class Collector:
    """Plans and makes one command's calls, with one budget and one executor for all of its stages."""

    def __init__(self, lab: Lab, options: RunOptions, watcher: Watcher | None, stack: ExitStack) -> None:
        self.lab = lab
        self.options = options
        self.day = lab.today()
        self.open_executor: Callable[..., AbstractContextManager[Asker]] = Executor
        self._watcher = watcher
        self._stack = stack
        self._totals = Report()  # of executions, and of the studies that were left out
        self._left_out: set[str] = set()
        self._executor: Asker | None = None
        self._batcher: Batcher | None = None
        self._tried: set[Slot] = set()  # as single calls
        self._has_planned = False
        self._was_due = False  # anything to ask, review or execute, as the work began
        self._command = name = uuid.uuid4().hex[:12]
        self._planners = [
            Planner(lab, study, batch=name, caches=True) for study in chosen_studies(lab, options.studies)
        ]

    @property
    def report(self) -> Report:
        return sum((part.report for part in (self._executor, self._batcher) if part), self._totals)

    def prepare(self) -> None:
        """Leave out each study that would go wrong later, and open the executor. The first stage to spend calls it."""
        if self._executor:
            return
        answers, due = [*self._opening["daily"], *self._opening["weekly"]], list[DueRun]()
        for planner in list(self._planners):
            study = planner.study
            with self._leaving_out_at_fault(planner):
                own = [each for each in answers if each.run.study == study.name] + self._reviews([planner], None)
                executes = bool(planner.programs(self._runs(planner, None)))
                preflight(planner, own, self.options.max_usd, executes=executes)
                check_batch_apis(self.lab, {study.roster[name].route for name in study.live(study.roster) if own})
                due += own
                self._was_due |= bool(own) or executes
        for found in self._opening.values():
            found[:] = [each for each in found if each.run.study not in self._left_out]
        self._make_public(each.run for each in due)
        executor = self.open_executor(self.lab, max_usd=self.options.max_usd, watcher=self._watcher and self._show)
        self._executor = self._stack.enter_context(executor)
        batcher = Batcher(self.lab, self._executor.budget, self.options.max_usd, self._show)
        self._batcher = self._stack.enter_context(batcher)

    def has_due(self, cadence: Cadence) -> bool:
        """Whether anything was due as the work began."""
        return bool(self._opening[cadence])

    def asks_due(self) -> int:
        """How many were due as the work began, without the votes and turns that their replies will bring."""
        return sum(len(due.asks) for found in self._opening.values() for due in found)

    def has_work(self) -> bool:
        """Whether anything was due to be asked, reviewed or executed as the work began, or a batch is open."""
        self.prepare()
        return self._was_due or any(map(self._batches_of(self._planners), open_batches(self.lab.archive)))

    def ask(self, cadence: Cadence) -> None:
        """Ask what is due. Under a cap, each study that recurs is finished before one that can wait is begun."""
        self.prepare()
        groups = self._by_urgency()
        for planners in groups:
            self._ask(planners, cadence)
            if cadence == "daily" and planners is not groups[-1]:
                self._ask(planners, "weekly")
                self._send(self._reviews(planners, None))

    def review(self, days: Sequence[date] | None = None) -> None:
        """Have judges and second readers see the replies of `days`, by default those that the order covers."""
        for planners in self._by_urgency():
            self._review(planners, days)
        release_freed_memory()  # the process that publishes needs it next

    def execute(self, days: Sequence[date] | None = None) -> None:
        programs = [program for planner in self._planners for program in planner.programs(self._runs(planner, days))]
        if programs and not self.report.interrupted:
            from litmus_pipeline.collecting.solutions import run_programs

            self._log_plans((), [program.slot for program in programs])
            self._totals += run_programs(self.lab, programs, self._watcher)

    @cached_property
    def _opening(self) -> dict[Cadence, list[DueRun]]:
        daily, weekly = list[DueRun](), list[DueRun]()
        for planner in list(self._planners):
            with self._leaving_out_at_fault(planner):
                daily, weekly = daily + self._due([planner], "daily"), weekly + self._due([planner], "weekly")
        return {"daily": daily, "weekly": weekly}

    @contextmanager
    def _leaving_out_at_fault(self, planner: Planner) -> Iterator[None]:
        """One study's bad input stops no other study. It is raised only if none is left."""
        try:
            yield
        except BadInput as fault:
            if self._planners == [planner]:
                raise
            self._planners.remove(planner)
            self._left_out.add(planner.study.name)
            self._totals += Report(stops=[f"Study {planner.study.name} was left out. {fault}"], bad_input=True)

    def _batches_of(self, planners: Sequence[Planner], also: Wanted = lambda batch: True) -> Wanted:
        """If the order names no study, those of a study that is invalid, held back or removed are collected too."""
        own, known = ({planner.study.name for planner in each} for each in (planners, self._planners))
        return lambda batch: (batch.study in own or not (batch.study in known or self.options.studies)) and also(batch)

    def _collect(self, wanted: Wanted, *, wait: bool) -> bool:
        return bool(self._batcher and not self.report.interrupted and self._batcher.collect(wanted, wait=wait))

    def _show(self, asking: Report | None = None) -> None:
        if self._watcher:
            self._watcher(self.report)

    def _by_urgency(self) -> list[list[Planner]]:
        """Under a cap: ledgers, then arenas, then the rest. With none, all go together."""
        if not (self._planners and is_capped(self.lab, self.options.max_usd)):
            return [self._planners]
        return [list(group) for _, group in groupby(sorted(self._planners, key=can_wait), can_wait)]

    def _ask(self, planners: Sequence[Planner], cadence: Cadence) -> None:
        runs = self.lab.archive.runs
        wanted = self._batches_of(planners, lambda b: not b.reviews and cadence in ("daily", runs[b.run].cadence))
        # The opening plan holds only until something has been sent or collected.
        if self._collect(wanted, wait=False) or self._has_planned:
            found = self._due(planners, cadence)
        else:
            studies = {planner.study.name for planner in planners}
            found = [due for due in self._opening[cadence] if due.run.study in studies]
        in_rounds = [planner for planner in planners if planner.kind.in_rounds]
        while (sent := self._send(found)) or self._collect(wanted, wait=True):
            going_on, among = (in_rounds, {due.run.id for due in found}) if sent else (planners, None)
            found = [due for planner in going_on for due in planner.answers(cadence, may_open=False, among=among)]

    def _review(self, planners: Sequence[Planner], days: Sequence[date] | None) -> None:
        wanted = self._batches_of(planners, lambda batch: batch.reviews)
        if any(map(wanted, open_batches(self.lab.archive))):
            self.prepare()
            self._collect(wanted, wait=False)
        if found := self._reviews(planners, days):
            self.prepare()
            found = [due for due in found if due.run.study not in self._left_out]
            while self._send(found) and any(len(due.asks) == MAX_ASKS_PER_RUN for due in found):
                found = self._reviews(planners, days)
        while self._collect(wanted, wait=True):
            self._send(self._reviews(planners, days))

    def _due(self, planners: Sequence[Planner], cadence: Cadence) -> list[DueRun]:
        again, may_open = self.options.again and cadence == "daily", self.options.may_open
        return [due for planner in planners for due in planner.answers(cadence, again=again, may_open=may_open)]

    def _reviews(self, planners: Sequence[Planner], days: Sequence[date] | None) -> list[DueRun]:
        found = []
        for planner in (each for each in planners if each.study.name not in self._left_out):
            found += planner.reviews(runs := self._runs(planner, days))
            if days is None:
                covered = {run.id for run in runs}
                found += planner.reviews((r for r in planner.history.runs if r.id not in covered), only_planned=True)
        return found

    def _set_aside(self, studies: Collection[str]) -> BudgetReserve:
        """How much of the lab's caps `studies` must leave for what its more urgent ones still have due."""
        planners = [Planner(self.lab, study, caches=True) for study in self.lab.studies.values()]
        own = min(can_wait(planner) for planner in planners if planner.study.name in studies)
        urgent = [each for each in planners if can_wait(each) < own and each.study.name not in self._left_out]
        return set_aside(self.lab, urgent, {planner.study.name for planner in self._planners})

    def _runs(self, planner: Planner, days: Sequence[date] | None) -> list[Run]:
        runs = planner.history.runs
        if days is not None:
            return [run for run in runs if run.day in days]
        if self.options.catch_up:
            return list(runs)
        entries = self.lab.archive.log.entries
        resumed = {e.what.run for e in entries if isinstance(e.what, Sealed) and e.at.date() >= self.day}
        return [run for run in runs if run.day >= self.day or (run.id in resumed and not run.source)]

    def _send(self, found: Sequence[DueRun]) -> bool:
        """Send what this collector has not tried yet. Returns whether anything went out."""
        assert self._executor
        assert self._batcher
        tried, routes = self._tried | self._batcher.tried, self.lab.settings.routes
        asks = [ask for due in found for ask in due.asks if ask.recorded_slot not in tried]
        if not asks or self.report.interrupted:
            return False
        aside = self._set_aside({due.run.study for due in found})
        self._log_plans([due.run for due in found], [ask.recorded_slot for ask in asks])
        mark_record(self.lab)
        self._has_planned = True
        # A turn that awaits a batch, or a reply over another route, is planned now and sent in a later round.
        single = reachable((ask for ask in asks if not routes[ask.slot.route].batch), on_one_route=True)
        batched = [ask for ask in asks if routes[ask.slot.route].batch and not ask.awaits]
        self._tried.update(ask.recorded_slot for ask in single)
        self._batcher.pass_on(single)
        # A batch reserves its worst case at once, so under a cap it would crowd the single calls out.
        goes_last = is_capped(self.lab, self.options.max_usd)
        sent = not goes_last and self._batcher.send(batched, aside)
        if single and not self.report.interrupted:
            self._executor.run(single, aside)
        if goes_last and not self.report.interrupted:
            sent = self._batcher.send(batched, aside)
        return sent or bool(single)

    def _make_public(self, runs: Iterable[Run]) -> None:
        """Log each study that was private until these runs, and the editor's notes that waited for it."""
        if opening := drafts.unasked(self.lab) & {run.study for run in runs}:
            drafts.log_studies(self.lab, opening)
            record_writing(self.lab)

    def _log_plans(self, runs: Sequence[Run], slots: Iterable[Slot]) -> None:
        archive = self.lab.archive
        self._make_public(runs)
        events: list[Event] = [run for run in runs if run.id not in archive.runs]
        if events and not all(archive.runs_of(run.study) for run in runs):  # a study's first ask
            timestamp_head(self.lab)
        by_run: dict[str, list[Slot]] = defaultdict(list)
        for slot in slots:
            by_run[slot.run].append(slot)
        for run, wanted in by_run.items():
            planned = set(archive.slots(run))
            events += archive.store_plan(run, [slot for slot in wanted if slot not in planned], self._command)
        archive.append(*events)
