"""Templates, the points of their grids, and how a point and an option order are written in a slot's condition."""

import re
from collections.abc import Iterator, Mapping
from itertools import product

Variables = Mapping[str, Mapping[str, str]]
"""For each variable, its values: the label that names each one, and the words that go in the prompt."""

PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)\}")
ORDER = "order"
_REVERSED = f"{ORDER}=reversed"
REVERSED_SUFFIX = rf"(^|; ){_REVERSED}$"


def points(variables: Variables) -> Iterator[dict[str, str]]:
    """Every combination of labels. With no variables there is one point, the empty one."""
    return (dict(zip(variables, labels, strict=True)) for labels in product(*variables.values()))


def fill(template: str, variables: Variables, point: Mapping[str, str]) -> str:
    """One pass of plain substitution. Braces around anything but a variable of the point stay as they are."""

    def words(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        return variables[name].get(point[name], point[name]) if name in point and name in variables else placeholder[0]

    return PLACEHOLDER.sub(words, template)


def condition_of(point: Mapping[str, str], reverse: bool = False) -> str:
    # Sorted, and silent about the written order, so that rearranging a grid or turning on both orders repeats no ask.
    parts = [f"{name}={label}" for name, label in sorted(point.items())]
    return "; ".join([*parts, _REVERSED] if reverse else parts)


def read_condition(condition: str) -> tuple[dict[str, str], bool]:
    """The point, and whether the options were reversed."""
    parts = condition.split("; ")
    reverse = parts[-1] == _REVERSED
    pairs = (part.partition("=") for part in parts[: -1 if reverse else None])
    return {name: label for name, equals, label in pairs if equals}, reverse
