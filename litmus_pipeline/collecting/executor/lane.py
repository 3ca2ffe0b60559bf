"""One route's asks, from the first attempt to the record."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from functools import cache

from litmus_pipeline.collecting.executor.budget import Budget, Hold, Refused
from litmus_pipeline.collecting.executor.control import Control, Stopped
from litmus_pipeline.collecting.executor.pacing import Pacer, backoff_s
from litmus_pipeline.collecting.executor.recorder import DISK_CAUSE, Recorder
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.collecting.executor.tally import Tally, may_be_charged
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.types import FORMAT, Ask, Attempt, Outcome, Record, Slot
from litmus_pipeline.routes import api_named, prices
from litmus_pipeline.routes.base import Reading, RouteUnavailable, Send

RETRY_PAUSE_S = 0.25
# After this many asks in a row have waited out `max_wait_s` in vain, the rest are better left unsent than failed.
HOPELESS_ASKS = 10
LIMIT_CAUSE = "the rate limit did not lift"


class Lane:
    def __init__(self, lab: Lab, name: str, control: Control, budget: Budget, recorder: Recorder) -> None:
        self.report = Report()
        self.unsettled: set[Slot] = set()
        self._lab = lab
        self._name = name
        self._route = lab.settings.routes[name]
        self._api = api_named(self._route.api)
        self._member = cache(lab.settings.member)
        self._control = control
        self._budget = budget
        self._recorder = recorder
        self._pacer = Pacer(self._route)
        self._gate = asyncio.Lock()  # first come, first served, which keeps the asks in order
        self._hopeless = Counter[str]()  # by model
        self._connection = AsyncExitStack()
        self._send: Send | None = None

    async def run(self, asks: Sequence[Ask]) -> None:
        queue = iter(asks)
        workers = [self._work(queue) for _ in range(min(self._route.concurrency, len(asks)))]
        for result in await asyncio.gather(*workers, return_exceptions=True):
            if result is not None:
                raise result

    async def close(self) -> None:
        await self._connection.aclose()

    async def _work(self, queue: Iterator[Ask]) -> None:
        try:
            for ask in queue:
                await self._ask(ask)
                await asyncio.sleep(0)  # a route that never waits must not starve the others
        except Exception:
            # The other calls in flight are paid for, so they finish before this is raised.
            self._control.stop("Litmus failed", "Asking stopped because Litmus failed.")
            raise

    async def _ask(self, ask: Ask) -> None:
        member = self._member(ask.slot.model)
        blank = Record(
            format=FORMAT,
            slot=ask.recorded_slot,
            api=self._route.api,
            model_id=member.id,
            outcome="unsent",
            request=self._api.request(self._route, member, ask),
            resent=ask.recorded_slot in self._recorder.lost,
            address=self._route.base_url or "",
            private=self._recorder.private,
        )
        tally = Tally(blank)
        try:
            await self._pursue(ask, tally)
        except Stopped as stop:
            if tally.journalled:
                self._recorder.write(tally.record("unsent", str(stop)))

    async def _pursue(self, ask: Ask, tally: Tally) -> None:
        """Try until the slot is settled, or raise `Stopped`."""
        retried, limited, patient_until = False, 0, math.inf
        while True:
            send, hold = await self._admit(ask)
            reading = await self._attempt(send, hold, tally)
            if reading.verdict == "reply":
                self._pacer.answered()
                return self._settle(ask, tally, "reply", reading)
            if reading.verdict in ("stop_route", "stop_model"):
                self._stop(ask, reading)
                raise Stopped(reading.cause)
            now = time.monotonic()
            if reading.verdict == "wait":
                self.report.rate_limits += 1
                self._refuse_long_wait(ask, reading)
                patient_until = min(patient_until, now + self._route.max_wait_s)
            patience_s = min(patient_until - now, self._route.max_wait_s)
            if reading.verdict == "wait" and patience_s > 0:
                pause_s = min(backoff_s(limited, reading.retry_after_s), patience_s)
                limited += 1
                self._pacer.limited(now, pause_s)
            elif reading.verdict == "error" or retried:
                return self._settle(ask, tally, "error", reading)
            else:
                retried, pause_s = True, max(RETRY_PAUSE_S, min(reading.retry_after_s or 0, patience_s))
            self._recorder.note(tally.record("unsent", f"the run ended before the next try, after: {reading.cause}"))
            await self._pause(ask.slot, pause_s)

    def _refuse_long_wait(self, ask: Ask, reading: Reading) -> None:
        """A wait that is known to be in vain would only end in errors, which count against the model."""
        if 0 < self._route.max_wait_s < (wait_s := reading.retry_after_s or 0):
            message = (
                f"Model {ask.slot.model!r} stopped: the provider asks for a wait of {wait_s:,.0f} s. "
                f"Run again after that, or raise max_wait_s on route {self._name!r}."
            )
            self._control.stop(LIMIT_CAUSE, message, route=self._name, model=ask.slot.model)
            raise Stopped(LIMIT_CAUSE)

    async def _pause(self, slot: Slot, seconds: float) -> None:
        until = time.monotonic() + seconds
        await self._control.wait(slot, lambda now: until - now)

    async def _admit(self, ask: Ask) -> tuple[Send, Hold]:
        """Wait until the route's pace and the budget both allow one more attempt."""
        async with self._gate:
            self._control.check(ask.slot)
            send = self._send or await self._connect()
            while True:
                await self._control.wait(ask.slot, self._pacer.wait_s)
                if hold := self._reserve(ask):
                    return send, hold
                await self._control.nap()

    async def _connect(self) -> Send:
        try:
            connection = self._api.connect(self._route, self._lab.key(self._name))
            self._send = await self._connection.enter_async_context(connection)
        except RouteUnavailable as error:
            raise self._unavailable(error) from None
        return self._send

    def _reserve(self, ask: Ask) -> Hold | None:
        try:
            return self._budget.reserve(ask)
        except Refused as refusal:
            cause = "a spending cap stopped the run"
            self._control.stop(cause, str(refusal), route=self._name, model=ask.slot.model)
            raise Stopped(cause) from None
        except OSError as error:
            self._recorder.disk_failed(error)
            raise Stopped(DISK_CAUSE) from None

    async def _attempt(self, send: Send, hold: Hold, tally: Tally) -> Reading:
        """Journal, send and account for one attempt. Nothing waits between its arrival and the next write."""
        at, started = self._lab.clock(), time.monotonic()
        self._pacer.start(started)
        try:
            self._recorder.note(tally.if_lost(Attempt(at=at, fault="lost"), hold.amount))
            tally.journalled = True
            async with asyncio.timeout(self._route.deadline_s):
                attempt = await send(hold.ask, tally.blank.request)
        except TimeoutError:
            attempt = Attempt(fault="timeout")
        except (Stopped, RouteUnavailable) as error:
            with self._recorder.guard():
                self._budget.release(hold)
            raise self._unavailable(error) if isinstance(error, RouteUnavailable) else error from None
        except BaseException:  # abandoned in flight: the journal's note becomes its record
            self.report.requests += 1
            with self._recorder.guard():
                self._keep(hold, tally, answered=False)
            raise
        finally:
            self._pacer.end()
            self._control.wake()
        # A route's own timing stands: a local model's leaves out loading, and a simulated one's is made up.
        attempt.at, attempt.seconds = at, attempt.seconds or round(time.monotonic() - started, 4)
        tally.attempts.append(attempt)
        self.report.requests += 1
        reading = self._api.read(attempt)
        with self._recorder.guard():
            self._account(hold, tally, attempt, reading)
        return reading

    def _account(self, hold: Hold, tally: Tally, attempt: Attempt, reading: Reading) -> None:
        price = self._budget.price(hold.ask.slot.model)
        usd, basis = prices.cost_of(reading, hold.ask, price, self._route.api)
        charged = may_be_charged(attempt, reading)
        # An estimate needs an answer to measure, and a failure's cost of nothing says nothing of an answer's.
        if usd is not None and ((charged and reading.verdict == "reply") or (usd and basis != "estimated")):
            tally.charge(usd, basis)
            if not prices.is_free(self._route.api):  # a rehearsal's prices are made up
                self.report.spent_usd = round(self.report.spent_usd + usd, 12)
            self._budget.settle(hold, usd)
        elif charged and usd != 0:
            self._keep(hold, tally, answered=reading.verdict == "reply")
        else:
            self._budget.release(hold)

    def _keep(self, hold: Hold, tally: Tally, *, answered: bool) -> None:
        tally.held += hold.amount
        self.report.unknown_costs += hold.day is not None
        self._budget.keep(hold, answered=answered)

    def _settle(self, ask: Ask, tally: Tally, outcome: Outcome, reading: Reading) -> None:
        slot = ask.slot
        if not self._recorder.write(tally.record(outcome, "" if outcome == "reply" else reading.cause)):
            return
        self.unsettled.discard(slot)
        self.report.replies += outcome == "reply"
        self.report.errors += outcome == "error"
        in_vain = reading.verdict == "wait" and self._route.max_wait_s > 0
        self._hopeless[slot.model] = self._hopeless[slot.model] + 1 if in_vain else 0
        if self._hopeless[slot.model] >= HOPELESS_ASKS:
            message = (
                f"Model {slot.model!r} stopped: {HOPELESS_ASKS} asks in a row were still rate-limited after "
                f"max_wait_s. Run again later, or lower requests_per_minute on route {self._name!r}."
            )
            self._control.stop(LIMIT_CAUSE, message, route=self._name, model=slot.model)

    def _stop(self, ask: Ask, reading: Reading) -> None:
        cause = self._recorder.mask(reading.cause).rstrip(".")
        if reading.verdict == "stop_model":
            model = ask.slot.model
            message = f"Model {model!r} stopped: {cause}. Check its id and settings in litmus.yaml, then run again."
            self._control.stop(cause, message, route=self._name, model=model)
        else:
            key = f"the key in {self._route.key_env}" if self._route.key_env else "its login or key_env"
            message = f"Route {self._name!r} stopped: {cause}. Check {key} and the account's credit, then run again."
            self._control.stop(cause, message, route=self._name)

    def _unavailable(self, error: RouteUnavailable) -> Stopped:
        cause = self._recorder.mask(str(error))
        self._control.stop(cause, f"Route {self._name!r} stopped: {cause}", route=self._name)
        return Stopped(cause)
