"""What the lab log says of a study's configuration: when its plan came out, and what has changed since."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from difflib import unified_diff
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, NamedTuple

from litmus_pipeline.common.files import sha256
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Announced, Configured, Run
from litmus_pipeline.record.timestamps import Token, tokens_over

MOST_DIFF_LINES = 60
_CLOCK_SKEW = timedelta(minutes=1)  # by which an authority's clock may be ahead of the lab's


class ConfigVersion(NamedTuple):
    at: datetime
    config: Configured
    after_first_ask: bool


class DatedPlan(NamedTuple):
    version: ConfigVersion
    token: Token


class ConfigDiff(NamedTuple):
    settings: list[str]
    lines: list[str]  # of a unified diff, at most MOST_DIFF_LINES
    more: int


@dataclass(frozen=True)
class ConfigHistory:
    archive: Archive
    versions: list[ConfigVersion]
    announced: ConfigVersion | None  # the last version with a plan that went out before the first ask, and when it did

    @cached_property
    def amendments(self) -> list[tuple[ConfigVersion, ConfigVersion]]:
        """Each version with the one before it, newest first. One that differs only in editor's notes amends nothing."""
        return [pair for pair in pairwise(self.versions) if not self._only_notes_changed(*pair)][::-1]

    @cached_property
    def dated(self) -> DatedPlan | None:
        """The last plan that a token dates before the first ask, by its place in the log and by its own time."""
        log, study = self.archive.log, self.versions[0].config.study
        runs, versions = self.archive.runs_of(study), {(each.at, each.config): each for each in self.versions}
        opened = (at for at, each in enumerate(log.entries) if isinstance(each.what, Run) and each.what.study == study)
        first, dated = next(opened, len(log.entries)), None

        def is_early(token: Token) -> bool:
            if any(run.source and run.day <= token.at.date() for run in runs):  # imported replies may be older
                return False
            return not runs or token.at <= log.entries[first].at + _CLOCK_SKEW

        for place, entry in enumerate(log.entries[:first]):
            version = versions.get((entry.at, entry.what)) if isinstance(entry.what, Configured) else None
            if version and (token := next(filter(is_early, tokens_over(log, place, first)), None)):
                plan = _plan(self.archive, version.config)
                if plan and not (dated and plan == _plan(self.archive, dated.version.config)):
                    dated = DatedPlan(version, token)
        return dated

    def _only_notes_changed(self, before: ConfigVersion, after: ConfigVersion) -> bool:
        if not any(b'"note"' in self.archive.config(each.config.sha256) for each in (before, after)):
            return False  # without reading every version of a large study
        return self._study(before).notes() != self._study(after).notes() and not self.change(before, after).settings

    def plan_fingerprint(self, version: ConfigVersion) -> str:
        return sha256(_plan(self.archive, version.config).encode())

    def change(self, before: ConfigVersion, after: ConfigVersion) -> ConfigDiff:
        old, new = self._settings(before), self._settings(after)
        names = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
        lines = [line for name in names for line in _diff(name, old.get(name), new.get(name))]
        return ConfigDiff(names, lines[:MOST_DIFF_LINES], max(0, len(lines) - MOST_DIFF_LINES))

    def _settings(self, version: ConfigVersion) -> dict[str, Any]:
        """With every default filled in, so that a setting which a later version added shows as no change."""
        return self._study(version).without_notes().model_dump(mode="json")

    def _study(self, version: ConfigVersion) -> Study:
        fields = json.loads(self.archive.config(version.config.sha256))
        study: Study = kind_named(fields["kind"]).study_type.model_validate(fields)
        return study


def config_history(archive: Archive, study: str) -> ConfigHistory:
    versions: list[ConfigVersion] = []
    announced = None
    asked = False
    for entry in archive.log.entries:
        match event := entry.what:
            case Configured() if event.study == study:
                versions.append(ConfigVersion(entry.at, event, asked))
            case Announced() if event.study == study and not asked:
                config = next(each.config for each in versions if each.config.sha256 == event.sha256)
                announced = ConfigVersion(entry.at, config, False) if _plan(archive, config) else announced
            case Run() if event.study == study:
                asked = True
    # Imported replies may be older than a plan that came out before they were taken in.
    if announced and any(run.day < announced.at.date() for run in archive.runs_of(study)):
        announced = None
    return ConfigHistory(archive, versions, announced)


def _plan(archive: Archive, config: Configured) -> str:
    plan = json.loads(archive.config(config.sha256)).get("plan") or {}
    return str(plan.get("text", ""))


def _diff(name: str, old: Any, new: Any) -> Iterator[str]:
    lines = unified_diff(list(_lines(name, old)), list(_lines(name, new)), n=0, lineterm="")
    return (line for line in islice(lines, 2, None) if not line.startswith("@@"))


def _lines(name: str, value: Any) -> Iterator[str]:
    """A setting as lines that each stand alone: a line of text, a row of a list, or a single value."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _lines(f"{name}.{key}", each)
    elif isinstance(value, list):
        yield from (f"{name}: {json.dumps(each, ensure_ascii=False)}" for each in value)
    elif isinstance(value, str):
        yield from (f"{name}: {line}" for line in value.splitlines())
    elif value is not None:
        yield f"{name}: {json.dumps(value)}"
