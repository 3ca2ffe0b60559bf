"""Values out of a body that may hold anything. A value of the wrong type reads as absent."""

import json
from typing import Any

from litmus_pipeline.record.types import Json
from litmus_pipeline.redaction.values import count, dollars, mapping, string

__all__ = ["count", "dollars", "first", "loads", "mapping", "mappings", "string", "text_of_blocks", "trimmed"]


def loads(text: str) -> Any:
    """The JSON value, or None. The standard parser, unlike msgspec, lets NaN and half a surrogate pair through."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def mappings(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def first(value: object) -> Json:
    for each in value if isinstance(value, list) else ():
        if isinstance(each, dict):
            return each
    return {}


def text_of_blocks(blocks: object) -> str:
    return "".join(string(block.get("text")) for block in mappings(blocks) if block.get("type") == "text")


def trimmed(text: str) -> str | None:
    return text.strip() or None
