"""Runs programs in a sandbox, on every core, and records each result like a call."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from threading import Event, Lock

import msgspec

from litmus_pipeline.collecting.executor.report import Report, Watcher
from litmus_pipeline.common.cache import Cache
from litmus_pipeline.common.files import fingerprint, sha256
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.base import Program
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.segments import SegmentWriter
from litmus_pipeline.record.types import FORMAT, Attempt, Record
from litmus_pipeline.sandbox import open_sandbox
from litmus_pipeline.sandbox.process import TICK_S, Result, Sandbox, SandboxFault


def run_programs(lab: Lab, programs: Sequence[Program], watcher: Watcher | None = None) -> Report:
    """Settle each program's slot. One that meets a fault of the runner stays unsettled, for the next run."""
    report = Report(unsent=len(programs), programs=len(programs))
    faults: Counter[str] = Counter()
    writers: dict[str, SegmentWriter] = {}
    lock = Lock()

    # Workers do the writing: Ctrl-C lands in the main thread, so it never comes between a result and its record.
    def settle(sandboxes: dict[str, Sandbox], program: Program, cancel: Event) -> None:
        sandbox = sandboxes[program.sandbox]
        try:
            result = sandbox.run(program.code, program.tests, program.cpu_s, cancel)
        except SandboxFault as fault:
            with lock:
                faults[str(fault)] += not cancel.is_set()
            return
        with lock:
            if (run := program.slot.run) not in writers:
                writers[run] = segments.enter_context(SegmentWriter(lab.archive, run))
            writers[run].write(_record(lab, program, sandbox, result))
            report.replies += 1
            report.programs_run += 1
            report.unsent -= 1

    with ExitStack() as segments:
        try:
            _on_every_core(partial(settle, _sandboxes(programs)), programs, watcher and partial(watcher, report))
        except SandboxFault as fault:
            report.stops.append(f"No solution was run: {fault}")
        except KeyboardInterrupt:
            report.interrupted = True
    report.stops += [
        f"The sandbox failed for {count} of the solutions ({cause}). They have no verdict yet; run again to retry them."
        for cause, count in (+faults).items()
    ]
    return report


def check_references(lab: Lab, programs: Sequence[Program]) -> None:
    """Raise `BadInput` unless each task's tests pass its reference solution and fail its known wrong one."""
    cache = Cache(lab.cache)
    entries = {program: f"references/{_reference_key(program)}" for program in programs}
    due = [program for program, entry in entries.items() if not cache.get(entry, None, bool)]
    wrong: dict[Program, Result] = {}

    def check(sandboxes: dict[str, Sandbox], program: Program, cancel: Event) -> None:
        result = sandboxes[program.sandbox].run(program.code, program.tests, program.cpu_s, cancel)
        if (result.failure is None) == program.must_pass:
            cache.put(entries[program], None, True)
        else:
            wrong[program] = result

    try:
        _on_every_core(partial(check, _sandboxes(due)), due)
    except SandboxFault as fault:
        raise BadInput(f"the tasks' tests cannot be tried: {fault}") from None
    if first := next((program for program in due if program in wrong), None):
        task = next(item for item in lab.studies[first.slot.study].items if item.id == first.slot.item)
        raise BadInput(_complaint(first, wrong[first]), task.where)


def _complaint(program: Program, result: Result) -> str:
    name = repr(program.slot.item)
    if not program.must_pass:
        return (
            f"the tests of task {name} pass although nothing was solved, so every reply would pass. "
            "Have them call the solution, and catch the bug if the task has one."
        )
    lines = result.output.strip().split("\n")
    place = next((line.strip() for line in reversed(lines) if line.startswith('  File "tests.py"')), "")
    detail = "; ".join(filter(None, [result.failure, place.removesuffix(", in <module>"), lines[-1][:200]]))
    return f"the reference solution of task {name} fails its tests ({detail}). Mend the solution or the tests."


def _on_every_core(
    work: Callable[[Program, Event], None], programs: Sequence[Program], tick: Callable[[], None] | None = None
) -> None:
    """If this is interrupted, or `work` raises, the programs in hand are cancelled and waited for."""
    cancel = Event()
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count())
    try:
        for future in [pool.submit(work, program, cancel) for program in programs]:
            while not future.done():
                wait([future], TICK_S)
                if tick:
                    tick()
            future.result()
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


def _sandboxes(programs: Sequence[Program]) -> dict[str, Sandbox]:
    return {name: open_sandbox(_chosen(name)) for name in {program.sandbox for program in programs}}


def _chosen(setting: str) -> str:
    return os.environ.get("LITMUS_SANDBOX") or setting


def _reference_key(program: Program) -> str:
    runner = [_chosen(program.sandbox), VERSION, sys.version]
    return fingerprint([program.code, program.tests, program.cpu_s, program.must_pass, runner])


def _record(lab: Lab, program: Program, sandbox: Sandbox, result: Result) -> Record:
    body = {"verdict": "fail" if result.failure else "pass", "failure": result.failure, "output": result.output}
    return Record(
        format=FORMAT,
        slot=program.slot,
        api="sandbox",
        model_id=sandbox.name,
        outcome="reply",
        request={
            "sandbox": sandbox.name,
            "code_sha256": sha256(program.code.encode()),
            "tests_sha256": sha256(program.tests.encode()),
            "cpu_s": program.cpu_s,
        },
        attempts=[Attempt(at=lab.clock(), seconds=round(result.seconds, 3), body=msgspec.json.encode(body).decode())],
        cost_usd=0.0,
        cost_basis="priced",
    )
