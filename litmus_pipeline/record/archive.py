"""The files that the log vouches for, and the log's events arranged for look-up."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TypeVar

import msgspec

from litmus_pipeline.common.clock import Clock, utc_now
from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.errors import CheckFailed, Where
from litmus_pipeline.record.events import (
    Configured,
    Dropped,
    Event,
    Planned,
    Redacted,
    Renamed,
    Run,
    Sealed,
    Unlisted,
    Withheld,
)
from litmus_pipeline.record.log import Log
from litmus_pipeline.record.packing import DAMAGED, unpack
from litmus_pipeline.record.types import Record, Slot

T = TypeVar("T")
SLOTS_PER_FILE = 20_000  # hosts refuse large files


class _Private(msgspec.Struct):
    private: tuple[str, ...] = ()


class Archive:
    """A lab's `data/raw` with its redacted copies, or a site's `raw`, where the copies stand in for the originals.

    Events name files by their path below `root`; a segment's copy has the same path below `copies`.
    """

    def __init__(self, root: Path, copies: Path, clock: Clock = utc_now) -> None:
        self.root = root
        self.copies = copies
        self.log = Log(root / "log.jsonl", clock)
        self.runs: dict[str, Run] = {}
        self.dropped: dict[str, str] = {}  # by run: the reason
        self.plans: dict[str, list[Planned]] = defaultdict(list)  # by run
        self.segments: dict[str, list[Sealed]] = defaultdict(list)  # by run
        self.redactions: dict[str, Redacted] = {}  # by segment, plan or configuration file: the latest
        self.configs: dict[str, list[Configured]] = defaultdict(list)  # by study; the lab's own are under ""
        self.sealed_under: dict[str, str] = {}  # by segment: its study's latest configuration when it was sealed
        self.unlisted: set[str] = set()
        self.renames: dict[str, list[Renamed]] = defaultdict(list)  # by study
        self.renames_before: dict[str, int] = {}  # by run id or plan file: how many of its study's renames it follows
        # By study, and by call and item: the withholdings that stand.
        self.withheld: dict[str, dict[tuple[str, str], Withheld]] = defaultdict(dict)
        self.revision = 0  # rises with every entry but those that log a copy
        self._seen = 0
        self.refresh()

    @classmethod
    def of_lab(cls, lab: Path, clock: Clock = utc_now) -> "Archive":
        return cls(lab / "data" / "raw", lab / "data" / "redacted", clock)

    @classmethod
    def of_site(cls, site: Path) -> "Archive":
        return cls(site / "raw", site / "raw")

    def append(self, *events: Event) -> None:
        self.log.append(*events)
        self.refresh()

    def refresh(self) -> None:
        self.log.refresh()
        for entry in self.log.entries[self._seen :]:
            self.revision += not isinstance(entry.what, Redacted)
            match event := entry.what:
                case Run():
                    for later in self.runs_of(event.study) if event.inserted else ():
                        if later.edition >= event.edition:
                            self.runs[later.id] = msgspec.structs.replace(later, edition=later.edition + 1)
                    self.runs[event.id] = event
                    self.renames_before[event.id] = len(self.renames[event.study])
                case Dropped():
                    self.dropped[event.run] = event.reason
                case Planned():
                    self.plans[event.run].append(event)
                    if run := self.runs.get(event.run):
                        self.renames_before[event.file] = len(self.renames[run.study])
                case Renamed():
                    self.renames[event.study].append(event)
                case Sealed():
                    self.segments[event.run].append(event)
                    if (run := self.runs.get(event.run)) and (configs := self.configs.get(run.study)):
                        self.sealed_under[event.file] = configs[-1].sha256
                case Redacted():
                    self.redactions[event.file] = event
                case Configured():
                    self.configs[event.study].append(event)
                    self.unlisted.discard(event.study)
                case Unlisted():
                    self.unlisted.add(event.study)
                case Withheld(undone=True):
                    self.withheld[event.study].pop((event.call, event.item), None)
                case Withheld():
                    self.withheld[event.study][event.call, event.item] = event
        self._seen = len(self.log.entries)

    def runs_of(self, study: str) -> list[Run]:
        """A study's runs, dropped ones too, by day and then in the order in which they opened."""
        return sorted((run for run in self.runs.values() if run.study == study), key=lambda run: run.day)

    def next_run_id(self, study: str, day: date, skip: int = 0) -> str:
        """The id of the day's next run, after `skip` that are not logged yet."""
        number = 1 + skip + sum(run.study == study and run.day == day for run in self.runs.values())
        return f"{study}-{day}-{number}"

    def store_plan(self, run: str, slots: Sequence[Slot], batch: str = "") -> list[Planned]:
        """Write a list of slots. It counts once the returned events are appended."""
        starts = range(0, len(slots), SLOTS_PER_FILE)
        return [self._store_slots(run, slots[start : start + SLOTS_PER_FILE], batch) for start in starts]

    def _store_slots(self, run: str, slots: Sequence[Slot], batch: str) -> Planned:
        data = msgspec.json.Encoder().encode_lines(slots)
        digest = sha256(data)
        file = f"runs/{run}/plan-{digest[:12]}.jsonl"
        write_whole(self.root / file, data)
        return Planned(run=run, file=file, sha256=digest, slots=len(slots), batch=batch)

    def store_config(self, study: str, data: bytes) -> Configured:
        """Write a configuration. It counts once the returned event is appended."""
        digest = sha256(data)
        event = Configured(study=study, file=f"config/{digest}.json", sha256=digest)
        write_whole(self.root / event.file, data)
        return event

    def config(self, digest: str) -> bytes:
        """A logged configuration as it is published. In a lab, the original stands in until a lost copy is remade."""
        file = f"config/{digest}.json"
        copy, path = self.redactions.get(file), self.copies / file
        if copy and path.is_file() and sha256(data := unpack(path)) == copy.sha256:
            return data
        return self.original_config(digest)

    def original_config(self, digest: str) -> bytes:
        return read_checked(self.root / "config" / f"{digest}.json", digest)

    def files_of(self, run: str) -> list[Planned | Sealed]:
        """A run's plans, and then its segments in the order sealed."""
        return [*self.plans[run], *self.segments[run]]

    def slots(self, run: str) -> Iterator[Slot]:
        for plan in self.plans[run]:
            yield from self.planned(plan)

    def planned(self, plan: Planned, *, published: bool = False) -> list[Slot]:
        """A plan's slots. Its `published` copy may have neutral labels, and a site holds only that."""
        if (published or self.root == self.copies) and (copy := self.redactions.get(plan.file)):
            return list(_lines(self.copies / plan.file, copy.sha256, Slot))
        return list(_lines(self.root / plan.file, plan.sha256, Slot))

    def originals(self, segment: Sealed) -> list[Record]:
        return list(self.read_original(segment, Record))

    def read_original(self, segment: Sealed, line_type: type[T]) -> Iterator[T]:
        """Each record in turn, with the fields that `line_type` has."""
        return _lines(self.root / segment.file, segment.sha256, line_type)

    def private_words(self, segment: Sealed) -> tuple[str, ...]:
        """The paths and names listed for masking in a segment. A damaged file has none here; the checks report it."""
        try:
            with (self.root / segment.file).open("rb") as file:
                return msgspec.json.decode(file.readline(), type=_Private).private
        except (OSError, msgspec.DecodeError, UnicodeDecodeError):
            return ()

    def copy(self, segment: Sealed) -> list[Record]:
        return list(self.read_copy(segment, Record))

    def read_copy(self, segment: Sealed, line_type: type[T]) -> Iterator[T]:
        return _lines(self.copies / segment.file, self.redactions[segment.file].sha256, line_type)

    def planned_calls(self, runs: Iterable[Run]) -> int:
        return sum(plan.slots for run in runs for plan in self.plans[run.id])


def read_checked(path: Path, digest: str) -> bytes:
    """The content of a file that must have the logged fingerprint. `path` ends in its logged name, on a site too."""
    try:
        if sha256(data := unpack(path)) == digest:
            return data
    except FileNotFoundError:
        message = "the lab log lists this file, but it is missing. Restore it from a backup."
        raise CheckFailed(f"{Where(path)}: {message}") from None
    except DAMAGED:
        pass
    raise CheckFailed(f"{Where(path)}: this file has changed since it was logged. Restore it from a backup.")


def _lines(path: Path, digest: str, line_type: type[T]) -> Iterator[T]:
    return map(msgspec.json.Decoder(line_type).decode, io.BytesIO(read_checked(path, digest)))
