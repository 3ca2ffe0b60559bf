"""The lab log: one append-only file of events, each chained to the one before."""

import os
from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, date
from itertools import count, groupby, takewhile
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock

from litmus_pipeline.common.clock import Clock, utc_now
from litmus_pipeline.common.files import sha256, sync_folder
from litmus_pipeline.errors import CheckFailed, Where
from litmus_pipeline.record.events import Event, LogEntry, Omitted
from litmus_pipeline.record.types import FORMAT

GENESIS = "0" * 64

E = TypeVar("E", bound=Event)
_DECODER = msgspec.json.Decoder(LogEntry)


class _LineFormat(msgspec.Struct):
    format: int


def _is_json(line: bytes) -> bool:
    try:
        msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return False
    return True


def earlier_part(path: Path, number: int) -> Path:
    """A site holds a long log's oldest lines in `log.0001.jsonl` and so on, and the newest in `log.jsonl`."""
    return path.with_suffix(f".{number:04}.jsonl")


def earlier_parts(path: Path) -> list[Path]:
    return list(takewhile(Path.is_file, (earlier_part(path, number) for number in count(1))))


def _in_order(days: list[date]) -> set[int]:
    """The places of the longest subsequence that never goes back in time. Of two, it is the one that ends earlier."""
    ends: list[int] = []  # for each length, the place at which the best subsequence of that length ends
    previous: list[int | None] = []
    for place, day in enumerate(days):
        length = bisect_right(ends, day, key=days.__getitem__)
        previous.append(ends[length - 1] if length else None)
        ends[length : length + 1] = [place]
    places, last = set(), ends[-1] if ends else None
    while last is not None:
        places.add(last)
        last = previous[last]
    return places


class Log:
    def __init__(self, path: Path, clock: Clock = utc_now) -> None:
        self.path = path
        self.clock = clock
        self.entries: list[LogEntry] = []
        self.heads: list[str] = []  # the chain's head after each entry
        self.gaps: list[int] = []  # in a release: the places of the entries that are omitted
        for part in earlier_parts(path):
            for line in part.read_bytes().removesuffix(b"\n").split(b"\n"):
                self._take(line)
        self._size = 0
        self.refresh()

    @property
    def head(self) -> str:
        return self.heads[-1] if self.heads else GENESIS

    def events(self, kind: type[E]) -> Iterator[E]:
        return (entry.what for entry in self.entries if isinstance(entry.what, kind))

    def days(self) -> list[date]:
        """The day of each entry, in UTC. These never go back, even if the machine's clock was once wrong.

        The order of the entries is certain, and their times are not. So a day that is out of step with the others
        gives way to the next day that is in step, or to the last.
        """
        stated = (entry.at.astimezone(UTC).date() for entry in self.entries)
        groups = [(day, len(list(entries))) for day, entries in groupby(stated)]
        trusted = _in_order([day for day, _ in groups])
        days: list[date] = []
        waiting = 0
        for place, (day, entries) in enumerate(groups):
            waiting += entries
            if place in trusted:
                days += [day] * waiting
                waiting = 0
        return days + days[-1:] * waiting

    def refresh(self) -> None:
        """Take in what has been appended since the last look, checking the chain."""
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            file.seek(self._size)
            for line in file:
                if line.endswith(b"\n"):
                    self._take(line[:-1])
                    self._size += len(line)
                    continue
                # Being written now, or torn by a crash; `append` sets a torn line aside.
                # One that lacks only its line break counts, or the calls that it seals would be paid for again.
                if _is_json(line):
                    self._take(line)
                    self._size += len(line) + 1
                return

    def append(self, *events: Event) -> None:
        """Add all of the events, durably, or none of them."""
        if not events:
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(".log.lock")), self.path.open("a+b", buffering=0) as file:
            self.refresh()
            if os.fstat(file.fileno()).st_size == self._size - 1:
                file.write(b"\n")
            file.seek(self._size)
            if torn := file.read():
                with self.path.with_suffix(".torn").open("ab") as aside:
                    aside.write(torn + b"\n")
                file.truncate(self._size)
            lines, previous = [], self.head
            for event in events:
                lines.append(msgspec.json.encode(LogEntry(FORMAT, previous, self.clock(), event)))
                previous = sha256(lines[-1])
            rest = memoryview(b"\n".join(lines) + b"\n")
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(self._size)
                raise
            if not self._size:
                sync_folder(self.path.parent)
            self.refresh()

    def _take(self, line: bytes) -> None:
        where = Where(self.path, len(self.entries) + 1)
        try:
            if (found := msgspec.json.decode(line, type=_LineFormat).format) > FORMAT:
                raise CheckFailed(
                    f"{where}: format {found} is newer than this Litmus reads ({FORMAT}). Upgrade Litmus."
                )
            entry = _DECODER.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise CheckFailed(f"{where}: this is not a log entry ({error}). Restore the log from a backup.") from None
        if entry.previous != self.head:
            raise CheckFailed(
                f"{where}: the chain breaks here: this line or the one before it was changed, or a line was removed. "
                "Restore the log from a backup."
            )
        if isinstance(entry.what, Omitted):
            self.gaps.append(len(self.entries))
        self.entries.append(entry)
        self.heads.append(entry.what.sha256 if isinstance(entry.what, Omitted) else sha256(line))
