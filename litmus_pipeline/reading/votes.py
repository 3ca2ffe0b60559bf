"""Quoting a model's words to a judge, and reading the JSON object that the judge answers with."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from litmus_pipeline.common.files import sha256
from litmus_pipeline.record.types import Call

_MARK = re.compile(r'\\.|["{}]', re.DOTALL)
_OPENS_OBJECT = re.compile(r'\{\s*["\']')
_SPACES = str.maketrans("\n\r\t", "   ")


def fence(text: str) -> str:
    """Quote `text`, unchanged, between tags that carry its own fingerprint, which it cannot contain."""
    tag = f"data-{sha256(text.encode())[:20]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def object_given(vote: Call) -> dict[str, Any]:
    """What a judge gave, or nothing. The last object of an answer that was cut off may be one that it was quoting."""
    return {} if vote.truncated or vote.refused else last_json_object(vote.text) or {}


def last_json_object(text: str) -> dict[str, Any] | None:
    """The JSON object with which a judge ends, whatever prose stands around it.

    If that object is broken or cut off the answer is None, never an earlier one: that may be a quotation.
    """
    seen_from = len(text)
    for start, end in _braced_spans_backwards(text):
        if _OPENS_OBJECT.search(text, end, seen_from):
            return None
        if _OPENS_OBJECT.search(text, start, end):
            is_part_of_another = text[:start].rstrip("[ \n\r\t").endswith('":')
            return None if is_part_of_another else _decode(text[start:end])
        seen_from = start
    return None


def _braced_spans_backwards(text: str) -> Iterator[tuple[int, int]]:
    # Reading from the end, stray quotes and braces in the prose before a vote cannot hide it.
    depth = end = 0
    in_string = False
    for position in reversed([mark.start() for mark in _MARK.finditer(text)]):
        mark = text[position]
        if mark == '"' and depth:
            in_string = not in_string
        elif mark == "}" and not in_string:
            end = end if depth else position + 1
            depth += 1
        elif mark == "{" and depth and not in_string:
            depth -= 1
            if not depth:
                yield position, end


def _decode(candidate: str) -> dict[str, Any] | None:
    try:
        # Models often leave line breaks unescaped inside strings.
        return msgspec.json.decode(candidate.translate(_SPACES), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None
