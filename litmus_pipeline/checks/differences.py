"""A published table against its recount, row by row, as the figures that must agree."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from litmus_pipeline.kinds.base import Recount

Figure = tuple[str, str, str, str]  # the subject, the measure, what the recount gives and what is published
Row = tuple[Any, ...]


def figures_of(table: str, recount: Recount, published: Sequence[Row]) -> Iterator[Figure]:
    """Each cell that differs, and then how many rows agree. `published` has the recount's columns."""
    names = list(recount.rows.columns)
    columns = (column.astype(object).where(column.notna(), None).tolist() for _, column in recount.rows.items())
    expected, found = Counter(zip(*columns, strict=True)), Counter(published)
    places = [names.index(key) for key in recount.keys]
    unmatched: dict[str, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    if expected.items() != found.items():
        for side, rows in enumerate((expected - found, found - expected)):
            for row in rows.elements():
                unmatched[" / ".join(_text(row[place]) for place in places)][side].append(row)
    wrong = 0
    for key, sides in sorted(unmatched.items()):
        for left, right in zip_longest(*sides):
            cells = list(_differing(names, left, right))
            wrong += bool(cells and right)
            yield from ((f"{table}, row {key}", *cell) for cell in cells)
    yield table, "the number of rows as recounted", str(len(recount.rows)), str(len(published) - wrong)


def _differing(names: Sequence[str], expected: Row | None, found: Row | None) -> Iterator[tuple[str, str, str]]:
    if expected is None or found is None:
        yield "presence", "there" if expected else "no such row", "there" if found else "no such row"
        return
    for name, left, right in zip(names, expected, found, strict=True):
        if _text(left) != _text(right) and not _is_close(left, right):
            yield name, _text(left), _text(right)


def _is_close(left: object, right: object) -> bool:
    """Sums of floats differ in their last digits from one order of adding to another."""
    if not (isinstance(left, int | float) and isinstance(right, int | float)):
        return False
    return math.isclose(left, right, rel_tol=1e-9, abs_tol=1e-9)


def _text(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "empty" if value is None else str(value)
