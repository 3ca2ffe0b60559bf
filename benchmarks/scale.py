"""How Litmus grows with its history, and with long replies. docs/benchmarks.md gives the method.

python benchmarks/scale.py [--calls 14000 1000000] [--replies 1280 12800] [--keep DIR] [--no-verify]
"""

import argparse
import asyncio
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from large_labs import JUDGES, Talker, write_history, write_rubric
from measuring import LITMUS, Usage, measure, write_ledger
from steady_provider import steady_provider

from litmus_pipeline.common.files import sha256_of_file
from litmus_pipeline.studies.loading import open_settings

ASKS_A_DAY = 2000
LATENCY_S = 0.2
RUBRIC_LATENCY_S = 0.02  # so that its 76,800 calls measure Litmus, and not the waiting


class File(NamedTuple):
    size: int
    sha256: str


Site = dict[Path, File]


class Day(NamedTuple):
    """A ledger's publishing, its next day's run, and its site before and after that."""

    calls: int
    published: Usage
    run: Usage
    verified: Usage | None
    before: Site
    after: Site


async def ledger_day(root: Path, calls: int, verify: bool) -> Day:
    """A lab that is already there is used again. If it has asked today, it asks the day a second time."""
    async with steady_provider(LATENCY_S) as provider:
        is_new = not root.exists()
        write_ledger(root, provider.url, ASKS_A_DAY)
        if is_new:
            with tempfile.TemporaryDirectory() as scratch:
                sample = write_ledger(Path(scratch), provider.url, ASKS_A_DAY)
                await asyncio.to_thread(write_history, root, sample, calls // ASKS_A_DAY)
        published = await measure([*LITMUS, "publish", "--full"], root)
        lab, before, earlier = open_settings(root), _site(root), provider.requests
        again = ["--again"] if any(run.day == lab.today() for run in lab.archive.runs.values()) else []
        run = await measure([*LITMUS, "run", *again], root)
    if provider.requests - earlier != ASKS_A_DAY:
        raise SystemExit(f"The day's run made {provider.requests - earlier} requests of {ASKS_A_DAY}.")
    verified = await measure([*LITMUS, "verify", "site"], root) if verify else None
    return Day(len(lab.archive.runs) * ASKS_A_DAY, published, run, verified, before, _site(root))


async def ledgers(sizes: list[int], folder: Path, verify: bool) -> None:
    _heading("calls of history", "a day's `run`", "CPU", "memory", "÷ the first", "`publish --full`", "`verify`")
    days: list[Day] = []
    for calls in sizes:
        days.append(day := await ledger_day(folder / f"ledger-{calls}", calls, verify))
        ratio = f"{day.run.seconds / days[0].run.seconds:.2f}"
        _row(f"{day.calls:,}", *_usage(day.run), ratio, _brief(day.published), _brief(day.verified))
    _heading("calls of history", *_SIZES, "one more call", "rewritten by a day", "in files")
    for day in days:
        # Against the first lab where there is one, since a single day may start or finish a month's files.
        smaller, more = (day.before, ASKS_A_DAY) if day is days[0] else (days[0].after, day.calls - days[0].calls)
        written = [file.size for path, file in day.after.items() if day.before.get(path) != file]
        each = f"{(_bytes(day.after) - _bytes(smaller)) / more:,.0f} B"
        _row(f"{day.calls:,}", *_sizes(day.after), each, _mb(sum(written)), f"{len(written):,}")


async def rubrics(sizes: list[int], folder: Path) -> None:
    _heading("rubric replies", "their text", "`run`", "CPU", "memory", *_SIZES, "a reply with its votes")
    for replies in sizes:
        shutil.rmtree(root := folder / f"rubric-{replies}", ignore_errors=True)
        async with steady_provider(RUBRIC_LATENCY_S, talker := Talker()) as provider:
            run = await measure([*LITMUS, "run"], write_rubric(root, provider.url, replies))
        if provider.requests != replies * (1 + JUDGES):
            raise SystemExit(f"The rubric study made {provider.requests} requests of {replies * (1 + JUDGES)}.")
        site = _site(root)
        _row(f"{replies:,}", _mb(talker.reply_bytes), *_usage(run), *_sizes(site), f"{_bytes(site) / replies:,.0f} B")


def _site(root: Path) -> Site:
    return {
        path: File(path.stat().st_size, sha256_of_file(path)) for path in (root / "site").rglob("*") if path.is_file()
    }


def _bytes(site: Site) -> int:
    return sum(file.size for file in site.values())


_SIZES = ("site", "files", "largest file", "largest page")


def _sizes(site: Site) -> list[str]:
    page = max(file.size for path, file in site.items() if path.suffix == ".html")
    return [_mb(_bytes(site)), f"{len(site):,}", _mb(max(file.size for file in site.values())), _mb(page)]


def _mb(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _usage(usage: Usage) -> list[str]:
    return [f"{usage.seconds:.1f} s", f"{usage.cpu_s:.1f} s", f"{usage.peak_mb:,.0f} MB"]


def _brief(usage: Usage | None) -> str:
    return f"{usage.seconds:.0f} s, {usage.peak_mb:,.0f} MB" if usage else ""


def _heading(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{'--:|' * len(names)}")


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


async def main(options: argparse.Namespace, folder: Path) -> None:
    if options.calls:
        await ledgers(options.calls, folder, options.verify)
    if options.replies:
        await rubrics(options.replies, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", nargs="*", type=int, default=[7 * ASKS_A_DAY, 1_000_000], help="ledgers' histories")
    parser.add_argument("--replies", nargs="*", type=int, default=[1280, 12_800], help="the sizes of rubric studies")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the labs, and find the ledgers again")
    parser.add_argument("--verify", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(arguments, (arguments.keep or Path(temporary)).resolve()))
