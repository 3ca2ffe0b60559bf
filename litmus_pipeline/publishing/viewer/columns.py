"""Columns as packs hold them, and long lists in parts of a size that loads quickly."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

PART_CHARACTERS = 1_000_000
PART_ROWS = 2_500


def column(cells: Iterable[Hashable]) -> list[Any]:
    """The distinct values, and for each row the place of its own. The places are left out if all or none are equal."""
    places: dict[Hashable, int] = {}
    codes = [places.setdefault(cell, len(places)) for cell in cells]
    return [list(places)] if len(places) in (1, len(codes)) else [list(places), codes]


def parts(rows: Iterable[Iterable[str]], most_rows: int = PART_ROWS) -> Iterator[slice]:
    """Where to cut rows, given each one's texts. A text counts once in a part.

    A part's first row is not counted, or one long prompt that every row shares would give each a part of its own.
    """
    start = end = used = 0
    seen: set[str] = set()
    for end, texts in enumerate(rows, 1):
        new = set(texts) - seen
        seen |= new
        used += sum(map(len, new)) if end > start + 1 else 0
        if used >= PART_CHARACTERS or end - start == most_rows:
            yield slice(start, end)
            start, used, seen = end, 0, set()
    if end > start:
        yield slice(start, end)
