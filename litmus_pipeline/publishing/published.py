"""All that pages are made from. It rests on the public files alone, so a stranger can make the same pages."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection
from msgspec.structs import replace

from litmus_pipeline.calls.arrow import values_of
from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.gate.finding_titles import for_readers
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.snapshots import logged_profile, logged_study, published_costs
from litmus_pipeline.record.events import Finding, Reread, Run
from litmus_pipeline.record.study_archive import StudyArchive
from litmus_pipeline.record.types import Call
from litmus_pipeline.record.writing import Article, Note, Writing, logged_writing
from litmus_pipeline.warehouse import database
from litmus_pipeline.warehouse.tables import TableSpec, published_tables

Row = dict[str, Any]
_ROWS_AT_ONCE = 50_000


class LoggedFinding(NamedTuple):
    finding: Finding
    at: datetime
    reread: bool = False  # it was undone by reading the same replies anew, not by later ones


class Published:
    def __init__(self, store: RunStore, warehouse: DuckDBPyConnection) -> None:
        self.archive = store.archive
        self.cache = store.folder.parent
        self.profile = logged_profile(store.archive)
        self.released = store.archive.study if isinstance(store.archive, StudyArchive) else ""  # in a release
        if self.released:  # it has none of the lab's own files, and takes no questions
            self.profile = self.profile.model_copy(update=dict.fromkeys(("logo", "css", "social_card", "submissions")))
        self.studies = store.studies
        self.costs = published_costs(store.archive)  # by study
        self.warehouse = warehouse
        self.files: dict[tuple[str, str], list[str]] = {}  # by study and table, once the downloads are written
        self._store = store

    @property
    def findings(self) -> list[LoggedFinding]:
        """The latest word on each finding, in the order first logged."""
        latest: dict[tuple[str, str], LoggedFinding] = {}
        for entry in self.archive.log.entries:
            if isinstance(event := entry.what, Finding):
                latest[event.study, event.key] = LoggedFinding(for_readers(event, self.studies), entry.at)
            elif isinstance(event, Reread):
                for key in ((event.study, name) for name in event.undone if (event.study, name) in latest):
                    latest[key] = LoggedFinding(replace(latest[key].finding, withdrawn=True), entry.at, reread=True)
                for name in event.found:  # it stands again, and is no longer marked as undone
                    if logged := latest.get((event.study, name)):
                        latest[event.study, name] = LoggedFinding(replace(logged.finding, withdrawn=False), entry.at)
        # One that stands is shown with today's counts, which agree with the tables and which `verify` can recompute.
        for row in self.query("from facts.findings"):
            if (logged := latest.get(key := (row["study"], row["key"]))) and not logged.finding.withdrawn:
                latest[key] = LoggedFinding(Finding(**row), logged.at)
        return [logged for logged in latest.values() if logged.finding.study in self.studies]

    @property
    def lab_folder(self) -> Path | None:
        """None for a site that is being verified, whose copies stand in for the originals."""
        return None if self.archive.root == self.archive.copies else self.archive.root.parents[1]

    @cached_property
    def writing(self) -> Writing:
        return logged_writing(self.archive)

    @property
    def articles(self) -> list[Article]:
        """Newest first."""
        return self.writing.articles

    @cached_property
    def notes(self) -> list[Note]:
        """Those of the lab's table, then those among the studies' settings."""
        among_settings = ((name, *each) for name, study in self.studies.items() for each in study.notes())
        return self.writing.notes + [Note(name, call=call, text=text, by=by) for name, call, text, by in among_settings]

    def notes_on(self, study: str, item: str = "", model: str = "", call: str = "") -> list[Note]:
        """The notes on just this. A question's include those on one model's answers to it."""
        return self._notes.get((study, item, "" if item else model, call), [])

    @cached_property
    def _notes(self) -> dict[tuple[str, str, str, str], list[Note]]:
        found: dict[tuple[str, str, str, str], list[Note]] = {}
        for note in self.notes:
            found.setdefault((note.study, note.item, "" if note.item else note.model, note.call), []).append(note)
        return found

    def tables(self, study: str) -> list[TableSpec]:
        return list(published_tables(self.studies[study].kind, self.costs[study]).values())

    def table(self, study: str, name: str) -> list[Row]:
        """A table's rows, as downloaded. A table of costs is empty in a study that publishes none."""
        kind = self.studies[study].kind
        spec = published_tables(kind, self.costs[study]).get(name)
        if spec is None and name in published_tables(kind, True):
            return []
        return self.query((spec or published_tables(kind, True)[name]).select(), [study])

    def downloads(self, study: str, name: str) -> list[str]:
        """A table's files, as paths in the site."""
        return self.files.get((study, name), [])

    def reconnect(self) -> None:
        """For a forked process, which must leave its parent's connection as it is."""
        self._inherited, self.warehouse = self.warehouse, database.reader(self.cache)

    def query(self, sql: str, params: Sequence[object] = ()) -> list[Row]:
        rows: list[Row] = self.warehouse.sql(sql, params=params).to_arrow_table().to_pylist()
        return rows

    def tuples(self, sql: str, params: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        """For many rows, each of plain values: they come a few at a time, and equal cells are one object."""
        with self.warehouse.cursor() as reader:
            for batch in database.reading(reader).sql(sql, params=params).to_arrow_reader(_ROWS_AT_ONCE):
                yield from zip(*map(values_of, pa.table(batch).columns), strict=True)

    def calls(self, run: Run | str) -> list[Call]:
        return self._store.calls(self._run(run))

    def calls_key(self, run: Run | str) -> str:
        """Changes whenever the run's calls do."""
        return self._store.key(self._run(run))

    def study_at(self, sha256: str) -> Study:
        return logged_study(self.archive, sha256)

    def _run(self, run: Run | str) -> Run:
        return self.archive.runs[run] if isinstance(run, str) else run
