"""One HTTP exchange, kept whole as an attempt."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import lru_cache
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
import msgspec
from httpx_aiohttp import AiohttpTransport

from litmus_pipeline.record.types import Attempt, Json
from litmus_pipeline.routes.base import MAX_REPLY_BYTES

_parsed_url = lru_cache(maxsize=256)(httpx.URL)


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for an address. This machine's own servers never go through one."""
    parts = urlsplit(url)
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc):
        return None
    return getproxies().get(parts.scheme)


@asynccontextmanager
async def connection(
    base: str, headers: dict[str, str], concurrency: int
) -> AsyncIterator[Callable[[str, Json], Awaitable[Attempt]]]:
    """Posts go straight to the transport: it keeps no cookies, and follows no redirect that could carry the key off."""
    sent = httpx.Headers(
        {"content-type": "application/json", "accept-encoding": "identity", "user-agent": "litmus", **headers}
    )
    proxy = proxy_for(base)
    limits = httpx.Limits(max_connections=concurrency, keepalive_expiry=4)
    async with AiohttpTransport(limits=limits, proxy=httpx.Proxy(proxy) if proxy else None) as transport:

        async def exchange(url: str, body: Json) -> Attempt:
            request = httpx.Request("POST", _parsed_url(url), headers=sent, content=msgspec.json.encode(body))
            return await _attempt(transport, request)

        yield exchange


async def _attempt(transport: httpx.AsyncBaseTransport, request: httpx.Request) -> Attempt:
    attempt, received = Attempt(), bytearray()
    try:
        response = await transport.handle_async_request(request)
        try:
            attempt.status = response.status_code
            attempt.headers = dict(response.headers.items())
            async for chunk in response.aiter_bytes():
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    attempt.fault = "too_large"
                    return attempt
        finally:
            await response.aclose()
    except (httpx.HTTPError, aiohttp.ClientError, OSError):
        attempt.fault = "connection"
    attempt.body = received.decode("utf-8-sig", "replace")
    return attempt
