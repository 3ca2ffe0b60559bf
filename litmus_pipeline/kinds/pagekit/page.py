"""A page, a piece of a page, and long lists split over pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from litmus_pipeline.kinds.pagekit import links

T = TypeVar("T")


@dataclass(frozen=True)
class Page:
    path: str  # from the site's root, as `links` gives it
    template: str
    title: str
    context: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Fragment:
    """A template's output, for another page to place with `show(fragment)`."""

    template: str
    context: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Part(Generic[T]):
    """One page's share of a long list. `ui.pager(part)` links it to the others."""

    rows: Sequence[T]
    number: int
    paths: Sequence[str]

    @property
    def path(self) -> str:
        return self.paths[self.number - 1]

    @property
    def nearby(self) -> list[int]:
        """The pages that this one links to, in ever longer strides, so that they stay few however long the list."""
        last = len(self.paths)
        steps = (0, 1, 2, 3, 4, 10, 100, 1000)
        return sorted({min(last, max(1, self.number + way * step)) for step in (*steps, last) for way in (-1, 1)})


def paged(path: str, rows: Sequence[T], size: int = 300) -> list[Part[T]]:
    """At least one part, the first at `path`. Choose `size` so that a page stays under 1 MB."""
    return parts_of(path, [rows[start : start + size] for start in range(0, len(rows) or 1, size)])


def paged_from_end(path: str, rows: Sequence[T], size: int = 300) -> list[Part[T]]:
    """For a list that grows at its top. The first part grows to twice `size`, and till then the others do not shift."""
    first = min(len(rows), size + len(rows) % size)
    return parts_of(path, [rows[:first], *(rows[start : start + size] for start in range(first, len(rows), size))])


def parts_of(path: str, shares: Sequence[Sequence[T]]) -> list[Part[T]]:
    paths = [links.numbered(path, number) for number in range(1, len(shares) + 1)]
    return [Part(rows, number, paths) for number, rows in enumerate(shares, 1)]
