"""A table's rows as validated models that know their lines."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.fields import Columns, R, Row, Settings
from litmus_pipeline.config.readers.faults import explain
from litmus_pipeline.config.readers.layouts import Layout
from litmus_pipeline.config.readers.question_parts import QuestionParts, StudyPast, is_more_than_text
from litmus_pipeline.config.readers.scalars import SchemaNode
from litmus_pipeline.config.readers.tables import Cells, read_cells
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where

S = TypeVar("S", bound=Settings)


def read_questions(
    path: Path,
    row_type: type[R],
    columns: Columns | None = None,
    listed: Collection[str] = (),
    past: StudyPast | None = None,
) -> list[R]:
    """In a file with no ids at all, each question gets one from its text and its passage."""
    layout, past = Layout(row_type, columns or {}), past or StudyPast()
    table = layout.arranged(list(read_cells(path, layout.headings, ())))
    parts = QuestionParts(table, layout, listed, past) if row_type.other_headings else None
    if "id" in row_type.model_fields and layout.needs_ids(table):
        worded = (cells for _, cells in table if isinstance(cells.get("text"), str))
        _add_ids(((cells, parts.passage_in(cells) if parts else None) for cells in worded), past.logged)
    return validate_rows(parts.completed() if parts else table, row_type)


def _add_ids(rows: Iterable[tuple[Cells, str | None]], logged: Container[str]) -> None:
    """A benchmark may repeat a text with other options, and even with the same ones. Each repeat is numbered."""
    seen: Counter[str] = Counter()
    for cells, passage in rows:
        text = cells["text"]
        earlier = (name for name in (_format_1_id(text), id_from(text)) if name in logged)
        name = next(earlier, None) or id_from(f"{passage or ''} {text}")
        seen[name] += 1
        cells["id"] = f"{name}-{seen[name]}" if seen[name] > 1 and (passage or is_more_than_text(cells)) else name


def id_from(text: str) -> str:
    """An id that depends on the text alone. It holds none of its words, since an id cannot be withheld."""
    return f"q-{fingerprint(unicodedata.normalize('NFC', text).split())[:12]}"


def _format_1_id(text: str) -> str:
    """A question that is in a record under this id keeps it."""
    words = re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())
    return f"{'-'.join(words[:5])[:40] or 'q'}-{id_from(text)[2:10]}"


def validate_rows(table: Sequence[tuple[Where, Cells]], row_type: type[R]) -> list[R]:
    columns, rows = list(dict.fromkeys(name for _, cells in table for name in cells)), list[R]()
    for where, cells in table:
        data = SchemaNode.of(row_type).convert({name: value for name, value in cells.items() if value is not None})
        rows.append(validate_cells(where, data, row_type, columns))
        rows[-1]._where = where
    filled = {name: row.where for row in reversed(rows) for name in row.model_fields_set}
    refuse_mistyped_columns(filled, row_type)
    return rows


def validate_cells(where: Where, cells: Cells, row_type: type[S], columns: list[str]) -> S:
    """`cells` are those of one row that are not empty, and `columns` the whole table's."""
    try:
        return row_type.model_validate(cells)
    except ValidationError as error:
        if absent := [e["loc"][0] for e in error.errors() if e["type"] == "missing" and len(e["loc"]) == 1]:
            raise BadInput(_missing_message([str(name) for name in absent], columns, row_type), where) from None
        raise BadInput(explain(error, row_type, cells, "column").message, where) from None


def _missing_message(names: list[str], columns: list[str], row_type: type[Settings]) -> str:
    absent = [name for name in names if name not in columns]
    if not absent:
        return f"this row has no {names[0]!r}. Fill it in, or remove the row."
    name = "text" if "text" in absent else absent[0]  # an id can be made from a text
    found = ", ".join(map(quoted, columns[:12]))
    fix = "Rename one, or add a header row."
    # A study's `columns` apply to its questions alone.
    if issubclass(row_type, Row) and row_type.other_headings and name in ("id", "text"):
        fix = f"Rename one, say which it is with `columns: {{{name}: HEADING}}` in the study, or add a header row."
        fix += " With `columns: {id: null}`, ids are made from the texts." if name == "id" else ""
    return f"the file has no column {name!r}; its columns are {found}. {fix}"


def refuse_mistyped_columns(filled: Mapping[str, Where | None], row_type: type[Settings]) -> None:
    """Other columns are kept, so `option` for `options` would otherwise pass unseen.

    `filled` has the first row in which each column has a value.
    """
    unused = row_type.model_fields.keys() - filled.keys()
    for name in sorted(filled.keys() - row_type.model_fields.keys()):
        if not name.endswith(("_id", "_index")) and (near := get_close_matches(name, sorted(unused), n=1, cutoff=0.85)):
            message = f"unknown column {quoted(name)}. Did you mean {near[0]!r}? If not, give it a less similar name."
            raise BadInput(message, filled[name])
