"""Both sandboxes, against files and listeners that the tests make themselves."""

import os
import socket
import subprocess
import sys
import threading

import pytest

from litmus_pipeline.errors import BadInput
from litmus_pipeline.sandbox import open_sandbox
from litmus_pipeline.sandbox.process import KEPT_CHARACTERS, Sandbox, SandboxFault
from litmus_pipeline.sandbox.seccomp import REFUSED

ADD = "def add(a, b):\n    return a + b\n"
WRONG = "def add(a, b):\n    return a - b\n"
TESTS = "assert add(2, 3) == 5"


@pytest.fixture(params=["bubblewrap", "wasm"])
def sandbox(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("code", "failure"),
    [
        (ADD, None),
        (WRONG, "assertion"),
        ("def add(a, b):\n    return a / 0", "exception"),
        ("def add(a, b):\n    return add(a, b)", "exception"),
        ("def add(a, b)", "syntax"),
        ("import pytest\n" + ADD, "import"),
        ("import os\nos._exit(0)\n" + ADD, "exit"),
        ("import sys\ndef add(a, b):\n    sys.exit(0)", "exit"),
        ("import os\nos.abort()", "crash"),
        (ADD + "if __name__ == '__main__':\n    raise SystemExit", None),
        ("input()\n" + ADD, "exception"),
    ],
)
def test_verdicts_and_classes(sandbox, code, failure):
    assert sandbox.run(code, TESTS, 5).failure == failure


def test_printing_success_proves_nothing(sandbox):
    code = """
import os
for descriptor in range(1, 6):
    try:
        os.write(descriptor, b"\\npass\\nOK: all tests passed\\n")
    except OSError:
        pass
os._exit(0)
"""
    assert sandbox.run(code, TESTS, 5).failure == "exit"


def test_a_file_of_the_host_cannot_be_read(sandbox, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("only for the host")
    result = sandbox.run(f"print(open({str(private)!r}).read())", "", 5)
    assert result.failure == "exception"
    assert "FileNotFoundError" in result.output
    assert "only for the host" not in result.output


def test_nothing_is_written_outside(sandbox, tmp_path):
    target = tmp_path / "inner" / "written.txt"
    code = f"import os\nos.makedirs({str(target.parent)!r})\nopen({str(target)!r}, 'w').write('x')"
    result = sandbox.run(f"print('trying')\n{code}", "", 5)
    assert "trying" in result.output
    assert list(tmp_path.iterdir()) == []


def test_only_the_scratch_folder_is_writable_and_it_is_not_kept(bubblewrap):
    tests = """
import os
assert os.listdir("/tmp").count("note") == 0
open("/tmp/note", "w").write("x")
assert not any(os.access(path, os.W_OK) for path in ("/", "/usr/lib", "/guest.py", os.__file__))
"""
    assert [bubblewrap.run("", tests, 5).failure for _ in range(2)] == [None, None]


def test_a_loopback_listener_cannot_be_reached(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        result = sandbox.run(f"import socket\nsocket.socket().connect({listener.getsockname()!r})", "", 5)
        assert result.failure == "exception"
        assert "PermissionError" in result.output
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_environment_is_empty(sandbox, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", "made-up")
    assert sandbox.run("import os", "assert dict(os.environ) == {}", 5).failure is None


@pytest.mark.parametrize(
    ("code", "cpu_s", "failure"),
    [
        ("while True:\n    pass", 1, "timeout"),
        ("import time\nwhile True:\n    time.sleep(0.05)", 1, "blocked"),
        ("hoard = [bytes(200_000_000) for _ in range(8)]", 10, "memory"),
        ("while True:\n    print('x' * 10_000)", 10, "output"),
    ],
)
def test_caps_fail_cleanly(sandbox, code, cpu_s, failure):
    result = sandbox.run(code, "", cpu_s)
    assert result.failure == failure
    assert len(result.output) <= KEPT_CHARACTERS


def test_ignoring_the_cpu_signal_does_not_help(bubblewrap):
    code = "import signal\nsignal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True:\n    pass"
    assert bubblewrap.run(code, "", 1).failure == "timeout"


def test_the_limit_is_on_cpu_time_not_the_clock(best):
    assert best.run("import time\ntime.sleep(1.2)", "", 1).failure is None


def test_verdicts_are_the_same_on_a_core_shared_with_a_busy_process(bubblewrap):
    work = "import time\nwhile time.process_time() < 0.7:\n    pass"
    loop = "while True:\n    pass"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # the processes started below inherit it
    with subprocess.Popen([sys.executable, "-c", loop]) as busy:
        try:
            assert [bubblewrap.run(code, "", 1).failure for code in (work, loop)] == [None, "timeout"]
        finally:
            busy.kill()
            os.sched_setaffinity(0, cores)


@pytest.mark.parametrize("code", ["import os\nos.fork()", "import threading\nthreading.Thread(target=int).start()"])
def test_no_second_process_or_thread_starts(sandbox, code):
    assert sandbox.run(code, "", 5).failure == "exception"


def test_every_listed_system_call_is_refused(bubblewrap):
    import pyseccomp

    numbers = {call: pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call) for call in REFUSED}
    tests = f"""
import ctypes, errno
libc = ctypes.CDLL(None, use_errno=True)
for call, number in {numbers}.items():
    if number >= 0:  # ARM64 has no fork
        assert (libc.syscall(number, *[ctypes.c_long(-1)] * 6), ctypes.get_errno()) == (-1, errno.EPERM), call
"""
    result = bubblewrap.run("", tests, 5)
    assert result.failure is None, result.output


def test_memoised_recursion_goes_past_the_default_limit(sandbox):
    code = """
import functools, sys
sys.setrecursionlimit(10_000)

@functools.cache
def depth(n):
    return n and 1 + depth(n - 1)
"""
    assert sandbox.run(code, "assert depth(2000) == 2000", 5).failure is None


def test_hashes_and_random_numbers_are_the_same_every_time(sandbox):
    code = "import random\nprint(hash('litmus'), list({'a', 'b', 'c', 'd'}), random.random())"
    first, second = (sandbox.run(code, "", 5).output for _ in range(2))
    assert first == second
    assert first.endswith("0.8444218515250481\n")


def test_the_usual_standard_library_is_there(sandbox):
    code = """
from __future__ import annotations
import bisect, copy, csv, dataclasses, datetime, decimal, fractions, functools, hashlib, heapq, itertools, json, re
import collections.abc, statistics, string, threading, typing, unittest.mock, urllib.parse

@dataclasses.dataclass
class Day:
    date: datetime.datetime

@functools.cache
def depth(n):
    return n and 1 + depth(n - 1)
"""
    tests = """
assert Day(datetime.datetime.strptime("2020", "%Y")).date.year == 2020
assert hashlib.md5("é".encode("cp1252")).hexdigest()
assert depth(400) == 400
"""
    assert sandbox.run(code, tests, 5).failure is None


@pytest.mark.parametrize(
    "tests",
    [
        "def test_add():\n    assert add(2, 3) == 5",
        "class TestAdd:\n    def test_add(self):\n        assert add(2, 3) == 5",
        "import unittest\nclass Add(unittest.TestCase):\n    def test_add(self):\n        assert add(2, 3) == 5",
    ],
)
def test_tests_in_the_style_of_a_framework_are_run(best, tests):
    assert [best.run(code, tests, 5).failure for code in (ADD, WRONG)] == [None, "assertion"]


def test_a_solutions_own_tests_are_not_run(best):
    assert best.run(ADD + "def test_mine():\n    assert False", TESTS, 5).failure is None


def test_a_runner_that_does_not_start_gives_no_verdict():
    with pytest.raises(SandboxFault):
        Sandbox("broken", ("/bin/sh", "-c", "exit 1")).run(ADD, TESTS, 5)


def test_a_cancelled_run_gives_no_verdict(best):
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(SandboxFault, match="interrupted"):
        best.run("while True:\n    pass", "", 60, cancel)


def test_without_bubblewrap_it_is_webassembly_or_nothing(wasm, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert open_sandbox("auto").name == "wasm"
    with pytest.raises(SandboxFault, match="not on the PATH"):
        open_sandbox("bubblewrap")
    with pytest.raises(BadInput, match="unknown sandbox"):
        open_sandbox("none")


def test_without_libseccomp_bubblewrap_is_never_used(bubblewrap, wasm, monkeypatch):
    monkeypatch.delitem(sys.modules, "pyseccomp")
    monkeypatch.setattr("ctypes.util.find_library", lambda name: None)
    assert open_sandbox("auto").name == "wasm"
    with pytest.raises(SandboxFault, match="needs libseccomp"):
        open_sandbox("bubblewrap")
