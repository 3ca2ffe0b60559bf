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
    is_grid = False
    match suffix := path.suffix.lower():
        case ".csv" | ".tsv":
            rows, is_grid = csv_rows(path, known), True
        case ".xlsx" | ".xlsm":
            rows, is_grid = xlsx_rows(path, known), True
        case ".json" | ".jsonl" | ".ndjson":
            rows = json_rows(path, known)
        case ".parquet":
            rows = parquet_rows(path)
        case ".yaml" | ".yml":
            rows = _yaml_rows(path, known)
        case ".txt":
            rows, is_grid = _text_rows(path, known)
        case _:
            message = f"{suffix or 'such'} files are not read. Save it as .csv, .tsv, .xlsx, .json, .jsonl or .parquet."
            raise BadInput(message, Where(path))
    for line, row in rows:
        where = Where(path, line)
        cells = _cells(row, exact, where, is_grid)
        filled = [value for value in cells.values() if value is not None and value != ""]
        if len(filled) == 1 and _FENCE.fullmatch(str(filled[0])):
            raise BadInput("this line is part of a Markdown code block. Remove the lines of backticks.", where)
        if filled:
            yield where, cells


def _cells(row: object, exact: Collection[str], where: Where, is_grid: bool) -> Cells:
    """Space around a name or a grid's cell is an accident, unless it has several lines, as code does."""
    if not isinstance(row, dict):
        if not isinstance(row, str | None):
            raise BadInput("a row must name its columns. Write it as an object, such as {id: a, text: b}.", where)
        row = {"text": row}
    cells: Cells = {}
    for key, value in row.items():
        if (name := column_name(key)) in cells:
            raise BadInput(f"two columns are called {quoted(name)}. Rename one.", where)
        if isinstance(value, str) and name not in exact:
            if not (trimmed := value.strip()):
                value = None
            elif (trimmed != value or "\r" in value) and (is_grid or name in _NAME_COLUMNS):
                value = unix_lines(value) if "\n" in value or "\r" in value else trimmed
        cells[name] = value
    return cells


def _yaml_rows(path: Path, columns: set[str]) -> Iterator[tuple[int, Any]]:
    rows, lines = read_tree(path)
    keys = (key,) if (key := wrapper_key(rows, columns)) else ()
    rows = rows[key] if key else rows or []
    if not isinstance(rows, list):
        raise BadInput("this file must hold a list. Start each entry with `- `.", Where(path, 1))
    return ((lines.get((*keys, index), 1), row) for index, row in enumerate(rows))


def _text_rows(path: Path, columns: set[str]) -> tuple[Iterable[tuple[int, Any]], bool]:
    """One text a line, or a grid (and True) if the first line is a header: Excel saves tables with tabs as .txt."""
    lines = [line.strip() for line in unix_lines(read_text(path, MAX_TABLE_BYTES)).split("\n")]
    first = next(filter(None, lines), "")
    if any(len({column_name(cell.strip('"')) for cell in first.split(mark)} & columns) > 1 for mark in DELIMITERS):
        return csv_rows(path, columns), True
    heading = lines.index(first) + 1 if column_name(first) in _HEADINGS else 0
    return enumerate(lines[heading:], start=heading + 1), False
