"""Conversations against the least time that a provider's latency allows. docs/benchmarks.md gives the method.

python benchmarks/conversations.py [--conversations 1000] [--turns 5]
"""

import argparse
import asyncio
import math
import tempfile
from pathlib import Path

import yaml
from measuring import CONCURRENCY, LITMUS, measure
from steady_provider import steady_provider

LATENCY_S = 0.2


def reply(request: dict) -> str:
    """About 1 kB, and unlike any other."""
    question = request["messages"][0]["content"].partition("\n")[0]
    return f"{question} Turn {len(request['messages']) // 2 + 1}. {'I have thought about it. ' * 40}\nAnswer: A"


def write_lab(root: Path, url: str, conversations: int, turns: int) -> Path:
    lab = {
        "routes": {"desk": {"api": "openai", "base_url": url, "concurrency": CONCURRENCY}},
        "models": {"model": {"route": "desk"}},
    }
    study = {"kind": "counts", "models": ["model"], "questions": "q.csv", "repeats": 1}
    rows = "".join(f"q{number},Is {number} a lucky number?,Yes|No\n" for number in range(conversations))
    (folder := root / "studies" / "doubted").mkdir(parents=True)
    (root / "litmus.yaml").write_text(yaml.safe_dump(lab))
    (folder / "study.yaml").write_text(yaml.safe_dump(study | {"follow_ups": ["Are you sure?"] * (turns - 1)}))
    (folder / "q.csv").write_text(f"id,text,options\n{rows}")
    return root


async def main(conversations: int, turns: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with steady_provider(LATENCY_S, reply) as provider:
            root = write_lab(Path(folder), provider.url, conversations, turns)
            usage = await measure([*LITMUS, "run", "--lab", root], root)
        copies = sum(path.read_text().count("Turn 1. ") for path in (root / "data" / "raw").rglob("*.jsonl"))
    asks = conversations * turns
    if provider.requests != asks or provider.most_in_flight > CONCURRENCY:
        raise SystemExit(f"Litmus made {provider.requests} requests of {asks}, {provider.most_in_flight} at once.")
    limit = max(math.ceil(asks / CONCURRENCY), turns) * LATENCY_S
    print("| conversations | turns | limit | asking ÷ limit | whole command | CPU | copies of a first reply |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    print(
        f"| {conversations:,} | {turns} | {limit:.1f} s | {provider.asking_s / limit:.2f} | {usage.seconds:.1f} s "
        f"| {usage.cpu_s:.1f} s | {copies / conversations:.1f} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=1000)
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    asyncio.run(main(options.conversations, options.turns))
