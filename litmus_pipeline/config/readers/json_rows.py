"""JSON and JSON Lines, with the line on which each row starts."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from litmus_pipeline.config.readers.scalars import Unquoted
from litmus_pipeline.config.readers.text import CHUNK, open_text, quoted
from litmus_pipeline.config.readers.yaml_tree import MAX_DEPTH, TOO_DEEP, depth
from litmus_pipeline.errors import BadInput, Where

_GAP = re.compile(r"[\s,\ufeff]*")  # files that were joined end to end have byte-order marks inside
_SPACE = re.compile(r"[ \t\r\n]*")
_MARGIN = 16  # characters: more than a word such as -Infinity, or a pair of \\u escapes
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
    """Values one after another. Only the one being read is held in memory."""

    def __init__(self, path: Path, file: TextIO, line: int = 1) -> None:
        self.line = line
        self.source = ""  # of the last value
        self._path, self._file, self._text, self._at = path, file, "", 0

    def next_mark(self, gap: re.Pattern[str] = _GAP) -> str:
        """Pass over a gap, and return the character after it. Empty at the end."""
        while (found := gap.match(self._text, self._at)) is not None:
            self._move_to(found.end())
            if self._at < len(self._text) or not self._read_on():
                break
        return self._text[self._at : self._at + 1]

    def value(self, within: int = 0) -> Any:
        where = Where(self._path, self.line)
        try:
            value, end = self._decode()
        except json.JSONDecodeError as error:
            # A line that was cut short fails only on the next one.
            self._move_to(error.pos if self._path.suffix.lower() == ".json" else self._at)
            raise self._invalid(error.msg.removesuffix(" at").removesuffix(" starting").lower()) from None
        except ValueError as error:
            raise BadInput(str(error), where) from None
        except RecursionError:
            raise BadInput(TOO_DEEP, where) from None
        self.source = self._text[self._at : end]
        if within + depth(value) > MAX_DEPTH:
            raise BadInput(TOO_DEEP, where)
        if _SURROGATE.search(self.source) and _HALF.search(json.dumps(value, ensure_ascii=False)):
            message = "this holds half of a Unicode character. Remove the \\ud... escape that has no partner."
            raise BadInput(message, where)
        self._move_to(end)
        return value

    def listed(self) -> Iterator[tuple[int, Any]]:
        """The values of the list that opens here, each with its line."""
        self._at += 1
        mark = self.next_mark(_SPACE)
        while mark != "]":
            yield self.line, self.value(within=1)
            if (mark := self.next_mark(_SPACE)) == ",":
                self._at += 1
                self.next_mark(_SPACE)
            elif mark != "]":
                raise self._invalid("expecting ',' delimiter")
        self._at += 1

    def _decode(self) -> tuple[Any, int]:
        """Where a value or a fault lies near the end of what has been read, reading on may change it."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos + _MARGIN > len(self._text)
                if not (is_cut and self._read_on()):
                    raise
            else:
                if end + _MARGIN <= len(self._text) or not self._read_on():
                    return value, end

    def _read_on(self) -> bool:
        if more := self._file.read(max(CHUNK, len(self._text) - self._at)):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self.line, self._at = self.line + self._text.count("\n", self._at, position), position

    def _invalid(self, cause: str) -> BadInput:
        fix = "Mend the line, or export it again. JSON has no comments, lines of backticks or trailing commas."
        return BadInput(f"this is not valid JSON ({cause}). {fix}", Where(self._path, self.line))


def read_json(path: Path) -> Any:
    with open_text(path) as file:
        reader = _Reader(path, file)
        values = [reader.value() for _ in iter(reader.next_mark, "")]
    if len(values) != 1:
        raise BadInput("this file must hold exactly one JSON value. Put its content in one object.", Where(path))
    return values[0]


def json_rows(path: Path, columns: set[str]) -> Iterator[tuple[int, Any]]:
    """Rows one after another, or in a list, which may be the one list in an object. Such an object is read whole."""
    with open_text(path) as file:
        reader = _Reader(path, file)
        for number, mark in enumerate(iter(reader.next_mark, "")):
            if mark == "[":
                yield from reader.listed()
                continue
            line, value, source = reader.line, reader.value(), reader.source
            if key := wrapper_key(value, columns, is_alone=number == 0 and not reader.next_mark()):
                opening = next(m.end() - 1 for m in _WRAPPER.finditer(source) if json.loads(f'"{m[1]}"') == key)
                inner = _Reader(path, io.StringIO(source[opening:], newline=""), line + source.count("\n", 0, opening))
                inner.next_mark()
                yield from inner.listed()
            else:
                yield line, value


def wrapper_key(value: object, columns: set[str], *, is_alone: bool = True) -> str | None:
    """For `{"questions": [...]}`, the key of the rows. A row that has a list of its own is no such wrapper."""
    if not isinstance(value, dict) or any(key.strip().lower() in columns for key in value):
        return None
    lists: list[str] = [key for key, inner in value.items() if isinstance(inner, list)]
    if len(lists) != 1 or any(isinstance(inner, dict) for inner in value.values()):
        return None
    holds_rows = is_alone and (len(value) == 1 or all(isinstance(row, dict) for row in value[lists[0]]))
    return lists[0] if holds_rows or lists[0].lower() in ("questions", "items", "rows", "data") else None
