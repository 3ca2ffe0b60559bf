"""Who a study's calls were made to, under today's names.

A subject is a configured id on a route, with the settings that change its answers. A slot holds the names of its day,
so a logged rename is applied to every slot that was planned before it. Where a name has had several ids or settings,
each earlier one is a subject of its own, except in a kind that follows names.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from litmus_pipeline.config.models import Member
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import PRIVATE_EXTRA, Study, former_name
from litmus_pipeline.lab.snapshots import logged_study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Rename, Renamed, Run, Sealed
from litmus_pipeline.record.types import ANSWERING_ROLES, Call

Name = tuple[str, str]  # a model's name and its route's
_PARTS_SETTINGS = 3  # the first format in which a change of settings made a model be asked afresh


class ConfiguredModel(NamedTuple):
    """A model as one configuration gave it."""

    name: Name  # today's
    member: Member
    settings: dict[str, str]  # as `Study.settings_of` gives them
    runs_before: frozenset[str]  # the study's runs that had opened by then
    logged_at: datetime | None = None  # None for the present configuration
    pooled: bool = False  # whether it was logged by a version of Litmus that pooled a model's settings


class Subjects:
    """`study` is the present configuration, and `pending` are its renames that are not logged yet."""

    def __init__(self, archive: Archive, study: Study, pending: Sequence[Rename] = ()) -> None:
        self._archive = archive
        self.study = study
        self._splits = not kind_named(study.kind).follows_names
        self._found: dict[object, ConfiguredModel | None] = {}
        batches = [*(event.names for event in archive.renames[study.name]), *([pending] if pending else [])]
        self._renames = [{(r.model, r.route): (r.new_model, r.new_route) for r in batch} for batch in batches]

    @property
    def has_renames(self) -> bool:
        return bool(self._renames)

    def renamed(self, name: Name, logged: str) -> Name:
        """Today's form of a name that the run or the plan file `logged` holds."""
        return self._after(name, self._archive.renames_before.get(logged, len(self._renames)))

    def shown(self, name: Name, model_id: str) -> str:
        """What tables call the subject that was asked as `model_id`, whatever its settings."""
        is_former = self._splits and model_id and name in self._latest and self._latest[name].member.id != model_id
        return former_name(name[0], model_id) if is_former else name[0]

    def identify(self, call: Call) -> None:
        """Give a settled call, which has today's name, its `settings` and the name of its subject."""
        name = call.model, call.route
        call.model = self.shown(name, call.model_id)
        if call.role not in ANSWERING_ROLES or not (asked := self._asked_as(name, call)):
            return
        call.settings = ", ".join(asked.settings.values())
        if (shown := self._with_settings(asked)) is not None:
            # An older version counted this call as the present subject's, so its ask is not paid for again.
            last_pooled = next((each for each in reversed(self._versions[name]) if each.pooled), None)
            if asked.pooled and last_pooled and call.model == name[0] and self._is_latest(last_pooled):
                call.stands_for = name[0]
            call.model = shown

    def former_names(self, name: Name) -> set[str]:
        """What tables may call the model under its earlier settings."""
        return {shown for each in self._versions.get(name, ()) if (shown := self._with_settings(each))}

    def first_name(self, name: Name) -> Name:
        for batch in reversed(self._renames):
            name = next((old for old, new in batch.items() if new == name), name)
        return name

    @cached_property
    def key(self) -> object:
        """Changes whenever a call could show under another name, or its question be replaced."""
        latest = sorted((name, each.member.id, each.settings) for name, each in self._latest.items())
        former = sorted(shown for name in self._latest for shown in self.former_names(name))
        renames = [sorted(batch.items()) for batch in self._renames]
        return renames, self._splits and (latest, former), sorted(self.study.replaced)

    @property
    def past(self) -> list[ConfiguredModel]:
        """The models of every logged configuration, oldest first."""
        return self._logged[0]

    @cached_property
    def described(self) -> list[ConfiguredModel]:
        """Those of `past`, and then of the present configuration."""
        return [*self.past, *self._described(self.study, len(self._renames), self._archive.runs)]

    def member(self, name: Name, model_id: str, before: Run | None = None) -> Member | None:
        """How the lab last described that id: before the run `before` opened if it did so by then, or else ever."""
        own = [each for each in self.described if each.name == name and each.member.id == model_id]
        earlier = [each for each in own if before and before.id not in each.runs_before]
        return (earlier or own)[-1].member if own else None

    @cached_property
    def _logged(self) -> tuple[list[ConfiguredModel], dict[str, int]]:
        """`past`, and for each raw file, how much of it was logged when the file was sealed."""
        found: list[ConfiguredModel] = []
        runs, renames, sealed = set[str](), 0, {}
        for entry in self._archive.log.entries:
            match event := entry.what:
                case Run() if event.study == self.study.name:
                    runs.add(event.id)
                case Sealed() if event.run in runs:
                    sealed[event.file] = len(found)
                case Renamed() if event.study == self.study.name:
                    renames += 1
                case Configured() if event.study == self.study.name:
                    models = self._described(logged_study(self._archive, event.sha256), renames, runs)
                    found += (
                        each._replace(logged_at=entry.at, pooled=entry.format < _PARTS_SETTINGS) for each in models
                    )
        return found, sealed

    @cached_property
    def _versions(self) -> dict[Name, list[ConfiguredModel]]:
        versions = defaultdict(list)
        for each in self.described:
            versions[each.name].append(each)
        return dict(versions)

    @cached_property
    def _latest(self) -> dict[Name, ConfiguredModel]:
        return {name: versions[-1] for name, versions in self._versions.items()}

    def _asked_as(self, name: Name, call: Call) -> ConfiguredModel | None:
        """The model as it was configured when the call was sent, or when it was imported."""
        sent_at = call.asked_at if call.service == "batch" and not call.source else None  # its file is sealed later
        if (key := (name, call.model_id, call.file, sent_at)) not in self._found:
            past, sealed = self._logged
            # A file that was sealed after the log was read is this command's, and so of the present configuration.
            known = self.described[: sealed.get(call.file)] if call.file else past or self.described
            own = [each for each in known if each.name == name and each.member.id == call.model_id]
            in_time = [each for each in own if sent_at and each.logged_at and each.logged_at <= sent_at]
            asked = next(reversed(in_time or own), None)
            if asked and asked.member.api == "recorded":  # no setting applied, so it goes with the first that did
                asked = next((each for each in self._versions[name] if each.member.api != "recorded"), None)
            self._found[key] = asked
        return self._found[key]

    def _is_latest(self, asked: ConfiguredModel) -> bool:
        return asked.member.id == self._latest[asked.name].member.id and self._has_last_settings(asked)

    def _has_last_settings(self, asked: ConfiguredModel) -> bool:
        """Whether they are those that its id was last given."""
        last = next(each for each in reversed(self._versions[asked.name]) if each.member.id == asked.member.id)
        differing = {setting for setting, _ in asked.settings.items() ^ last.settings.items()}
        if asked.pooled:
            # Older versions kept no digest, and an upgrade may learn that a model ignores its temperature.
            differing -= {PRIVATE_EXTRA, "temperature"} if last.member.temperature == "none" else {PRIVATE_EXTRA}
        return not differing

    def _with_settings(self, asked: ConfiguredModel) -> str | None:
        """The name of a subject whose settings have since changed. It shows those that ever differed."""
        if not self._splits or asked.member.api == "recorded" or self._has_last_settings(asked):
            return None
        same_id = [each.settings for each in self._versions[asked.name] if each.member.id == asked.member.id]
        varied = {setting for each in same_id for setting, _ in each.items() ^ asked.settings.items()}
        varied -= {PRIVATE_EXTRA} if asked.pooled else set()
        former_id = [] if asked.member.id == self._latest[asked.name].member.id else [asked.member.id]
        words = [asked.settings.get(setting, f"no {setting}") for setting in sorted(varied)]
        return former_name(asked.name[0], ", ".join([*former_id, *words]))

    def _described(self, study: Study, renames: int, runs: Iterable[str]) -> list[ConfiguredModel]:
        opened = frozenset(runs)
        return [
            ConfiguredModel(self._after((name, member.route), renames), member, study.settings_of(member), opened)
            for name, member in study.roster.items()
        ]

    def _after(self, name: Name, renames: int) -> Name:
        for batch in self._renames[renames:]:
            name = batch.get(name, name)
        return name
