"""Writes many pages on two cores: a worker starts at one end of the list, and this process at the other."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from litmus_pipeline.common.workers import worker_pool
from litmus_pipeline.kinds.pagekit import Page
from litmus_pipeline.publishing.environment import Writer

LEAST_PAGES = 100  # fewer do not repay a second process
_PAGES_A_TASK = 10

# A page cannot be pickled, so the worker is forked with the function that writes them, and is sent only numbers.
_write_in_worker: list[Callable[[int], None]] = []


@contextmanager
def pages_written(writer: Writer, pages: Iterable[Page], detach: Callable[[], None]) -> Iterator[None]:
    """The pages' paths are claimed at once, and all are written by the end of the block, which may do other work.

    The worker calls `detach` to give up what a fork cannot use. A page that it fails to write is written here.
    """
    rest, seen = list[tuple[Page, Path]](), set[object]()
    for page in pages:
        if (sort := (page.template, page.context.get("view"))) in seen:
            rest.append((page, writer.claim(page.path)))
        else:  # this reads the tables that the template needs, which the worker could not
            seen.add(sort)
            writer.page(page)

    def write(start: int) -> None:
        for page, path in rest[start : start + _PAGES_A_TASK]:
            path.write_bytes(writer.rendered(page))

    def prepare() -> None:
        gc.disable()  # a collection would copy the parent's memory, and could close its files
        detach()
        _write_in_worker.append(write)

    starts, pool = range(0, len(rest), _PAGES_A_TASK), worker_pool("fork", prepare)
    try:
        sent = {start: pool.submit(_call, start) for start in starts if len(rest) >= LEAST_PAGES}
        yield
        for start in reversed(starts):
            if not sent or sent[start].cancel() or sent[start].exception():
                write(start)
    finally:
        pool.shutdown(cancel_futures=True)


def _call(start: int) -> None:
    _write_in_worker[0](start)
