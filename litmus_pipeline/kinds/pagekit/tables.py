"""Rows arranged for a page, and the controls above a table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, ClassVar

Row = Mapping[str, Any]
Rows = Sequence[Row]


def grouped(rows: Iterable[Row], *columns: str) -> dict[Any, list[Row]]:
    """Rows by one column's value, or by a tuple of several, in the order in which they come."""
    key = itemgetter(*columns)
    groups: dict[Any, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


@dataclass(frozen=True)
class Grid:
    """For `ui.grid`: a row of data at each crossing that has one."""

    down: Sequence[Any]
    across: Sequence[Any]
    cells: Mapping[tuple[Any, Any], Row]


def grid(rows: Rows, down: str, across: str, order: Sequence[Any] | None = None) -> Grid:
    """`order` fixes the columns; otherwise they come, like the rows, as first seen."""
    cells = {(row[down], row[across]): row for row in rows}
    return Grid(list(grouped(rows, down)), order or list(grouped(rows, across)), cells)


@dataclass(frozen=True)
class NumberHeading:
    """`num("Score")` in a template: a column that is set flush right and sorts largest first."""

    label: str


@dataclass(frozen=True)
class Choice:
    """A menu of the values that a column takes. The column's name is its key in the URL."""

    column: str
    label: str
    toggle: ClassVar[bool] = False

    def value(self, row: Row) -> str:
        return "" if row[self.column] is None else str(row[self.column])

    def values(self, rows: Rows) -> list[str]:
        return sorted({self.value(row) for row in rows} - {""})


@dataclass(frozen=True)
class Toggle:
    """A box that keeps only the rows in which a column is true."""

    column: str
    label: str
    toggle: ClassVar[bool] = True

    def value(self, row: Row) -> str:
        return "1" if row[self.column] else ""


def filter_values(row: Row, filters: Sequence[Choice | Toggle]) -> dict[str, str]:
    """The attributes by which the page's script filters a row."""
    return {f"data-f-{each.column}": value for each in filters if (value := each.value(row))}


def extent(value: float | None, most: float | None = 1, least: float = 0) -> str:
    """How far along a bar or a colour scale a value lies, from 0 to 1, for a style attribute."""
    if value is None or most is None or most == least:
        return "0"
    return f"{min(1.0, max(0.0, (float(value) - float(least)) / (float(most) - float(least)))):.3f}"
