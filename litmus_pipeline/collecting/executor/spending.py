"""The running totals that the processes at work in a lab share.

The first of them starts the file afresh from the record, so nothing in it has to outlive them.
"""

import fcntl
import os
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import Self

import msgspec

from litmus_pipeline.collecting.executor.spent import Days
from litmus_pipeline.record.appending import AppendFile, abandoned


class SpendingLine(msgspec.Struct, omit_defaults=True, gc=False):
    """One line: a call sets out (`calls` is 1) with its reservation, or comes back (-1) and corrects it."""

    day: date
    amount: int = 0  # in picodollars
    calls: int = 0
    by: str = ""  # the process; none for what the record already held
    cap: str = ""  # the name of the command's cap that it counts under
    model: str = ""  # with `cost`, once that is known
    cost: int = 0


_CHANGE = msgspec.json.Decoder(SpendingLine)


class Spending:
    """Totals include the reservations of calls in flight, and so of calls that a dead process never settled."""

    def __init__(self, folder: Path, today: date, cap_name: str, recorded: Callable[[], Days]) -> None:
        self.by_day = Counter[date]()
        self.by_month = Counter[tuple[int, int]]()
        self.under_cap = 0  # spent by this process, and by those that share its cap
        self.dearest: dict[str, int] = {}  # by model
        self._folder = folder
        self._name = uuid.uuid4().hex[:12]
        self._cap = cap_name or self._name
        self._in_flight = Counter[str]()  # by process
        self._taken = 0  # how many bytes of the file are in the totals
        self._file = AppendFile(folder / "totals.jsonl")
        fcntl.flock(self._file.descriptor, fcntl.LOCK_EX)
        try:
            others = [path for path in folder.glob("*.alive") if self._is_alive(path.stem)]
            # A cluster's command goes on with its totals between rounds, when none of its workers is at work.
            is_begun = others or (cap_name and any(change.cap == cap_name for change in self._new_changes()))
            if not is_begun:
                self._start_from(recorded(), today)
            self._taken = 0
            self._alive = AppendFile.held(folder / f"{self._name}.alive")
        finally:
            self.__exit__()

    def close(self) -> None:
        self._alive.path.unlink(missing_ok=True)
        self._alive.close()
        self._file.close()

    def __enter__(self) -> Self:
        """Hold the file, with the totals up to date."""
        fcntl.flock(self._file.descriptor, fcntl.LOCK_EX)
        try:
            for change in self._new_changes():
                self._take(change)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        fcntl.flock(self._file.descriptor, fcntl.LOCK_UN)

    def add(self, day: date, calls: int, amount: int, model: str = "", cost: int = 0, *, own: bool = True) -> None:
        """Append a change, while the file is held. One that is not this command's `own` leaves its cap alone."""
        change = SpendingLine(day, amount, calls, self._name, self._cap if own else "", model, cost)
        line = msgspec.json.encode(change) + b"\n"
        self._file.append(line)
        self._taken += len(line)
        self._take(change)

    def any_in_flight(self) -> bool:
        """Whether a live process, this one or another, has a call that may yet give money back."""
        return any(calls > 0 and self._is_alive(name) for name, calls in self._in_flight.items())

    def _start_from(self, days: Days, today: date) -> None:
        changes = [SpendingLine(day, tally.amount) for day, tally in days.items()]
        recent = (tally for day, tally in days.items() if day >= today - timedelta(days=1))
        changes += (
            SpendingLine(today, model=model, cost=cost) for each in recent for model, cost in each.dearest.items()
        )
        os.ftruncate(self._file.descriptor, 0)
        self._file.append(msgspec.json.Encoder().encode_lines(changes))

    def _is_alive(self, name: str) -> bool:
        if name == self._name:
            return True
        path = self._folder / f"{name}.alive"
        with abandoned(path) as dead:
            if dead:
                path.unlink()
        return path.exists()

    def _new_changes(self) -> Iterator[SpendingLine]:
        size = os.lseek(self._file.descriptor, 0, os.SEEK_END)
        if size <= self._taken:
            return
        data = os.pread(self._file.descriptor, size - self._taken, self._taken)
        if not data.endswith(b"\n"):  # torn by a worker's power cut; the next line must not join it
            self._file.append(b"\n")
            size += 1
        self._taken = size
        for line in data.splitlines():
            with suppress(msgspec.DecodeError):
                yield _CHANGE.decode(line)

    def _take(self, change: SpendingLine) -> None:
        self.by_day[change.day] += change.amount
        self.by_month[change.day.year, change.day.month] += change.amount
        self._in_flight[change.by] += change.calls
        if change.cap == self._cap:
            self.under_cap += change.amount
        if change.model:
            self.dearest[change.model] = max(change.cost, self.dearest.get(change.model, 0))
