"""The `local` API: OpenAI's protocol, spoken to servers that start as their models are first asked."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from types import MappingProxyType

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.routes.base import Send
from litmus_pipeline.routes.local.server import CONTEXT_TOKENS, MOST_OUTPUT_TOKENS, Server
from litmus_pipeline.routes.local.weights import fetch
from litmus_pipeline.routes.openai import OpenAi

_TEMPLATE_TOKENS = 64  # for each message: a chat template may add a system prompt of its own
_MODEL_ID = re.compile(r"~?/.+|\w[\w.-]*/\w[\w.-]*((?<!\.gguf)|/.+\.gguf)")


class Local(OpenAi):
    key_env = None
    route_settings = ()
    model_settings = ("extra",)
    route_defaults = MappingProxyType({"concurrency": 4, "deadline_s": 3600})
    free = True
    one_process = True
    sends_pictures = False

    def may_batch(self, route: Route) -> bool:
        return False

    def check_model(self, model: Member) -> None:
        if not _MODEL_ID.fullmatch(model.id):
            forms = "OWNER/NAME or OWNER/NAME/FILE.gguf on Hugging Face, or a path that starts with / or ~/"
            raise BadSetting(f"a local model's `id` is {forms}.", "id")

    def takes_temperature(self, route: Route, model: Member) -> bool:
        return True

    def settings(self, route: Route, model: Member, ask: Ask) -> Json:
        return {"max_tokens": ask.max_tokens}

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
        self._working: list[tuple[str, int]] = []  # each call in flight: its model, and the context it may fill

    async def send(self, ask: Ask, request: Json) -> Attempt:
        model = request["model"]
        call = (model, _most_tokens(request))
        async with self._turn:
            await self._turn.wait_for(lambda: self._has_room(*call))
            if model not in self._senders:
                self._senders[model] = await self._stack.enter_async_context(_serving(model, self._slots))
            self._working.append(call)
        try:
            start = time.monotonic()
            attempt = await self._senders[model](ask, request)
            attempt.seconds = round(time.monotonic() - start, 3)  # loading and waiting are not the model's latency
            return attempt
        finally:
            self._working.remove(call)
            async with self._turn:
                self._turn.notify_all()

    def _has_room(self, model: str, tokens: int) -> bool:
        """Calls share one context, and overflowing it would fail asks that fit on their own."""
        if not self._working:
            return True
        return self._working[0][0] == model and tokens + sum(held for _, held in self._working) <= CONTEXT_TOKENS


def _most_tokens(request: Json) -> int:
    """No token is shorter than a byte."""
    given = sum(len(message["content"].encode()) + _TEMPLATE_TOKENS for message in request["messages"])
    return given + int(request.get("max_tokens", MOST_OUTPUT_TOKENS))


@asynccontextmanager
async def _serving(model_id: str, slots: int) -> AsyncIterator[Send]:
    server = await asyncio.to_thread(lambda: Server(fetch(model_id), slots))
    route = Route(api="openai", base_url=server.url, concurrency=slots)
    async with OpenAi().connect(route, server.key) as send:
        yield send
