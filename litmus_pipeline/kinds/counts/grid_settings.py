"""The settings `grids` and `variables`: the values that fill a question's template."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from litmus_pipeline.config.fields import Settings, choices
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.counts.grid import ORDER, Variables

_Scalar = str | int | float


class Value(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str = Field(pattern=r"^[^;=\n]+$")
    """Its name in tables. It holds no `;` or `=`."""
    words: str
    """What goes in the prompt."""


def _as_values(given: object) -> object:
    # Kept as a list, because the order of values matters and that of a mapping is lost when it is fingerprinted.
    if isinstance(given, dict):
        return [{"label": label, "words": words} for label, words in given.items()]
    if isinstance(given, list):
        return [value if isinstance(value, dict) else {"label": value, "words": value} for value in given]
    return given


Values = Annotated[
    list[Value],
    Field(min_length=1),
    BeforeValidator(_as_values, json_schema_input_type=list[_Scalar | Value] | dict[str, _Scalar]),
]


def words_of(variables: dict[str, list[Value]]) -> Variables:
    return {name: {value.label: value.words for value in values} for name, values in sorted(variables.items())}


def check_variables(variables: dict[str, list[Value]]) -> None:
    for name, values in variables.items():
        if name == ORDER:
            raise BadSetting(f"{ORDER!r} stands for the option order. Rename the variable.", "variables", name)
        if len({value.label for value in values}) < len(values):
            raise BadSetting(f"{name!r} lists a value twice. Remove one, or raise `repeats`.", "variables", name)


class Turning(Settings):
    over: str
    """The ordered variable. Its values run in the order in which they are listed."""
    before: str = "NO"
    """The answer that a series turns from."""
    after: str = "YES"
    """A series turns where its majority goes from `before` to this answer."""


class Grid(Settings):
    variables: dict[str, Values] = Field(min_length=1)
    """For each `{name}` in the question, a list of values, or a mapping from short labels to the words to send."""
    turning: Turning | None = None
    """Look for the point at which the majority turns, along one variable."""

    @cached_property
    def words(self) -> Variables:
        return words_of(self.variables)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        check_variables(self.variables)
        if self.turning and (over := self.turning.over) not in self.variables:
            raise BadSetting(f"unknown variable {over!r}. {choices(over, self.variables)}", "turning", "over")
        return self
