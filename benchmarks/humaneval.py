"""Import recorded HumanEval replies, execute them with `litmus run`, and compare the verdicts with known ones.

    python benchmarks/humaneval.py FOLDER [--busy] [--sandbox wasm] [--cpu-s N] [--keep LAB]

FOLDER holds problems.jsonl (HumanEval's format), replies.jsonl (the import format) and verdicts.jsonl
(item, model, passed). The exit status is 1 if any verdict differs.
"""

import argparse
import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

LITMUS = [sys.executable, "-c", "from litmus_pipeline.cli import main; main()"]
PR_SET_CHILD_SUBREAPER = 36


def read_lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def make_lab(lab: Path, data: Path, models: list[str], **chosen: object) -> None:
    study = lab / "studies" / "humaneval"
    study.mkdir(parents=True)
    shutil.copyfile(data / "problems.jsonl", study / "problems.jsonl")
    settings = {"routes": {"past": {"api": "recorded"}}, "models": {name: {"route": "past"} for name in models}}
    (lab / "litmus.yaml").write_text(json.dumps(settings))
    (study / "study.yaml").write_text(
        json.dumps({"kind": "code", "models": models, "tasks": "problems.jsonl", **chosen})
    )


def timed(lab: Path, command: str, *arguments: str) -> None:
    before, began = cpu_of_children(), time.monotonic()
    subprocess.run([*LITMUS, command, *arguments], cwd=lab, check=True)
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    wall, cpu = time.monotonic() - began, cpu_of_children() - before
    print(f"litmus {command}: {wall:.1f} s on the clock, {cpu:.1f} s of CPU", flush=True)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(lab: Path, known: dict[tuple[str, str], bool]) -> int:
    """Print the totals and every difference, and return the number of differences."""
    rows = json.loads((lab / "site/data/humaneval/solutions.json").read_text(encoding="utf-8"))
    found = {(row["item"], row["model"]): row for row in rows}
    passes = Counter(row["model"] for row in rows if row["verdict"] == "pass")
    for model, expected in Counter(model for (_, model), passed in known.items() if passed).items():
        print(f"{model}: {passes[model]} passed, {expected} expected")
    print("Failures:", dict(Counter(row["failure"] for row in rows if row["failure"]).most_common()))
    differing = [key for key, passed in known.items() if found[key]["verdict"] != ("pass" if passed else "fail")]
    for key in differing:
        print(f"Differs: {key[0]} by {key[1]} is {found[key]['verdict']} here ({found[key]['failure']})")
    print(f"{len(known) - len(differing)} of {len(known)} verdicts agree")
    return len(differing)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--busy", action="store_true", help="run beside a process that never rests")
    parser.add_argument("--sandbox", default="bubblewrap", choices=["bubblewrap", "wasm"])
    parser.add_argument("--cpu-s", type=int, default=10, metavar="N", help="the limit for one solution")
    parser.add_argument("--keep", type=Path, metavar="LAB", help="build the lab in this new folder and keep it")
    options = parser.parse_args()
    if sys.platform == "linux":
        # bubblewrap leaves its first process to be adopted, and the solution's CPU time goes to whoever adopts it.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    data = options.folder.resolve()
    known = {(row["item"], row["model"]): row["passed"] for row in read_lines(data / "verdicts.jsonl")}
    with ExitStack() as stack:
        lab = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        make_lab(lab, data, sorted({model for _, model in known}), sandbox=options.sandbox, cpu_s=options.cpu_s)
        if options.busy:
            busy = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(busy.kill)
        timed(lab, "import", "humaneval", str(data / "replies.jsonl"))
        timed(lab, "run")
        return 1 if compare(lab, known) else 0


if __name__ == "__main__":
    sys.exit(main())
