"""A selection of replies, written as the query of a link to the viewer."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote_plus

FILTERS = frozenset(
    {
        *("run", "edition", "cadence", "since", "until"),  # of the run; the last two are days, inclusive
        *("item", "model", "route", "model_id", "served_model", "settings", "host", "condition", "turn", "role"),
        *("outcome", "answer", "other_reason", "extracted", "withheld", "truncated"),
        "mentions",  # one of the names or options that an answer lists
        "has",  # a column in which the call has any value, such as `fact.Score`
        "questions",  # {column: value}, for a column of `split_by`
        "call",  # an id
        "q",  # words, or a phrase in quotes, in the reply, its question or its model's name
        "facts",  # {label: value}, from the kind's `reply_facts`
    }
)


def query(filters: Mapping[str, Any], prefix: str = "") -> str:
    """None is no filter, "" asks for calls that have no such value, and a list for any of its values."""
    if unknown := filters.keys() - FILTERS:
        raise TypeError(f"replies cannot be filtered by {min(unknown)!r}. Use one of: {', '.join(sorted(FILTERS))}.")
    return "&".join([_pair(prefix + name, str(value)) for name, value in _pairs(filters)])


@lru_cache(maxsize=65_536)
def _pair(name: str, value: str) -> str:
    return f"{quote_plus(name)}={quote_plus(value)}"


def _pairs(filters: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in filters.items():
        if name in ("facts", "questions"):
            yield from _pairs({f"{name[:-1]}.{label}": wanted for label, wanted in (value or {}).items()})
        elif isinstance(value, (list, tuple)):
            yield from ((name, "" if each is None else each) for each in value)
        elif value is not None:
            yield name, value
