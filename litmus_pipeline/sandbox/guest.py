"""Runs inside a sandbox, so it uses only the standard library.

The sandbox's process reads one job on standard input. On standard output it writes `started`, and after the last
test the job's token and the result. Whatever the solution prints goes to standard error.
"""

import os
import sys
from _collections_abc import Callable
from types import CoroutineType, FunctionType, ModuleType

MEMORY_BYTES = 512 * 1024**2
FILE_BYTES = 16 * 1024**2
OPEN_FILES = 64


def judge(code: str, tests: str) -> str:
    """`pass`, or the class of the failure."""
    import random

    # A module of its own: dataclasses and pickle look it up, and `if __name__ == "__main__"` stays false.
    module = sys.modules["solution"] = ModuleType("solution")
    names = vars(module)
    try:
        compiled = compile(code, "solution.py", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return _failed("syntax", error)
    try:
        random.seed(0)
        exec(compiled, names)
        before = dict(names)
        random.seed(0)
        exec(compile(tests, "tests.py", "exec"), names)
        for name, value in list(names.items()):
            if value is not before.get(name):
                _run_if_test(name, value)
    except BaseException as error:
        return _failed(_class_of(error), error)
    return "pass"


def _run_if_test(name: str, value: object) -> None:
    """Run tests written for pytest or unittest, which would otherwise be defined, never called, and so pass."""
    unittest = sys.modules.get("unittest")
    if isinstance(value, FunctionType) and name.startswith("test") and value.__code__.co_filename == "tests.py":
        _call(value)
    elif isinstance(value, type) and value.__module__ == "solution":
        if unittest and issubclass(value, unittest.TestCase):
            result = unittest.TestResult()
            unittest.defaultTestLoader.loadTestsFromTestCase(value).run(result)
            if not result.wasSuccessful():
                raise AssertionError("".join(trace for _, trace in result.failures + result.errors))
        elif name.startswith("Test"):
            for method in dir(value):
                if method.startswith("test"):
                    _call(getattr(value(), method))


def _call(test: Callable[[], object]) -> None:
    if isinstance(pending := test(), CoroutineType):
        import asyncio

        asyncio.run(pending)


def _class_of(error: BaseException) -> str:
    classes = {AssertionError: "assertion", ImportError: "import", MemoryError: "memory", SystemExit: "exit"}
    return next((name for kind, name in classes.items() if isinstance(error, kind)), "exception")


def _failed(failure: str, error: BaseException) -> str:
    try:
        sys.__excepthook__(type(error), error, error.__traceback__)
    except BaseException:  # the verdict stands even if the solution has left no way to explain it
        return failure
    return failure


def serve(run: Callable[[str, str], str], caps: dict[str, int]) -> None:
    """Take one job, cap this process for good, and report what `run` makes of the job."""
    import resource

    token, cpu_s, code_size = sys.stdin.buffer.readline().decode().split()
    code = sys.stdin.buffer.read(int(code_size)).decode(errors="replace")
    tests = sys.stdin.buffer.read().decode(errors="replace")
    report = os.dup(1)
    os.dup2(2, 1)
    for name, most in {"RLIMIT_CORE": 0, **caps}.items():
        resource.setrlimit(getattr(resource, name), (most, most))
    # SIGXCPU at the first limit; SIGKILL at the second, for a solution that ignores the signal.
    resource.setrlimit(resource.RLIMIT_CPU, (int(cpu_s), int(cpu_s) + 1))
    os.environ.clear()
    write, leave = os.write, os._exit
    write(report, b"started\n")
    write(report, f"\n{token} {run(code, tests)}\n".encode())
    leave(0)


if __name__ == "__main__":
    serve(judge, {"RLIMIT_AS": MEMORY_BYTES, "RLIMIT_FSIZE": FILE_BYTES, "RLIMIT_NOFILE": OPEN_FILES})
