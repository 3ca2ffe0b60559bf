"""What has been stopped and why, and waiting in a way that a stop cuts short."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress

# Other processes cannot wake us, so a wait for their calls to settle looks again this often.
POLL_S = 0.05


class Stopped(Exception):
    """An attempt was not sent. `Control` has been told why."""


class Control:
    def __init__(self) -> None:
        self.messages: list[str] = []
        self._causes: dict[tuple[str, Hashable], str] = {}
        self._changed = asyncio.Event()

    def stop(self, cause: str, message: str, *, route: str = "", part: Hashable = "") -> None:
        """Stop everything, a route, or a `part` of one: a model, or a model's asks with certain settings.

        `cause` is for records, and `message` for the user.
        """
        if (route, part) not in self._causes:
            self._causes[route, part] = cause
            self.messages.append(message)

    def cause(self, route: str, model: str, settings: Hashable) -> str | None:
        """Why a model's asks with these settings have been stopped, if they have."""
        if not self._causes:
            return None
        scopes = ((route, settings), (route, model), (route, ""), ("", ""))
        return next((self._causes[scope] for scope in scopes if scope in self._causes), None)

    def wake(self) -> None:
        """End every nap."""
        self._changed.set()
        self._changed.clear()

    async def nap(self, seconds: float = POLL_S) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(min(seconds, POLL_S)):
                await self._changed.wait()
