"""One command's batches: it sends them, waits for a bounded time, and reports what they came to."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Self

from litmus_pipeline.collecting.executor.batches import messages
from litmus_pipeline.collecting.executor.batches.accounts import Accounts
from litmus_pipeline.collecting.executor.batches.checks import unbounded
from litmus_pipeline.collecting.executor.batches.earlier import EarlierRecords
from litmus_pipeline.collecting.executor.batches.results import MAY_PASS
from litmus_pipeline.collecting.executor.batches.sending import TOO_LARGE, BatchSender, Part
from litmus_pipeline.collecting.executor.batches.tracking import ClosedBatch, Tracker
from litmus_pipeline.collecting.executor.budget import Budget, BudgetReserve, is_capped
from litmus_pipeline.collecting.executor.executor import signals_to
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.config.models import Route
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import batches
from litmus_pipeline.record.batches import Batch
from litmus_pipeline.record.types import Ask, Slot
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.batching.base import NoAnswer

TICK_S = 0.1
LONGEST_GAP_S = 30.0  # between two looks
MOST_SENDS = 2  # of one ask, by one command


class Batcher:
    """The caller holds the lab's lock. `show` is called about ten times a second while it waits."""

    def __init__(self, lab: Lab, budget: Budget, max_usd: float | None, show: Callable[[], None]) -> None:
        self.tried: set[Slot] = set()  # what this command must not ask, or not again
        self._lab = lab
        self._budget = budget
        self._accounts = accounts = Accounts(lab)
        self._capped = is_capped(lab, max_usd)
        self._show = show
        earlier = EarlierRecords(lab.archive)
        self._sender = BatchSender(lab, budget, accounts, earlier)
        self._tracker = Tracker(lab, budget, accounts, earlier)
        self._totals = Report()
        self._unsettled: set[Slot] = set()
        self._sends = Counter[Slot]()
        self._open: dict[str, Batch] = {}
        self._no_room: dict[str, str] = {}  # by model: the cap's refusal
        self._faults: dict[str, str] = {}  # by batch: why its last look failed
        self._given_up: set[str] = set()  # batches at which this command looks no more
        self._waited_s = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._accounts.close()

    @property
    def report(self) -> Report:
        waiting = [batch for batch in self._open.values() if not batch.trouble]
        troubles = [messages.trouble(batch) for batch in self._open.values() if batch.trouble]
        return self._totals + Report(
            unsent=len(self._unsettled),
            batched=sum(batch.asks for batch in self._open.values()),
            stops=[*self._no_room.values(), *self._faults.values(), *troubles],
            notes=messages.still_open(waiting),
            budget_reached=bool(self._no_room),
        )

    def pass_on(self, asks: Sequence[Ask]) -> None:
        """These go as single calls, and are counted there."""
        self._unsettled.difference_update(ask.recorded_slot for ask in asks)

    def send(self, asks: Sequence[Ask], aside: BudgetReserve) -> bool:
        """Send what the caps allow; the rest may be offered again. Returns whether a batch went out."""
        by_route, was_open = defaultdict[str, list[Ask]](list), len(self._open)
        self._budget.leave(aside)
        for ask in asks:
            by_route[ask.slot.route].append(ask)
            self._unsettled.add(ask.recorded_slot)
            self._no_room.pop(ask.slot.model, None)
        with signals_to(self._interrupt):
            for route, its_asks in by_route.items():
                self._send_over(route, its_asks)
        return len(self._open) > was_open

    def collect(self, wanted: Callable[[Batch], bool], *, wait: bool) -> bool:
        """Close the wanted batches that have ended; with `wait`, wait for one to. Returns whether any was closed."""
        gap_s, closed = TICK_S, self._adopt(wanted)
        with signals_to(self._interrupt):
            while not self._totals.interrupted:
                live = [each for each in self._open.values() if wanted(each) and each.name not in self._given_up]
                started = time.monotonic()
                for batch in live:
                    closed |= not self._totals.interrupted and self._look(batch)
                live = [batch for batch in live if batch.name not in self._given_up]
                left_s = max(map(self._patience_s, live), default=0.0) - self._waited_s
                if closed or not wait or left_s <= 0:
                    break
                self._sleep(min(gap_s := min(2 * gap_s, LONGEST_GAP_S), left_s))
                self._waited_s += time.monotonic() - started
        return closed

    def _send_over(self, route: str, asks: Sequence[Ask]) -> None:
        api = self._lab.settings.routes[route].api
        try:
            for part in self._sender.split(route, asks):
                if not self._totals.interrupted and part[0][0].slot.model not in self._no_room:
                    self._send_part(api, part)
        except RouteUnavailable as error:
            self._stop(asks, f"Route {route!r} stopped: {self._accounts.cause(api, error)}.")

    def _send_part(self, api: str, part: Part) -> None:
        asks, model = [ask for ask, _ in part], part[0][0].slot.model
        if self._capped and (fault := next(filter(None, (unbounded(a, self._budget.price(model)) for a in asks)), "")):
            self._stop(asks, fault[0].upper() + fault[1:])
            return
        amounts, refusal = self._sender.reserve(part)
        if refusal:
            self._no_room[model] = refusal
        if not amounts:
            return
        try:
            batch = self._sender.send(part[: len(amounts)], amounts)
        except NoAnswer as error:
            self._totals.outage |= api_named(api).read(error.attempt).verdict in ("retry", "wait")
            fix = "Nothing was charged for it. Run again once that has passed or is mended."
            self._stop(asks, f"A batch to model {model!r} was not taken: {self._accounts.cause(api, error)}. {fix}")
            return
        self._open[batch.name] = batch
        self._sends.update(slots := [ask.recorded_slot for ask in asks[: batch.asks]])
        self.tried.update(slots)
        self._show()

    def _stop(self, asks: Sequence[Ask], message: str) -> None:
        self.tried.update(ask.recorded_slot for ask in asks)
        self._totals.stops.append(message)

    def _adopt(self, wanted: Callable[[Batch], bool]) -> bool:
        """Take up the batches that earlier commands left open. Returns whether one only had to be closed."""
        closed = False
        for batch in batches.open_batches(self._lab.archive):
            if batch.name in self._open or not wanted(batch):
                continue
            if self._tracker.close_if_recorded(batch):
                closed = True
            else:
                self._open[batch.name] = batch
                self._unsettled.update(slots := batches.slots_of(self._lab.archive, batch))
                self.tried.update(slots)
        return closed

    def _look(self, batch: Batch) -> bool:
        """Whether the batch was closed."""
        self._faults.pop(batch.name, None)
        try:
            closed = self._tracker.look(batch)
        except (NoAnswer, RouteUnavailable) as error:
            cause = self._accounts.cause(batch.api, error, batch if batch.id else None)
            self._faults[batch.name] = f"{messages.named(batch)} could not be collected: {cause}. It stays open."
            if isinstance(error, RouteUnavailable) or error.attempt.status in (400, 401, 402, 403):
                self._given_up.add(batch.name)
            return False
        if batch.trouble:
            self._given_up.add(batch.name)
        if closed:
            del self._open[batch.name]
            self._count(closed)
        return closed is not None

    def _count(self, closed: ClosedBatch) -> None:
        records = [result.record for result in closed.results]
        again = [result.record.slot for result in closed.results if result.again]
        if closed.batch.state == TOO_LARGE:
            again = closed.not_run
            self._totals.notes.append(messages.too_large(closed.batch))
        elif closed.not_run:
            again = [slot for slot in closed.not_run if self._sends[slot] < MOST_SENDS]
            told = self._totals.notes if again else self._totals.stops
            told.append(f"{messages.named(closed.batch)} never reached the provider, so nothing was charged for it.")
        self.tried.difference_update(again)
        self._unsettled.difference_update(record.slot for record in records if record.outcome != "unsent")
        left = {each.reading.failure for each in closed.results if each.record.outcome == "unsent" and not each.again}
        self._totals += closed.canaries + Report(
            replies=sum(record.outcome == "reply" for record in records),
            errors=sum(record.outcome == "error" for record in records),
            requests=len(records),
            spent_usd=sum(record.cost_usd or 0 for record in records),
            unknown_costs=sum(
                each.record.cost_usd is None and each.reading.failure in (None, "lost") for each in closed.results
            ),
            stops=messages.left_unsent(closed),
            notes=messages.strays(closed),
            outage=bool(left & {*MAY_PASS, "rate_limit"}) or not (records or again),
        )

    def _patience_s(self, batch: Batch) -> float:
        """Its route's setting, under whatever name the route has now."""
        routes = self._lab.settings.routes
        alike = (route for route in routes.values() if (route.api, route.base_url) == (batch.api, batch.base_url))
        return (routes.get(batch.route) or next(alike, Route(api=batch.api))).batch_wait_s

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self._totals.interrupted and (left_s := until - time.monotonic()) > 0:
            self._show()
            time.sleep(min(TICK_S, left_s))

    def _interrupt(self) -> None:
        """A batch that is on its way is seen through, unless the user insists."""
        if self._totals.interrupted:
            raise KeyboardInterrupt
        self._totals.interrupted = True
        self._totals.stops.append("The run was interrupted. Its open batches go on; run again to collect them.")
