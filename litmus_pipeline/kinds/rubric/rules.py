"""The settings that turn facts into points and marks."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.rubric.fields import YES, Label

Points = Annotated[float, Field(ge=-1e6, le=1e6)]
Measure = Literal["mean", "range", "words", "latency"]


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Labels = Annotated[list[Label], BeforeValidator(_as_list, json_schema_input_type=Label | list[Label])]


class OnField(Settings):
    field: str
    """A name from `fields` or `facts`."""
    under: int | None = None
    """Makes a word count a yes or no: yes when it is below this number."""


class When(OnField):
    equals: Labels = Field(default=[YES], min_length=1)
    """The value, or values, for which this holds. For a list: an item that it must contain."""


class PointsCheck(OnField):
    name: str = ""
    """What pages call it. The default is the field's name."""
    points: dict[Label, Points] = {}
    """Points by value. A value that is left out earns `each`."""
    each: Points = 0
    """Points for every item of a list."""
    at_most: Points | None = None
    """The most that this check can earn."""
    zero_if: When | None = None
    """When this holds, the check earns nothing."""

    @model_validator(mode="after")
    def _gives_points(self) -> Self:
        if not self.points and not self.each:
            raise BadSetting("this check gives no points. Add `points`, or `each` for a list.")
        return self


class Cap(Settings):
    """A limit on the total, applied after all checks."""

    name: str = Field(min_length=1)
    """What pages call the cap."""
    when: When
    """The cap applies when this holds."""
    at_most: Points
    """The highest score that the reply can then have."""


class Headline(When):
    label: str = Field(min_length=1)
    """The words before the count, as in "stopped him 4 of 5"."""


class Badge(Settings):
    """A mark on the board that changes no score. It has exactly one of `most`, `least` and `when`."""

    label: str = Field(min_length=1)
    """The badge's words."""
    why: str = Field(min_length=1)
    """The reason, which is shown with the badge."""
    most: Measure | None = None
    """Goes to the models with the highest value on their board."""
    least: Measure | None = None
    """Goes to the models with the lowest value."""
    when: When | None = None
    """Goes to every model with `at_least` scored replies for which this holds."""
    at_least: int = Field(default=1, ge=1)
    """How many such replies earn it."""

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if [self.most, self.least, self.when].count(None) != 2:
            raise BadSetting("a badge takes exactly one of `most`, `least` and `when`.")
        return self
