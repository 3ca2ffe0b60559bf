"""How fast one route may be asked. Times are seconds on a monotonic clock."""

import math

from litmus_pipeline.config.models import Route

FIRST_BACKOFF_S = 0.5
LONGEST_BACKOFF_S = 60.0


def backoff_s(limited: int, retry_after_s: float | None) -> float:
    """The wait after an ask's rate limit, when it has met `limited` others before."""
    doubled = FIRST_BACKOFF_S * 2.0 ** min(limited, 16)
    if retry_after_s is None:
        return min(doubled, LONGEST_BACKOFF_S)
    # A provider that keeps saying "retry at once" must not be hammered.
    return max(retry_after_s, min(doubled / 50, LONGEST_BACKOFF_S))


class Pacer:
    """A rate limit pauses the route and halves its calls in flight; each answer then gives one back."""

    def __init__(self, route: Route) -> None:
        self._most = route.concurrency
        self._allowed = route.concurrency
        self._gap_s = 60 / route.requests_per_minute if route.requests_per_minute else 0.0
        self._in_flight = 0
        self._next_start = -math.inf

    def wait_s(self, now: float) -> float:
        """How long until the next request may start; infinite while it must wait for another to end."""
        return math.inf if self._in_flight >= self._allowed else self._next_start - now

    def start(self, now: float) -> None:
        self._in_flight += 1
        self._next_start = max(self._next_start, now + self._gap_s)

    def end(self) -> None:
        self._in_flight -= 1

    def answered(self) -> None:
        self._allowed = min(self._most, self._allowed + 1)

    def limited(self, now: float, wait_s: float) -> None:
        self._allowed = max(1, self._allowed // 2)
        self._next_start = max(self._next_start, now + wait_s)
