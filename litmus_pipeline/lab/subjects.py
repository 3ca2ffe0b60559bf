"""Who a study's calls were made to, under today's names.

A subject is a configured id on a route. A slot holds the names of its day, so a logged rename is applied to every slot
that was planned before it. Where a name has had several ids, each earlier one is a subject of its own, except in a kind
that follows names.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from litmus_pipeline.config.models import Member
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study, former_name
from litmus_pipeline.lab.snapshots import logged_study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Rename, Renamed, Run

Name = tuple[str, str]  # a model's name and its route's


class Described(NamedTuple):
    """A model as one configuration gave it."""

    name: Name  # today's
    member: Member
    runs_before: frozenset[str]  # the study's runs that had opened by then


class Subjects:
    """`study` is the present configuration, and `pending` are its renames that are not logged yet."""

    def __init__(self, archive: Archive, study: Study, pending: Sequence[Rename] = ()) -> None:
        self._archive = archive
        self.study = study
        self._splits_ids = not kind_named(study.kind).follows_names
        batches = [*(event.names for event in archive.renames[study.name]), *([pending] if pending else [])]
        self._renames = [{(r.model, r.route): (r.new_model, r.new_route) for r in batch} for batch in batches]

    @property
    def has_renames(self) -> bool:
        return bool(self._renames)

    def renamed(self, name: Name, logged: str) -> Name:
        """Today's form of a name that the run or the plan file `logged` holds."""
        return self._after(name, self._archive.renames_before.get(logged, len(self._renames)))

    def shown(self, name: Name, model_id: str) -> str:
        """What tables call the subject that was asked as `model_id`. An unsent ask has no id."""
        is_former = self._splits_ids and model_id and self.latest_ids.get(name, model_id) != model_id
        return former_name(name[0], model_id) if is_former else name[0]

    def first_name(self, name: Name) -> Name:
        for batch in reversed(self._renames):
            name = next((old for old, new in batch.items() if new == name), name)
        return name

    @cached_property
    def key(self) -> object:
        """Changes whenever a call could show under another name."""
        return [sorted(batch.items()) for batch in self._renames], self._splits_ids and sorted(self.latest_ids.items())

    @cached_property
    def latest_ids(self) -> dict[Name, str]:
        return {each.name: each.member.id for each in self.described}

    @cached_property
    def past(self) -> list[Described]:
        """The models of every logged configuration, oldest first."""
        found: list[Described] = []
        runs, renames = set[str](), 0
        for entry in self._archive.log.entries:
            match event := entry.what:
                case Run() if event.study == self.study.name:
                    runs.add(event.id)
                case Renamed() if event.study == self.study.name:
                    renames += 1
                case Configured() if event.study == self.study.name:
                    found += self._described(logged_study(self._archive, event.sha256).roster, renames, runs)
        return found

    @cached_property
    def described(self) -> list[Described]:
        """Those of `past`, and then of the present configuration."""
        return [*self.past, *self._described(self.study.roster, len(self._renames), self._archive.runs)]

    def member(self, name: Name, model_id: str, before: Run | None = None) -> Member | None:
        """How the lab last described that id: before the run `before` opened if it did so by then, or else ever."""
        own = [each for each in self.described if each.name == name and each.member.id == model_id]
        earlier = [each for each in own if before and before.id not in each.runs_before]
        return (earlier or own)[-1].member if own else None

    def _described(self, roster: Mapping[str, Member], renames: int, runs: Iterable[str]) -> list[Described]:
        opened = frozenset(runs)
        return [Described(self._after((name, each.route), renames), each, opened) for name, each in roster.items()]

    def _after(self, name: Name, renames: int) -> Name:
        for batch in self._renames[renames:]:
            name = batch.get(name, name)
        return name
