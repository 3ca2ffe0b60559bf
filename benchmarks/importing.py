"""An import's CPU time, and how its memory grows with its file. docs/benchmarks.md gives the method.

python benchmarks/importing.py [--rows 15000 150000] [--formats csv jsonl parquet json xlsx] [--again]
"""

import argparse
import asyncio
import csv
import json
import random
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import yaml
from measuring import LITMUS, MODELS, Usage, measure

QUESTIONS = 400
WORDS = 30  # of each reply
FORMATS = ("csv", "jsonl", "parquet", "json", "xlsx")


def write_lab(root: Path) -> None:
    lab = {"routes": {"past": {"api": "recorded"}}, "models": {model: {"route": "past"} for model in MODELS}}
    questions = [{"id": f"q{number}", "text": f"Is {number} a lucky number?"} for number in range(QUESTIONS)]
    (folder := root / "studies" / "lucky").mkdir(parents=True)
    (root / "litmus.yaml").write_text(yaml.safe_dump(lab))
    (folder / "study.yaml").write_text(yaml.safe_dump({"kind": "counts", "models": MODELS, "questions": questions}))


def made_up_rows(count: int) -> Iterator[dict]:
    """All on one day, so that they make one run. No two share a text, a time or a latency."""
    chance = random.Random(0)
    for number in range(count):
        rest, model = divmod(number, len(MODELS))
        repeat, question = divmod(rest, QUESTIONS)
        yield {
            "item": f"q{question}",
            "model": MODELS[model],
            "repeat": repeat,
            "text": " ".join(f"{chance.getrandbits(20):x}" for _ in range(WORDS)),
            "asked_at": f"2025-03-04T10:00:{number // 10**6:02}.{number % 10**6:06}Z",
            "latency_s": round(1 + number / 10**6, 6),
        }


def write_file(path: Path, count: int) -> None:
    rows = made_up_rows(count)
    if path.suffix == ".parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        pq.write_table(pa.Table.from_pylist(list(rows)), path)
    elif path.suffix == ".xlsx":
        from openpyxl import Workbook

        sheet = (book := Workbook(write_only=True)).create_sheet()
        sheet.append(list(next(made_up_rows(1))))
        for row in rows:
            sheet.append(list(row.values()))
        book.save(path)
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(next(made_up_rows(1))))
            writer.writeheader()
            writer.writerows(rows)
    else:
        lines = map(json.dumps, rows)
        path.write_text("[" + ",\n".join(lines) + "]" if path.suffix == ".json" else "\n".join(lines))


def imported_rows(root: Path) -> int:
    events = (json.loads(line)["what"] for line in (root / "data/raw/log.jsonl").read_bytes().splitlines())
    return sum(event["records"] for event in events if event["event"] == "sealed")


async def imports(ending: str, rows: int, times: int) -> tuple[int, list[Usage]]:
    """The file's size, and what each import of it into one lab took."""
    with tempfile.TemporaryDirectory() as scratch:
        write_lab(root := Path(scratch))
        # Written by another process, since a child's peak memory starts from that of its parent.
        with ProcessPoolExecutor(1) as other:
            other.submit(write_file, file := root / f"replies.{ending}", rows).result()
        usages = [await measure([*LITMUS, "import", "lucky", file], root) for _ in range(times)]
        if imported_rows(root) != rows:
            raise SystemExit(f"{imported_rows(root):,} of {rows:,} rows were imported from {file.name}.")
        return file.stat().st_size, usages


async def main(options: argparse.Namespace) -> None:
    print("| file | rows | size | CPU | memory | ÷ the first |" + " the same file again |" * options.again)
    print("|---|" + "--:|" * (5 + options.again))
    for ending in options.formats:
        peaks = []
        for rows in options.rows:
            size, (usage, *again) = await imports(ending, rows, 1 + options.again)
            peaks.append(usage.peak_mb)
            cells = [ending, f"{rows:,}", f"{size / 1e6:,.0f} MB", f"{usage.cpu_s:.1f} s", f"{usage.peak_mb:,.0f} MB"]
            cells += [f"{peaks[-1] / peaks[0]:.2f}", *(f"{each.cpu_s:.1f} s, {each.peak_mb:,.0f} MB" for each in again)]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[15_000, 150_000])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--again", action="store_true", help="import each file a second time, which adds nothing")
    asyncio.run(main(parser.parse_args()))
