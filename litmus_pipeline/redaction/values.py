"""Typed values out of JSON that may hold anything. A value of the wrong type reads as absent."""

import re

from litmus_pipeline.record.types import Json

_MOST_TOKENS = 10**9
_MOST_USD = 10**6
_NUMBERS = (int, float)
_SURROGATE = re.compile("[\ud800-\udfff]")


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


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
    if isinstance(value, bool) or not isinstance(value, _NUMBERS):
        return None
    return float(value) if 0 <= value <= _MOST_USD else None
