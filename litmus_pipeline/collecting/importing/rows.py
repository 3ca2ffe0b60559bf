"""The rows of an import, whatever file they came from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import compress
from typing import Any, TypeVar

from pydantic import ConfigDict, Field

from litmus_pipeline.collecting.importing.spool import ABSENT, SpooledTable
from litmus_pipeline.config.fields import Settings, choices, column_name
from litmus_pipeline.config.readers.rows import refuse_mistyped_columns, validate_cells
from litmus_pipeline.config.readers.spellings import count_reader, date_reader, number_reader
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Options

_MOST = 2**31 - 1
# How R, pandas and databases write an empty cell. In `item`, `model`, `condition` and `text` these are words.
_NOTHING = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "\\n", "-"})
_NO_ERROR = _NOTHING | {"false", "no", "0"}
_READERS: dict[str, Callable[[Iterable[str]], Callable[[str], object]]] = {
    "asked_at": date_reader,
    "latency_s": number_reader,
    "cost_usd": number_reader,
    "repeat": count_reader,
    "turn": count_reader,
    "input_tokens": count_reader,
    "output_tokens": count_reader,
    "reasoning_tokens": count_reader,
}


class Facts(Settings):
    """What may be known of a recorded call, be it a reply or a vote."""

    model_config = ConfigDict(extra="ignore")
    asked_at: datetime | None = None
    repeat: int = Field(default=0, ge=0, le=_MOST)
    turn: int = Field(default=1, ge=1)
    served_model: str | None = None
    host: str | None = None
    error: str | None = None
    finish_reason: str | None = None
    latency_s: float | None = Field(default=None, ge=0)
    input_tokens: int | None = Field(default=None, ge=0, le=_MOST)
    output_tokens: int | None = Field(default=None, ge=0, le=_MOST)
    reasoning_tokens: int | None = Field(default=None, ge=0, le=_MOST)
    cost_usd: float | None = Field(default=None, ge=0, le=10_000)


F = TypeVar("F", bound=Facts)


class Reply(Facts):
    item: str
    model: str
    text: str
    condition: str = ""
    shown_options: Options = Field(default_factory=list)
    """The question's options in the order in which this reply's prompt lettered them."""


def take_repeats(table: SpooledTable, column: str | None, *, required: bool = True) -> None:
    """Make `column` the table's `repeat`."""
    if column is None:
        return
    if (name := column_name(column)) in table.columns:
        table.columns["repeat"] = table.columns.pop(name)
    elif required:
        cause = f"there is no column {quoted(column)} to take repeats from."
        raise BadInput(f"{cause} {choices(name, table.columns)}", Where(table.path))


def filled_columns(table: SpooledTable) -> dict[str, Where]:
    """The columns that hold anything, each with the first row in which it does."""
    firsts = {
        name: next(compress(table.wheres(), (cell is not None for cell in _cells(name, column))), None)
        for name, column in table.columns.items()
    }
    return {name: where for name, where in firsts.items() if where}


def typed_rows(table: SpooledTable, row_type: type[F], filled: Mapping[str, Where]) -> Iterator[tuple[Where, F]]:
    """`filled` are the columns to read, as `filled_columns` gives them."""
    if not table:
        message = "there are no rows in this file. Add some, below a header that names the columns."
        raise BadInput(message, Where(table.path))
    names = [name for name in _READERS | row_type.model_fields if name in filled]
    rows, headings = zip(*(_values(name, table.columns[name]) for name in names), strict=False), list(table.columns)
    for number, where in enumerate(table.wheres()):
        try:
            cells = {name: value for name, value in zip(names, next(rows, ())) if value is not None}  # noqa: B905
        except ValueError as error:
            raise BadInput(str(error), where) from None
        if "text" not in cells and (cells.get("error") or cells.get("finish_reason")):
            cells["text"] = ""
        row = validate_cells(where, cells, row_type, headings)
        if number == 0:  # after it, since a column that is needed and missing has the plainer message
            refuse_mistyped_columns(dict.fromkeys(cells, where) | dict(filled), row_type)
        yield where, row


def _values(name: str, column: Iterable[Any]) -> Iterator[Any]:
    """Raises ValueError at a cell that cannot be read. How one spells a date or a number can depend on the others."""
    read = _READERS[name](cell for cell in _cells(name, column) if isinstance(cell, str)) if name in _READERS else None
    for cell in _cells(name, column):
        if read and isinstance(cell, str):
            try:
                cell = read(cell)
            except ValueError as error:
                raise ValueError(f"{name} {error}") from None
        yield _only_text(cell) if name == "text" and isinstance(cell, list | dict) else cell


def _only_text(cell: object) -> str:
    """Many tools write a reply as a list of one."""
    match cell:
        case [str(text)]:
            return text
        case [_, _, *_]:
            fix = "Give each reply a row of its own, and number them 0, 1, 2 in a column 'repeat'."
            raise ValueError(f"this row's reply is a list of several. {fix}")
    raise ValueError("this row's reply is not text. Put the model's words alone in that column.")


def _cells(name: str, column: Iterable[Any]) -> Iterator[Any]:
    """With None for each that is empty."""
    if name not in Facts.model_fields:
        return (None if cell is ABSENT else cell for cell in column)
    if name == "error":
        column = ((str(cell) if cell else None) if isinstance(cell, dict | list) else cell for cell in column)
    blanks = _NO_ERROR if name == "error" else _NOTHING
    return (None if cell is ABSENT or (isinstance(cell, str) and cell.lower() in blanks) else cell for cell in column)
