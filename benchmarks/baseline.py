"""This checkout beside another version's, on the same large inputs. docs/benchmarks.md gives the method.

python benchmarks/baseline.py CHECKOUT [--only prose words upgrade rubric] [--keep DIR]
"""

import argparse
import asyncio
import csv
import random
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

from importing import QUESTIONS, write_file, write_lab
from large_labs import Talker, write_rubric
from measuring import LITMUS, MODELS, Usage, measure, write_ledger
from scale import ASKS_A_DAY, LATENCY_S, RUBRIC_LATENCY_S
from steady_provider import steady_provider

HERE = Path(__file__).resolve().parents[1]
ROWS = 300_000
DAYS = 500
REPLIES = 12_800
Timings = AsyncIterator[tuple[str, Usage]]

# Run by the baseline, since a later version opens what an earlier one stored.
_HISTORY = f"import sys, pathlib, large_labs; large_labs.write_history(*map(pathlib.Path, sys.argv[1:]), {DAYS})"


async def litmus(checkout: Path, root: Path, *arguments: object) -> Usage:
    return await measure(["env", f"PYTHONPATH={checkout}", *LITMUS, *arguments], root)


def write_prose(folder: Path) -> None:
    """One run of a counts study, whose every reply is 30 made-up words."""
    write_lab(folder / "lab")
    write_file(folder / "replies.csv", ROWS)


def write_words(folder: Path) -> None:
    """150 days of a ledger, whose replies are one word."""
    write_lab(folder / "lab")
    study = folder / "lab" / "studies" / "lucky" / "study.yaml"
    study.write_text(study.read_text().replace("kind: counts", "kind: ledger"))
    chance, start = random.Random(1), datetime(2025, 1, 1, 6, tzinfo=UTC)
    series = [(f"q{number}", model, chance.random()) for number in range(QUESTIONS) for model in MODELS]
    with (folder / "replies.csv").open("w", newline="") as file:
        (writer := csv.writer(file)).writerow(["item", "model", "text", "asked_at", "latency_s"])
        for day in range(ROWS // len(series)):
            for place, (item, model, leaning) in enumerate(series):
                word = chance.choice(["Yes", "YES", "Yes."] if leaning + chance.gauss(0, 0.05) > 0.5 else ["No", "No."])
                at = start + timedelta(days=day, seconds=place / 3)
                writer.writerow([item, model, word, at.isoformat(), round(chance.lognormvariate(0, 0.5), 3)])


async def imported(name: str, write: Callable[[Path], None], checkout: Path, inputs: Path, root: Path) -> Timings:
    if not (inputs := inputs / name).exists():
        with ProcessPoolExecutor(1) as other:  # a child's peak memory starts from that of its parent
            other.submit(write, inputs).result()
    shutil.copytree(inputs / "lab", root)
    yield f"import of {name}", await litmus(checkout, root, "import", "lucky", inputs / "replies.csv")
    yield f"`publish --full` of {name}", await litmus(checkout, root, "publish", "--full")
    yield f"`verify` of {name}", await litmus(checkout, root, "verify", "site")


async def upgraded(baseline: Path, checkout: Path, inputs: Path, root: Path) -> Timings:
    """The baseline makes and publishes the lab. An upgrade voids the cache, so the baseline's own is emptied."""
    async with steady_provider(LATENCY_S) as provider:
        if not (published := inputs / "million").exists():
            labs = [write_ledger(inputs / name, provider.url, ASKS_A_DAY) for name in ("million", "sample")]
            paths = f"PYTHONPATH={baseline}:{baseline / 'benchmarks'}"
            await measure(["env", paths, sys.executable, "-c", _HISTORY, *labs], inputs)
            await litmus(baseline, published, "publish")
        write_ledger(shutil.copytree(published, root), provider.url, ASKS_A_DAY)
        if checkout != baseline:
            yield "the first run after the upgrade from the baseline", await litmus(checkout, root, "run")
            yield "a day's run on a million calls", await litmus(checkout, root, "run", "--again")
        shutil.rmtree(root / "data" / "cache")
        again = ["--again"] * (checkout != baseline)
        yield "the first run after an upgrade", await litmus(checkout, root, "run", *again)


async def judged(checkout: Path, root: Path) -> Timings:
    async with steady_provider(RUBRIC_LATENCY_S, Talker()) as provider:
        yield f"{REPLIES:,} rubric replies", await litmus(checkout, write_rubric(root, provider.url, REPLIES), "run")


async def main(baseline: Path, only: list[str], inputs: Path) -> None:
    trials: dict[str, Callable[[Path, Path], Timings]] = {
        "prose": lambda checkout, root: imported("prose", write_prose, checkout, inputs, root),
        "words": lambda checkout, root: imported("words", write_words, checkout, inputs, root),
        "upgrade": lambda checkout, root: upgraded(baseline, checkout, inputs, root),
        "rubric": judged,
    }
    for checkout in (baseline, HERE):  # untimed, to compile its bytecode and parse its dbt project
        with tempfile.TemporaryDirectory() as scratch:
            async with steady_provider(0) as provider:
                await litmus(checkout, write_ledger(Path(scratch), provider.url, 10), "run")
    print("| work | baseline | this checkout | times as fast |\n|---|--:|--:|--:|")
    for name in only:
        timings = []
        for checkout in (baseline, HERE):
            with tempfile.TemporaryDirectory() as scratch:
                timings.append({work: usage async for work, usage in trials[name](checkout, Path(scratch, "lab"))})
        before, after = timings
        for work, usage in after.items():
            ratio = f"{before[work].seconds / usage.seconds:.1f}" if work in before else ""
            print(f"| {work} | {_shown(before.get(work))} | {_shown(usage)} | {ratio} |", flush=True)


def _shown(usage: Usage | None) -> str:
    return f"{usage.seconds:.1f} s, {usage.peak_mb:,.0f} MB" if usage else ""


if __name__ == "__main__":
    names = ["prose", "words", "upgrade", "rubric"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the repository at the version to compare with")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the inputs, and find them again today")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(options.checkout.resolve(), options.only, (options.keep or Path(temporary)).resolve()))
