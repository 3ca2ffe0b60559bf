"""Writes many pages on two cores: a forked helper starts at one end of the list, and this process at the other."""

import gc
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from litmus_pipeline.kinds.pagekit import Page
from litmus_pipeline.publishing.environment import Writer

LEAST_PAGES = 100  # fewer do not repay a fork

_Placed = tuple[Page, Path]


@contextmanager
def pages_written(writer: Writer, pages: Iterable[Page], detach: Callable[[], None]) -> Iterator[None]:
    """The pages' paths are claimed at once, and all are written by the end of the block, which may do other work.

    The helper calls `detach` to give up what a fork cannot use. If it fails, its pages are written here.
    """
    rest, seen = list[_Placed](), set[object]()
    for page in pages:
        if (sort := (page.template, page.context.get("view"))) in seen:
            rest.append((page, writer.claim(page.path)))
        else:  # this reads the tables that the template needs, which the helper could not
            seen.add(sort)
            writer.page(page)
    parent = os.getpid()
    helper = os.fork() if len(rest) >= LEAST_PAGES else None
    if helper == 0:
        _help(writer, rest, detach, parent)
    try:
        yield
        _write_until_met(writer, reversed(rest))
        status, helper = os.waitpid(helper, 0)[1] if helper else 0, None
        for page, path in rest if status else ():
            path.write_bytes(writer.rendered(page))
    finally:
        if helper:
            os.kill(helper, signal.SIGKILL)
            os.waitpid(helper, 0)


def _help(writer: Writer, pages: Sequence[_Placed], detach: Callable[[], None], parent: int) -> NoReturn:
    status = 1
    try:
        gc.disable()  # a collection would copy the parent's memory, and could close its files
        detach()
        _write_until_met(writer, (each for each in pages if os.getppid() == parent))
        status = 0
    finally:
        os._exit(status)


def _write_until_met(writer: Writer, pages: Iterable[_Placed]) -> None:
    """Both may write the page at which they meet, with the same bytes."""
    for page, path in pages:
        if path.exists():
            return
        path.write_bytes(writer.rendered(page))
