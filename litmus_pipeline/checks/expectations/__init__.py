"""The Great Expectations suite that judges each reconciliation.

The library takes longer to import than all else together. It runs in a process of its own, so that it can load on
another core while the asking goes on. That process ends when this one does.
"""

import atexit
import pickle
import subprocess
import sys
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from litmus_pipeline.errors import CheckFailed

if TYPE_CHECKING:
    from pandas import DataFrame

_ONE_AT_A_TIME = Lock()


@cache
def start() -> "subprocess.Popen[bytes]":
    """Call this early to have the suite ready when it is needed."""
    command = [sys.executable, "-P", "-m", f"{__name__}.suite"]
    suite = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
    atexit.register(suite.wait)
    atexit.register(suite.kill)
    return suite


def agree(frame: "DataFrame") -> bool:
    """Whether every `found` is there, and equals its `expected`."""
    with _ONE_AT_A_TIME:
        suite, verdict = start(), b""
        assert suite.stdin
        assert suite.stdout
        try:
            pickle.dump(frame[["expected", "found"]], suite.stdin)
            suite.stdin.flush()
            verdict = suite.stdout.read(1)
        except BrokenPipeError:
            pass
        finally:
            if not verdict:  # a late verdict must not be taken for the next frame's
                suite.kill()
                start.cache_clear()
    if not verdict:
        raise CheckFailed("Great Expectations stopped before it gave a verdict. Run `litmus publish` to try again.")
    return verdict == b"1"
