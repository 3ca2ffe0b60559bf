"""What has been stopped and why, and waiting in a way that a stop cuts short."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from litmus_pipeline.record.types import Slot

# Other processes cannot wake us, so a wait for their calls to settle looks again this often.
POLL_S = 0.05


class Stopped(Exception):
    """An ask goes no further. The message is the cause that its record keeps."""


class Control:
    def __init__(self) -> None:
        self.messages: list[str] = []
        self._causes: dict[tuple[str, str], str] = {}
        self._changed = asyncio.Event()

    def stop(self, cause: str, message: str, *, route: str = "", model: str = "") -> None:
        """Stop a model, a route, or with neither everything. `cause` is for records, `message` for the user."""
        if (route, model) not in self._causes:
            self._causes[route, model] = cause
            self.messages.append(message)

    def check(self, slot: Slot) -> None:
        if self._causes:
            for scope in ((slot.route, slot.model), (slot.route, ""), ("", "")):
                if scope in self._causes:
                    raise Stopped(self._causes[scope])

    def wake(self) -> None:
        """Have every waiting ask look again."""
        self._changed.set()
        self._changed.clear()

    async def nap(self, seconds: float = POLL_S) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(min(seconds, POLL_S)):
                await self._changed.wait()

    async def wait(self, slot: Slot, wait_s: Callable[[float], float]) -> None:
        """Return once `wait_s(now)` is no longer positive, or raise `Stopped`."""
        self.check(slot)
        while (seconds := wait_s(time.monotonic())) > 0:
            await self.nap(seconds)
            self.check(slot)
