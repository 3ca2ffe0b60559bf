"""The `local` API: OpenAI's protocol, spoken to servers that start as their models are first asked."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from litmus_pipeline.config.models import Route
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.routes.base import Send
from litmus_pipeline.routes.local.server import Server
from litmus_pipeline.routes.local.weights import fetch
from litmus_pipeline.routes.openai import OpenAi


class Local(OpenAi):
    @asynccontextmanager
    async def connect(self, route: Route, key: str | None) -> AsyncIterator[Send]:
        async with AsyncExitStack() as stack:
            yield _Servers(route.concurrency, stack).send


class _Servers:
    """One model computes at a time: its calls are batched, while two models would fight over the cores."""

    def __init__(self, slots: int, stack: AsyncExitStack) -> None:
        self._slots = slots
        self._stack = stack
        self._senders: dict[str, Send] = {}
        self._turn = asyncio.Condition()
        self._working: list[str] = []  # the model of each call in flight

    async def send(self, ask: Ask, request: Json) -> Attempt:
        model = request["model"]
        async with self._turn:
            await self._turn.wait_for(lambda: model in self._working or not self._working)
            if model not in self._senders:
                self._senders[model] = await self._stack.enter_async_context(_serving(model, self._slots))
            self._working.append(model)
        try:
            start = time.monotonic()
            attempt = await self._senders[model](ask, request)
            attempt.seconds = round(time.monotonic() - start, 3)  # loading and waiting are not the model's latency
            return attempt
        finally:
            self._working.remove(model)
            async with self._turn:
                self._turn.notify_all()


@asynccontextmanager
async def _serving(model_id: str, slots: int) -> AsyncIterator[Send]:
    server = await asyncio.to_thread(lambda: Server(fetch(model_id), slots))
    route = Route(api="openai", base_url=server.url, concurrency=slots)
    async with OpenAi().connect(route, server.key) as send:
        yield send
