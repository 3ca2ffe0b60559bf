"""The stages between the originals and the site, in a lab whose lock is held.

Each stage does every run that is out of date, whatever its day, and redoes the runs that it is given.
"""

import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cached_property

from pandas import DataFrame

from litmus_pipeline.checks import reconcile, recount
from litmus_pipeline.collecting.collector import Collector, Order, collecting
from litmus_pipeline.collecting.executor.report import Watcher
from litmus_pipeline.lab.copies import copy_segments
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.lab.store import RunStore
from litmus_pipeline.publishing.assemble import Manifest
from litmus_pipeline.publishing.publish import publish_site, refuse_foreign_site
from litmus_pipeline.record.events import Run

Check = Callable[[RunStore], DataFrame]


@contextmanager
def open_stages(lab: Lab, order: Order, watcher: Watcher | None = None, *, full: bool = False) -> Iterator["Stages"]:
    """`full` ignores every cache."""
    with collecting(lab, order, watcher) as collector:
        refuse_foreign_site(lab)
        if full:
            shutil.rmtree(lab.cache, ignore_errors=True)
        yield Stages(collector, full)


class Stages:
    def __init__(self, collector: Collector, full: bool) -> None:
        self.collector = collector
        self.lab = collector.lab
        self.full = full
        self._recounted = ""  # the log's head when the totals last agreed

    @cached_property
    def store(self) -> RunStore:
        return RunStore(self.lab.archive, self.lab.cache, logged_studies(self.lab.archive))

    def runs_on(self, days: Collection[date]) -> list[Run]:
        return [run for run in self.lab.archive.runs.values() if run.day in days]

    def redact(self, redo: Sequence[Run] = ()) -> list[Run]:
        """Returns the runs for which there was work, as `parse` and `score` do."""
        archive, costs = self.lab.archive, self.lab.settings.publish_costs
        redone = copy_segments(archive, self._runs if self.full else redo, costs=costs, again=True)
        return redone + copy_segments(archive, self._runs, costs=costs)

    def parse(self, redo: Sequence[Run] = ()) -> list[Run]:
        """Votes and executions are added to a run after its answers, so this copies what is new first."""
        copy_segments(self.lab.archive, self._runs, costs=self.lab.settings.publish_costs)
        self.store.forget(redo, "parsed")
        return [run for run in self._runs if self.store.parse(run)]

    def score(self, redo: Sequence[Run] = ()) -> list[Run]:
        self.parse()
        self.store.forget(redo, "scored")
        return [run for run in self._runs if self.store.score(run)]

    def compare(self, check: Check) -> DataFrame:
        frame = check(self.store)
        if check is recount.totals and not reconcile.mismatch(frame):
            self._recounted = self.lab.archive.log.head
        return frame

    def publish(self) -> Manifest:
        # Dagster lets a user materialize the site alone, past a failed check, so it reconciles for itself.
        for check in (reconcile.originals, reconcile.copies, reconcile.outcomes, reconcile.scores):
            reconcile.require(check(self.store))
        if self._recounted != self.lab.archive.log.head:
            reconcile.require(recount.totals(self.store))
        return publish_site(self.lab, self.store, afresh=self.full)

    @property
    def _runs(self) -> list[Run]:
        return list(self.lab.archive.runs.values())
