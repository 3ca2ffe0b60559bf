"""Collecting: log what is due as planned, then have it asked, judged and executed."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Protocol

from litmus_pipeline.collecting.executor import Executor, Watcher
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.collecting.planning import Due, Planner
from litmus_pipeline.collecting.preflight import preflight
from litmus_pipeline.lab import snapshots
from litmus_pipeline.lab.edits import refuse_edits
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.loading import chosen_studies
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Cadence, Event, Run, Sealed
from litmus_pipeline.record.types import Ask, Slot


@dataclass(frozen=True)
class Order:
    """What the user asked of one command or one Dagster run."""

    studies: Sequence[str] = ()  # none means all
    again: bool = False
    max_usd: float | None = None
    catch_up: bool = True  # also judge and execute what past days left undone


class Asker(Protocol):
    """An `Executor`, or a cluster's workers in its place."""

    @property
    def report(self) -> Report: ...

    def run(self, asks: Sequence[Ask], set_aside_usd: float = 0.0) -> None: ...


def collect(lab: Lab, studies: Sequence[str] = (), again: bool = False, max_usd: float | None = None) -> Report:
    """Do all that is due, without publishing."""
    with collecting(lab, Order(studies, again, max_usd)) as collector:
        collector.ask("daily")
        collector.ask("weekly")
        collector.review()
        collector.execute()
        return collector.report


@contextmanager
def collecting(lab: Lab, order: Order, watcher: Watcher | None = None) -> Iterator["Collector"]:
    with lab.locked(), ExitStack() as stack:
        settle(lab)
        yield Collector(lab, order, watcher, stack)


def settle(lab: Lab) -> None:
    """Under the lab's lock: seal what a dead process left, and log the configuration."""
    segments.recover(lab.archive)
    for study in lab.studies.values():
        refuse_edits(lab, study)  # another process may have asked a question while this one waited
    snapshots.record(lab)


class Collector:
    """One budget and one executor for all of the stages that spend."""

    def __init__(self, lab: Lab, order: Order, watcher: Watcher | None, stack: ExitStack) -> None:
        self.lab = lab
        self.order = order
        self.day = lab.today()
        self.open_executor: Callable[..., AbstractContextManager[Asker]] = Executor
        self._watcher = watcher
        self._stack = stack
        self._executed = Report()
        self._executor: Asker | None = None
        self._sent = False
        self._batch = batch = uuid.uuid4().hex[:12]
        self._planners = [Planner(lab, study, batch=batch, keeps=True) for study in chosen_studies(lab, order.studies)]

    @property
    def report(self) -> Report:
        return self._executor.report + self._executed if self._executor else self._executed

    def prepare(self) -> None:
        """Refuse what would go wrong later, and open the executor. The first stage that spends calls this."""
        if self._executor:
            return
        reviews = self._reviews(None)
        executing = [planner.study for planner in self._planners if planner.programs(self._runs(planner, None))]
        due = [*self._opening["daily"], *self._opening["weekly"], *reviews]
        preflight(self.lab, due, self.order.max_usd, executing)
        executor = self.open_executor(self.lab, max_usd=self.order.max_usd, watcher=self._watcher)
        self._executor = self._stack.enter_context(executor)

    def has_due(self, cadence: Cadence) -> bool:
        """Whether anything was due as the work began."""
        return bool(self._opening[cadence])

    def ask(self, cadence: Cadence) -> None:
        self.prepare()
        tried: set[Slot] = set()
        # The opening plan holds only until something has been sent.
        found = self._due(cadence) if self._sent else self._opening[cadence]
        while self._send(found, tried):
            planners = (planner for planner in self._planners if planner.kind.in_rounds)
            found = [due for planner in planners for due in planner.answers(cadence, may_open=False)]

    def review(self, days: Sequence[date] | None = None) -> None:
        """Have judges and second readers see the replies of `days`, by default those that the order covers."""
        if found := self._reviews(days):
            self.prepare()
            self._send(found, set())

    def execute(self, days: Sequence[date] | None = None) -> None:
        programs = [program for planner in self._planners for program in planner.programs(self._runs(planner, days))]
        if programs and not self.report.interrupted:
            from litmus_pipeline.collecting.solutions import run_programs

            self._log_plans((), [program.slot for program in programs])
            self._executed += run_programs(self.lab, programs, self._watcher)

    @cached_property
    def _opening(self) -> dict[Cadence, list[Due]]:
        return {"daily": self._due("daily"), "weekly": self._due("weekly")}

    def _due(self, cadence: Cadence) -> list[Due]:
        again = self.order.again and cadence == "daily"
        return [due for planner in self._planners for due in planner.answers(cadence, again=again)]

    def _reviews(self, days: Sequence[date] | None) -> list[Due]:
        return [due for planner in self._planners for due in planner.reviews(self._runs(planner, days))]

    def _runs(self, planner: Planner, days: Sequence[date] | None) -> list[Run]:
        runs = planner.history.runs
        if days is not None:
            return [run for run in runs if run.day in days]
        if self.order.catch_up:
            return list(runs)
        entries = self.lab.archive.log.entries
        resumed = {e.what.run for e in entries if isinstance(e.what, Sealed) and e.at.date() >= self.day}
        return [run for run in runs if run.day >= self.day or (run.id in resumed and not run.source)]

    def _send(self, found: Sequence[Due], tried: set[Slot]) -> bool:
        """Send what has not been tried yet. Returns whether there was any."""
        asks = [ask for due in found for ask in due.asks if ask.slot not in tried]
        if not asks or self.report.interrupted:
            return False
        self._log_plans([due.run for due in found], [ask.slot for ask in asks])
        tried.update(ask.slot for ask in asks)
        assert self._executor
        self._sent = True
        self._executor.run(asks)
        return True

    def _log_plans(self, runs: Iterable[Run], slots: Iterable[Slot]) -> None:
        archive = self.lab.archive
        events: list[Event] = [run for run in runs if run.id not in archive.runs]
        by_run: dict[str, list[Slot]] = defaultdict(list)
        for slot in slots:
            by_run[slot.run].append(slot)
        for run, wanted in by_run.items():
            planned = set(archive.slots(run))
            events += archive.store_plan(run, [slot for slot in wanted if slot not in planned], self._batch)
        archive.append(*events)
