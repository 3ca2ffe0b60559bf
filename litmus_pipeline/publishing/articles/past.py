"""A lab's record as it stood at the end of a day, less whatever has been taken out of it since."""

import tempfile
from bisect import bisect_right
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.kinds.pagekit import StudyView
from litmus_pipeline.kinds.pagekit.view import Downloads
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import (
    Configured,
    Dropped,
    Event,
    Planned,
    Redacted,
    Renamed,
    Run,
    Sampled,
    Sealed,
    Unlisted,
    Withheld,
)
from litmus_pipeline.warehouse import building, database

# These move a study's results. Every other event, such as a withholding, holds for the past as well.
_DATED = (Configured, Unlisted, Renamed, Run, Planned, Sealed, Dropped, Sampled)


@dataclass(frozen=True, eq=False)
class StudyAsOf:
    """One study at the end of a day, in UTC."""

    archive: Archive
    study: str
    day: date

    @cached_property
    def before(self) -> list[Event]:
        return self._events(slice(self._cut))

    @cached_property
    def since(self) -> list[Event]:
        return self._events(slice(self._cut, None))

    @cached_property
    def runs(self) -> set[str]:
        return {event.id for event in self.before if isinstance(event, Run)}

    @cached_property
    def dropped_since(self) -> list[Dropped]:
        return [event for event in self.since if isinstance(event, Dropped) and event.run in self.runs]

    @cached_property
    def renames(self) -> list[Renamed]:
        return [event for event in self.since if isinstance(event, Renamed)]

    @property
    def has_lost_text(self) -> bool:
        """Whether the lab withholds a text of the study, or has hidden a part of a configuration that it published."""
        copied = (config.file in self.archive.redactions for config in self.archive.configs[self.study])
        return bool(self.archive.withheld[self.study]) or any(copied)

    @property
    def inputs(self) -> object:
        """All of the log that the study's past depends on. Further days leave it the same."""
        files = {event.file for event in self.before if isinstance(event, Configured | Planned | Sealed)}
        copies: list[Redacted] = [each for file, each in self.archive.redactions.items() if file in files]
        withheld = [event for event in self.archive.log.events(Withheld) if event.study == self.study]
        return [self.before, bool(self.since), self.renames, copies, withheld, self.has_lost_text]

    @cached_property
    def _cut(self) -> int:
        return _entries_by(self.archive, self.day)

    def _events(self, part: slice) -> list[Event]:
        events = (entry.what for entry in self.archive.log.entries[part])
        return [event for event in events if _study_of(event, self.archive) == self.study]


@dataclass(frozen=True, eq=False)
class PastView(StudyView[Any]):
    """A study's past, with links that select the same replies on today's pages."""

    past: StudyAsOf | None = None
    has_costs: bool = False

    @property
    def costs(self) -> bool:
        return self.has_costs

    def downloads(self, table: str) -> Downloads:
        """None: the table's files hold today's rows, and their names change as it grows."""
        return Downloads(table, (), "", in_parts=False)

    def replies(self, run: str | None = None, item: str | None = None, model: str | None = None, **filters: Any) -> str:
        assert self.past
        for event in self.past.renames:
            route = filters.get("route")
            if new := next((each for each in event.names if each.model == model and route in (None, each.route)), None):
                model, filters["route"] = new.new_model, route and new.new_route
        if not run:
            filters["until"] = min(str(filters.get("until") or self.past.day), str(self.past.day))
        return super().replies(run, item, model, **filters)


def view_of(past: StudyAsOf, published: Published) -> PastView:
    return PastView(published, published.studies[past.study], past=past, has_costs=published.costs[past.study])


@contextmanager
def as_it_stood(present: Published, day: date, studies: Collection[str]) -> Iterator[Published]:
    """The tables of some studies, built from the raw files by the steps that build today's."""
    archive = _ArchiveUntil(present.archive, day)
    with tempfile.TemporaryDirectory(dir=present.cache, prefix="past-") as scratch:
        chosen = {name: study for name, study in logged_studies(archive).items() if name in studies}
        store = RunStore(archive, Path(scratch), chosen)
        todays = RunStore(present.archive, present.cache, present.studies)
        for run in (run for name in chosen for run in archive.runs_of(name)):
            store.reuse(todays, run)
            store.parse(run)
            store.score(run)
        building.load(store)
        building.update(store)
        with database.connect(Path(scratch)) as connection:
            published = Published(store, connection)
            published.costs = present.costs
            yield published


class _ArchiveUntil(Archive):
    def __init__(self, present: Archive, day: date) -> None:
        cut, self._past = _entries_by(present, day), copy(present.log)
        kept = [at for at, entry in enumerate(present.log.entries) if at < cut or not _study_of(entry.what, present)]
        self._past.entries = [present.log.entries[at] for at in kept]
        self._past.heads = [present.log.heads[at] for at in kept]
        self._past.refresh = lambda: None  # type: ignore[method-assign]
        super().__init__(present.root, present.copies)

    def refresh(self) -> None:
        self.log = self._past
        super().refresh()


def _entries_by(archive: Archive, day: date) -> int:
    """How many entries were logged by the end of the day."""
    return bisect_right(archive.log.days(), day)


def _study_of(event: Event, archive: Archive) -> str | None:
    """The study whose results the event moves."""
    if isinstance(event, Planned | Sealed | Dropped):
        return archive.runs[event.run].study
    return event.study if isinstance(event, _DATED) else None
