"""Values out of a body that may hold anything. A value of the wrong type reads as absent."""

import json
import re
from typing import Any

from litmus_pipeline.record.types import Json

_MOST_TOKENS = 10**9
_MOST_USD = 10**6
_SURROGATE = re.compile("[\ud800-\udfff]")


def loads(text: str) -> Any:
    """The JSON value, or None. The standard parser, unlike msgspec, lets NaN and half a surrogate pair through."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def first(value: object) -> Json:
    return next(iter(mappings(value)), {})


def string(value: object) -> str:
    """A string that can be written as UTF-8."""
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", value)


def count(value: object) -> int | None:
    if type(value) is float and value.is_integer():
        value = int(value)
    return value if type(value) is int and 0 <= value <= _MOST_TOKENS else None


def dollars(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value <= _MOST_USD else None


def text_of_blocks(blocks: object) -> str:
    return "".join(string(block.get("text")) for block in mappings(blocks) if block.get("type") == "text")


def answer(text: str) -> str | None:
    """A reply without the reasoning that some hosts leave ahead of it in think tags."""
    before, closed, after = text.partition("</think>")
    opens = before.lstrip().startswith("<think>")
    # The chat template may have supplied the opening tag, and a cut-off reply lacks the closing one.
    if opens or (closed and "<think>" not in before):
        text = after
    return text.strip() or None
