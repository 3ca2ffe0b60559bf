"""Columns as packs hold them, and long lists in parts of a size that loads quickly."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import count
from operator import attrgetter
from typing import Any

PART_CHARACTERS = 1_000_000
PART_ROWS = 2_500


def column(cells: Iterable[Hashable]) -> list[Any]:
    """The distinct values, and for each row the place of its own. The places are left out if all or none are equal."""
    places: dict[Hashable, int] = defaultdict(count().__next__)
    codes = list(map(places.__getitem__, cells))
    return [list(places)] if len(places) in (1, len(codes)) else [list(places), codes]


def derived(shown: Callable[..., Hashable], rows: Iterable[object], *fields: str) -> list[Any]:
    """The column of what `shown` makes of these fields of each row. It is called once for rows that are alike."""
    made = cache(lambda values: shown(*values) if fields[1:] else shown(values))
    return column(map(made, map(attrgetter(*fields), rows)))


def parts(rows: Iterable[Iterable[str]], most_rows: int = PART_ROWS) -> Iterator[slice]:
    """Where to cut rows, given each one's texts. A text counts once in a part.

    A part's first row is not counted, or one long prompt that every row shares would give each a part of its own.
    """
    start = end = used = 0
    seen: set[str] = set()
    for end, texts in enumerate(rows, 1):
        for text in texts:
            if text not in seen:
                seen.add(text)
                used += len(text) if end > start + 1 else 0
        if used >= PART_CHARACTERS or end - start == most_rows:
            yield slice(start, end)
            start, used, seen = end, 0, set()
    if end > start:
        yield slice(start, end)
