"""One attempt over a route: journalled, sent and paid for."""

import time
from contextlib import AsyncExitStack
from functools import cache

from litmus_pipeline.collecting.executor.budget import Budget, Reservation
from litmus_pipeline.collecting.executor.control import Stopped
from litmus_pipeline.collecting.executor.hangs import HangWatch
from litmus_pipeline.collecting.executor.pending import PendingRecord, may_be_charged
from litmus_pipeline.collecting.executor.recorder import CallRecorder
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.pictures import with_pictures
from litmus_pipeline.record.quotes import request_as_sent, with_markers
from litmus_pipeline.record.types import FORMAT, Ask, Attempt, Record
from litmus_pipeline.routes import api_named, prices
from litmus_pipeline.routes.base import Reading, RouteUnavailable, Send
from litmus_pipeline.routes.hosted import HostedApi

NO_FLEX_CAPACITY = (408, 503)  # and 429, which is a wait on any tier


class Sender:
    """Adds its requests and their costs to `report`."""

    def __init__(self, lab: Lab, name: str, budget: Budget, recorder: CallRecorder, report: Report) -> None:
        self._lab = lab
        self._name = name
        self._route = lab.settings.routes[name]
        self._api = api_named(self._route.api)
        self._member = cache(lab.settings.member)
        self._budget = budget
        self._recorder = recorder
        self._report = report
        self._connection = AsyncExitStack()
        self._send: Send | None = None
        self.hangs = HangWatch(self._route.outage_wait_s)
        self.base_url = self._api.base(self._route) if isinstance(self._api, HostedApi) else None

    async def connect(self) -> None:
        """May raise `RouteUnavailable`."""
        if self._send is None:
            connection = self._api.connect(self._route, self._lab.key(self._name))
            send = await self._connection.enter_async_context(connection)
            self._send = lambda ask, request: send(ask, with_pictures(request, ask, self._picture))

    def _picture(self, picture: str) -> bytes:
        try:
            return self._lab.picture(picture)
        except (BadInput, CheckFailed) as error:
            raise RouteUnavailable(str(error)) from None

    async def close(self) -> None:
        await self._connection.aclose()

    def pending(self, ask: Ask) -> PendingRecord:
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
        return PendingRecord(with_markers(blank, ask.quoted))

    async def attempt(self, reservation: Reservation, pending: PendingRecord, deadline_s: float) -> Reading:
        """Nothing waits between a response's arrival and the return. May raise `Stopped` or `RouteUnavailable`."""
        assert self._send
        at, started = self._lab.clock(), time.monotonic()
        try:
            self._recorder.note(pending.if_lost(Attempt(at=at, fault="lost"), reservation.amount))
            pending.journalled = True
            request = request_as_sent(pending.blank, reservation.ask.quoted)
            attempt = await self.hangs.call(self._send(reservation.ask, request), deadline_s)
        except TimeoutError:
            attempt = Attempt(fault="timeout")
        except (Stopped, RouteUnavailable):
            with self._recorder.guard():
                self._budget.release(reservation)
            raise
        except BaseException:  # abandoned in flight: the journal's note becomes its record
            self._report.requests += 1
            with self._recorder.guard():
                self._keep(reservation, pending, answered=False)
            raise
        # A route's own timing stands: a local model's leaves out loading, and a simulated one's is made up.
        attempt.at, attempt.seconds = at, attempt.seconds or round(time.monotonic() - started, 4)
        pending.attempts.append(attempt)
        self._report.requests += 1
        reading = self._api.read(attempt)
        if self._route.flex:
            self._note_tier(pending, attempt, reading)
        with self._recorder.guard():
            self._account(reservation, pending, attempt, reading)
        return reading

    def _note_tier(self, pending: PendingRecord, attempt: Attempt, reading: Reading) -> None:
        """A lack of flex capacity is waited out like a rate limit. A call that was served at full price is not flex."""
        if attempt.status in NO_FLEX_CAPACITY and not attempt.fault:
            reading.verdict = "wait"
        is_flex = self._api.discounts_flex(self._route) and (reading.failure or self._api.served_flex(attempt))
        pending.blank.service = "flex" if is_flex else ""

    def _account(self, reservation: Reservation, pending: PendingRecord, attempt: Attempt, reading: Reading) -> None:
        price = self._budget.price(reservation.ask.slot.model)
        if pending.blank.service == "flex":
            price = prices.scaled(price, prices.HALF)
        usd, basis = prices.cost_of(reading, reservation.ask, price, self._route.api)
        charged = may_be_charged(attempt, reading)
        answered = reading.verdict == "reply" and reading.failure != "cut_off"
        # An estimate needs an answer to measure, and a failure's cost of nothing says nothing of an answer's.
        if usd is not None and ((charged and reading.verdict == "reply") or (usd and basis != "estimated")):
            pending.charge(usd, basis)
            if not prices.is_free(self._route.api):  # a rehearsal's prices are made up
                self._report.spent_usd = round(self._report.spent_usd + usd, 12)
            self._budget.settle(reservation, usd)
        elif charged and usd != 0:
            self._keep(reservation, pending, answered=answered)
        else:
            self._budget.release(reservation)

    def _keep(self, reservation: Reservation, pending: PendingRecord, *, answered: bool) -> None:
        pending.held += reservation.amount
        self._report.unknown_costs += reservation.day is not None
        self._budget.keep(reservation, answered=answered)
