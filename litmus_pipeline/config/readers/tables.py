"""The one reader of tables: the same rows from CSV, TSV, xlsx, JSON, JSON Lines, Parquet, YAML and plain lines."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from litmus_pipeline.config.fields import column_name
from litmus_pipeline.config.readers.grids import DELIMITERS, csv_rows, xlsx_rows
from litmus_pipeline.config.readers.json_rows import json_rows, wrapper_key
from litmus_pipeline.config.readers.parquet import parquet_rows
from litmus_pipeline.config.readers.scalars import untyped
from litmus_pipeline.config.readers.text import MAX_TABLE_BYTES, quoted, read_text, unix_lines
from litmus_pipeline.config.readers.yaml_tree import read_tree
from litmus_pipeline.errors import BadInput, Where

Cells = dict[str, Any]

_NAME_COLUMNS = frozenset({"id", "reframes", "item", "model", "judge", "condition"})  # trimmed in every format
_FENCE = re.compile(r"```\w*")
_HEADINGS = ("text", "question", "questions")  # of one column, saved as .txt


def read_table(path: Path, columns: Collection[str] = (), exact: Collection[str] = ()) -> Iterator[tuple[Where, Cells]]:
    """Each row with its line. Column names are in lower case, values are text, and an empty cell is None.

    `columns` are names to know the header by. Cells of the `exact` columns keep their spaces and line ends.
    """
    return ((where, untyped(cells, as_text=True)) for where, cells in read_cells(path, columns, exact))


def read_cells(path: Path, columns: Collection[str], exact: Collection[str]) -> Iterator[tuple[Where, Cells]]:
    """As `read_table`, with unquoted values still `Unquoted`."""
    known = set(columns)
    rows: Iterable[tuple[int, Any]]
    match suffix := path.suffix.lower():
        case ".csv" | ".tsv":
            rows = _trimmed(csv_rows(path, known), exact)
        case ".xlsx" | ".xlsm":
            rows = _trimmed(xlsx_rows(path, known), exact)
        case ".json" | ".jsonl" | ".ndjson":
            rows = json_rows(path, known)
        case ".parquet":
            rows = parquet_rows(path)
        case ".yaml" | ".yml":
            rows = _yaml_rows(path, known)
        case ".txt":
            rows = _text_rows(path, known, exact)
        case _:
            message = f"{suffix or 'such'} files are not read. Save it as .csv, .tsv, .xlsx, .json, .jsonl or .parquet."
            raise BadInput(message, Where(path))
    for line, row in rows:
        where = Where(path, line)
        cells = _cells(row, exact, where)
        filled = [value for value in cells.values() if value not in (None, "")]
        if len(filled) == 1 and _FENCE.fullmatch(str(filled[0])):
            raise BadInput("this line is part of a Markdown code block. Remove the lines of backticks.", where)
        if filled:
            yield where, cells


def _cells(row: object, exact: Collection[str], where: Where) -> Cells:
    if isinstance(row, str | None):
        row = {"text": row}
    if not isinstance(row, dict):
        raise BadInput("a row must name its columns. Write it as an object, such as {id: a, text: b}.", where)
    cells: Cells = {}
    for key, value in row.items():
        if (name := column_name(key)) in cells:
            raise BadInput(f"two columns are called {quoted(name)}. Rename one.", where)
        if name in _NAME_COLUMNS and isinstance(value, str):
            value = _trim(value)
        cells[name] = None if name not in exact and isinstance(value, str) and not value.strip() else value
    return cells


def _trimmed(rows: Iterable[tuple[int, dict[str, str]]], exact: Collection[str]) -> Iterator[tuple[int, Cells]]:
    for line, row in rows:
        if any(cell.strip() for cell in row.values()):
            yield line, {name: cell if name in exact else _trim(cell) for name, cell in row.items()}


def _trim(cell: str) -> str:
    """Space around a cell is an accident, unless the cell has several lines, as code does."""
    if "\n" in cell or "\r" in cell:
        return unix_lines(cell)
    return cell if (trimmed := cell.strip()) == cell else trimmed


def _yaml_rows(path: Path, columns: set[str]) -> Iterator[tuple[int, Any]]:
    rows, lines = read_tree(path)
    keys = (key,) if (key := wrapper_key(rows, columns)) else ()
    rows = rows[key] if key else rows or []
    if not isinstance(rows, list):
        raise BadInput("this file must hold a list. Start each entry with `- `.", Where(path, 1))
    return ((lines.get((*keys, index), 1), row) for index, row in enumerate(rows))


def _text_rows(path: Path, columns: set[str], exact: Collection[str]) -> Iterable[tuple[int, Any]]:
    """One text a line, unless the first line is a header: Excel saves tab-separated tables as .txt."""
    lines = [line.strip() for line in unix_lines(read_text(path, MAX_TABLE_BYTES)).split("\n")]
    first = next(filter(None, lines), "")
    if any(len({column_name(cell.strip('"')) for cell in first.split(mark)} & columns) > 1 for mark in DELIMITERS):
        return _trimmed(csv_rows(path, columns), exact)
    heading = lines.index(first) + 1 if column_name(first) in _HEADINGS else 0
    return enumerate(lines[heading:], start=heading + 1)
