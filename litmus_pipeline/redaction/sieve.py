"""Applies a list of safe fields to a JSON value. Whatever the list does not vouch for is left out and named."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from litmus_pipeline.redaction.masking import map_strings, mask_absolute_paths
from litmus_pipeline.redaction.names import field_name, public_id, served_name, without_folders
from litmus_pipeline.routes import bodies

_MOST_NAMED = 200
UNPUBLISHED = "[not published]"


@dataclass(slots=True)
class Sieve:
    """One record's passage: what may stay, and what has gone so far."""

    costs: bool
    mask: Callable[[str], str]
    model_id: str = ""
    words: bool = True  # whether prompts and replies are published
    answered: bool = True  # in a failed attempt, a field for the reply may hold error text
    removed: set[str] = field(default_factory=set)
    masked: set[str] = field(default_factory=set)

    def remove(self, place: str) -> None:
        self.removed.add(place if len(self.removed) < _MOST_NAMED else "*")

    def note(self, place: str, before: str, after: str) -> str:
        if after != before:
            self.masked.add(f"path in {place}")
        return after


Rule = Callable[[Any, str, Sieve], Any]
"""Gives what may be published of a value at a place, or None."""


def fields(**rules: Rule) -> Rule:
    def keep(value: Any, place: str, sieve: Sieve) -> Any:
        if type(value) is not dict:
            return None
        kept: dict[str, Any] = {}
        for name, each in value.items():
            rule = rules.get(name)
            if rule is None:
                sieve.remove(f"{place}.{field_name(name)}")
            elif each is None:
                kept[name] = None
            elif (safe := rule(each, f"{place}.{name}", sieve)) is None:
                sieve.remove(f"{place}.{name}")
            else:
                kept[name] = safe
        return kept

    return keep


def each(rule: Rule) -> Rule:
    def keep(value: Any, place: str, sieve: Sieve) -> Any:
        if type(value) is not list:
            return None
        kept = [safe for item in value if (safe := rule(item, f"{place}[]", sieve)) is not None]
        if len(kept) < len(value):
            sieve.remove(f"{place}[]")
        return kept

    return keep


def by_type(rules: dict[str, Rule]) -> Rule:
    """For objects whose `type` says what they are. One of any other type is left out whole."""

    def keep(value: Any, place: str, sieve: Sieve) -> Any:
        rule = rules.get(bodies.string(bodies.mapping(value).get("type")))
        return rule(value, place, sieve) if rule else None

    return keep


def either(one: Rule, other: Rule) -> Rule:
    def keep(value: Any, place: str, sieve: Sieve) -> Any:
        safe = one(value, place, sieve)
        return other(value, place, sieve) if safe is None else safe

    return keep


def one_of(*words: str) -> Rule:
    known = frozenset(words)
    return lambda value, place, sieve: value if type(value) is str and value in known else None


def matching(pattern: str) -> Rule:
    shape = re.compile(pattern, re.ASCII)
    return lambda value, place, sieve: value if type(value) is str and shape.fullmatch(value) else None


def count(value: Any, place: str, sieve: Sieve) -> int | None:
    return bodies.count(value)


def number(value: Any, place: str, sieve: Sieve) -> Any:
    return value if type(value) in (int, float) and abs(value) < 2**53 else None


def flag(value: Any, place: str, sieve: Sieve) -> bool | None:
    return value if type(value) is bool else None


def cost(value: Any, place: str, sieve: Sieve) -> float | None:
    return bodies.dollars(value) if sieve.costs else None


def text(value: Any, place: str, sieve: Sieve) -> str | None:
    """A prompt, or words that the model wrote."""
    if type(value) is not str or not sieve.answered:
        return None
    if value and not sieve.words:
        sieve.remove(place)
        return UNPUBLISHED
    value = bodies.string(value)
    return sieve.note(place, value, sieve.mask(value))


def setting(value: Any, place: str, sieve: Sieve) -> str | None:
    """Free text that is no part of the prompt, such as a stop sequence."""
    return sieve.note(place, value, mask_absolute_paths(sieve.mask(value))) if type(value) is str else None


def whole(value: Any, place: str, sieve: Sieve) -> Any:
    """A structure that is all prompt, such as a schema."""
    if not sieve.words:
        return None
    return map_strings(value, lambda words: sieve.note(place, words, sieve.mask(words)))


def asked_model(value: Any, place: str, sieve: Sieve) -> str | None:
    return sieve.note(place, value, public_id(value)) if type(value) is str else None


def served_model(value: Any, place: str, sieve: Sieve) -> str | None:
    """The id that the lab asked for is public anyway. Any other name must look like a model's."""
    name = bodies.string(value)
    if not name:
        return None
    return sieve.note(place, name, sieve.mask(without_folders(name) if name == sieve.model_id else served_name(name)))
