"""From the judges' valid votes on one field to the panel's decision."""

from collections import Counter
from collections.abc import Sequence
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


def _plain(text: str) -> str:
    return " ".join(text.replace("*", "").replace("’", "'").casefold().split())


def decide(field: JudgedField, stances: Sequence[Stance]) -> Decision:
    counts = Counter(value for held in stances for value in held)
    carried = tuple(value for value in field.values if 2 * counts[value] > len(stances))
    if field.list_of:
        return Decision(carried, all(2 * count != len(stances) for count in counts.values()))
    if carried:
        return Decision(carried, True)
    return Decision((_middle_answer(field.values, list(counts.elements())),), False)


def _middle_answer(order: list[str], votes: list[str]) -> str:
    places = sorted(order.index(vote) for vote in votes)
    lower, upper = places[(len(places) - 1) // 2], places[len(places) // 2]
    middle = (len(order) - 1) // 2
    return order[min(max(middle, lower), upper)]


def commonest_words(decision: Decision, held: Sequence[FactValues]) -> str:
    """The quote or free list that most judges gave, where the panel found any."""
    counts = Counter(known.words for known in held if known.words)
    return max(sorted(counts), key=counts.__getitem__, default="") if decision.values == (YES,) else ""
