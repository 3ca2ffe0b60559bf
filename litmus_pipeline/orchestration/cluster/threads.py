"""A worker's steps are threads, and take turns in Dagster's code.

Dagster configures logging anew for each step, which deadlocks with a thread that is logging an event.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

IN_DAGSTER = threading.Lock()


@contextmanager
def outside_dagster() -> Iterator[None]:
    """Let the other steps go on. The block must not call Dagster."""
    IN_DAGSTER.release()
    try:
        yield
    finally:
        IN_DAGSTER.acquire()
