"""An API that takes one JSON request over HTTP for each ask."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.routes import known_models
from litmus_pipeline.routes.api import Api
from litmus_pipeline.routes.base import RouteUnavailable, Send
from litmus_pipeline.routes.failures import http_failure


class HostedApi(Api):
    default_url: str
    sends_pictures = False
    """True when `request` sends a message's pictures."""
    route_settings: Collection[str] = ("base_url", "key_env")
    model_settings: Collection[str] = ("extra", "reasoning_effort")

    @abstractmethod
    def url(self, base: str, request: Json) -> str:
        """Where a request is posted."""

    @abstractmethod
    def headers(self, key: str | None) -> dict[str, str]:
        """The headers that carry the key, and any others that the protocol demands."""

    @abstractmethod
    def failure_in_reply(self, body: Json) -> str | None:
        """The category of failure of a 200 that has no error object."""

    def failure(self, attempt: Attempt, body: Json) -> str | None:
        return http_failure(attempt.status or 200, attempt.headers, body) or self.failure_in_reply(body)

    def cut_the_prompt(self, ask: Ask, attempt: Attempt) -> bool:
        """Whether a reply shows that the server read only part of the prompt, and so answered another question."""
        return False

    def takes_temperature(self, route: Route, model: Member) -> bool:
        return known_models.takes_temperature(model.id, model.reasoning_effort)

    def takes_pictures(self, route: Route, model: Member) -> bool:
        return self.sends_pictures and known_models.takes_pictures(model.id)

    def checked_headers(self, route: Route, key: str | None) -> dict[str, str]:
        if key and not (key.isascii() and key.isprintable()):
            raise RouteUnavailable(f"the key in {route.key_env} holds a character that no key has. Paste it again.")
        return self.headers(key)

    def tier_headers(self, route: Route) -> dict[str, str]:
        """Any headers that the route's service tier needs."""
        return {}

    def host(self, route: Route) -> str:
        return urlsplit(self.base(route)).hostname or ""

    def base(self, route: Route) -> str:
        return (route.base_url or self.default_url).rstrip("/")

    @asynccontextmanager
    async def connect(self, route: Route, key: str | None) -> AsyncIterator[Send]:
        from litmus_pipeline.routes.http import connection

        base, headers = self.base(route), self.checked_headers(route, key) | self.tier_headers(route)
        async with connection(base, headers, route.concurrency) as exchange:

            async def send(ask: Ask, request: Json) -> Attempt:
                attempt = await exchange(self.url(base, request), request)
                if not attempt.fault and self.cut_the_prompt(ask, attempt):
                    attempt.fault = "prompt_cut"
                return attempt

            yield send
