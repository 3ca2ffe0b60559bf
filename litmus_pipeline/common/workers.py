"""A second process, from the standard library's pool, for work that pays for another core."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from threading import Thread
from typing import Literal


def worker_pool(start_method: Literal["spawn", "fork"], prepare: Callable[[], None]) -> ProcessPoolExecutor:
    """One worker, which first calls `prepare`. It does not get the terminal's Ctrl-C, and never outlives its parent."""
    return ProcessPoolExecutor(1, multiprocessing.get_context(start_method), _start, (prepare,))


def _start(prepare: Callable[[], None]) -> None:
    os.setpgid(0, 0)
    Thread(target=_end_with_parent, daemon=True).start()
    prepare()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
