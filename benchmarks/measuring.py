"""What the benchmarks share: a ledger to ask, and a whole command's time and memory."""

import asyncio
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

LITMUS = (sys.executable, "-m", "litmus_pipeline")
MODELS = [f"model-{number}" for number in range(5)]
CONCURRENCY = 64
_SAMPLE_S = 0.25
_QUIET = {"DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


class Usage(NamedTuple):
    seconds: float
    cpu_s: float
    peak_mb: float  # of all of the command's processes together


def write_ledger(root: Path, url: str, asks: int, concurrency: int = CONCURRENCY) -> Path:
    """A lab whose day is `asks` asks: five models, and no question ever archived."""
    lab = {
        "routes": {"desk": {"api": "openai", "base_url": url, "concurrency": concurrency}},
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
        ended = threading.Event()
        peak = asyncio.create_task(asyncio.to_thread(_peak_kb, child.pid, ended))
        _, status, usage = await asyncio.to_thread(os.wait4, child.pid, 0)
        seconds = time.monotonic() - started
        ended.set()
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode()[-3000:]}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, max(await peak, usage.ru_maxrss) / 1024)


def _peak_kb(pid: int, ended: threading.Event) -> int:
    peak = 0
    while not ended.wait(_SAMPLE_S):
        peak = max(peak, _tree_kb(pid))
    return peak


def _tree_kb(pid: int) -> int:
    """The memory of a process and its descendants. A page that several processes share is divided among them."""
    folder = Path(f"/proc/{pid}")
    try:
        # Listed first, or the pages of a child that is forked meanwhile would count twice.
        children = [int(child) for listed in folder.glob("task/*/children") for child in listed.read_text().split()]
        own = int((folder / "smaps_rollup").read_text().partition("\nPss:")[2].split()[0])
    except (OSError, IndexError):  # it has just ended
        return 0
    return own + sum(map(_tree_kb, children))
