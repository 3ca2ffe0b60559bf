"""The rows that a table or a number refers to, and their cells as readers see them."""

from decimal import Decimal
from typing import Any

from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.kinds.pagekit import Row, Rows, StudyView, formats
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.publishing.articles.references import MOST_ROWS, Column, Reference

_SELECTING = ("run", "edition", "item", "model", "route", "model_id", "served_model", "role", "answer")
_ANSWERS = ("yes", "no", "other")
_WORDS = ("answer", "extracted", "name", "answer_key", "before_answer", "after_answer", "majority")


def chosen_rows(reference: Reference, view: StudyView[Any]) -> Rows:
    rows = view.table(reference.name)
    table = f"on {reference.as_of} the table {reference.name}"
    if not rows:
        reference.refuse(f"{table} had no rows. Choose another table, or a later as-of= date.")
    for column, values in reference.filters.items():
        found = {_spelled(row[column]) for row in rows}
        if column in _WORDS:  # an answer's commonest spelling can change, so its case is ignored
            alike = ([each for each in found if each.casefold() == value.casefold()] or [value] for value in values)
            values = [each for spellings in alike for each in spellings]
        if absent := [value for value in values if value not in found]:
            fix = choices(absent[0], (clip(each, 60) for each in found))
            reference.refuse(f"{table} had no such row with {column}={quoted(absent[0])}. {fix}")
        rows = [row for row in rows if _spelled(row[column]) in values]
    if reference.what == "number" and rows[1:]:
        differing = next((name for name in rows[0] if rows[0][name] != rows[1][name]), "model")
        fix = f"Add a filter, such as {differing}={quoted(_spelled(rows[0][differing]))}."
        reference.refuse(f"a number needs one row, but {table} had {len(rows):,} that fit. {fix}")
    if order := reference.options.get("sort"):
        name = order.removeprefix("-")
        known = sorted((row for row in rows if row[name] is not None), key=lambda row: row[name], reverse=name != order)
        rows = known + [row for row in rows if row[name] is None]
    if "rows" not in reference.options and len(rows) > MOST_ROWS:
        reference.refuse(
            f"{table} had {len(rows):,} rows that fit, over the limit of {MOST_ROWS}. Add a filter or rows=."
        )
    return rows


def _spelled(value: object) -> str:
    """As in the table's CSV."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def cell_text(reference: Reference, row: Row, column: Column) -> str:
    value = row[column.name]
    if column.total or column.percent:
        for name in filter(None, column[:2]):
            if row[name] is not None and not is_number(row[name]):
                reference.refuse(f"the column {name} holds no numbers. Use it without / or %.")
        return formats.share(value, row[column.total]) if column.total else formats.percent(value)
    if value is None:
        return formats.DASH
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return formats.number(value)
    if is_number(value):
        return _fraction(column.name, value)
    return formats.day(value) if hasattr(value, "isoformat") else clip(str(value), 300)


def _fraction(name: str, value: float) -> str:
    if "usd" in name:
        return formats.usd(value)
    if name.endswith(("share", "_rate")):
        return formats.percent(value)
    # Two significant digits at least, so that a small p-value does not read as 0.
    return formats.brief(value, max(2, 1 - Decimal(str(value)).adjusted()) if value else 0)


def replies_link(view: StudyView[Any], row: Row, column: Column) -> str:
    """The replies behind a cell, as narrowly as its row names them."""
    if call := row.get("call") or row.get("reply"):
        return view.replies(call=call)
    if column.total and not row[column.name]:  # "0 of 39" leads to the 39
        column = column._replace(name=column.total)
    filters = {name: row[name] for name in _SELECTING if row.get(name) is not None}
    if column.name in _ANSWERS:
        filters["answer"] = column.name.upper()
    if column.name in ("replies", "errors", "unsent"):
        filters.pop("answer", None)
        filters["outcome"] = {"replies": "reply", "errors": "error"}.get(column.name, "unsent")
    if "day" in row:
        filters |= {"since": row["day"], "until": row["day"]}
    elif "date" in row or "month" in row:  # a change or a period, which its `run` does not cover
        filters.pop("run", None)
    return view.replies(**filters)
