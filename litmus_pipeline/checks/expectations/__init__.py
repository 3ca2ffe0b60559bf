"""Validate a frame against one of the Great Expectations suites.

The library takes longer to import than all else together. It runs in a process of its own, so that it can load on
another core while the asking goes on. That process ends when this one does.
"""

import atexit
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from litmus_pipeline.errors import CheckFailed

if TYPE_CHECKING:
    from pandas import DataFrame

SUITES = Path(__file__).with_name("suites.py")
_ONE_AT_A_TIME = Lock()


class Unmet(NamedTuple):
    """An expectation that a frame did not meet."""

    expectation: str  # the library's name for it
    description: str
    columns: list[str]
    rows: list[int]  # index labels; none if the expectation could not be evaluated


class NoVerdict(CheckFailed):
    """The suites' process ended, which says nothing about the data."""


@cache
def start() -> "subprocess.Popen[bytes]":
    """Call this early to have the suites ready when they are needed."""
    command = [sys.executable, "-P", "-m", f"{__name__}.server"]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
    atexit.register(server.wait)
    atexit.register(server.kill)
    return server


def validate(suite: str, frame: "DataFrame") -> list[Unmet]:
    with _ONE_AT_A_TIME:
        server = start()
        assert server.stdin
        assert server.stdout
        unmet: list[Unmet] | None = None
        try:
            with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
                pickle.dump((suite, frame), server.stdin)
                server.stdin.flush()
                unmet = pickle.load(server.stdout)
        finally:
            if unmet is None:  # a late verdict must not be taken for the next frame's
                server.kill()
                start.cache_clear()
    if unmet is None:
        raise NoVerdict("Great Expectations stopped before it gave a verdict. Run `litmus publish` to try again.")
    return unmet
