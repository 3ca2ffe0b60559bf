"""What a lab has spent, counted from its record: its runs, its pilots and its open batches.

Amounts are whole picodollars, so that sums never drift.
"""

from collections.abc import Iterable
from datetime import UTC, date, datetime

import msgspec
from msgspec import Struct

from litmus_pipeline.common.cache import Cache
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import batches, segments
from litmus_pipeline.record.archive import read_checked
from litmus_pipeline.record.events import Sealed
from litmus_pipeline.record.types import Record
from litmus_pipeline.routes.prices import is_free

PICO = 10**12


def pico(usd: float) -> int:
    return round(usd * PICO)


class DaySpending(Struct):
    """One UTC day's spending."""

    amount: int = 0  # with the reservations of calls whose cost has not come back
    unknown: int = 0  # replies that were paid for, at an unknown price
    dearest: dict[str, int] = {}  # by model

    def add(self, other: "DaySpending") -> None:
        self.amount += other.amount
        self.unknown += other.unknown
        for model, cost in other.dearest.items():
            self.dearest[model] = max(cost, self.dearest.get(model, 0))


Days = dict[date, DaySpending]


class _Slot(Struct, gc=False):
    role: str
    model: str


class _Attempt(Struct, gc=False):
    at: datetime | None = None


class _Costs(Struct, gc=False):
    """As much of a record as counting needs."""

    slot: _Slot
    api: str
    outcome: str
    attempts: list[_Attempt] = []
    cost_usd: float | None = None
    held_usd: float | None = None
    service: str = ""
    source: str = ""


_COSTS = msgspec.json.Decoder(_Costs)


def recorded_spending(lab: Lab, since: date, *, keeps: bool = False, older_runs: bool = True) -> Days:
    """Each day's spending from `since` on. With `keeps`, each segment's totals are cached by its fingerprint.

    Without `older_runs` it leaves out the runs of earlier days, such as an import, which may have spent since.
    """
    cache = Cache(lab.cache)
    known = cache.get("spending", None, dict[str, Days]) or {}
    by_segment, parts = dict[str, Days](), list[Days]()
    for archive in lab.archives:
        archive.refresh()
        for entry in archive.log.entries:
            # A segment is sealed after its calls are made, so an older one holds none of these days.
            if isinstance(sealed := entry.what, Sealed) and entry.at.astimezone(UTC).date() >= since:
                if not older_runs and (run := archive.runs.get(sealed.run)) and run.day < since:
                    continue
                if (days := known.get(sealed.sha256)) is None:
                    days = _count(_COSTS.decode_lines(read_checked(archive.root / sealed.file, sealed.sha256)))
                parts.append(by_segment.setdefault(sealed.sha256, days))
        parts.append(_count(segments.pending(archive)))
        parts += ({day: DaySpending(amount)} for day, amount in batches.reserved(archive))
    if keeps and by_segment.keys() != known.keys():
        cache.put("spending", None, by_segment)
    total: Days = {}
    for day, tally in (each for part in parts for each in part.items() if each[0] >= since):
        total.setdefault(day, DaySpending()).add(tally)
    return total


def _count(records: Iterable[_Costs | Record]) -> Days:
    """A record counts on the day of its last attempt. Imported and free calls spend nothing."""
    days: Days = {}
    for record in records:
        if record.source or not record.attempts or not (at := record.attempts[-1].at) or is_free(record.api):
            continue
        tally = days.get(day := at.astimezone(UTC).date()) or days.setdefault(day, DaySpending())
        cost, model = pico(record.cost_usd or 0), record.slot.model
        tally.amount += cost + pico(record.held_usd or 0)
        if record.cost_usd is None:
            tally.unknown += record.outcome == "reply"
        elif record.slot.role not in ("probe", "execution") and record.service != "batch":
            tally.dearest[model] = max(cost, tally.dearest.get(model, 0))
    return days
