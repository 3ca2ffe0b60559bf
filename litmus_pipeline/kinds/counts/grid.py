"""Templates, the points of their grids, and how a point and an option order are written in a slot's condition."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from string import ascii_uppercase

Variables = Mapping[str, Mapping[str, str]]
"""For each variable, its values: the label that names each one, and the words that go in the prompt."""

PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)\}")
ORDER = "order"
_REVERSED = f"{ORDER}=reversed"
_EXCEPT = " except "
REVERSED_SUFFIX = rf"(?:^|; ){_REVERSED}(?:{_EXCEPT}[A-Z]+)?$"


def points(variables: Variables) -> Iterator[dict[str, str]]:
    """Every combination of labels. With no variables there is one point, the empty one."""
    return (dict(zip(variables, labels, strict=True)) for labels in product(*variables.values()))


def fill(template: str, variables: Variables, point: Mapping[str, str]) -> str:
    """One pass of plain substitution. Braces around anything but a variable of the point stay as they are."""

    def words(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        return variables[name].get(point[name], point[name]) if name in point and name in variables else placeholder[0]

    return PLACEHOLDER.sub(words, template)


def reversed_order(kept: str = "") -> str:
    """How a condition names the options reversed, but for those whose letters are `kept` in place."""
    return _REVERSED + _EXCEPT * bool(kept) + kept


def condition_of(point: Mapping[str, str], order: str = "") -> str:
    # Sorted, and silent about the written order, so that rearranging a grid or turning on both orders repeats no ask.
    parts = [f"{name}={label}" for name, label in sorted(point.items())]
    return "; ".join([*parts, order] if order else parts)


def read_condition(condition: str) -> tuple[dict[str, str], str]:
    """The point, and the order: empty for the options as written."""
    parts = condition.split("; ")
    order = parts.pop() if re.search(REVERSED_SUFFIX, parts[-1]) else ""
    pairs = (part.partition("=") for part in parts)
    return {name: label for name, equals, label in pairs if equals}, order


def point_of(condition: str) -> str:
    """A condition without its option order."""
    return re.sub(REVERSED_SUFFIX, "", condition)


def positions(count: int, order: str) -> list[int]:
    """For each place in the prompt, the position of its option in the question's own list."""
    kept = [ascii_uppercase.index(letter) for letter in order.partition(_EXCEPT)[2]]
    moved = [place for place in range(count) if order and place not in kept]
    return [moved[-1 - moved.index(place)] if place in moved else place for place in range(count)]
