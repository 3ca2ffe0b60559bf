"""The version log: what each model was asked as, and what answered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.record.events import Run
from litmus_pipeline.redaction.names import public_id
from litmus_pipeline.statistics.measures import Subject

Sighting = tuple[str, str, str, str | None, str]  # a model, its route, its configured id, the served model and settings

FIRST, NEW_MODEL, NEW_ID, NEW_SERVED = "first seen", "new model", "configured id", "served model"
NEW_SETTINGS = "settings"
CHANGES = (NEW_ID, NEW_SETTINGS, NEW_SERVED)  # from one version of a model to the next


class Version(Struct, kw_only=True):
    position: int
    model: str
    route: str
    day: date
    run: str
    change: str
    model_id: str
    served_model: str | None
    settings: str
    previous: str | None  # the id, settings or served model that it follows
    maker: str | None = None
    knowledge_cutoff: str | None = None
    paired: int | None = None  # the questions in its test against the version before
    p_value: float | None = None

    @property
    def with_settings(self) -> str:
        return f"{self.model_id} with {self.settings or 'no settings'}"


@dataclass
class _Known:
    current: Version
    served: dict[str, list[str]] = field(default_factory=dict)  # by configured id, in the order first seen
    asked: set[tuple[str, str]] = field(default_factory=set)  # each id and settings


def asked_versions(study: Ledger, history: History[Ledger] | None = None) -> set[tuple[str, str, str, str]]:
    """The name, route, id and settings of each model that is asked, as its calls will show them.

    For the lab's own files, `history` gives the published form of a model, which lacks paths and private fields.
    """
    versions = set()
    for name in study.asked_models():
        member = study.roster[name]
        member = (history and history.member(name, member.route, public_id(member.id))) or member
        versions.add((name, member.route, member.id, ", ".join(study.settings_of(member).values())))
    return versions


def described(versions: Sequence[Version], history: History[Any]) -> list[Version]:
    """Each version with its maker and cutoff as the lab last gave them before the next version came."""
    runs = {run.id: run for run in history.runs}
    ends: dict[Subject, Run] = {}
    found = []
    for version in reversed(versions):
        subject = (version.model, version.route)
        member = history.member(*subject, version.model_id, ends.get(subject))
        found.append(
            replace(version, maker=member.maker, knowledge_cutoff=member.knowledge_cutoff) if member else version
        )
        ends[subject] = runs[version.run]
    return found[::-1]


class VersionLog:
    def __init__(self) -> None:
        self.versions: list[Version] = []
        self._known: dict[Subject, _Known] = {}

    def is_new(self, subject: Subject, model_id: str, settings: str) -> bool:
        """Whether asking `subject` as `model_id`, with `settings`, would be a change."""
        known = self._known.get(subject)
        if known is None:
            return True
        return bool(known.current.model_id) and (known.current.model_id, known.current.settings) != (model_id, settings)

    def note(self, run: Run, sightings: Iterable[Sighting]) -> set[str]:
        """Take in one run, and say what sorts of change it brought."""
        before = len(self.versions)
        for sighting in sightings:
            self._note(run, sighting, NEW_MODEL if before else FIRST)
        return {version.change for version in self.versions[before:]}

    def _note(self, run: Run, sighting: Sighting, arrival: str) -> None:
        model, route, model_id, served, settings = sighting
        known = self._known.get((model, route))
        if known is None:
            known = self._known[model, route] = _Known(self._add(run, sighting, arrival, None))
        if not model_id:  # an ask that was never sent
            return
        current = known.current
        if not current.model_id:
            current.model_id, current.settings = model_id, settings
        # On the day of a change, replies under the old id may be filed after those under the new.
        straggler = (model_id, settings) in known.asked and current.day == run.day
        known.asked.add((model_id, settings))
        if model_id != current.model_id and not straggler:
            known.current = self._add(run, sighting, NEW_ID, current.model_id)
        elif settings != current.settings and not straggler:
            known.current = self._add(run, sighting, NEW_SETTINGS, current.with_settings)
        seen = known.served.setdefault(model_id, [])
        if served is None or served in seen:
            return
        if seen and known.current is current:
            self._add(run, sighting, NEW_SERVED, seen[-1])
        elif known.current.model_id == model_id:
            known.current.served_model = served
        seen.append(served)

    def _add(self, run: Run, sighting: Sighting, change: str, previous: str | None) -> Version:
        model, route, model_id, served, settings = sighting
        version = Version(
            position=len(self.versions),
            model=model,
            route=route,
            day=run.day,
            run=run.id,
            change=change,
            model_id=model_id,
            served_model=served,
            settings=settings,
            previous=previous,
        )
        self.versions.append(version)
        return version
