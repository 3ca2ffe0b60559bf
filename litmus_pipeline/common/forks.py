"""Pure Python work on a second core. A fork has none of its parent's threads, so it must not use DuckDB or Arrow."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn


@contextmanager
def forked(work: Callable[[], bytes]) -> Iterator[Callable[[], bytes | None]]:
    """Do `work` in a fork during the block. The function given waits for its result, which is None if it failed.

    The caller then does that work itself, and so meets any error in its own process.
    """
    reading, writing = os.pipe()
    if (helper := os.fork()) == 0:
        os.close(reading)
        _help(work, writing)
    os.close(writing)
    has_ended = False

    def result() -> bytes | None:
        nonlocal has_ended
        data = pipe.read()
        status, has_ended = os.waitpid(helper, 0)[1], True
        return None if status else data

    with os.fdopen(reading, "rb") as pipe:
        try:
            yield result
        finally:
            if not has_ended:
                os.kill(helper, signal.SIGKILL)
                os.waitpid(helper, 0)


def _help(work: Callable[[], bytes], writing: int) -> NoReturn:
    status = 1
    try:
        gc.disable()  # a collection would copy the parent's memory, and could close its files
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(work())
        status = 0
    finally:
        os._exit(status)
