"""Each run's parsed calls and scored rows, cached as Parquet until anything that they came from changes."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import Struct
from msgspec.structs import replace

from litmus_pipeline.calls.arrow import rows_of, table_of, values_of
from litmus_pipeline.calls.reading import read_calls
from litmus_pipeline.calls.subjects import Subjects
from litmus_pipeline.common.cache import Cache
from litmus_pipeline.common.files import fingerprint, sha256, sha256_of_file, write_whole
from litmus_pipeline.common.workers import on_two_cores
from litmus_pipeline.config.models import Member
from litmus_pipeline.errors import CheckFailed, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.coded import CodedRows, as_first_met, coded
from litmus_pipeline.kinds.measures import fact_names
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.snapshots import logged_study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Rename, Run
from litmus_pipeline.record.types import REVIEW_ROLES, Call, Record

Stage = Literal["parsed", "scored"]
CALLS = "calls"
_ROWS_AT_ONCE = 10_000  # so that a large run is not held both as objects and as a table
_PARQUET = {"compression": "zstd", "write_statistics": False, "store_schema": False}  # quick to open
REBUILD = "Run `litmus publish --full` to rebuild it from the raw files."


class WrittenTables(Struct):
    """What a stage wrote for one run."""

    tables: dict[str, str]  # each one's SHA-256


class _CodedRuns(Struct):
    """Some columns of a study's calls: each distinct row once, and each run as the numbers of its rows."""

    rows: list[tuple[str | int | None, ...]] = []
    runs: dict[str, tuple[str, bytes]] = {}  # by id: the run's key, and its numbers


class RunStore:
    def __init__(
        self,
        archive: Archive,
        cache: Path,
        studies: Mapping[str, Study],
        renames: Mapping[str, Sequence[Rename]] | None = None,
    ) -> None:
        """`renames` are those of each study that are not logged yet."""
        self.archive = archive
        self.cache = Cache(cache)
        self.folder = cache / "runs"
        self._renames = renames or {}
        self.read_by(studies)

    def read_by(self, studies: Mapping[str, Study]) -> None:
        """From now on, read and score by these studies' rules."""
        self.studies = studies
        self.subjects = {n: Subjects(self.archive, study, self._renames.get(n, ())) for n, study in studies.items()}
        self._rules: dict[str, str] = {}

    def key(self, run: Run) -> str:
        """A fingerprint of the files and rules that the run's rows come from."""
        redactions = self.archive.redactions
        plans = [redactions.get(plan.file, plan).sha256 for plan in self.archive.plans[run.id]]
        copies = [copy.sha256 if (copy := redactions.get(s.file)) else s.file for s in self.archive.segments[run.id]]
        if run.study not in self._rules and (study := self.studies.get(run.study)):
            self._rules[run.study] = fingerprint([kind_named(study.kind).rules(study), self.subjects[run.study].key])
        return fingerprint([self._rules.get(run.study), plans, copies])

    def written_tables(self, run: Run, stage: Stage) -> WrittenTables | None:
        """What the stage holds for the run, if that is up to date."""
        written = self.cache.get(f"{stage}/{run.id}", self.key(run), WrittenTables)
        return written if written and all(self.path(run, name).is_file() for name in written.tables) else None

    def reuse(self, other: "RunStore", run: Run) -> None:
        """Take over the rows that another store holds for the run, if they came from the same files and rules."""
        for stage in get_args(Stage) if other.key(run) == self.key(run) else ():
            if written := other.written_tables(run, stage):
                for name in written.tables:
                    write_whole(self.path(run, name), other.path(run, name).read_bytes(), durable=False)
                self.cache.put(f"{stage}/{run.id}", self.key(run), written)

    def forget(self, runs: Iterable[Run], stage: Stage) -> None:
        for run in runs:
            self.cache.drop(f"{stage}/{run.id}")

    def is_parsed(self, run: Run) -> bool:
        return self.written_tables(run, "parsed") is not None

    def complete(self, stage: Stage, runs: Iterable[Run]) -> None:
        """Do the stage for each of the runs that lacks it."""
        lacking = [run for run in runs if not self.written_tables(run, stage)]
        jobs = [partial(self.parse if stage == "parsed" else self.score, run) for run in lacking]
        on_two_cores(jobs, calls=self.archive.planned_calls(lacking))

    def parse(self, run: Run) -> bool:
        """Read the run's redacted copies, unless that is done. Returns whether there was work."""
        if self.is_parsed(run):
            return False
        segments = self.archive.segments[run.id]
        if uncopied := [sealed.file for sealed in segments if sealed.file not in self.archive.redactions]:
            raise CheckFailed(f"{uncopied[0]} has no redacted copy yet. Run `litmus publish`.")
        copies = ((sealed.file, self.archive.read_copy(sealed, Record)) for sealed in segments)
        study = self.study_for(run) if run.study in self.studies else None
        calls = read_calls(self.archive, run, self.subjects.get(run.study), copies, study)
        starts = range(0, len(calls) or 1, _ROWS_AT_ONCE)
        self._write(run, "parsed", ((CALLS, table_of(Call, calls[at : at + _ROWS_AT_ONCE])) for at in starts))
        return True

    def score(self, run: Run) -> bool:
        """Apply the kind's per-run rules, unless that is done. Returns whether there was work."""
        if self.written_tables(run, "scored"):
            return False
        tables: Iterable[tuple[str, pa.Table]] = ()
        if run.study in self.studies:
            study = self.study_for(run)
            tables = fact_tables(study, kind_named(study.kind).score(study, run, self.calls(run)))
        self._write(run, "scored", tables)
        return True

    def study_for(self, run: Run) -> Study:
        """The study by which a run is scored. If it recurs, its judges are those of the run's last calls."""
        study, segments = self.studies[run.study], self.archive.segments[run.id]
        if not (segments and study.keeps_judges_of(run)):
            return study
        then = logged_study(self.archive, self.archive.sealed_under[segments[-1].file])
        subjects, plan, names = self.subjects[run.study], self.archive.plans[run.id][-1].file, {}
        for name, member in then.roster.items():
            today = subjects.renamed((name, member.route), plan)
            names[name] = subjects.shown(today, member.id), today[1]
        return study.judged_as(then, names) if then.kind == study.kind else study

    def path(self, run: Run, table: str = CALLS) -> Path:
        return self.folder / run.id / f"{table}.parquet"

    def table(self, run: Run, columns: Sequence[str] | None = None) -> pa.Table:
        """The run's parsed calls."""
        return pa.concat_tables(self.parts(run, columns))

    def parts(self, run: Run, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """Those, in at least one part. Planning spends money on what they say, so they are checked on every read."""
        written = self.written_tables(run, "parsed")
        if written is None:
            raise CheckFailed(f"run {run.id} has changed since it was parsed. Run `litmus publish`.")
        if sha256_of_file(path := self.path(run)) != written.tables[CALLS]:
            raise CheckFailed(f"{Where(path)}: this file has changed since it was written. {REBUILD}")
        with pq.ParquetFile(path, pre_buffer=False) as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, columns, use_threads=False)

    def calls(self, run: Run) -> list[Call]:
        return [call for part in self.parts(run) for call in rows_of(Call, part)]

    def _write(self, run: Run, stage: Stage, parts: Iterable[tuple[str, pa.Table]]) -> None:
        files: dict[str, tuple[io.BytesIO, pq.ParquetWriter]] = {}
        for name, part in parts:
            if name not in files:
                files[name] = (buffer := io.BytesIO()), pq.ParquetWriter(buffer, part.schema, **_PARQUET)
            files[name][1].write_table(part)
        written = WrittenTables({})
        for name, (buffer, writer) in files.items():
            writer.close()
            write_whole(self.path(run, name), data := buffer.getvalue(), durable=False)
            written.tables[name] = sha256(data)
        self.cache.put(f"{stage}/{run.id}", self.key(run), written)


class StoredHistory:
    """A kind's `History`, over runs that have all been parsed."""

    caches = True  # whether it may write to the cache

    def __init__(self, store: RunStore, name: str) -> None:
        self.store = store
        self.archive = store.archive
        self.name = name

    @property
    def runs(self) -> Sequence[Run]:
        return [run for run in self.every_run if run.id not in self.archive.dropped]

    @property
    def dropped(self) -> Sequence[Run]:
        return [run for run in self.every_run if run.id in self.archive.dropped]

    @property
    def every_run(self) -> list[Run]:
        """Dropped ones too. A draw holds today's names."""
        runs = self.archive.runs_of(self.name)
        if not (subjects := self.store.subjects.get(self.name)) or not subjects.has_renames:
            return runs
        rename = kind_named(subjects.study.kind).rename_draw
        return [replace(run, draw=rename(run.draw, self.names_of(run))) if run.draw else run for run in runs]

    def calls(self, run: Run) -> Sequence[Call]:
        return self.store.calls(run)

    def columns(self, run: Run, *names: str) -> Iterator[tuple[Any, ...]]:
        table = self.store.table(run, list({"role", *names}))
        rows = zip(*(values_of(table[name]) for name in names), strict=True)
        return compress(rows, (role not in REVIEW_ROLES for role in values_of(table["role"])))

    def coded(self, runs: Sequence[Run], *names: str) -> CodedRows:
        """Cached for the whole study, so that each run's calls are read once and not on every day."""
        self.prepare(runs)
        keys = {run.id: self.store.key(run) if self._stored(run) else "" for run in runs}
        entry = "/".join(["coded", self.name, *names])
        known = self.store.cache.get(entry, None, _CodedRuns) or _CodedRuns()
        new = [run for run in runs if not keys[run.id] or known.runs.get(run.id, ("",))[0] != keys[run.id]]
        known.rows, numbers = coded((self.columns(run, *names) for run in new), known.rows)
        known.runs |= {run.id: (keys[run.id], own.tobytes()) for run, own in zip(new, numbers, strict=True)}
        if new and self.caches:
            self.store.cache.put(entry, None, known)
        return as_first_met(known.rows, [np.frombuffer(known.runs[run][1], np.int32) for run in keys])

    def study_at(self, run: Run) -> Any:
        return self._config(run.config)

    def configurations(self) -> Sequence[Any]:
        return [self._config(logged.sha256) for logged in self.archive.configs.get(self.name, ())]

    def study_of_file(self, file: str | None) -> Any:
        digest = self.archive.sealed_under.get(file or "")
        return self._config(digest) if digest else None

    def names_of(self, run: Run) -> dict[str, tuple[str, str]]:
        renamed = self.store.subjects[self.name].renamed
        return {name: renamed((name, member.route), run.id) for name, member in self.study_at(run).roster.items()}

    def first_name(self, model: str, route: str) -> tuple[str, str]:
        return self.store.subjects[self.name].first_name((model, route))

    def member(self, model: str, route: str, model_id: str, before: Run | None = None) -> Member | None:
        return self.store.subjects[self.name].member((model, route), model_id, before)

    def prepare(self, runs: Sequence[Run]) -> None:
        """Called before many runs are read, so that those which need it can be parsed side by side."""

    def _stored(self, run: Run) -> bool:
        """Whether the store holds all of the run's calls."""
        return True

    def _config(self, digest: str) -> Study:
        return logged_study(self.archive, digest)


def fact_tables(study: Study, rows: Iterable[Struct]) -> Iterator[tuple[str, pa.Table]]:
    """A kind's rows, sorted into the tables that it declares. A long table comes in parts."""
    names, held = fact_names(study), defaultdict[type[Struct], list[Struct]](list)
    for row in rows:
        (own := held[type(row)]).append(row)
        if len(own) == _ROWS_AT_ONCE:
            yield names[type(row)], table_of(type(row), held.pop(type(row)), study.name)
    yield from ((names[row_type], table_of(row_type, own, study.name)) for row_type, own in held.items())
