"""From pydantic's list of errors to one sentence. The value is never repeated: it might be a key."""

import re
from collections import defaultdict
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.scalars import SchemaNode
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.config.readers.yaml_tree import Keys
from litmus_pipeline.errors import BadSetting

_NUMBER = "a number, such as 0.5"
_MAPPING = "a group of `name: value` settings"
_EXPECTED = {
    "string": "text",
    "int": "a whole number",
    "float": _NUMBER,
    "decimal": _NUMBER,
    "finite": _NUMBER,
    "bool": "true or false",
    "list": "a list, such as [a, b]",
    "tuple": "a list, such as [a, b]",
    "dict": _MAPPING,
    "model": _MAPPING,
    "date": "a date, such as 2025-03-31",
}
_BOUNDS = {
    "greater_than": "must be more than {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than": "must be less than {lt:g}",
    "less_than_equal": "must be at most {le:g}",
    "too_short": "has too few entries. Give at least {min_length}",
    "too_long": "has too many entries. Give at most {max_length}",
    "string_too_short": "is empty or too short. Fill it in",
    "string_too_long": "is too long. Keep to {max_length} characters",
    "string_pattern_mismatch": "has the wrong form. It must match {pattern}",
}


class Fault(NamedTuple):
    keys: Keys
    message: str


def explain(error: ValidationError, model: type[BaseModel], data: Any, noun: str = "setting") -> Fault:
    """The one fault to mend first."""
    keys, errors = _main_errors(error.errors(), data, (), 0)
    first = errors[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), Exception):
        if isinstance(cause, BadSetting):
            return Fault((*keys, *cause.keys), str(cause))
        return Fault(keys, f"{dotted(keys)}: {cause}" if keys else str(cause))
    place, parent = SchemaNode.of(model), SchemaNode.of(model)
    for key in keys:
        parent, place = place, place.child(key)
    if first["type"] == "extra_forbidden":
        fix = _fix_for_unknown(str(keys[-1]), parent) + (" Rename it or remove it." if noun == "column" else "")
        return Fault(keys, f"unknown {noun} {quoted(keys[-1])}{_inside(keys)}. {fix}")
    if first["type"] == "missing":
        return Fault(keys, f"the {noun} {keys[-1]!r} is missing or empty{_inside(keys)}. Add it.")
    return Fault(keys, f"{dotted(keys) or 'the content'} {_requirement(errors, place)}")


def dotted(keys: Keys) -> str:
    """A setting's full name. Entries of a list count from 1."""
    return "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


def _main_errors(errors: list[ErrorDetails], data: Any, keys: Keys, level: int) -> tuple[Keys, list[ErrorDetails]]:
    """Follow the errors down the data. Of a union's branches, follow the one that the user came nearest to."""
    groups: dict[str | int, list[ErrorDetails]] = defaultdict(list)
    for error in errors:
        if len(error["loc"]) == level:
            return keys, [error]
        groups[error["loc"][level]].append(error)
    if present := [part for part in groups if _holds(data, part)]:
        # A mistyped key also leaves the right one missing; the typing mistake is the cause.
        part = min(present, key=lambda part: groups[part][0]["type"] != "extra_forbidden")
        return _main_errors(groups[part], data[part], (*keys, part), level + 1)
    if errors[0]["type"] == "missing" and len(errors[0]["loc"]) == level + 1:
        return (*keys, errors[0]["loc"][level]), errors[:1]
    entered = [group for group in groups.values() if len(group[0]["loc"]) > level + 1 or not _expected(group[0])]
    if not entered:
        return keys, errors
    return _main_errors(min(entered, key=lambda group: _distance(group, level + 1)), data, keys, level + 1)


def _distance(errors: list[ErrorDetails], level: int) -> tuple[int, int, bool]:
    """How far the data is from one branch of a union."""
    own = [error for error in errors if len(error["loc"]) == level + 1]
    unknown = [str(error["loc"][-1]) for error in own if error["type"] == "extra_forbidden"]
    missing = [str(error["loc"][-1]) for error in own if error["type"] == "missing"]
    mistyped = any(get_close_matches(key, missing) for key in unknown)
    return len(unknown) + sum(error["type"] == "literal_error" for error in own), len(missing) - mistyped, not mistyped


def _holds(data: Any, part: str | int) -> bool:
    if isinstance(data, list):
        return isinstance(part, int) and part < len(data)
    return isinstance(data, dict) and part in data


def _inside(keys: Keys) -> str:
    return f" in {dotted(keys[:-1])}" if keys[:-1] else ""


def _fix_for_unknown(key: str, parent: SchemaNode) -> str:
    if "key_env" in parent.keys and re.search("key|token|secret", key) and "env" not in key:
        return "Keys do not go in this file: put the key in .env, and give its variable's name as 'key_env'."
    return choices(key.lower(), parent.keys)


def _expected(error: ErrorDetails) -> str | None:
    """What was wanted, if the value was of another sort altogether."""
    if error["type"] in ("literal_error", "enum"):
        return str(error["ctx"]["expected"])
    return None if error["type"] in _BOUNDS else _EXPECTED.get(error["type"].partition("_")[0])


def _requirement(errors: list[ErrorDetails], place: SchemaNode) -> str:
    first = errors[0]
    if first["type"] in _BOUNDS:
        return _BOUNDS[first["type"]].format(**first.get("ctx", {})) + "."
    if first["type"] == "union_tag_invalid":
        return f"must have as {first['ctx']['discriminator']} one of {first['ctx']['expected_tags']}."
    if not (expected := list(dict.fromkeys(filter(None, map(_expected, errors))))):
        return f"is not valid. {first['msg']}."
    sentence = f"must be {', or '.join(expected)}."
    if near := get_close_matches(str(first["input"]).lower(), place.words, n=1):
        return f"{sentence} Did you mean {near[0]!r}?"
    if expected == ["text"] and first["input"] is not None:
        return f"{sentence} Put quotes around text that holds ': ' or starts with a bracket."
    return sentence
