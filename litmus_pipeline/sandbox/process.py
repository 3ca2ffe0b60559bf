"""Starts one sandboxed process, watches it from outside, and turns what it did into a result."""

import os
import secrets
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import IO, NamedTuple

OUTPUT_BYTES = 1024**2
KEPT_CHARACTERS = 4000
TICK_S = 0.1
START_S = 120
LEAST_WAIT_S = 2
GUEST_FAILURES = frozenset({"assertion", "exception", "syntax", "import", "memory", "exit", "crash"})
_STARTED = b"started\n"


class SandboxFault(Exception):
    """The runner failed, not the solution. There is no verdict."""


class Result(NamedTuple):
    failure: str | None  # the class of the failure; None is a pass
    output: str  # the end of what was printed
    status: int
    seconds: float


@dataclass
class _Seen:
    report: bytearray = field(default_factory=bytearray)
    output: bytearray = field(default_factory=bytearray)
    cpu_s: float = 0.0
    waited_s: float = 0.0
    stopped_for: str | None = None


@dataclass(frozen=True)
class Sandbox:
    name: str
    command: tuple[str, ...]  # starts a process that speaks as `guest.serve` does
    seccomp: bytes = b""

    def prove(self) -> None:
        """Raise `SandboxFault` unless a right solution passes here."""
        result = self.run("import math, zlib", "assert math.isqrt(49) == 7", 10)
        if result.failure:
            raise SandboxFault(_last_line(result.output))

    def run(self, code: str, tests: str, cpu_s: int, cancel: Event | None = None) -> Result:
        """Run `code`, then `tests`. Setting `cancel` ends the process and raises `SandboxFault`."""
        token = secrets.token_hex(16)
        source = code.encode(errors="replace")
        job = f"{token} {cpu_s} {len(source)}\n".encode() + source + tests.encode(errors="replace")
        began = time.monotonic()
        try:
            with self._start(job) as process:
                try:
                    seen = _watch(process, cpu_s, cancel or Event())
                finally:
                    process.kill()
        except OSError as error:
            raise SandboxFault(str(error)) from None
        output = seen.output.decode(errors="replace")[-KEPT_CHARACTERS:]
        if not seen.report.startswith(_STARTED):
            raise SandboxFault(_last_line(output))
        failure = seen.stopped_for or _failure(seen, token, process.returncode, cpu_s)
        return Result(failure, output, process.returncode, time.monotonic() - began)

    def _start(self, job: bytes) -> "subprocess.Popen[bytes]":
        with ExitStack() as files:
            command, passed = list(self.command), []
            if self.seccomp:
                passed.append(files.enter_context(_holding(self.seccomp)).fileno())
                command[1:1] = ["--seccomp", str(passed[0])]
            return subprocess.Popen(
                command,
                stdin=files.enter_context(_holding(job)),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=passed,
                env={},
                cwd="/",
                start_new_session=True,  # Ctrl-C must not reach the solution and be taken for its failure
            )


def _holding(data: bytes) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(data)
    file.seek(0)
    return file


def _watch(process: "subprocess.Popen[bytes]", cpu_s: int, cancel: Event) -> _Seen:
    """Read the process's pipes until it has ended or has passed a cap that the kernel does not keep."""
    assert process.stdout
    assert process.stderr
    seen = _Seen()
    began = sampled = time.monotonic()
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, seen.report)
        pipes.register(process.stderr, selectors.EVENT_READ, seen.output)
        while pipes.get_map() or not _ends_within(process, TICK_S):
            for key, _ in pipes.select(TICK_S if pipes.get_map() else 0):
                if chunk := os.read(key.fd, 65536):
                    key.data.extend(chunk)
                else:
                    pipes.unregister(key.fileobj)
            now = time.monotonic()
            if cancel.is_set():
                raise SandboxFault("it was interrupted")
            if not seen.report and now - began > START_S:
                raise SandboxFault(f"it did not start within {START_S} s")
            if seen.report and now - sampled >= TICK_S:
                sampled = now
                _sample(process.pid, seen)
            if len(seen.output) + len(seen.report) > OUTPUT_BYTES:
                seen.stopped_for = "output"
                break
            if seen.waited_s > max(cpu_s, LEAST_WAIT_S):
                seen.stopped_for = "blocked"
                break
    return seen


def _ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _sample(pid: int, seen: _Seen) -> None:
    """Charge a tick of waiting if the solution is asleep. Waiting for a core or the disk is never charged."""
    if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
        seen.waited_s += TICK_S / 10  # nothing tells sleep from work here, so the clock gives ten times the limit
        return
    with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
        family = list(_family(pid))
        ticks = sum(int(stat[11]) + int(stat[12]) for stat in family)
        seen.cpu_s = max(seen.cpu_s, ticks / os.sysconf("SC_CLK_TCK"))
        if not any(stat[0] in "RD" for stat in family):
            seen.waited_s += TICK_S


def _family(pid: int) -> Iterator[list[str]]:
    """The fields of /proc/PID/stat from the state on, for a process and its descendants."""
    yield Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_bytes().split():
        yield from _family(int(child))


def _failure(seen: _Seen, token: str, status: int, cpu_s: int) -> str | None:
    """Only the line with the token, which is written after the last test, can make a pass."""
    said = seen.report.decode(errors="replace").partition(f"\n{token} ")[2].strip()
    if said == "pass":
        return None
    if said in GUEST_FAILURES:
        return said
    killed_by = -status if status < 0 else status - 128  # bubblewrap reports a signal as a shell does
    if killed_by == signal.SIGXCPU or seen.cpu_s >= cpu_s:
        return "timeout"
    if killed_by in (signal.SIGKILL, signal.SIGTERM):
        raise SandboxFault("something else killed its process, perhaps for lack of memory")
    return "crash" if killed_by > 0 else "exit"


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2] or "it ended without a word"
