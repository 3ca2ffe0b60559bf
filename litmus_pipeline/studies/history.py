"""A study's past as a lab sees it while planning, when some of it may not be sealed or redacted yet."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from litmus_pipeline.calls.reading import read_calls
from litmus_pipeline.calls.store import RunStore, StoredHistory
from litmus_pipeline.calls.subjects import Subjects
from litmus_pipeline.common.files import sha256
from litmus_pipeline.gate.copies import redact
from litmus_pipeline.gate.records import copy_segments
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import latest_configs, logged_studies, study_from_json
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Planned, Run, Sealed
from litmus_pipeline.record.types import REVIEW_ROLES, Call
from litmus_pipeline.redaction.masking import PATH_MASK
from litmus_pipeline.routes.prices import is_free
from litmus_pipeline.studies.amendments import public_json
from litmus_pipeline.studies.renames import pending_renames


class StudyHistory(StoredHistory):
    """A study's history for planning. With `caches`, which needs the lab's lock, it caches what it parses."""

    def __init__(self, lab: Lab, name: str, *, caches: bool = False) -> None:
        self.lab = lab
        self.archive = lab.archive
        self.name = name
        self.caches = caches
        self._configs: dict[str, Study] = {}

    @cached_property
    def store(self) -> RunStore:  # type: ignore[override]
        """A study that stands as it was logged is read under its published copy, and so shares publishing's cache."""
        studies, renames = logged_studies(self.archive), {}
        if study := self.lab.studies.get(self.name):
            data = public_json(self.lab, study)
            if sha256(data) != latest_configs(self.archive).get(self.name):
                studies[self.name] = study_from_json(data)
            renames[self.name] = pending_renames(self.lab, studies[self.name])
        return RunStore(self.archive, self.lab.cache, studies, renames)

    def calls(self, run: Run) -> Sequence[Call]:
        """With each reply as the model gave it, which is what judges, later speakers and the sandbox must get."""
        if self._stored(run) and self._is_whole(self.archive.segments[run.id]):
            calls = super().calls(run)
            if not any(PATH_MASK in call.text for call in calls):
                return calls
        return self._from_originals(run, masked=False)

    def columns(self, run: Run, *names: str) -> Iterator[tuple[Any, ...]]:
        """Local paths are masked here, as they are in a configuration that quotes a reply."""
        if self._stored(run) and ("text" not in names or self._is_whole(self.archive.segments[run.id])):
            return super().columns(run, *names)
        calls = (call for call in self._from_originals(run) if call.role not in REVIEW_ROLES)
        return (tuple(getattr(call, name) for name in names) for call in calls)

    def with_costs(self, run: Run, *names: str) -> list[tuple[Any, ...]]:
        """Some fields of all of the run's calls, with their costs even in a lab that publishes none."""
        copies = (self.archive.redactions.get(sealed.file) for sealed in self.archive.segments[run.id])
        if all(copy and copy.costs for copy in copies) and self._stored(run):
            return list(zip(*self.store.table(run, names).to_pydict().values(), strict=True))
        return [tuple(getattr(call, name) for name in names) for call in self._from_originals(run)]

    def paid_calls(self, run: Run) -> list[Call]:
        """The calls that cost real money, with their costs even in a lab that publishes none."""
        return [call for call in self._from_originals(run) if not call.source and not is_free(call.api)]

    def _config(self, digest: str) -> Study:
        """A logged configuration with today's masks, so that it compares with the present one after a move."""
        if digest not in self._configs:
            original = self.archive.original_config(digest).decode()
            self._configs[digest] = study_from_json(self.lab.masked(original).encode())
        return self._configs[digest]

    def prepare(self, runs: Sequence[Run]) -> None:
        if self.caches:
            copy_segments(self.archive, logged := [run for run in runs if run.id in self.archive.runs])
            self.store.complete("parsed", logged)

    def _stored(self, run: Run) -> bool:
        if run.id not in self.archive.runs:
            return False
        if self.caches:
            copy_segments(self.archive, [run])
        if not self._is_whole(self.archive.plans[run.id]):  # under neutral labels, its slots would seem unasked
            return False
        if self.caches:
            self.store.parse(run)
            return True
        return self.store.is_parsed(run) and not any(segments.unsealed(self.archive, run.id))

    def _is_whole(self, files: Sequence[Planned | Sealed]) -> bool:
        """Whether the published copies of these files have all of their words."""
        return not any((copy := self.archive.redactions.get(each.file)) and copy.withheld for each in files)

    @cached_property
    def _subjects(self) -> Subjects | None:
        """Under the study's true words."""
        if study := self.lab.studies.get(self.name):
            study = study_from_json(public_json(self.lab, study))
            return Subjects(self.archive, study, pending_renames(self.lab, study))
        if self.name not in self.store.subjects:
            return None
        return Subjects(self.archive, self._config(self.archive.configs[self.name][-1].sha256))

    def _from_originals(self, run: Run, *, masked: bool = True) -> list[Call]:
        if run.id not in self.archive.runs:
            return []
        files = chain(
            ((sealed.file, self.archive.originals(sealed)) for sealed in self.archive.segments[run.id]),
            [("", list(segments.unsealed(self.archive, run.id)))],
        )
        copies = ((file, [redact(record, costs=True, masked=masked) for record in records]) for file, records in files)
        return read_calls(self.archive, run, self._subjects, copies, published=False)
