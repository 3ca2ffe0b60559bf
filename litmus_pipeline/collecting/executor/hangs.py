"""Telling a server that hangs from a model that is slow. Times are seconds on a monotonic clock."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress

from litmus_pipeline.record.types import Attempt

SHORTEST_HANG_S = 10.0


class HangWatch:
    """A server hangs if it answers neither the calls in flight nor a plain GET, which a busy server does at once."""

    def __init__(self, outage_wait_s: float) -> None:
        self._wait_s = max(outage_wait_s, SHORTEST_HANG_S)
        self._deadlines: set[asyncio.Timeout] = set()
        self._silent_since = 0.0

    async def call(self, sending: Awaitable[Attempt], deadline_s: float) -> Attempt:
        """Raises `TimeoutError` at the deadline, or at `cut_off`."""
        started = time.monotonic()
        if not self._deadlines:
            self._silent_since = started
        async with asyncio.timeout(deadline_s) as deadline:
            self._deadlines.add(deadline)
            try:
                attempt = await sending
            finally:
                self._deadlines.remove(deadline)
        self._silent_since = time.monotonic()
        # A server that does one thing at a time answers no GET while it works.
        self._wait_s = max(self._wait_s, 2 * (self._silent_since - started))
        return attempt

    async def until_hung(self, url: str) -> None:
        while True:
            since, half_s = self._silent_since, self._wait_s / 2
            left_s = since + half_s - time.monotonic() if self._deadlines else half_s
            if left_s > 0:
                await asyncio.sleep(left_s)
            elif not await _is_silent(url, half_s):
                self._silent_since = time.monotonic()
            elif self._deadlines and self._silent_since == since:
                return

    def cut_off(self) -> None:
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)


async def _is_silent(url: str, seconds: float) -> bool:
    """Any response or error is a sign of life, so the request needs no key."""
    import httpx

    from litmus_pipeline.routes.http import proxy_for

    try:
        async with asyncio.timeout(seconds), httpx.AsyncClient(proxy=proxy_for(url), trust_env=False) as client:
            with suppress(httpx.HTTPError):
                await client.get(url, timeout=None)
    except TimeoutError:
        return True
    return False
