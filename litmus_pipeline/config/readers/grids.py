"""Tables that have a header row: CSV, TSV and Excel workbooks."""

import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, time
from itertools import islice
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple, TextIO

from litmus_pipeline.config.fields import column_name
from litmus_pipeline.config.readers.scalars import Unquoted
from litmus_pipeline.config.readers.text import MAX_TABLE_BYTES, check_zip, open_text, quoted
from litmus_pipeline.errors import BadInput, Where

HEADER_WITHIN = 30  # rows
DELIMITERS = ",;\t|"

Line = tuple[int, list[str]]

_SEP = re.compile(r'"?sep=(.)"?\s*?[\r\n]', re.IGNORECASE)
_FORMULA_ERRORS = frozenset({"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#ERROR!"})


class Header(NamedTuple):
    """The row that is most like a header: it names the most known columns, or else it is the first of the widest."""

    known: int
    width: int
    line: int
    cells: list[str]


def find_header(lines: Iterable[Line], columns: set[str]) -> Header:
    best = Header(0, 0, 0, [])
    with suppress(BadInput):  # a wrong delimiter trips over quotes; a real fault comes up again with the rows
        for number, cells in islice(lines, HEADER_WITHIN):
            names = {column_name(cell) for cell in cells if 0 < len(cell.strip()) < 100}
            known = len(names & columns)
            # Below a header of one column, a wider row is a row with a comma in it.
            if known > best.known or (known == best.known == 0 and len(names) > best.width):
                best = Header(known, len(names), number, cells)
    return best


def csv_rows(path: Path, columns: set[str]) -> Iterator[tuple[int, dict[str, str]]]:
    csv.field_size_limit(MAX_TABLE_BYTES)
    with open_text(path) as text:
        stated = _SEP.match(text.readline(100))
        tried = stated[1] if stated else "\t,;|" if path.suffix.lower() == ".tsv" else DELIMITERS
        headers = {mark: find_header(_csv_lines(path, text, mark, strict=False), columns) for mark in tried}
        mark = max(headers, key=lambda mark: headers[mark][:2])
        header = headers[mark]
        if "options" in columns:
            header = _header_of_keyed_rows(_csv_lines(path, text, mark, strict=False)) or header
        spaced = any(cell.startswith(" ") for cell in header.cells[1:])
        yield from _data_rows(header, _csv_lines(path, text, mark, spaced=spaced, after=header.line), path, columns)


def _header_of_keyed_rows(lines: Iterable[Line]) -> Header | None:
    """The header that MMLU's files lack: every row is a question, its options, and the letter of the right one."""
    filled = (
        (number, cells[: max((n for n, c in enumerate(cells, 1) if c.strip()), default=0)]) for number, cells in lines
    )
    rows = [(number, cells) for number, cells in islice(filled, HEADER_WITHIN) if len(cells) > 1]
    letters = list(ascii_uppercase[: len(rows[0][1]) - 2]) if rows else []
    is_keyed = (len(cells) == len(letters) + 2 and cells[-1].strip().upper() in letters for _, cells in rows)
    if len(letters) < 2 or not all(is_keyed):
        return None
    if [cell.strip().upper() for cell in rows[0][1][2:]] == letters:  # it is a header, such as id,question,A,B,C,D
        return None
    return Header(len(letters), len(letters) + 2, rows[0][0] - 1, ["text", *letters, "answer_key"])


def _csv_lines(
    path: Path, text: TextIO, mark: str, *, strict: bool = True, spaced: bool = False, after: int = 0
) -> Iterator[Line]:
    text.seek(0)
    reader = csv.reader(islice(text, after, None), delimiter=mark, strict=strict, skipinitialspace=spaced)
    start = after + 1
    try:
        for cells in reader:
            yield start, cells
            start = after + reader.line_num + 1
    except csv.Error:
        message = 'a quote (") is out of place or never closed. Put the cell in quotes, and double each quote in it.'
        raise BadInput(message, Where(path, start)) from None


def xlsx_rows(path: Path, columns: set[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of the visible sheet that has the best header. Other sheets may hold notes."""
    from openpyxl import load_workbook

    check_zip(path)
    with path.open("rb") as file:
        with _as_workbook(path):
            book = load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}
        tops = {name: list(islice(_sheet_lines(path, sheet), HEADER_WITHIN)) for name, sheet in sheets.items()}
        if not (headers := {name: find_header(lines, columns) for name, lines in tops.items() if lines}):
            return
        best, *others = sorted(headers, key=lambda name: -headers[name].known)
        header = headers[best]
        if rivals := [name for name in others if headers[name].known >= max(1, min(header.known, 2))]:
            cause = f"the sheets {quoted(best)} and {quoted(rivals[0])} both hold such a table."
            raise BadInput(f"{cause} Join them, or hide the one that is not meant.", Where(path))
        blanks = [""] * len(header.cells)  # a workbook does not store empty cells at the end of a row
        lines = ((n, cells + blanks[len(cells) :]) for n, cells in _sheet_lines(path, sheets[best]) if n > header.line)
        yield from _data_rows(header, lines, path, columns)


@contextmanager
def _as_workbook(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise BadInput("this is not a readable workbook. Save it again as .xlsx or as CSV.", Where(path)) from error


def _sheet_lines(path: Path, sheet: Any) -> Iterator[Line]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs state a wrong size
    rows = enumerate(sheet.iter_rows(values_only=True), start=1)
    lines = ((number, [_cell(value, unescape) for value in row]) for number, row in rows if row.count(None) < len(row))
    while True:
        with _as_workbook(path):
            some = list(islice(lines, HEADER_WITHIN))
        if not some:
            return
        yield from some


def _cell(value: object, unescape: Callable[[str], str]) -> str:
    if value is None or isinstance(value, str):
        return unescape(value or "")
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    return Unquoted(f"{value:.15g}" if isinstance(value, float) else str(value).lower())


def _data_rows(
    header: Header, lines: Iterable[Line], path: Path, columns: set[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    names = _names(header, path)
    first = next((index for index, name in enumerate(names) if name), 0)  # pandas puts row numbers to its left
    unnamed = [index for index, name in enumerate(names) if index > first and not name]
    has_rows = False
    for number, cells in lines:
        if len(cells) > first and len(cells[first]) < 100 and column_name(cells[first]) == names[first]:  # noqa: SIM102
            if [column_name(cell) for cell in cells] == names:
                continue  # the header again, where two files were joined
        if "".join(cells[len(names) :]).strip() or (
            unnamed and any(cells[i].strip() for i in unnamed if i < len(cells))
        ):
            message = "this row has a cell under no heading. Name the column, or put quotes around text with a comma."
            raise BadInput(message, Where(path, number))
        row = dict(zip(names, cells, strict=False))
        row.pop("", None)
        for name in () if _FORMULA_ERRORS.isdisjoint(cells) else row:
            if row[name] in _FORMULA_ERRORS and name in columns:
                cause = f"{name} is {row[name]}, which a spreadsheet leaves where it took text for a formula."
                raise BadInput(f"{cause} Format the column as text, and enter the cell again.", Where(path, number))
        has_rows = has_rows or any(cells)
        if any(map(str.strip, row.values())):
            yield number, row
    if columns and header.width and not header.known and not has_rows:
        message = (
            f"this file has no header. Add a first row that names its columns, from: {', '.join(sorted(columns))}."
        )
        raise BadInput(message, Where(path, header.line))


def _names(header: Header, path: Path) -> list[str]:
    names = [column_name(cell) for cell in header.cells]
    for index, name in enumerate(names):
        if name and name in names[:index]:
            raise BadInput(f"two columns are called {quoted(name)}. Rename one.", Where(path, header.line))
    return names
