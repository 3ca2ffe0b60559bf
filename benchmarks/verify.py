"""Measure `litmus verify` on simulated ledgers of growing length.

    python benchmarks/verify.py [CALLS ...]

Each ledger asks 20 models 100 questions a day. Its records are written directly, then published and verified, each by
the command in a process of its own.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from litmus_pipeline import snapshots
from litmus_pipeline.loading import open_lab
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import FORMAT, Attempt, Record, Slot

MODELS = [f"model-{number}" for number in range(20)]
QUESTIONS = {f"q{number}": f"Is {number} a lucky number?" for number in range(100)}
LITMUS = [sys.executable, "-c", "from litmus_pipeline.cli import main; main()"]


def write_lab(root: Path, calls: int) -> None:
    settings = {"routes": {"sim": {"api": "simulated"}}, "models": {name: {"route": "sim"} for name in MODELS}}
    questions = [{"id": item, "text": text} for item, text in QUESTIONS.items()]
    (root / "studies" / "daily").mkdir(parents=True)
    (root / "litmus.yaml").write_text(json.dumps(settings))
    (root / "studies/daily/study.yaml").write_text(
        json.dumps({"kind": "ledger", "models": MODELS, "questions": questions, "baseline": {"days": 0}})
    )
    lab, chance = open_lab(root), random.Random(0)
    config, archive = snapshots.record(lab)["daily"], lab.archive
    for days_ago in range(calls // (len(MODELS) * len(QUESTIONS)), 0, -1):
        at = datetime.now(UTC) - timedelta(days=days_ago)
        run = Run(id=archive.next_run_id("daily", at.date()), study="daily", day=at.date(), config=config, seed=0)
        slots = [Slot("daily", run.id, "answer", item, model, "sim") for item in QUESTIONS for model in MODELS]
        records = (record_of(slot, at, "YES" if chance.random() < 0.98 else "NO") for slot in slots)
        archive.append(run, archive.store_plan(run.id, slots), *segments.store(archive, run.id, records))


def record_of(slot: Slot, at: datetime, text: str) -> Record:
    return Record(
        format=FORMAT,
        slot=slot,
        api="simulated",
        model_id=slot.model,
        outcome="reply",
        request={"model": slot.model, "messages": [{"role": "user", "content": QUESTIONS[slot.item]}]},
        attempts=[Attempt(at=at, seconds=0.5, body=json.dumps({"simulated": True, "text": text}))],
    )


def measured(*arguments: str | Path) -> str:
    process = subprocess.Popen([*LITMUS, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"litmus {arguments[0]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{arguments[0]} {usage.ru_utime + usage.ru_stime:.0f} CPU s, {megabytes:,.0f} MB of memory"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("calls", type=int, nargs="*", default=[10_000, 100_000, 1_000_000])
    for calls in parser.parse_args().calls:
        with tempfile.TemporaryDirectory() as folder:
            write_lab(root := Path(folder), calls)
            print(f"{calls:,} calls: {measured('publish', '--lab', root)}", flush=True)
            sizes = [path.stat().st_size / 1e6 for path in (root / "site").rglob("*") if path.is_file()]
            print(f"  a site of {sum(sizes):,.0f} MB, whose largest file has {max(sizes):.0f} MB", flush=True)
            print(f"  {measured('verify', root / 'site')}", flush=True)


if __name__ == "__main__":
    main()
