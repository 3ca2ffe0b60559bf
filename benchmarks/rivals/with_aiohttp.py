"""The floor: a bare loop that keeps nothing. Arguments: the provider's address, asks, concurrency."""

import asyncio
import sys

import aiohttp


async def main(url: str, asks: int, concurrency: int) -> None:
    numbers = iter(range(asks))

    async def work(client: aiohttp.ClientSession) -> None:
        for number in numbers:
            body = {"model": "model-0", "messages": [{"role": "user", "content": f"Is {number} a lucky number?"}]}
            async with client.post(f"{url}/chat/completions", json=body) as response:
                await response.json()

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=concurrency)) as client:
        await asyncio.gather(*(work(client) for _ in range(concurrency)))


asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
