"""What a lab has spent, counted from its record: its runs, its pilots and its open batches.

Amounts are whole picodollars, so that sums never drift.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime

from msgspec import Struct

from litmus_pipeline.common.cache import Cache
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import batches, segments
from litmus_pipeline.record.events import Sealed
from litmus_pipeline.record.types import Record
from litmus_pipeline.routes.prices import is_free

PICO = 10**12


def pico(usd: float) -> int:
    return round(usd * PICO)


class Charge(Struct, array_like=True, gc=False):
    """What some calls of one UTC day, study, model and role cost."""

    day: date
    study: str
    model: str
    route: str
    role: str
    pilot: bool
    calls: int = 0
    cost: int = 0
    held: int = 0  # the reservations of calls whose cost has not come back
    unknown: int = 0  # calls that may have been paid for, at an unknown price
    simulated: int = 0  # what simulated calls would have cost
    dearest: int | None = None  # of the calls that say what the next one may cost


class DaySpending(Struct):
    """One UTC day's spending."""

    amount: int = 0  # with the reservations of calls whose cost has not come back
    unknown: int = 0
    dearest: dict[str, int] = {}  # by model

    def add(self, charge: Charge) -> None:
        self.amount += charge.cost + charge.held
        self.unknown += charge.unknown
        if charge.dearest is not None:
            self.dearest[charge.model] = max(charge.dearest, self.dearest.get(charge.model, 0))


Days = dict[date, DaySpending]


class _Slot(Struct, gc=False):
    study: str
    role: str
    model: str
    route: str


class _Attempt(Struct, gc=False):
    at: datetime | None = None
    fault: str | None = None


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


def recorded_spending(lab: Lab, since: date, *, caches: bool = False, older_runs: bool = True) -> Days:
    """The total of each day's `recorded_charges`."""
    days: Days = {}
    for charge in recorded_charges(lab, since, caches=caches, older_runs=older_runs):
        if charge.cost or charge.held or charge.unknown or charge.dearest is not None:
            days.setdefault(charge.day, DaySpending()).add(charge)
    return days


def recorded_charges(lab: Lab, since: date, *, caches: bool = False, older_runs: bool = True) -> list[Charge]:
    """Those from `since` on. With `caches`, each segment's are cached by its fingerprint.

    Without `older_runs` it leaves out the runs of earlier days, such as an import, which may have spent since.
    """
    cache = Cache(lab.cache)
    by_segment = cache.get("spending", None, dict[str, list[Charge]]) or {}
    cached, charges = len(by_segment), list[Charge]()
    for archive, pilot in zip(lab.archives, (False, True), strict=True):
        archive.refresh()
        for entry in archive.log.entries:
            # A segment is sealed after its calls are made, so an older one holds none of these days.
            if isinstance(sealed := entry.what, Sealed) and entry.at.astimezone(UTC).date() >= since:
                if not older_runs and (run := archive.runs.get(sealed.run)) and run.day < since:
                    continue
                if sealed.sha256 not in by_segment:
                    by_segment[sealed.sha256] = _count(archive.read_original(sealed, _Costs), pilot)
                charges += by_segment[sealed.sha256]
        charges += _count(segments.pending(archive), pilot)
        for batch in batches.open_batches(archive):
            charge = Charge(batch.day, batch.study, batch.model, batch.route, "batch", pilot, calls=batch.asks)
            charge.held, charge.unknown = batch.reserved, 0 if batch.reserved else batch.asks
            charges.append(charge)
    if caches and len(by_segment) > cached:
        with suppress(OSError):  # a lab that can only be read is counted all the same
            cache.put("spending", None, by_segment)
    return [charge for charge in charges if charge.day >= since]


def _count(records: Iterable[_Costs | Record], pilot: bool) -> list[Charge]:
    """A record counts on the day of its last attempt. Imported and free calls spend nothing."""
    charges: dict[tuple[date, str, str, str, str], Charge] = {}
    for record in records:
        slot = record.slot
        if record.source or slot.role == "execution" or not record.attempts or not (at := record.attempts[-1].at):
            continue
        key = (at.astimezone(UTC).date(), slot.study, slot.model, slot.route, slot.role)
        charge = charges.get(key) or charges.setdefault(key, Charge(*key, pilot))
        charge.calls += record.outcome != "unsent"
        cost = pico(record.cost_usd or 0)
        if is_free(record.api):
            charge.simulated += cost if record.api == "simulated" else 0
            continue
        charge.cost += cost
        charge.held += pico(record.held_usd or 0)
        if record.cost_usd is None:
            was_lost = any(attempt.fault not in (None, "unreachable") for attempt in record.attempts)
            charge.unknown += record.outcome == "reply" or (was_lost and not record.held_usd)
        elif slot.role != "probe" and record.service != "batch":
            charge.dearest = max(cost, charge.dearest or 0)
    return list(charges.values())
