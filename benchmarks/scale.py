"""How Litmus grows with its history. docs/benchmarks.md gives the method.

python benchmarks/scale.py [--calls 14000 100000 1000000] [--keep DIR]
"""

import argparse
import asyncio
import json
import random
import tempfile
from datetime import timedelta
from pathlib import Path

from measuring import LITMUS, Usage, measure, write_ledger
from msgspec.structs import replace
from steady_provider import steady_provider

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.record import segments
from litmus_pipeline.record.types import Record

ASKS_A_DAY = 2000
LATENCY_S = 0.2
FLIP_RATE = 0.02  # of the replies to one question in five


def write_history(root: Path, sample: Path, days: int) -> None:
    """Repeat one day that was really asked over `days` past days, with some answers flipped."""
    collect(open_lab(sample))
    asked = open_lab(sample).archive
    (run,) = asked.runs.values()
    records = [record for sealed in asked.segments[run.id] for record in asked.originals(sealed)]
    archive, chance = open_lab(root).archive, random.Random(0)
    archive.append(*(archive.store_config(name, asked.config(its[-1].sha256)) for name, its in asked.configs.items()))
    for ago in (timedelta(days=number) for number in range(days, 0, -1)):
        past = replace(run, id=archive.next_run_id(run.study, run.day - ago), day=run.day - ago)
        moved = [_moved(record, past.id, ago, chance) for record in records]
        plan = archive.store_plan(past.id, [record.slot for record in moved])
        archive.append(past, *plan, *segments.store(archive, past.id, moved))


def _moved(record: Record, run: str, ago: timedelta, chance: random.Random) -> Record:
    (attempt,) = record.attempts
    body = attempt.body
    if record.slot.item[-1] in "05" and chance.random() < FLIP_RATE:
        body = body.replace('"YES"', '"NO"') if '"YES"' in body else body.replace('"NO"', '"YES"')
    return replace(
        record, slot=replace(record.slot, run=run), attempts=[replace(attempt, at=attempt.at - ago, body=body)]
    )


def _cell(usage: Usage) -> str:
    return f"{usage.seconds:.0f} s, {usage.peak_mb:,.0f} MB"


async def main(sizes: list[int], folder: Path) -> None:
    print("| calls of history | `publish --full` | a day's `run` | `verify` | site | largest page | largest file |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for calls in sizes:
        async with steady_provider(LATENCY_S) as provider:
            root, sample = (
                write_ledger(folder / f"{name}-{calls}", provider.url, ASKS_A_DAY) for name in ("lab", "day")
            )
            await asyncio.to_thread(write_history, root, sample, calls // ASKS_A_DAY)
            full = await measure([*LITMUS, "publish", "--full"], root)
            day = await measure([*LITMUS, "run"], root)
        if provider.requests != 2 * ASKS_A_DAY:
            raise SystemExit(f"The day's run made {provider.requests - ASKS_A_DAY} requests of {ASKS_A_DAY}.")
        verified = await measure([*LITMUS, "verify", "site"], root)
        files = {name: (root / "site" / name).stat().st_size / 1e6 for name in _listed(root / "site")}
        page = max(size for name, size in files.items() if name.endswith(".html"))
        print(
            f"| {calls:,} | {_cell(full)} | {_cell(day)} | {_cell(verified)} "
            f"| {sum(files.values()):,.0f} MB | {page:.2f} MB | {max(files.values()):.0f} MB |",
            flush=True,
        )


def _listed(site: Path) -> list[str]:
    return list(json.loads((site / "manifest.json").read_bytes())["files"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", nargs="+", type=int, default=[7 * ASKS_A_DAY, 100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the labs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(options.calls, (options.keep or Path(scratch)).resolve()))
