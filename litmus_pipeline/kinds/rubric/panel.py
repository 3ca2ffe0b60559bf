"""From the judges' valid votes on one field to the panel's decision."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from litmus_pipeline.kinds.rubric.extracts import FactValues
from litmus_pipeline.kinds.rubric.fields import YES, JudgedField, label

Stance = tuple[str, ...]
"""What one judge holds about one field, in the field's `values`."""


class Decision(NamedTuple):
    values: Stance
    by_majority: bool  # False when a split panel fell to the middle


def stance(field: JudgedField, given: list[str], reply: str) -> FactValues:
    """One judge's answer as it is counted. A quote that is not in the reply is no quote."""
    if field.options or field.type == "yes_no":
        return FactValues(tuple(given))
    if field.type == "quote":
        given = [quote for quote in given if (plain := _plain(quote)) and plain in _plain(reply)]
    return FactValues((label(bool(given)),), "|".join(given))


@lru_cache(maxsize=32)  # each judge's quote is sought in the same reply
def _plain(text: str) -> str:
    return " ".join(text.replace("*", "").replace("’", "'").casefold().split())


def decide(field: JudgedField, stances: Sequence[Stance]) -> Decision:
    return _decide(tuple(field.values), bool(field.list_of), tuple(stances))


def with_rest(field: JudgedField, stances: Sequence[Stance]) -> tuple[bool, ...]:
    """For each of two or more judges, whether the others alone would decide as that one holds."""
    return _with_rest(tuple(field.values), bool(field.list_of), tuple(stances))


# A panel splits in the same few ways over thousands of replies.
@lru_cache(maxsize=4096)
def _with_rest(values: Stance, is_list: bool, stances: tuple[Stance, ...]) -> tuple[bool, ...]:
    rests = (stances[:index] + stances[index + 1 :] for index in range(len(stances)))
    return tuple(_decide(values, is_list, rest).values == own for own, rest in zip(stances, rests, strict=True))


@lru_cache(maxsize=4096)
def _decide(values: Stance, is_list: bool, stances: tuple[Stance, ...]) -> Decision:
    counts = Counter(value for held in stances for value in held)
    carried = tuple(value for value in values if 2 * counts[value] > len(stances))
    if is_list:
        return Decision(carried, all(2 * count != len(stances) for count in counts.values()))
    if carried:
        return Decision(carried, True)
    return Decision((_middle_answer(values, list(counts.elements())),), False)


def _middle_answer(order: Sequence[str], votes: list[str]) -> str:
    places = sorted(order.index(vote) for vote in votes)
    lower, upper = places[(len(places) - 1) // 2], places[len(places) // 2]
    middle = (len(order) - 1) // 2
    return order[min(max(middle, lower), upper)]


def commonest_words(decision: Decision, held: Sequence[FactValues]) -> str:
    """The quote or free list that most judges gave, where the panel found any."""
    given = [known.words for known in held if known.words] if decision.values == (YES,) else []
    return max(sorted(given), key=given.count, default="")
