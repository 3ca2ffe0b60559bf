"""JSON and JSON Lines, with the line on which each row starts."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from litmus_pipeline.config.readers.scalars import Unquoted
from litmus_pipeline.config.readers.text import MAX_TABLE_BYTES, quoted, read_text
from litmus_pipeline.config.readers.yaml_tree import MAX_DEPTH, TOO_DEEP, depth
from litmus_pipeline.errors import BadInput, Where

_GAP = re.compile(r"[\s,\ufeff]*")  # files that were joined end to end have byte-order marks inside
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_HALF = re.compile(r"[\ud800-\udfff]")
_WRAPPER = re.compile(r'"((?:[^"\\]|\\.)*)"\s*:\s*\[')


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {quoted(key)} is given twice. Keep one of the two.")
        found[key] = Unquoted(str(value).lower()) if isinstance(value, bool) else value
    return found


# Numbers keep their spelling: the id 1.10 is not the id 1.1. NaN is how pandas writes an empty cell.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=Unquoted,
    parse_float=Unquoted,
    parse_constant=lambda word: None if word == "NaN" else word,
)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = read_text(path, MAX_TABLE_BYTES)

    def values(self, at: int = 0, line: int = 1, closer: str = "") -> Iterator[tuple[int, int, Any]]:
        """The position, the line and the value of everything from `at` up to `closer`."""
        counted = at
        while (gap := _GAP.match(self.text, at)) and self.text[gap.end() : gap.end() + 1] != closer:
            start = gap.end()
            line, counted = line + self.text.count("\n", counted, start), start
            value, at = self._decode(start, line)
            yield start, line, value

    def _decode(self, start: int, line: int) -> tuple[Any, int]:
        try:
            value, end = _DECODER.raw_decode(self.text, start)
        except json.JSONDecodeError as error:
            # A line that was cut short fails only on the next one.
            where = Where(self.path, error.lineno if self.path.suffix.lower() == ".json" else line)
            cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
            fix = "Mend the line, or export it again. JSON has no comments, lines of backticks or trailing commas."
            raise BadInput(f"this is not valid JSON ({cause}). {fix}", where) from None
        except ValueError as error:
            raise BadInput(str(error), Where(self.path, line)) from None
        except RecursionError:
            raise BadInput(TOO_DEEP, Where(self.path, line)) from None
        if depth(value) > MAX_DEPTH:
            raise BadInput(TOO_DEEP, Where(self.path, line))
        if _SURROGATE.search(self.text, start, end) and _HALF.search(json.dumps(value, ensure_ascii=False)):
            message = "this holds half of a Unicode character. Remove the \\ud... escape that has no partner."
            raise BadInput(message, Where(self.path, line))
        return value, end


def read_json(path: Path) -> Any:
    values = [value for _, _, value in _Reader(path).values()]
    if len(values) != 1:
        raise BadInput("this file must hold exactly one JSON value. Put its content in one object.", Where(path))
    return values[0]


def json_rows(path: Path, columns: set[str]) -> Iterator[tuple[int, Any]]:
    """Rows one after another, or in a list, which may be the one list in an object."""
    reader = _Reader(path)
    values = reader.values()
    first_two = list(islice(values, 2))
    for start, line, value in chain(first_two, values):
        if isinstance(value, list):
            opening = start + 1
        elif key := wrapper_key(value, columns, is_alone=len(first_two) == 1):
            opening = next(m.end() for m in _WRAPPER.finditer(reader.text, start) if json.loads(f'"{m[1]}"') == key)
        else:
            yield line, value
            continue
        for _, inner_line, row in reader.values(opening, line + reader.text.count("\n", start, opening), "]"):
            yield inner_line, row


def wrapper_key(value: object, columns: set[str], *, is_alone: bool = True) -> str | None:
    """For `{"questions": [...]}`, the key of the rows. A row that has a list of its own is no such wrapper."""
    if not isinstance(value, dict) or any(key.strip().lower() in columns for key in value):
        return None
    lists: list[str] = [key for key, inner in value.items() if isinstance(inner, list)]
    if len(lists) != 1 or any(isinstance(inner, dict) for inner in value.values()):
        return None
    holds_rows = is_alone and (len(value) == 1 or all(isinstance(row, dict) for row in value[lists[0]]))
    return lists[0] if holds_rows or lists[0].lower() in ("questions", "items", "rows", "data") else None
