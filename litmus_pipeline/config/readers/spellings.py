"""Dates and numbers as people and spreadsheets spell them.

A column is read as a whole: `03/04/2025` is clear beside `25/04/2025`, and refused alone. A reader goes through
its column only once it meets such a cell.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache, lru_cache

from dateutil import parser

from litmus_pipeline.config.readers.text import quoted

_ISO = "Write it as 2025-03-31 or 2025-03-31T14:05:00Z."
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_EPOCH = re.compile(r"\d{10}(\.\d+)?|\d{13}")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_REMEMBERED = 8192  # cells; a column may be too long to hold
_NUMBER = r"[-+]?(?:\d+|[1-9]\d?\d?(?:[{group}' ]\d\d\d)+|(?=[{decimal}]\d))(?:[{decimal}]\d*)?(?:[eE][-+]?\d\d?)?"
_WITH_POINT = re.compile(_NUMBER.format(decimal=".", group=","))
_WITH_COMMA = re.compile(_NUMBER.format(decimal=",", group="."))


def date_reader(column: Iterable[str]) -> Callable[[str], datetime]:
    """Reads the cells of `column` as UTC times, or raises ValueError. A time with no zone is in UTC."""

    @cache
    def orders() -> tuple[bool, bool]:
        pairs = {(int(found[1]), int(found[3])) for cell in column if (found := _DAY_AND_MONTH.search(cell))}
        return any(a > 12 for a, _ in pairs), any(b > 12 for _, b in pairs)

    @lru_cache(maxsize=_REMEMBERED)
    def read(cell: str) -> datetime:
        if _EPOCH.fullmatch(cell):
            return datetime.fromtimestamp(float(cell) / (1000 if float(cell) >= 1e10 else 1), UTC)
        if _SERIAL.fullmatch(cell):
            raise ValueError(
                f"{quoted(cell)} is a spreadsheet's day number. Format the column as dates, and save again."
            )
        try:
            return _in_utc(datetime.fromisoformat(cell))
        except (ValueError, OverflowError):
            found = _DAY_AND_MONTH.search(cell)
        if not found:
            return _parse_date(cell, day_first=False)
        day_first, month_first = orders()
        dotted = found[2] == "." and not month_first  # nobody puts the month first between full stops
        if found[2] == "-" and len(found[4]) == 2:
            raise ValueError(f"{quoted(cell)} is ambiguous: its year could be first or last. {_ISO}")
        if day_first and month_first:
            raise ValueError(f"{quoted(cell)} is ambiguous: the column has days first and months first. {_ISO}")
        if not (day_first or month_first or dotted or int(found[1]) == int(found[3])):
            raise ValueError(f"{quoted(cell)} is ambiguous: the day could be first or second. {_ISO}")
        return _parse_date(cell, day_first=not month_first)

    return read


def _parse_date(cell: str, *, day_first: bool) -> datetime:
    def zone(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise LookupError(name)
        return offset

    text = re.sub(r"(GMT|UTC)(?=[+-])| \(.*\)$", "", cell)  # dateutil would read GMT+2 as two hours behind
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
    try:
        first, second = (_in_utc(parser.parse(text, dayfirst=day_first, default=d, tzinfos=zone)) for d in defaults)
    except LookupError:
        raise ValueError(f"{quoted(cell)} is ambiguous: zones share their short names. {_ISO}") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{quoted(cell)} is not a date. {_ISO}") from None
    if first != second:  # the defaults showed through
        raise ValueError(f"{quoted(cell)} lacks its year, month or day. {_ISO}")
    return first


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def number_reader(column: Iterable[str]) -> Callable[[str], float]:
    """Reads the cells of `column`, with a decimal point or a decimal comma, or raises ValueError."""
    settled = cache(lambda: {mark for found in map(_readings, column) if len(found) == 1 for mark in found})

    def read(cell: str) -> float:
        found = _readings(cell)
        if not found:
            raise ValueError(f"{quoted(cell)} is not a number. Write digits and a decimal point, with no unit.")
        if len(values := set(found.values())) == 1:
            return values.pop()
        if len(marks := settled()) == 1 or (not marks and "," not in cell):
            return found[next(iter(marks), ".")]
        raise ValueError(
            f"{quoted(cell)} is ambiguous: the mark could part thousands or decimals. Write 1234 or 1.234."
        )

    return read


def count_reader(column: Iterable[str]) -> Callable[[str], int]:
    """Reads the cells of `column` as whole numbers, or raises ValueError. `1,000` is a thousand; `1.000` may be one."""
    points_group = cache(lambda: any(list(found) == [","] for found in map(_wholes, column)))

    @lru_cache(maxsize=_REMEMBERED)
    def read(cell: str) -> int:
        found = _wholes(cell)
        if not found:
            raise ValueError(f"{quoted(cell)} is not a whole number. Write digits only.")
        if len(set(found.values())) > 1 and "." in cell and not points_group():
            raise ValueError(
                f"{quoted(cell)} is ambiguous: the point could part thousands or decimals. Write digits only."
            )
        return max(found.values())

    return read


def _wholes(cell: str) -> dict[str, int]:
    return {mark: int(number) for mark, number in _readings(cell).items() if number.is_integer()}


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that fits it."""
    text = unicodedata.normalize("NFKC", cell).replace("$", "").replace("’", "'").strip()
    digits = text.replace("'", "").replace(" ", "")
    found = {".": float(digits.replace(",", ""))} if _WITH_POINT.fullmatch(text) else {}
    if _WITH_COMMA.fullmatch(text):
        found[","] = float(digits.replace(".", "").replace(",", "."))
    return found
