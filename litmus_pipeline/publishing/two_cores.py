"""Writes many pages on two cores: a forked helper starts at one end of the list, and this process at the other."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from litmus_pipeline.common.forks import forked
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

    def from_the_start() -> bytes:
        detach()
        _write_until_met(writer, (each for each in rest if os.getppid() == parent))
        return b""

    with forked(from_the_start) if len(rest) >= LEAST_PAGES else nullcontext(bytes) as helped:
        yield
        _write_until_met(writer, reversed(rest))
        for page, path in rest if helped() is None else ():
            path.write_bytes(writer.rendered(page))


def _write_until_met(writer: Writer, pages: Iterable[_Placed]) -> None:
    """Both may write the page at which they meet, with the same bytes."""
    for page, path in pages:
        if path.exists():
            return
        path.write_bytes(writer.rendered(page))
