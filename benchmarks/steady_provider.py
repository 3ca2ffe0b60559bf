"""A simulated provider on loopback that answers every ask after a fixed delay, and times the asking."""

import asyncio
import json
import time
import zlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress


def one_word(request: dict) -> str:
    asked = f"{request['model']} {request['messages'][-1]['content']}"
    return "YES" if zlib.crc32(asked.encode()) % 3 else "NO"


class SteadyProvider:
    def __init__(self, latency_s: float, say: Callable[[dict], str]) -> None:
        self.latency_s = latency_s
        self.say = say
        self.url = ""
        self.requests = 0
        self.most_in_flight = 0
        self._in_flight = 0
        self._first = self._last = 0.0

    @property
    def asking_s(self) -> float:
        """From the first request's arrival to the last reply's departure."""
        return self._last - self._first

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                length = int(head.partition(b"content-length:")[2].partition(b"\r\n")[0])
                body = await self._answer(json.loads(await reader.readexactly(length)))
                writer.write(
                    b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n" % len(body)
                    + body
                )
        writer.close()

    async def _answer(self, request: dict) -> bytes:
        self._first = self._first or time.monotonic()
        self.requests += 1
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        await asyncio.sleep(self.latency_s)
        self._in_flight -= 1
        self._last = time.monotonic()
        message = {"role": "assistant", "content": self.say(request)}
        reply = {
            "id": f"reply-{self.requests}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": request["model"],
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
            "usage": {"prompt_tokens": 80, "completion_tokens": 2, "total_tokens": 82, "cost": 0.001},
        }
        return json.dumps(reply).encode()


@asynccontextmanager
async def steady_provider(latency_s: float, say: Callable[[dict], str] = one_word) -> AsyncIterator[SteadyProvider]:
    provider = SteadyProvider(latency_s, say)
    async with await asyncio.start_server(provider.serve, "127.0.0.1", 0, backlog=1024) as server:
        provider.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        yield provider
