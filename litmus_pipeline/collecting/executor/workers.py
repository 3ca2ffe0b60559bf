"""One route's workers: each takes the next job that may go, sends it, and acts on what came back."""

import asyncio
import math
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress

from litmus_pipeline.collecting.executor.backlog import Backlog, Job, settings_of
from litmus_pipeline.collecting.executor.budget import Budget, CapReached, Reservation
from litmus_pipeline.collecting.executor.canaries import Canaries
from litmus_pipeline.collecting.executor.control import Control, Stopped
from litmus_pipeline.collecting.executor.pacing import Pacer, backoff_s
from litmus_pipeline.collecting.executor.recorder import CallRecorder
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.collecting.executor.sender import Sender
from litmus_pipeline.collecting.executor.stops import RouteStops
from litmus_pipeline.collecting.executor.waiting import WaitingTurns
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.reading.reasoning import without_reasoning
from litmus_pipeline.record.types import Ask, Outcome, Slot
from litmus_pipeline.routes.base import Reading, RouteUnavailable

CANARY_DEADLINE_S = 60.0
# HTTP statuses that speak of the key, the account, the address or the model. No prompt brings one about.
NEVER_OF_A_PROMPT = (*range(300, 400), 401, 402, 404, 405, 407, 410, 429)


class RouteWorkers:
    def __init__(
        self, lab: Lab, name: str, control: Control, budget: Budget, recorder: CallRecorder, canaries: Canaries
    ) -> None:
        self.report = Report()
        self.unsettled: set[Slot] = set()
        self.replied_at = -math.inf  # when a model on the route last replied
        self._name = name
        self._route = lab.settings.routes[name]
        self._control = control
        self._budget = budget
        self._recorder = recorder
        self._canaries = canaries
        self._sender = Sender(lab, name, budget, recorder, self.report)
        self._stops = RouteStops(name, self._route, control, recorder)
        self._pacer = Pacer(self._route)
        self._choosing = asyncio.Lock()
        self._backlogs: dict[Hashable, Backlog] = {}
        self._unfinished: list[Backlog] = []
        self._waiting = WaitingTurns()
        self._waited_in_vain = False  # a model has been given up, and none has replied since it went down

    async def run(self, asks: Sequence[Ask]) -> None:
        """An ask that awaits others of `asks` goes as soon as the last of them has its reply."""
        self._waiting = WaitingTurns()
        for order, ask in enumerate(asks):
            if (settings := settings_of(ask)) not in self._backlogs:
                self._backlogs[settings] = Backlog(ask.slot.model, self._outage_wait_s, settings, self._route.retries)
            job = Job(ask, order, failed_before=ask.recorded_slot in self._recorder.failed)
            (self._waiting if ask.awaits else self._backlogs[settings]).add(job)
        self._unfinished = list(self._backlogs.values())
        watching = asyncio.create_task(self._watch_for_a_hang())
        try:
            workers = [self._work() for _ in range(min(self._route.concurrency, len(asks)))]
            results = await asyncio.gather(*workers, return_exceptions=True)
        finally:
            watching.cancel()
        for result in (*results, *await asyncio.gather(watching, return_exceptions=True)):
            if isinstance(result, Exception):
                raise result

    async def close(self) -> None:
        await self._sender.close()

    def paused(self) -> list[str]:
        """The models that are down, and being waited for. Any thread may call this."""
        return [backlog.model for backlog in self._unfinished if (pause := backlog.pause) and pause.failed_probes]

    def _outage_wait_s(self) -> float:
        return 0 if self._waited_in_vain else self._route.outage_wait_s

    async def _watch_for_a_hang(self) -> None:
        if self._sender.base_url:
            await self._sender.hangs.until_hung(f"{self._sender.base_url}/models")
            self.report.outage = True
            self._stops.hung()
            self._sender.hangs.cut_off()

    async def _work(self) -> None:
        try:
            while admitted := await self._admit():
                await self._call(*admitted)
                # Failures that have come meanwhile are taken first, and a route that never waits starves no other.
                await asyncio.sleep(0)
        except Exception:
            # The other calls in flight are paid for, so they finish before this is raised.
            self._control.stop("Litmus failed", "Asking stopped because Litmus failed.")
            raise

    async def _admit(self) -> tuple[Backlog, Job, Reservation] | None:
        """Wait until there is a job that the route's pace and the budget both allow. None when no job is left."""
        async with self._choosing:
            while self._any_left():
                now = time.monotonic()
                if (wait_s := self._pacer.wait_s(now)) > 0:
                    await self._control.nap(wait_s)
                elif (chosen := self._choose(now)) and (reservation := await self._prepare(*chosen)):
                    return *chosen, reservation
                else:
                    await self._control.nap()
        return None

    def _any_left(self) -> bool:
        """Whether any job is unfinished, once those of stopped models have been recorded as unsent."""
        for backlog in self._unfinished if self._control.messages else ():
            if cause := self._control.cause(self._name, backlog.model, backlog.settings):
                for job in backlog.abandon():
                    if job.pending and job.pending.journalled:
                        self._recorder.write(job.pending.record("unsent", cause))
        self._unfinished = [backlog for backlog in self._unfinished if not backlog.finished]
        return bool(self._unfinished)

    def _choose(self, now: float) -> tuple[Backlog, Job] | None:
        """Asks go in order, but models that have gone silent yield once they hold half of the calls in flight."""
        ready = [(backlog, job) for backlog in self._unfinished if (job := backlog.next(now))]
        first = min(ready, key=_order, default=None)
        if first and self._is_silent(first[0]):
            silent = [backlog for backlog in self._unfinished if self._is_silent(backlog)]
            if 2 * sum(len(backlog.in_flight) for backlog in silent) >= self._route.concurrency:
                return min((pair for pair in ready if pair[0] not in silent), key=_order, default=first)
        return first

    def _is_silent(self, backlog: Backlog) -> bool:
        """Since its oldest call in flight was sent, the route has replied, but not for this backlog."""
        return backlog.heard_at < next(iter(backlog.in_flight.values()), math.inf) < self.replied_at

    async def _prepare(self, backlog: Backlog, job: Job) -> Reservation | None:
        """Open the route, begin the job's record and reserve its cost. None if it cannot go now, or ever."""
        try:
            await self._sender.connect()
            if self._control.cause(self._name, backlog.model, backlog.settings):
                return None
            if job.pending is None:
                if job.canary:
                    job.ask = self._canaries.plan(job.ask)
                    self._recorder.add_run(job.ask.slot.run)
                job.pending = self._sender.pending(job.ask)
            return self._budget.reserve(job.ask)
        except RouteUnavailable as error:
            self._stops.unavailable(error)
        except CapReached as refusal:
            self._stops.capped(backlog, str(refusal))
        except OSError as error:
            self._recorder.disk_failed(error)
        return None

    async def _call(self, backlog: Backlog, job: Job, reservation: Reservation) -> None:
        assert job.pending
        deadline_s = self._route.deadline_s
        if job.canary and self._sender.base_url:  # a local model may have to load, or wait its turn
            deadline_s = min(deadline_s, max(CANARY_DEADLINE_S, self._route.outage_wait_s))
        backlog.sent(job, now := time.monotonic())
        self._pacer.start(now)
        try:
            reading = await self._sender.attempt(reservation, job.pending, deadline_s)
            self._take(backlog, job, reading, time.monotonic())
        except (Stopped, RouteUnavailable) as error:
            if isinstance(error, RouteUnavailable):
                self._stops.unavailable(error)
            backlog.put_back(job, time.monotonic())
        finally:
            backlog.in_flight.pop(job, None)
            self._pacer.end()
            self._control.wake()
        self._take_verdicts(backlog)

    def _take(self, backlog: Backlog, job: Job, reading: Reading, now: float) -> None:
        """Record an attempt, and tell the backlog what it showed."""
        assert job.pending
        is_final = reading.failure in (None, "simulated")  # a simulated error is made up for this very ask
        if is_final or job.canary:
            self._settle(job, reading)
        else:
            with suppress(Stopped):
                cause = f"the run ended before the next try, after: {reading.cause}"
                self._recorder.note(job.pending.record("unsent", cause))
        if reading.failure is None:
            self.replied_at, self._waited_in_vain = now, False
            self._pacer.answered()
            backlog.replied(job, now)
        elif is_final:
            backlog.ended(job, now)
        elif _stops_at_once(job, reading):
            self._stops.turned_away(backlog, reading)
            backlog.put_back(job, now)
        elif reading.verdict == "wait" and self._wait_out(backlog, job, reading, now):
            backlog.put_back(job, now)
        else:
            backlog.failed(job, reading, now)

    def _wait_out(self, backlog: Backlog, job: Job, reading: Reading, now: float) -> bool:
        """Slow the route for a rate limit. False if it counts as a failure instead, as it does past `max_wait_s`."""
        self.report.rate_limits += 1
        if 0 < self._route.max_wait_s < (asked_s := reading.retry_after_s or 0):
            self.report.outage = True
            self._stops.long_rate_limit(backlog, asked_s)
            return True
        job.limited_since, backlog.limited_since = min(job.limited_since, now), min(backlog.limited_since, now)
        patience_s = self._route.max_wait_s - (now - min(job.limited_since, backlog.limited_since))
        if patience_s <= 0:
            return False
        self._pacer.limited(now, min(backoff_s(job.rate_limits, reading.retry_after_s), patience_s))
        job.rate_limits += 1
        job.order += self._route.concurrency  # or an ask that is always limited would keep every other waiting
        return not job.canary

    def _take_verdicts(self, backlog: Backlog) -> None:
        """Settle the asks whose failure has proved to be their own, and stop a model that is given up."""
        while backlog.own_failures:
            job = backlog.own_failures.pop(0)
            assert job.failure
            self._settle(job, job.failure)
        if (reading := backlog.given_up) and backlog.pause:
            self.report.outage = True
            self._waited_in_vain |= self.replied_at < backlog.pause.began_at
            self._stops.outage(backlog, reading)

    def _settle(self, job: Job, reading: Reading) -> None:
        assert job.pending
        outcome: Outcome = "reply" if reading.verdict == "reply" else "error"
        written = self._recorder.write(job.pending.record(outcome, "" if outcome == "reply" else reading.cause))
        if written and not job.canary:
            self.unsettled.discard(job.ask.slot)
            self.report.replies += outcome == "reply"
            self.report.errors += outcome == "error"
            if outcome == "error":  # no other run would send its later turns either, unless it brings a reply
                self.unsettled.difference_update(later.ask.slot for later in self._waiting.failed(job.ask))
            elif self._waiting.is_awaited(job.ask):
                self._continue(job.ask, self._recorder.mask(without_reasoning(reading.text or "")))

    def _continue(self, ask: Ask, reply: str) -> None:
        """A conversation's next turn goes before any new one, so a run that is stopped leaves few of them half done."""
        for job in self._waiting.replied(ask, reply):
            (backlog := self._backlogs[settings_of(job.ask)]).add_first(job)
            if backlog not in self._unfinished:
                self._unfinished = [*self._unfinished, backlog]


def _order(pair: tuple[Backlog, Job]) -> int:
    return pair[1].order


def _stops_at_once(job: Job, reading: Reading) -> bool:
    """Whether a rejection is known not to be the ask's own. Any other waits for the evidence of later calls."""
    assert job.pending
    if job.canary:
        return reading.rejected
    is_stop = reading.verdict in ("stop_model", "stop_route")
    if job.ask.slot.role == "probe":  # a live check is there to show such trouble
        return is_stop or reading.failure in ("setting", "forbidden")
    return is_stop and job.pending.attempts[-1].status in NEVER_OF_A_PROMPT
