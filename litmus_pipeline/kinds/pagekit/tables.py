"""Rows arranged for a page, and the controls above a table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, ClassVar, TypeVar
from weakref import WeakKeyDictionary

Row = Mapping[str, Any]
Rows = Sequence[Row]
K = TypeVar("K")
T = TypeVar("T")


def grouped(rows: Iterable[Row], *columns: str) -> dict[Any, list[Row]]:
    """Rows by one column's value, or by a tuple of several, in the order in which they come."""
    key = itemgetter(*columns)
    groups: dict[Any, list[Row]] = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


@dataclass(frozen=True)
class CrossTable:
    """For `ui.grid`: a row of data at each crossing that has one."""

    down: Sequence[Any]
    across: Sequence[Any]
    cells: Mapping[tuple[Any, Any], Row]


def grid(rows: Rows, down: str, across: str, order: Sequence[Any] | None = None) -> CrossTable:
    """`order` fixes the columns; otherwise they come, like the rows, as first seen."""
    cells = {(row[down], row[across]): row for row in rows}
    return CrossTable(list(grouped(rows, down)), order or list(grouped(rows, across)), cells)


@dataclass(frozen=True)
class NumberHeading:
    """`num("Score")` in a template: a column that is set flush right and sorts largest first."""

    label: str


@dataclass(frozen=True)
class Choice:
    """A menu of the values that a column takes, of which a row may have a tuple. The column is its key in the URL."""

    column: str
    label: str
    words: Callable[[str], str] = str  # how the menu names a value
    toggle: ClassVar[bool] = False

    def value(self, row: Row) -> str:
        value = row[self.column]
        return "" if value is None else "\n".join(value) if isinstance(value, tuple) else str(value)

    def values(self, rows: Rows) -> list[str]:
        values = {each for row in rows for each in self.value(row).split("\n")} - {""}
        return sorted(values, key=lambda value: (len(value) * value.isdecimal(), value))  # 9 comes before 10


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
    return f"{round(min(1.0, max(0.0, (float(value) - float(least)) / (float(most) - float(least)))), 3):g}"


def with_subjects(rows: Rows, name: str = "model") -> list[Row]:
    """Each row with a `subject`: its model's name, and its route too where the rows hold that model over several."""
    routes = Counter(model for model, _ in grouped(rows, name, "route"))
    return [
        {**row, "subject": row[name] if routes[row[name]] == 1 else f"{row[name]} ({row['route']})"} for row in rows
    ]


def once_for_each(work: Callable[[K], T]) -> Callable[[K], T]:
    """Remember a function's result for as long as its argument, such as a view, is in use."""
    results: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    def remembered(key: K) -> T:
        if key not in results:
            results[key] = work(key)
        return results[key]

    return remembered
