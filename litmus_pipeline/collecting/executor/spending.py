"""The spend files: one for each UTC day, shared by every process that works in a lab.

Amounts are whole picodollars, so that sums never drift.
"""

import fcntl
import os
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path

import msgspec

from litmus_pipeline.record.appending import AppendFile, abandoned

PICO = 10**12
KEPT_DAYS = 7  # the records hold every cost for good; these files serve only the caps


def pico(usd: float) -> int:
    return round(usd * PICO)


class Change(msgspec.Struct, omit_defaults=True, gc=False):
    """One line: a call sets out (`calls` is 1) with its reservation, or comes back (-1) and corrects it."""

    by: str
    calls: int
    amount: int
    shared_cap: str = ""  # the name of a cap that several processes share
    model: str = ""  # with `cost`, once that is known
    cost: int = 0


_CHANGE = msgspec.json.Decoder(Change)


class Spending:
    """Totals include the reservations of calls in flight, and so of calls that a dead process never settled."""

    def __init__(self, folder: Path, today: date, cap_name: str) -> None:
        self.by_day = Counter[date]()
        self.under_cap = 0  # spent by this process, and by those that share its cap
        self.dearest: dict[str, int] = {}  # by model
        self._folder = folder
        self._name = uuid.uuid4().hex[:12]
        self._cap_name = cap_name
        self._in_flight = Counter[str]()  # by process
        self._days: dict[date, AppendFile] = {}
        self._taken = Counter[date]()  # how many bytes of each file are in the totals
        self._lock = AppendFile(folder / ".lock")
        self._alive = AppendFile.held(folder / f"{self._name}.alive")
        for path in folder.glob("*.jsonl"):
            if path < self._path(today - timedelta(days=KEPT_DAYS)):
                path.unlink(missing_ok=True)
        for path in folder.glob("*.alive"):
            self._is_alive(path.stem)  # clears away those of dead processes
        # A cap that is shared may have been drawn on before midnight.
        if self._path(yesterday := today - timedelta(days=1)).exists():
            self._days[yesterday] = AppendFile(self._path(yesterday))

    def close(self) -> None:
        self._alive.path.unlink(missing_ok=True)
        for file in (self._alive, self._lock, *self._days.values()):
            file.close()

    def sync(self) -> None:
        for file in list(self._days.values()):
            file.sync()

    @contextmanager
    def locked(self, day: date) -> Iterator[None]:
        """Hold the files, with the totals up to date."""
        fcntl.flock(self._lock.descriptor, fcntl.LOCK_EX)
        try:
            if day not in self._days:
                self._days[day] = AppendFile(self._path(day))
            for each in self._days:
                self._catch_up(each)
            yield
        finally:
            fcntl.flock(self._lock.descriptor, fcntl.LOCK_UN)

    def add(self, day: date, calls: int, amount: int, model: str = "", cost: int = 0) -> None:
        """Append a change, inside `locked`."""
        change = Change(self._name, calls, amount, self._cap_name, model, cost)
        line = msgspec.json.encode(change) + b"\n"
        self._days[day].append(line)
        self._taken[day] += len(line)
        self._take(day, change)

    def any_in_flight(self) -> bool:
        """Whether a live process, this one or another, has a call that may yet give money back."""
        return any(calls > 0 and self._is_alive(name) for name, calls in self._in_flight.items())

    def _is_alive(self, name: str) -> bool:
        if name == self._name:
            return True
        path = self._folder / f"{name}.alive"
        with abandoned(path) as dead:
            if dead:
                path.unlink()
        return path.exists()

    def _catch_up(self, day: date) -> None:
        file, taken = self._days[day], self._taken[day]
        size = os.fstat(file.descriptor).st_size
        if size == taken:
            return
        data = os.pread(file.descriptor, size - taken, taken)
        if not data.endswith(b"\n"):  # torn by a power cut; the next line must not join it
            file.append(b"\n")
            size += 1
        self._taken[day] = size
        for line in data.splitlines():
            with suppress(msgspec.DecodeError):
                self._take(day, _CHANGE.decode(line))

    def _take(self, day: date, change: Change) -> None:
        self.by_day[day] += change.amount
        self._in_flight[change.by] += change.calls
        if change.by == self._name or (self._cap_name and change.shared_cap == self._cap_name):
            self.under_cap += change.amount
        if change.model:
            self.dearest[change.model] = max(change.cost, self.dearest.get(change.model, 0))

    def _path(self, day: date) -> Path:
        return self._folder / f"{day}.jsonl"
