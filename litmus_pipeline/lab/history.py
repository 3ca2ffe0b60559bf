"""A study's past as a lab sees it while planning, when some of it may not be sealed or redacted yet."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from litmus_pipeline.common.files import sha256
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.calls import read_calls
from litmus_pipeline.lab.copies import copy_segments
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.public_config import public_json
from litmus_pipeline.lab.renames import pending_renames
from litmus_pipeline.lab.snapshots import logged_studies, study_from_json
from litmus_pipeline.lab.store import RunStore, StoredHistory
from litmus_pipeline.lab.subjects import Subjects
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES, Call
from litmus_pipeline.routes.copies import redact
from litmus_pipeline.routes.prices import is_free


class StudyHistory(StoredHistory):
    """A study's history for planning. With `keeps`, which needs the lab's lock, it caches what it parses."""

    def __init__(self, lab: Lab, name: str, *, keeps: bool = False) -> None:
        self.lab = lab
        self.archive = lab.archive
        self.name = name
        self.keeps = keeps
        self._configs: dict[str, Study] = {}

    @cached_property
    def store(self) -> RunStore:  # type: ignore[override]
        """While text is withheld it reads under the published configuration, and so shares publishing's cache."""
        studies, renames = logged_studies(self.archive), {}
        if study := self.lab.studies.get(self.name):
            data = public_json(self.lab, study)
            if not self.archive.withheld[self.name] or sha256(data) != self.archive.configs[self.name][-1].sha256:
                studies[self.name] = study_from_json(data)
            renames[self.name] = pending_renames(self.lab, studies[self.name])
        return RunStore(self.archive, self.lab.cache, studies, renames)

    def calls(self, run: Run) -> Sequence[Call]:
        """With their true text, which later judges and speakers must see even if it is withheld."""
        return super().calls(run) if self._stored(run) and not self._lacks_text(run) else self._from_originals(run)

    def columns(self, run: Run, *names: str) -> Iterator[tuple[Any, ...]]:
        if self._stored(run) and not ("text" in names and self._lacks_text(run)):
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

    def _stored(self, run: Run) -> bool:
        if run.id not in self.archive.runs:
            return False
        if self.keeps:
            copy_segments(self.archive, [run])
            self.store.parse(run)
            return True
        return self.store.is_parsed(run) and not any(segments.unsealed(self.archive, run.id))

    def _lacks_text(self, run: Run) -> bool:
        return any(self.archive.redactions[sealed.file].withheld for sealed in self.archive.segments[run.id])

    @cached_property
    def _subjects(self) -> Subjects | None:
        """Under the study's true words."""
        if not self.archive.withheld[self.name]:
            return self.store.subjects.get(self.name)
        if study := self.lab.studies.get(self.name):
            study = study_from_json(public_json(self.lab, study))
            return Subjects(self.archive, study, pending_renames(self.lab, study))
        return Subjects(self.archive, self._config(self.archive.configs[self.name][-1].sha256))

    def _from_originals(self, run: Run) -> list[Call]:
        if run.id not in self.archive.runs:
            return []
        files = chain(
            ((sealed.file, self.archive.originals(sealed)) for sealed in self.archive.segments[run.id]),
            [("", list(segments.unsealed(self.archive, run.id)))],
        )
        copies = ((file, [redact(record, costs=True) for record in records]) for file, records in files)
        return read_calls(self.archive, run, self._subjects, copies)
