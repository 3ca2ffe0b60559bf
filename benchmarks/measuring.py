"""What the benchmarks share: a ledger to ask, and a whole command's time and memory."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

LITMUS = (sys.executable, "-m", "litmus_pipeline")
MODELS = [f"model-{number}" for number in range(5)]
CONCURRENCY = 64
_QUIET = {"DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


class Usage(NamedTuple):
    seconds: float
    cpu_s: float
    peak_mb: float  # of the largest process


def write_ledger(root: Path, url: str, asks: int) -> Path:
    """A lab whose day is `asks` asks: five models, and no question ever archived."""
    lab = {
        "routes": {"desk": {"api": "openai", "base_url": url, "concurrency": CONCURRENCY}},
        "models": {model: {"route": "desk"} for model in MODELS},
    }
    study = {"kind": "ledger", "models": MODELS, "questions": "q.csv", "baseline": {"days": 0}, "archive_after": 10**5}
    rows = "".join(f"q{number},Is {number} a lucky number?\n" for number in range(asks // len(MODELS)))
    (folder := root / "studies" / "lucky").mkdir(parents=True, exist_ok=True)
    (root / "litmus.yaml").write_text(yaml.safe_dump(lab))
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    (folder / "q.csv").write_text(f"id,text\n{rows}")
    return root


async def measure(command: Sequence[object], folder: Path) -> Usage:
    """Run a command to its end, leaving the event loop free to serve it."""
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        child = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=os.environ | _QUIET, stdout=output, stderr=output
        )
        _, status, usage = await asyncio.to_thread(os.wait4, child.pid, 0)
        seconds = time.monotonic() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode()[-3000:]}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
