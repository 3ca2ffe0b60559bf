"""The rows of an import, whatever file they came from."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from pydantic import Field

from litmus_pipeline.collecting.importing.spool import Spool, SpooledTable
from litmus_pipeline.config.fields import R, Row, choices, column_name
from litmus_pipeline.config.readers.rows import refuse_mistyped_columns, validate_row
from litmus_pipeline.config.readers.spellings import count_reader, date_reader, number_reader
from litmus_pipeline.config.readers.tables import Cells
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Options

_MOST = 2**31 - 1
# How R, pandas and databases write an empty cell. In `item`, `model`, `condition` and `text` these are words.
_NOTHING = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "\\n", "-"})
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


class Facts(Row):
    """What may be known of a recorded call, be it a reply or a vote."""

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


_FACTS = frozenset(Facts.model_fields)


class Reply(Facts):
    item: str
    model: str
    text: str
    condition: str = ""
    shown_options: Options = []
    """The question's options in the order in which this reply's prompt lettered them."""


def with_repeats(table: SpooledTable, column: str | None, *, required: bool = True) -> SpooledTable:
    """The table with `column` as its `repeat`."""
    if column is None:
        return table
    if (name := column_name(column)) in table.columns:
        rows = (
            (where, {key: value for key, value in cells.items() if key != name} | {"repeat": cells.get(name)})
            for where, cells in table
        )
        return SpooledTable(table.path, rows)
    if required:
        cause = f"there is no column {quoted(column)} to take repeats from."
        raise BadInput(f"{cause} {choices(name, table.columns)}", Where(table.path))
    return table


def typed_rows(table: SpooledTable, row_type: type[R]) -> Iterator[R]:
    """The table is read twice, since how a cell spells a date or a number can depend on its whole column."""
    if not table:
        message = "there are no rows in this file. Add some, below a header that names the columns."
        raise BadInput(message, Where(table.path))
    spelled, filled = {name: Spool[str]() for name in _READERS if name in table.columns}, dict[str, Where]()
    for where, cells in table:
        for name, value in _without_blanks(cells).items():
            if value is not None:
                filled.setdefault(name, where)
            if name in spelled and isinstance(value, str):
                spelled[name].append(str(value))
    readers, columns = {name: _READERS[name](column) for name, column in spelled.items()}, list(table.columns)
    for number, (where, cells) in enumerate(table):
        cells = _without_blanks(cells)
        for name, read in readers.items():
            try:
                cells[name] = read(cells[name]) if isinstance(cells.get(name), str) else cells.get(name)
            except ValueError as error:
                raise BadInput(f"{name} {error}", where) from None
        if isinstance(cells.get("text"), list | dict):
            cells["text"] = _only_text(cells["text"], where)
        row = validate_row(where, cells, row_type, columns)
        if number == 0:  # after it, since a column that is needed and missing has the plainer message
            refuse_mistyped_columns(filled, row_type)
        yield row


def _only_text(cell: object, where: Where) -> str:
    """Many tools write a reply as a list of one."""
    match cell:
        case [str(text)]:
            return text
        case [_, _, *_]:
            fix = "Give each reply a row of its own, and number them 0, 1, 2 in a column 'repeat'."
            raise BadInput(f"this row's reply is a list of several. {fix}", where)
    raise BadInput("this row's reply is not text. Put the model's words alone in that column.", where)


def _without_blanks(cells: Cells) -> Cells:
    kept = {name: None if _is_blank(name, value) else value for name, value in cells.items()}
    if isinstance(kept.get("error"), dict | list):
        kept["error"] = str(kept["error"]) if kept["error"] else None
    if (kept.get("error") or kept.get("finish_reason")) and kept.get("text") is None:
        kept["text"] = ""
    return kept


def _is_blank(name: str, value: Any) -> bool:
    if name not in _FACTS or not isinstance(value, str):
        return False
    return value.lower() in _NOTHING or (name == "error" and value.lower() in ("false", "no", "0"))
