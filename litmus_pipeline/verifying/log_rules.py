"""Whether a lab could have written these events in this order. An unbroken chain alone does not show that."""

import re
from collections import Counter
from datetime import date
from pathlib import PurePosixPath

from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing.manifest import LOG, stays_inside
from litmus_pipeline.record.events import (
    Announced,
    Authored,
    Configured,
    Dropped,
    Event,
    PictureStored,
    Planned,
    Redacted,
    Renamed,
    Reread,
    Run,
    Sampled,
    Sealed,
    Unlisted,
)
from litmus_pipeline.record.log import Log
from litmus_pipeline.record.pictures import NO_COPY, PICTURE_ID


def check_log(log: Log) -> None:
    state = _LogState()
    for line, entry in enumerate(log.entries, start=1):
        if fault := state.fault_in(entry.what):
            raise CheckFailed(f"{LOG}:{line}: {fault}.")
        state.take(entry.what)
    if "" not in state.listed:
        raise CheckFailed(f"{LOG}: the lab's own configuration is not logged.")
    if uncopied := sorted(state.sealed - state.copied):
        raise CheckFailed(f"{LOG}: raw/{uncopied[0]} was sealed, but no copy of it is logged.")


class _LogState:
    def __init__(self) -> None:
        self.configs: set[tuple[str, str]] = set()
        self.listed: set[str] = set()
        self.runs: set[str] = set()
        self.days: Counter[tuple[str, date]] = Counter()
        self.sealed: set[str] = set()
        self.copied: set[str] = set()
        self.rules: dict[str, int] = {}  # by study: the version under which it was last read anew

    def fault_in(self, event: Event) -> str | None:
        match event:
            case Configured() | Planned() | Sealed() | Redacted() if not stays_inside(event.file):
                return f"{event.file!r} is not a path inside the site"
            case Authored() if not re.fullmatch(r"authored/[0-9a-f]{64}\.json", event.file):
                return f"{event.file!r} cannot name a file of the lab's writing"
            case PictureStored() if not re.fullmatch(
                f"pictures/(?={re.escape(event.sha256)}-){PICTURE_ID.pattern}", event.file
            ):
                return f"{event.file!r} cannot name this picture"
            case Redacted() if event.withheld == NO_COPY and not event.file.startswith("pictures/"):
                return f"{event.file} is withheld as a picture, but is none"
            case Configured() if event.file != f"config/{event.sha256}.json":
                return f"{event.file} is not named after its fingerprint"
            case Configured() if event.study and not _is_name(event.study):
                return f"{event.study!r} cannot name a study"
            case Unlisted() if any(study == event.study for study, _ in self.days):
                return f"study {event.study!r} has runs, so it cannot be taken off the site"
            case Announced() if (event.study, event.sha256) not in self.configs:
                return f"study {event.study!r} never had the configuration that is announced"
            case Run() if not _is_name(event.id):
                return f"{event.id!r} cannot name a run"
            case Run() if event.study not in self.listed or (event.study, event.config) not in self.configs:
                return f"run {event.id} opens with a configuration that was not logged before it"
            case Run() if not event.id.endswith(f"{event.study}-{event.day}-{self.days[event.study, event.day] + 1}"):
                return f"run {event.id} is not the next run of {event.day}: a run was removed, repeated or redated"
            case Planned() | Sealed() | Dropped() if event.run not in self.runs:
                return f"run {event.run} was never opened, or its entry was removed"
            case Planned() | Sealed() if str(PurePosixPath(event.file).parent) != f"runs/{event.run}":
                return f"{event.file} is not in the folder of run {event.run}"
            case Sealed() if event.file in self.sealed:
                return f"{event.file} is sealed a second time"
            case Renamed() if event.study not in self.listed:
                return f"study {event.study!r} has models renamed, but no configuration"
            case Redacted() if event.file not in self.sealed and event.file not in self.copied:
                return f"{event.file} was never sealed, or its entry was removed"
            case Redacted() if event.file in self.copied and not event.reason.strip():
                return f"{event.file} is redacted anew without a reason"
            case Reread() if event.study not in self.listed:
                return f"study {event.study!r} was read anew, but has no configuration"
            case Reread() if not self.rules.get(event.study, 1) <= event.previous_rules <= event.rules:
                return f"study {event.study!r} was read anew under rules that go back in version"
            case Reread() if event.rules == event.previous_rules and not event.amended:
                return f"study {event.study!r} was read anew, though neither the rules nor its settings changed"
            case Reread() if not 0 <= (event.changed or 0) <= (event.compared or 0):
                return f"more readings of study {event.study!r} changed than were compared"
            case Sampled() if event.study not in self.listed or not event.runs.keys() <= self.runs:
                return f"a sample of study {event.study!r} is drawn from runs that were never opened"
            case Sampled() if not 0 < len(set(event.replies)) == len(event.replies) <= sum(event.runs.values()):
                return f"a sample of study {event.study!r} could not have been drawn from its runs"
            case Dropped() if not event.reason.strip():
                return f"run {event.run} is dropped without a reason"
        return None

    def take(self, event: Event) -> None:
        match event:
            case Configured():
                self.configs.add((event.study, event.sha256))
                self.listed.add(event.study)
                self.copied.add(event.file)  # it is published as it is, so any copy needs a reason
            case Unlisted():
                self.listed.discard(event.study)
            case Run():
                self.runs.add(event.id)
                self.days[event.study, event.day] += 1
            case Reread():
                self.rules[event.study] = event.rules
            case Sealed() | PictureStored():
                self.sealed.add(event.file)
            case Redacted() | Planned():  # a plan too is published as it is
                self.copied.add(event.file)


def _is_name(name: str) -> bool:
    return stays_inside(name) and "/" not in name
