"""Which of a model's asks goes next, and whether a failure was the ask's own or an outage's.

A response that is not a model's reply is held, whatever it says, until a call that was sent after it gets a reply.
Only then does it count against the ask, as an error or a refusal. A streak of failures pauses the model, and one
probe goes at a time until there is a reply or the wait is over.

This does no input or output. Times are seconds on a monotonic clock.
"""

import math
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from operator import attrgetter

import msgspec

from litmus_pipeline.collecting.executor.canaries import canary_for
from litmus_pipeline.collecting.executor.pending import PendingRecord
from litmus_pipeline.record.types import Ask
from litmus_pipeline.routes.base import Reading

RETRY_PAUSE_S = 0.25
LONGEST_PROBE_GAP_S = 15.0
# A streak is this many calls, sent one after another, that all failed. Time-outs are slow and may be charged,
# and a failed connection is never an ask's fault, so some failures count as several.
STREAK = 4
WEIGHTS = {"unreachable": STREAK, "timeout": 2}
# A rejection's weight halves whenever a streak of them proves to be the asks' own, so that a study whose every
# question is blocked pays for few canaries.
FIRST_REJECTION_WEIGHT, LEAST_REJECTION_WEIGHT = 2.0, 1 / 16
EARLY_CANARIES = 2
# So that a server which comes and goes cannot keep one ask going for ever.
MOST_EXCUSES = 5


def settings_of(ask: Ask) -> Hashable:
    """A reply vouches only for asks that share these: a model may reject one study's temperature and not another's."""
    schema = ask.schema and msgspec.json.encode(ask.schema)
    return ask.slot.model, ask.temperature, ask.max_tokens, schema, ask.system is None


@dataclass(slots=True, eq=False)
class Job:
    """An ask, and how its tries have gone."""

    ask: Ask
    order: int
    failed_before: bool = False  # in an earlier command
    canary: bool = False
    pending: PendingRecord | None = None
    number: int = 0  # of its latest call, among the backlog's
    not_before: float = -math.inf
    failure: Reading | None = None  # the latest
    failed_after: int = 0  # how many calls had been sent when that came back
    failures: int = 0
    tries_used: int = 0
    excuses: int = 0  # how often it has had a try back
    rate_limits: int = 0
    limited_since: float = math.inf

    @property
    def question(self) -> tuple[str, str]:
        return self.ask.slot.study, self.ask.slot.item

    @property
    def rejected(self) -> bool:
        return self.failure is not None and self.failure.rejected


@dataclass(slots=True)
class Pause:
    streak: bool  # of several asks; if not, one keeps failing, or nothing is left to send
    failure: Reading  # the latest
    after: int  # how many calls had been sent when it began
    began_at: float
    next_probe_at: float
    ends_at: float
    probe: Job | None = None  # chosen, or in flight
    probe_is_last: bool = False
    extended: bool = False  # by one probe, past its end
    failed_probes: int = 0
    rejected_probes: int = 0
    canaries: int = 0


@dataclass(slots=True, eq=False)
class Backlog:
    """The unsettled asks of one model with the same settings. `outage_wait_s()` is how long a new pause may last."""

    model: str
    outage_wait_s: Callable[[], float]
    settings: Hashable = ""
    retries: int = 1
    in_flight: dict[Job, float] = field(default_factory=dict)  # with when each was sent, oldest first
    pause: Pause | None = None
    own_failures: list[Job] = field(default_factory=list)  # shown to have failed on their own, for the caller to take
    given_up: Reading | None = None  # the failure that ended the waiting
    heard_at: float = -math.inf
    limited_since: float = math.inf
    _untried: deque[Job] = field(default_factory=deque)
    _retries: list[Job] = field(default_factory=list)
    _held: list[Job] = field(default_factory=list)
    _sent: int = 0
    _failed_calls: dict[int, float] = field(default_factory=dict)  # by number: the weight
    _outage_until: int = 0  # the last call that was sent before an outage was known to be over
    _rejection_weight: float = FIRST_REJECTION_WEIGHT

    def add(self, job: Job) -> None:
        self._untried.append(job)

    def add_first(self, job: Job) -> None:
        self._untried.appendleft(job)

    @property
    def finished(self) -> bool:
        return not (self._untried or self._retries or self._held or self.in_flight)

    def abandon(self) -> list[Job]:
        """Remove and return the jobs that are not in flight."""
        jobs = [*self._held, *self._retries, *self._untried]
        self._held, self._retries, self._untried, self.pause = [], [], deque(), None
        return jobs

    def next(self, now: float) -> Job | None:
        """The job that may be sent now. It stays in the backlog until `sent`."""
        if self.pause:
            return self._next_probe(self.pause, now)
        if self._untried and not self._retries:
            return self._untried[0]
        ready = [job for job in self._retries or self._first_retries() if job.not_before <= now]
        if self._untried:
            ready.append(self._untried[0])
        return min(ready, key=attrgetter("order"), default=None)

    def sent(self, job: Job, now: float) -> None:
        if not job.canary:
            (self._untried if not job.number else self._held if job in self._held else self._retries).remove(job)
        self._sent += 1
        job.number, self.in_flight[job] = self._sent, now

    def replied(self, job: Job, now: float) -> None:
        self.limited_since = math.inf
        if self.pause and job.number > self.pause.after:
            self._resume(self.pause)
        probe = self.pause.probe if self.pause else None
        own_faults = [each for each in self._held if each.failed_after < job.number and each is not probe]
        for each in own_faults:
            self._held.remove(each)
            self._count_failure(each)
        self.ended(job, now)

    def failed(self, job: Job, reading: Reading, now: float) -> None:
        job.failure, job.failed_after = reading, self._sent
        job.failures += 1
        job.not_before = now + max(RETRY_PAUSE_S, min(reading.retry_after_s or 0, self.outage_wait_s()))
        if self.pause and job is self.pause.probe:
            self._probe_failed(self.pause, job, reading, now)
        if job.canary:
            pass
        elif job.ask.slot.role == "probe":  # a live check counts against no model, and is not worth a wait
            self._count_failure(job)
        elif job.number <= self._outage_until:
            self._retries.append(job)
        else:
            self._held.append(job)
            if not self.pause and self._ends_streak(job.number, reading):
                self._begin_pause(job, now, streak=len(self._held) > 1)
        self.ended(job, now)

    def put_back(self, job: Job, now: float) -> None:
        """For a call that says nothing of the ask or of an outage, such as one that met a rate limit."""
        if not job.canary:
            self._retries.append(job)
        self.ended(job, now)

    def ended(self, job: Job, now: float) -> None:
        """A call is no longer in flight."""
        del self.in_flight[job]
        self.heard_at = now
        if self.pause and job is self.pause.probe:
            self.pause.probe = None
        if self.finished:
            self.pause = None
        elif not (self.pause or self._untried or self._retries or self.in_flight or self._first_retries()):
            self._begin_pause(self._held[-1], now, streak=False)  # no other call is left to give evidence

    def _first_retries(self) -> list[Job]:
        """When no other call will show whether the model works, an ask's first failure is simply retried."""
        newest = max((job.number for job in self.in_flight), default=0) if self._held else 0
        return [job for job in self._held if job.failures == 1 and not job.rejected and job.failed_after >= newest]

    def _count_failure(self, job: Job) -> None:
        assert job.failure
        job.tries_used += 1
        (self._retries if job.failure.may_pass and job.tries_used <= self.retries else self.own_failures).append(job)

    def _ends_streak(self, number: int, reading: Reading) -> bool:
        """Calls are taken in the order of sending, since failures often come back sooner than replies."""
        weight = self._rejection_weight if reading.rejected else WEIGHTS.get(reading.failure or "", 1)
        self._failed_calls[number] = weight
        for step in (-1, 1):
            neighbour = number + step
            while neighbour in self._failed_calls and weight < STREAK:
                weight += self._failed_calls[neighbour]
                neighbour += step
        return weight >= STREAK

    def _begin_pause(self, job: Job, now: float, *, streak: bool) -> None:
        assert job.failure
        first_probe_at = now if job.rejected else job.not_before
        self.pause = Pause(streak, job.failure, self._sent, now, first_probe_at, now + self.outage_wait_s())

    def _resume(self, pause: Pause) -> None:
        """A streak whose first probe is answered may be a short outage or a row of bad prompts: it is excused once."""
        self.pause = None
        self._failed_calls.clear()
        outage = pause.failed_probes > 0
        if outage:
            self._outage_until = self._sent
        elif pause.failure.rejected:
            self._rejection_weight = max(self._rejection_weight / 2, LEAST_REJECTION_WEIGHT)
        for job in list(self._held):
            assert job.failure
            allowed = MOST_EXCUSES if outage else int(pause.streak and not job.rejected)
            if job.excuses < allowed or job.failure.failure == "unreachable":
                job.excuses += 1
                self._held.remove(job)
                self._retries.append(job)

    def _next_probe(self, pause: Pause, now: float) -> Job | None:
        if pause.probe is None and now >= pause.next_probe_at and (self._held or self._retries or self._untried):
            pause.probe_is_last = now >= pause.ends_at
            pause.probe = self._choose_probe(pause)
            pause.canaries += pause.probe.canary
        return None if pause.probe in self.in_flight else pause.probe

    def _choose_probe(self, pause: Pause) -> Job:
        """An ask is the best probe, as its reply is wanted anyway; but one that has failed may fail on its own."""
        tried = self._held + self._retries
        least_tried = min(tried, key=attrgetter("failures")) if tried else self._untried[0]
        failure = pause.failure.failure
        if failure == "unreachable":
            return least_tried
        if failure == "timeout" or pause.rejected_probes:
            return Job(canary_for(least_tried.ask), least_tried.order, canary=True)
        suspect = {job.question for job in tried}
        if others := [job for job in self._untried if not job.failed_before and job.question not in suspect]:
            # Steps of the golden ratio spread the probes over the backlog, for neighbouring prompts tend to be alike.
            return others[int((pause.failed_probes + 1) * 0.618 % 1 * len(others))]
        if least_tried.failures == 1 and not (pause.failed_probes or pause.probe_is_last or least_tried.rejected):
            return least_tried  # its ordinary retry
        if pause.canaries < EARLY_CANARIES or pause.probe_is_last or pause.failure.rejected:
            return Job(canary_for(least_tried.ask), least_tried.order, canary=True)
        return least_tried

    def _probe_failed(self, pause: Pause, job: Job, reading: Reading, now: float) -> None:
        changed, pause.failure = reading.failure != pause.failure.failure, reading
        if job.rejected:
            pause.rejected_probes += 1
            return
        pause.failed_probes += 1
        gap_s = min(RETRY_PAUSE_S * 2.0 ** min(pause.failed_probes, 16), LONGEST_PROBE_GAP_S)
        pause.next_probe_at = min(max(now + gap_s, job.not_before), pause.ends_at)
        if now >= pause.ends_at if job.canary else pause.probe_is_last:
            if changed and not (job.canary or pause.extended):
                pause.extended = True  # the model may be back, and this ask one that fails on its own
            else:
                self.given_up = reading
