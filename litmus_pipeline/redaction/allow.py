"""The rules from which an allow-list is built. A field that no rule allows is left out of the copy, and named."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from litmus_pipeline.redaction import values
from litmus_pipeline.redaction.masking import map_strings, mask_absolute_paths
from litmus_pipeline.redaction.names import field_name, public_id, served_name, without_folders

_MOST_NAMED = 200
UNPUBLISHED = "[not published]"


@dataclass(slots=True)
class Redaction:
    """The state of redacting one record: what may be published, and the places removed or masked so far."""

    costs: bool
    mask: Callable[[str], str]
    model_id: str = ""
    words: bool = True  # whether prompts and replies are published
    stand_in: str = UNPUBLISHED  # for them, if they are not
    masks_text: bool = True  # whether `mask` is applied to them
    answered: bool = True  # in a failed attempt, a field for the reply may hold error text
    searched: bool = False  # whether the study turned search on. Only then are the terms of its citations known
    removed: set[str] = field(default_factory=set)
    masked: set[str] = field(default_factory=set)

    def remove(self, place: str) -> None:
        self.removed.add(place if len(self.removed) < _MOST_NAMED else "*")

    def note(self, place: str, before: str, after: str) -> str:
        if after != before:
            self.masked.add(f"path in {place}")
        return after


Rule = Callable[[Any, str, Redaction], Any]
"""Gives what may be published of a value at a place, or None."""


def fields(**rules: Rule) -> Rule:
    """An object, with a rule for each field that may stay."""

    def keep(value: Any, place: str, redaction: Redaction) -> Any:
        if type(value) is not dict:
            return None
        kept: dict[str, Any] = {}
        for name, each in value.items():
            rule = rules.get(name)
            if rule is None:
                redaction.remove(f"{place}.{field_name(name)}")
            elif each is None:
                kept[name] = None
            elif (safe := rule(each, f"{place}.{name}", redaction)) is None:
                redaction.remove(f"{place}.{name}")
            else:
                kept[name] = safe
        return kept

    return keep


def counts(*names: str, **rules: Rule) -> Rule:
    """An object whose `names` are counts."""
    return fields(**dict.fromkeys(names, count), **rules)


def list_of(rule: Rule) -> Rule:
    def keep(value: Any, place: str, redaction: Redaction) -> Any:
        if type(value) is not list:
            return None
        kept = [safe for item in value if (safe := rule(item, f"{place}[]", redaction)) is not None]
        if len(kept) < len(value):
            redaction.remove(f"{place}[]")
        return kept

    return keep


def citations(rule: Rule) -> Rule:
    """A reply's list of cited sources. It is withheld with the reply's words."""
    each = list_of(rule)
    return lambda value, place, redaction: (
        each(value, place, redaction) if (redaction.searched and redaction.words) or not value else None
    )


def by_type(rules: dict[str, Rule]) -> Rule:
    """For objects whose `type` says what they are. One of any other type is left out whole."""

    def keep(value: Any, place: str, redaction: Redaction) -> Any:
        rule = rules.get(values.string(values.mapping(value).get("type")))
        return rule(value, place, redaction) if rule else None

    return keep


def either(one: Rule, other: Rule) -> Rule:
    def keep(value: Any, place: str, redaction: Redaction) -> Any:
        safe = one(value, place, redaction)
        return other(value, place, redaction) if safe is None else safe

    return keep


def one_of(*words: str) -> Rule:
    known = frozenset(words)
    return lambda value, place, redaction: value if type(value) is str and value in known else None


def matching(pattern: str) -> Rule:
    shape = re.compile(pattern, re.ASCII)
    return lambda value, place, redaction: value if type(value) is str and shape.fullmatch(value) else None


def count(value: Any, place: str, redaction: Redaction) -> int | None:
    return values.count(value)


def number(value: Any, place: str, redaction: Redaction) -> Any:
    return value if type(value) in (int, float) and abs(value) < 2**53 else None


def flag(value: Any, place: str, redaction: Redaction) -> bool | None:
    return value if type(value) is bool else None


def cost(value: Any, place: str, redaction: Redaction) -> float | None:
    return values.dollars(value) if redaction.costs else None


def text(value: Any, place: str, redaction: Redaction) -> str | None:
    """A prompt, or words that the model wrote."""
    if type(value) is not str or not redaction.answered:
        return None
    if value and not redaction.words:
        redaction.remove(place)
        return redaction.stand_in
    value = values.string(value)
    return redaction.note(place, value, redaction.mask(value)) if redaction.masks_text else value


def setting(value: Any, place: str, redaction: Redaction) -> str | None:
    """Free text that is no part of the prompt, such as a stop sequence."""
    return redaction.note(place, value, mask_absolute_paths(redaction.mask(value))) if type(value) is str else None


def prompt_structure(value: Any, place: str, redaction: Redaction) -> Any:
    """A structure that is all prompt, such as a schema."""
    if not redaction.words:
        return None
    masked, has_changed = _masked_structure(msgspec.json.encode(value), redaction.mask)
    if has_changed:
        redaction.masked.add(f"path in {place}")
    return masked


@lru_cache(maxsize=16)
def _masked_structure(structure: bytes, mask: Callable[[str], str]) -> tuple[Any, bool]:
    """All the votes of a study have one schema."""
    masked = map_strings(value := msgspec.json.decode(structure), mask)
    return masked, masked != value


def asked_model(value: Any, place: str, redaction: Redaction) -> str | None:
    return redaction.note(place, value, public_id(value)) if type(value) is str else None


def served_model(value: Any, place: str, redaction: Redaction) -> str | None:
    """The id that the lab asked for is public anyway. Any other name must look like a model's."""
    name = values.string(value)
    if not name:
        return None
    return redaction.note(
        place, name, redaction.mask(without_folders(name) if name == redaction.model_id else served_name(name))
    )


content_type = matching(r"(?i)(application/json|text/(html|plain))(; ?charset=utf-8)?")


class SafeFields(NamedTuple):
    """A protocol's allow-lists. The one for requests also covers a model's `extra`."""

    request: Rule
    body: Rule
    headers: Rule = fields(**{"content-type": content_type})
