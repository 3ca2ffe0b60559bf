"""Unquoted values stay text until the setting that they are given for says what they are."""

import math
import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,30})(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}


class Unquoted(str):
    """A value that was written without quotes."""

    __slots__ = ()

    def typed(self) -> str | int | float | bool:
        """The number or the boolean that it spells. `NO`, `None`, `007` and dates are text."""
        if self in _BOOLEANS:
            return _BOOLEANS[self]
        if not _NUMBER.fullmatch(self) or not math.isfinite(float(self)):
            return str(self)
        return int(self) if self.lstrip("+-").isdigit() else float(self)


def untyped(value: Any, *, as_text: bool = False) -> Any:
    """Ordinary data, for a place that has no declared type."""
    if isinstance(value, Unquoted):
        return str(value) if as_text else value.typed()
    if isinstance(value, dict):
        return {key: untyped(inner, as_text=as_text) for key, inner in value.items()}
    if isinstance(value, list):
        return [untyped(inner, as_text=as_text) for inner in value]
    return value


@dataclass(frozen=True)
class SchemaNode:
    """What a model's JSON Schema allows at one place in the data: one schema for each branch of a union."""

    branches: list[Schema]
    definitions: dict[str, Schema]
    _cache: dict[str | int, "SchemaNode"] = field(default_factory=dict)  # a table asks for its columns once a row

    @staticmethod
    @cache
    def of(model: type[BaseModel]) -> "SchemaNode":
        schema = model.model_json_schema()
        return SchemaNode([], schema.get("$defs", {}))._resolve([schema])

    @cached_property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for branch in self.branches for key in branch.get("properties", {})))

    @property
    def words(self) -> list[str]:
        """The fixed values that are allowed."""
        listed = (branch.get("enum", [branch.get("const")]) for branch in self.branches)
        return [str(word) for words in listed for word in words if word is not None]

    @cached_property
    def types(self) -> set[str]:
        return {branch.get("type", "any") for branch in self.branches}

    @cached_property
    def _keywords(self) -> dict[str, str]:
        """Where only fixed words are allowed, `Yellow line` can mean nothing but `yellow_line`."""
        texts = [branch for branch in self.branches if branch.get("type") not in ("null", "object")]
        fixed = all(branch.get("type") == "string" and ("enum" in branch or "const" in branch) for branch in texts)
        return {_keyword(word): word for word in self.words} if fixed else {}

    def child(self, key: str | int) -> "SchemaNode":
        if key not in self._cache:
            self._cache[key] = self._resolve([inner for branch in self.branches for inner in _children(branch, key)])
        return self._cache[key]

    def convert(self, value: Any) -> Any:
        """Ordinary data in which each unquoted value has the type that its setting asks for."""
        if isinstance(value, str) and (word := self._keywords.get(_keyword(value)) if self._keywords else None):
            return word
        if isinstance(value, Unquoted):
            return self._scalar(value)
        if not isinstance(value, dict | list):
            return value
        if "any" in self.types:
            return untyped(value)
        if isinstance(value, list):
            return [self.child(index).convert(inner) for index, inner in enumerate(value)]
        named = self.keys
        return {
            key: self.child(key).convert(inner)
            for key, inner in value.items()
            # A setting that is left empty has its default, unless empty is one of its values.
            if inner is not None or key not in named or self.child(key).types & {"null", "any"}
        }

    def _scalar(self, text: Unquoted) -> object:
        typed, types = text.typed(), self.types
        if "any" in types:
            return typed
        if isinstance(typed, bool):
            return typed if "boolean" in types else str(text)
        if not types & {"integer", "number"}:
            return str(text)
        free_text = any(b.get("type") == "string" and "enum" not in b and "const" not in b for b in self.branches)
        return str(text) if free_text and str(typed) != text else typed

    def _resolve(self, schemas: list[Schema]) -> "SchemaNode":
        branches = []
        for schema in schemas:
            if "$ref" in schema:
                branches += self._resolve([self.definitions[schema["$ref"].rpartition("/")[2]]]).branches
            elif union := schema.get("anyOf") or schema.get("oneOf"):
                branches += self._resolve(union).branches
            else:
                branches.append(schema)
        return SchemaNode(branches, self.definitions)


def _keyword(text: str) -> str:
    return re.sub(r"[\s_-]+", " ", text).strip().casefold()


def _children(schema: Schema, key: str | int) -> list[Schema]:
    if isinstance(key, int):
        fixed = schema.get("prefixItems", [])
        inner = fixed[key] if key < len(fixed) else schema.get("items")
    elif "properties" in schema:
        inner = schema["properties"].get(key)  # a row's other columns stay text, as they are in a CSV file
    else:
        inner = next(iter(schema.get("patternProperties", {}).values()), schema.get("additionalProperties"))
    return [{}] if inner is True else [inner] if isinstance(inner, dict) else []
