"""Which of a file's columns hold a question's id, text and options: by the study's `columns`, or by their headings."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from litmus_pipeline.config.fields import Columns, Row, choices, column_name
from litmus_pipeline.config.lists import structure_in
from litmus_pipeline.config.readers.tables import Cells
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where

Table = list[tuple[Where, Cells]]

_OPTION_COLUMN = re.compile(r"(?P<stem>(?:option|choice|answer|opt?)_?|(?=[a-z]$))(?P<place>[a-z]|\d\d?)")
_SEQUENCES = (list(ascii_lowercase), [str(n) for n in range(26)], [str(n) for n in range(1, 27)])
_MAY_BE_ID = re.compile(r"(^|_|^q)id$")
# Any study may set these to null in `columns`, to say that its questions have no such part.
_OPTIONAL_PARTS = ("passage", "image", "turns")
_INLINE_LABEL = re.compile(r"(?:^| )\(([A-H1-8])\) ")


@dataclass(frozen=True)
class Layout:
    row_type: type[Row]
    columns: Columns

    @property
    def headings(self) -> set[str]:
        """The names by which to know the header."""
        others = {name for names in self.row_type.other_headings.values() for name in names} - {"questions"}
        return {*self.row_type.model_fields, *others, *(name for field in self.columns for name in self.named(field))}

    def declines(self, field: str) -> bool:
        """Whether the study's `columns` set it to null."""
        return self.columns.get(field, "") is None

    def needs_ids(self, table: Table) -> bool:
        """A column that may be the id is never passed over. One such as `article_id`, whose values repeat, is no id."""
        names = {name for _, cells in table for name in cells if _MAY_BE_ID.search(name)}
        repeat = (len({str(cells.get(name)) for _, cells in table}) < len(table) for name in names)
        return self.declines("id") or ("id" not in names and all(repeat))

    def renamed(self, cells: Cells) -> Cells:
        """A row that is written in the study's own file: only what `columns` names is taken for another column."""
        sources = {field: self.named(field) for field in self.columns}
        return _taken(cells, {field: names for field, names in sources.items() if set(names) & cells.keys()})

    def arranged(self, table: Table) -> Table:
        """The rows with their columns under Litmus's names."""
        if not table:
            return table
        present = list(dict.fromkeys(name for _, cells in table for name in cells))
        sources = self._sources(present, table[0][0])
        return [(where, self._row(cells, sources)) for where, cells in table]

    def named(self, field: str) -> list[str]:
        given = self.columns[field] or []
        return [column_name(name) for name in ([given] if isinstance(given, str) else given)]

    def _sources(self, present: list[str], where: Where) -> dict[str, list[str]]:
        sources = {field: self.named(field) for field in self.columns}
        for field, names in sources.items():
            if field not in (*self.row_type.model_fields, "image") and (names or field not in _OPTIONAL_PARTS):
                fix = "Write Litmus's name first, as in `text: HEADING`."
                raise BadInput(f"`columns` names {quoted(field)}. {choices(field, self.row_type.model_fields)} {fix}")
            if absent := [name for name in names if name not in present]:
                cause = f"`columns` takes {field!r} from {quoted(absent[0])}, and the file has no such column."
                raise BadInput(f"{cause} {choices(absent[0], present)}", where)
        free = [name for name in present if not any(name in names for names in sources.values())]
        for field, others in self.row_type.other_headings.items():
            found = [[name] for name in others if name in free] + (_option_columns(free) if field == "options" else [])
            found += [["record_id"]] if field == "id" and "record_id" in free else []
            if field == "options" and len(found) > 1 and field not in (*sources, *present):
                first, second = (", ".join(names) for names in found[:2])
                fix = f"Say which with `columns: {{options: [{first}]}}` in the study."
                raise BadInput(f"the options could be in {first} or in {second}. {fix}", where)
            if found and field not in (*sources, *present):
                sources[field] = found[0]
        return sources

    def _row(self, cells: Cells, sources: dict[str, list[str]]) -> Cells:
        row = _taken(cells, sources)
        if "options" in self.row_type.other_headings:
            _unnest(row)
        if self.declines("options"):
            row.pop("options", None)
        if self.declines("turns"):
            row.pop("turns", None)
        return row


def _taken(cells: Cells, sources: dict[str, list[str]]) -> Cells:
    """A source column stays, so that `publish_columns` can name it. Several columns of text become paragraphs."""
    row = dict(cells)
    for field, names in sources.items():
        values: list[Any] = [cells.get(name) for name in names]
        if field == "text" and names:
            row.pop(names[0], None)
        if names == ["turns"] and isinstance(values[0], str):
            values = [structure_in(values[0]) or values[0]]
        if field in ("text", "passage") and names[1:] and all(isinstance(value, str | None) for value in values):
            row[field] = "\n\n".join(filter(None, values)) or None
        else:
            row[field] = _up_to_the_last(values) if len(names) > 1 else (values or [None])[0]
    return row


def _option_columns(present: Collection[str]) -> list[list[str]]:
    """Runs of headings such as `A`, `B`, `C` or `option_1`, `option_2`."""
    stems: dict[str, dict[str, str]] = defaultdict(dict)
    for name in present:
        if heading := _OPTION_COLUMN.fullmatch(name):
            stems[heading["stem"]][heading["place"]] = name
    runs = []
    for places in stems.values():
        order = next((order for order in _SEQUENCES if {order[0], order[1]} <= places.keys()), [])
        length = next((index for index, place in enumerate(order) if place not in places), len(order))
        runs += [[places[place] for place in order[:length]]] if order else []
    return runs


def _up_to_the_last(values: list[Any]) -> list[Any]:
    """A question may have fewer options than the file has columns. A gap stays, since it would shift the letters."""
    while values and values[-1] is None:
        values.pop()
    return ["" if value is None else value for value in values]


def _unnest(row: Cells) -> None:
    """Take a text, options and an answer key out of the shapes in which benchmarks publish them."""
    match row.get("text"):
        case [str(first), *_] as turns:
            row["text"], row["turns"] = first, turns
        case {"stem": stem, **rest}:
            row["text"], row["options"] = stem, row.get("options") or rest.get("choices")
        case str(text) if "is_multiple_choice_question" in row and not row.get("options"):
            row["text"], *parts = _INLINE_LABEL.split(text)
            row["options"] = {"label": parts[::2], "text": parts[1::2]}
    options = row.get("options")
    labels: list[Any] = []
    marks: list[Any] = []  # 1 for the right option
    match structure_in(options) or options if isinstance(options, str) else options:
        case [dict(), *_] as entries if all(isinstance(entry, dict) and "text" in entry for entry in entries):
            row["options"], labels = [entry["text"] for entry in entries], [entry.get("label") for entry in entries]
        case {"text": list(texts), "label": list(labels)}:
            row["options"] = texts
        case {"choices": list(texts), "labels": list(marks)}:
            row["options"] = texts
        case dict(marked) if set(map(str, marked.values())) == {"0", "1"} and not all(len(key) == 1 for key in marked):
            row["options"], marks = list(marked), list(marked.values())
        case dict(lettered):
            row["options"], labels = list(lettered.values()), list(lettered)
        case list(texts) if "cot_content" in row:  # MMLU-Pro pads its lists to ten
            row["options"] = texts[: max((n for n, text in enumerate(texts, 1) if text != "N/A"), default=0)]
    if (key := row.get("answer_key")) is not None and key in labels[:26]:
        row["answer_key"] = ascii_uppercase[labels.index(key)]
    elif key is None and len(right := [n for n, mark in enumerate(marks[:26]) if str(mark) == "1"]) == 1:
        row["answer_key"] = ascii_uppercase[right[0]]
