"""The caps on spending. Every attempt reserves before it is sent, and settles when it ends."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from litmus_pipeline.collecting.executor.spending import Spending
from litmus_pipeline.collecting.executor.spent import PICO, Days, pico, recorded_spending
from litmus_pipeline.config.models import Route
from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.types import Ask, Slot
from litmus_pipeline.routes import api_named, prices

# A route that states costs may leave one out now and then.
UNBILLED_REPLIES = 3


class CapReached(Exception):
    """A cap forbids this model's calls. The message gives the cause and the fix."""


@dataclass(frozen=True, slots=True)
class Reservation:
    """A reservation, in picodollars. A free call's has no day."""

    ask: Ask
    day: date | None = None
    amount: int = 0
    bounded: bool = True  # whether the amount comes from a price and an output limit
    measures_cost: bool = False  # the one call that goes ahead to learn what a model costs
    resumed: bool = False  # it may stand for a whole batch
    own: bool = True  # False for a batch that an earlier command sent, which this one's --max-usd does not cover


@dataclass(frozen=True)
class BudgetReserve:
    """What some calls must leave of the lab's caps, for studies whose day cannot come back."""

    day_usd: float = 0.0
    month_usd: float = 0.0


NOTHING_ASIDE = BudgetReserve()


def is_capped(lab: Lab, max_usd: float | None = None) -> bool:
    return any(cap is not None for cap in (max_usd, lab.settings.max_usd_per_day, lab.settings.max_usd_per_month))


def check_cap(lab: Lab, asks: Iterable[Ask], max_usd: float | None) -> None:
    """Refuse a cap over a model whose cost can never be known."""
    if not is_capped(lab, max_usd):
        return
    price_list = prices.PriceList(lab.root, lab.settings)
    for model, name in sorted({(ask.slot.model, ask.slot.route) for ask in asks}):
        route = lab.settings.routes[name]
        if not (prices.is_free(route.api) or api_named(route.api).may_bill(route) or price_list.price(model)):
            raise BadInput(_no_price(model, name), Where(lab.root / "litmus.yaml"))


def _no_price(model: str, route: str) -> str:
    return (
        f"a spending cap cannot hold for model {model!r}: it has no price, and route {route!r} does not say what a "
        "call costs. Give the model `price: {input: X, output: Y}` in litmus.yaml, in US dollars per million tokens, "
        "or run without a cap."
    )


def _usd(amount: int) -> str:
    whole, _, fraction = f"{amount / PICO:,.6f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


class Budget:
    def __init__(self, lab: Lab, max_usd: float | None, cap_name: str) -> None:
        self.price = cache(prices.PriceList(lab.root, lab.settings).price)
        self.reached = False
        self._aside_today = 0  # of the daily cap, in picodollars
        self._aside_month = 0  # of the monthly cap
        self._lab = lab
        self._cap = None if max_usd is None else pico(max_usd)
        self._daily_cap = None if (daily := lab.settings.max_usd_per_day) is None else pico(daily)
        self._monthly_cap = None if (monthly := lab.settings.max_usd_per_month) is None else pico(monthly)
        self._capped = is_capped(lab, max_usd)
        self._cap_name = cap_name
        self._spending: Spending | None = None
        self._measuring_cost = False
        self._unbilled = Counter[str]()  # by route: calls sent to measure a cost, and answered with no cost
        self._guessed: dict[str, int] = {}  # by model whose reservations are guesses: its route's concurrency
        self._underpriced: set[str] = set()
        self._kept = 0
        self._parked: set[Slot] = set()

    def leave(self, set_aside: BudgetReserve) -> None:
        self._aside_today, self._aside_month = pico(set_aside.day_usd), pico(set_aside.month_usd)

    def close(self) -> None:
        if self._spending:
            self._spending.close()

    def reserve(self, ask: Ask, share: float = 1.0) -> Reservation | None:
        """Set money aside for one attempt, at `share` of its price. None means "not until a call has settled"."""
        if prices.is_free(self._route(ask).api):
            return Reservation(ask)
        day = self._lab.today()
        with self._open() as spending:
            reservation = self._size(ask, share, day, spending.dearest)
            if reservation.measures_cost and self._measuring_cost:
                return None
            if reservation.measures_cost:
                self._refuse_unknown_cost(ask)
            if shortage := self._shortage(reservation, day, spending):
                if spending.any_in_flight():
                    return None
                self.reached = True
                raise CapReached(shortage)
            spending.add(day, 1, reservation.amount)
        self._measuring_cost |= reservation.measures_cost
        if not reservation.bounded:
            self._guessed[ask.slot.model] = self._route(ask).concurrency
        return reservation

    def park(self, reservation: Reservation) -> None:
        """Leave a reservation with an open batch: it still counts, but no call waits for it to settle."""
        self._parked.add(reservation.ask.recorded_slot)
        self._end(reservation, 0)

    def resume(self, ask: Ask, day: date, amount: int) -> Reservation:
        """Take up a parked reservation, to settle, keep or release it. The record must still show its batch as open."""
        with self._open() as spending:
            spending.add(day, 1, 0)
        return Reservation(ask, day, amount, bounded=False, resumed=True, own=ask.recorded_slot in self._parked)

    def settle(self, reservation: Reservation, usd: float) -> None:
        """Replace a reservation by what the attempt cost."""
        cost, model = pico(usd), reservation.ask.slot.model
        if reservation.bounded and reservation.day and cost > reservation.amount:
            self._underpriced.add(model)
            self._guessed[model] = self._route(reservation.ask).concurrency
        # What a one-line probe or a batch costs says nothing of the model's other calls.
        self._end(
            reservation,
            cost - reservation.amount,
            "" if reservation.resumed or reservation.ask.slot.role == "probe" else model,
            cost,
        )

    def keep(self, reservation: Reservation, *, answered: bool) -> None:
        """Count a reservation as spent, for an attempt that may have been charged."""
        self._kept += reservation.amount
        self._unbilled[reservation.ask.slot.route] += reservation.measures_cost and answered
        self._end(reservation, 0)

    def release(self, reservation: Reservation) -> None:
        """Give a reservation back, for an attempt that was turned away or never sent."""
        self._end(reservation, -reservation.amount)

    def notes(self) -> list[str]:
        if not self._capped or not self._spending:
            return []
        notes = []
        if self._kept:
            notes.append(f"{_usd(self._kept)} counts against the cap for calls whose cost never came back.")
        for model, calls in sorted(self._guessed.items()):
            if dearest := self._spending.dearest.get(model):
                why = "cost more than its price allows" if model in self._underpriced else "lacks a price or max_tokens"
                notes.append(
                    f"Model {model!r} {why}, so each call reserves the dearest seen, {_usd(dearest)}. The cap can be "
                    f"overshot by its first call, or by what up to {calls} calls in flight cost above that."
                )
        return notes

    def _size(self, ask: Ask, share: float, day: date, dearest: dict[str, int]) -> Reservation:
        model = ask.slot.model
        price = self.price(model)
        if price and (most := prices.most(ask, price)) is not None:
            return Reservation(
                ask, day, max(pico(most * share), dearest.get(model, 0) if model in self._underpriced else 0)
            )
        if model in dearest:
            return Reservation(ask, day, dearest[model], bounded=False)
        return Reservation(ask, day, max(dearest.values(), default=0), bounded=False, measures_cost=self._capped)

    def _refuse_unknown_cost(self, ask: Ask) -> None:
        route = self._route(ask)
        allowed = UNBILLED_REPLIES if api_named(route.api).bills(route) else 1
        if self._unbilled[ask.slot.route] >= allowed and not self.price(ask.slot.model):
            message = _no_price(ask.slot.model, ask.slot.route)
            raise CapReached(message[0].upper() + message[1:])

    def _shortage(self, reservation: Reservation, day: date, spending: Spending) -> str:
        """Which cap has no room for `reservation`, if any."""
        if not reservation.amount and not reservation.measures_cost:
            return ""  # known to cost nothing
        needed, this_month = max(reservation.amount, 1), spending.by_month[day.year, day.month]
        if self._cap is not None and spending.under_cap + needed > self._cap:
            cap, fix = f"The cap of {_usd(self._cap)}", "Run again with a higher --max-usd, or with none."
        elif self._monthly_cap is not None and this_month + self._aside_month + needed > self._monthly_cap:
            cap = f"The monthly cap of {_usd(self._monthly_cap)}"
            fix = "Raise max_usd_per_month in litmus.yaml, or run again next month."
            if self._aside_month:
                fix = f"{_usd(self._aside_month)} of it is kept for this month's recurring studies. {fix}"
        elif self._daily_cap is not None and spending.by_day[day] + self._aside_today + needed > self._daily_cap:
            cap = f"The daily cap of {_usd(self._daily_cap)}"
            fix = "Raise max_usd_per_day in litmus.yaml, or run again after midnight UTC."
            if self._aside_today:
                fix = f"{_usd(self._aside_today)} of it is kept for today's recurring studies. {fix}"
        else:
            return ""
        size = f", which reserves {_usd(reservation.amount)}" if reservation.amount else ""
        size += " for its input and its max_tokens" if reservation.bounded else ""
        return f"{cap} has no room for the next call to {reservation.ask.slot.model!r}{size}. {fix}"

    def _end(self, reservation: Reservation, amount: int, model: str = "", cost: int = 0) -> None:
        if reservation.measures_cost:
            self._measuring_cost = False
        if reservation.day:
            with self._open() as spending:
                spending.add(reservation.day, -1, amount, model, cost, own=reservation.own)

    def _open(self) -> Spending:
        if self._spending is None:
            self._spending = Spending(self._lab.root / "data" / "spend", self._lab.today(), self._cap_name, self._spent)
        return self._spending

    def _spent(self) -> Days:
        """Yesterday is always counted, for each model's dearest call."""
        today = self._lab.today()
        since = min(today - timedelta(days=1), today if self._monthly_cap is None else today.replace(day=1))
        try:
            return recorded_spending(self._lab, since, caches=True, older_runs=self._capped)
        except CheckFailed:
            if is_capped(self._lab):
                raise
            return {}  # with no cap to hold, a damaged file must not cost a ledger its day; the checks report it

    def _route(self, ask: Ask) -> Route:
        return self._lab.settings.routes[ask.slot.route]
