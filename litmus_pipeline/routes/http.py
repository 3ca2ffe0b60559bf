"""One HTTP exchange, kept whole as an attempt."""

import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import lru_cache
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
import msgspec
from httpx_aiohttp import AiohttpTransport

from litmus_pipeline.record.types import Attempt, Json
from litmus_pipeline.routes.base import MAX_REPLY_BYTES, RouteUnavailable

CONNECT_S = 20
_TIMEOUTS = {"timeout": {"connect": CONNECT_S}}
# A model may think for minutes in silence, and routers on the way drop a connection that looks idle.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 60, "TCP_KEEPCNT": 5}  # the second on macOS
_parsed_url = lru_cache(maxsize=256)(httpx.URL)


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for an address. This machine's own servers never go through one."""
    parts = urlsplit(url)
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc):
        return None
    if not (proxy := getproxies().get(parts.scheme)):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    with suppress(httpx.InvalidURL):
        if (parsed := httpx.URL(proxy)).scheme in ("http", "https") and parsed.host:
            return proxy
    # The value may hold a password, so it is not repeated.
    variable = f"{parts.scheme.upper()}_PROXY"
    raise RouteUnavailable(f"{variable} does not name an HTTP proxy. Write it like http://HOST:PORT, or unset it.")


def client_for(url: str, timeout_s: float) -> httpx.Client:
    """For a request that is not an ask. It follows the same proxy rules."""
    return httpx.Client(timeout=timeout_s, proxy=proxy_for(url), trust_env=False, verify=httpx.create_ssl_context())


def _kept_alive(address: aiohttp.AddrInfoType) -> socket.socket:
    made = socket.socket(*address[:3])
    made.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEP_ALIVE.items():
        if hasattr(socket, name):
            made.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return made


@asynccontextmanager
async def connection(
    base: str, headers: dict[str, str], concurrency: int
) -> AsyncIterator[Callable[[str, Json], Awaitable[Attempt]]]:
    """Posts go straight to the transport: it keeps no cookies, and follows no redirect that could carry the key off."""
    sent = httpx.Headers(
        {"content-type": "application/json", "accept-encoding": "identity", "user-agent": "litmus", **headers}
    )
    proxy = proxy_for(base)
    connector = aiohttp.TCPConnector(
        limit=concurrency, keepalive_timeout=4, socket_factory=_kept_alive, ssl=httpx.create_ssl_context()
    )
    session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
    async with AiohttpTransport(client=session, proxy=httpx.Proxy(proxy) if proxy else None) as transport:

        async def exchange(url: str, body: Json) -> Attempt:
            # Given a stream, httpx does not work out Host and Content-Length, which the transport adds anyway.
            stream = httpx.ByteStream(msgspec.json.encode(body))
            request = httpx.Request("POST", _parsed_url(url), headers=sent, stream=stream, extensions=_TIMEOUTS)
            request.read()
            return await _attempt(transport, request)

        yield exchange


async def _attempt(transport: httpx.AsyncBaseTransport, request: httpx.Request) -> Attempt:
    attempt, received = Attempt(), bytearray()
    try:
        response = await transport.handle_async_request(request)
        try:
            attempt.status = response.status_code
            attempt.headers = dict(response.headers.items())
            assert isinstance(response.stream, httpx.AsyncByteStream)
            # A server may compress all the same. Any other body needs no decoder.
            async for chunk in response.aiter_bytes() if "content-encoding" in attempt.headers else response.stream:
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    attempt.fault = "too_large"
                    return attempt
        finally:
            await response.aclose()
    except (httpx.HTTPError, aiohttp.ClientError, OSError) as error:
        # The transport reports a broken connection and one that was never made alike, so the cause decides.
        never_made = aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError
        attempt.fault = "unreachable" if isinstance(error.__cause__ or error, never_made) else "connection"
    attempt.body = received.decode("utf-8-sig", "replace")
    return attempt
