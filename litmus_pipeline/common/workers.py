"""A second process, from the standard library's pool, for work that pays for another core."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any, Literal, TypeVar

from litmus_pipeline.common.memory import release_freed_memory

R = TypeVar("R")

LEAST_CALLS = 5000  # the work on fewer calls does not repay a fork

# A job cannot be pickled, so the worker is forked with the function that does them. While it is here, both cores work.
_sharing: list[Callable[[], dict[int, Any]]] = []


def worker_pool(start_method: Literal["spawn", "fork"], prepare: Callable[[], None]) -> ProcessPoolExecutor:
    """One worker, which first calls `prepare`. It does not get the terminal's Ctrl-C, and never outlives its parent."""
    return ProcessPoolExecutor(1, multiprocessing.get_context(start_method), _start, (prepare,))


def on_two_cores(jobs: Sequence[Callable[[], R]], *, calls: int) -> list[R]:
    """The jobs' results. See `shared_with_worker`."""
    with shared_with_worker(jobs, calls=calls if jobs[1:] else 0) as results:
        pass
    return results


@contextmanager
def shared_with_worker(
    jobs: Sequence[Callable[[], R]], *, calls: int, prepare: Callable[[], None] | None = None
) -> Iterator[list[R]]:
    """A forked worker starts on the jobs. This process joins it after the block, and fills the list of results.

    `calls` is the size of the work, as the number of calls that take as long to read. Little work gets no worker.
    Each process takes the next job that is free. Only a job's result and its files outlast the worker, which first
    calls `prepare`. What the worker fails at is done again here, so that an error is raised where it can be handled.
    """
    results: list[R] = []
    # A worker of a user's own pool is a daemon, and may have no children.
    if _sharing or calls < LEAST_CALLS or not jobs or multiprocessing.current_process().daemon:
        yield results
        results += (job() for job in jobs)
        return
    release_freed_memory()  # or each process would fill its own copy of it
    next_job = multiprocessing.get_context("fork").Value("q", 0)

    def free_jobs() -> Iterator[tuple[int, R]]:
        while True:
            with next_job.get_lock():
                number = next_job.value
                next_job.value += 1
            if number >= len(jobs):
                return
            yield number, jobs[number]()

    def in_worker() -> dict[int, R]:
        done: dict[int, R] = {}
        with suppress(Exception):
            if prepare:
                prepare()
            done.update(free_jobs())
        return done

    # A collection of the parent's objects would copy its memory, and could close its files.
    pool = worker_pool("fork", gc.freeze)
    _sharing.append(in_worker)
    try:
        theirs = pool.submit(_share)
        yield results
        done = dict(free_jobs())
        done |= {} if theirs.exception() else theirs.result()
        results += (done[number] if number in done else job() for number, job in enumerate(jobs))
    finally:
        _sharing.clear()
        next_job.value = len(jobs)
        pool.shutdown()


def _share() -> dict[int, Any]:
    return _sharing[0]()


def _start(prepare: Callable[[], None]) -> None:
    os.setpgid(0, 0)
    Thread(target=_end_with_parent, daemon=True).start()
    prepare()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
