"""What a lab has spent, by month, study, model and role: the same charges that its caps count.

It stays in the lab. It names drafts and holds private costs, and a reader could not recompute its pilots.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import groupby
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import asdict

from litmus_pipeline.collecting.executor.spent import PICO, Charge, recorded_charges
from litmus_pipeline.lab.folder import Lab

Key = TypeVar("Key", str, tuple[str, str, str, str, str, bool])


class BillTotal(Struct, kw_only=True):
    calls: int
    cost_usd: float | None  # the known costs; None if there are only calls of unknown cost
    held_usd: float  # reserved for open batches, and for calls whose cost never came back
    unknown_costs: int  # calls that may have been charged an amount that is not in `cost_usd`
    simulated_usd: float  # what simulated models would have cost at their prices; no cap counts it

    @property
    def counted_usd(self) -> float:
        """What the caps count."""
        return round((self.cost_usd or 0.0) + self.held_usd, 12)


class BillRow(BillTotal):
    month: str  # in UTC, as 2026-03
    study: str  # empty for canaries and live checks, whose role is `probe`
    model: str
    route: str
    role: str  # `batch` for the asks of an open batch
    pilot: bool


class Bill(Struct):
    rows: list[BillRow]
    months: dict[str, BillTotal]
    today: BillTotal
    total: BillTotal


def bill_of(lab: Lab) -> Bill:
    charges, today = recorded_charges(lab, date.min, caches=True), lab.today()
    by_row = _grouped(charges, lambda c: (_month(c), c.study, c.model, c.route, c.role, c.pilot))
    return Bill(
        rows=[BillRow(*key, **asdict(_total(group))) for key, group in by_row],
        months={month: _total(group) for month, group in _grouped(charges, _month)},
        today=_total([charge for charge in charges if charge.day == today]),
        total=_total(charges),
    )


def _month(charge: Charge) -> str:
    return f"{charge.day:%Y-%m}"


def _grouped(charges: Iterable[Charge], key: Callable[[Charge], Key]) -> list[tuple[Key, list[Charge]]]:
    return [(name, list(group)) for name, group in groupby(sorted(charges, key=key), key)]


def _total(charges: Sequence[Charge]) -> BillTotal:
    cost, unknown = sum(each.cost for each in charges), sum(each.unknown for each in charges)
    return BillTotal(
        calls=sum(each.calls for each in charges),
        cost_usd=cost / PICO if cost or not unknown else None,
        held_usd=sum(each.held for each in charges) / PICO,
        unknown_costs=unknown,
        simulated_usd=sum(each.simulated for each in charges) / PICO,
    )
