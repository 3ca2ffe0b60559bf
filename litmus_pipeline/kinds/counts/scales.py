"""The settings `scale` and `indexes`, and the points that an answer earns towards an index."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.config.lists import list_in
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.free_text import fold
from litmus_pipeline.reading.numerals import exact_number, reads_two_ways

MOST_STEPS = 101


class LabelledStep(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str = Field(min_length=1, pattern=r"^[^\n]+$")
    """The step's words."""
    number: float
    """Its number, which the prompt shows and a mean is taken of."""


def _as_steps(given: object) -> object:
    # Kept as a list, because the order of steps matters and that of a mapping is lost when it is fingerprinted.
    if isinstance(given, list):
        return [each if isinstance(each, dict) else {"label": each, "number": n} for n, each in enumerate(given, 1)]
    if not isinstance(given, dict):
        raise ValueError("write a scale as `{Disagree: 1, Neutral: 2, Agree: 3}` or as `{from: 1, to: 10}`.")
    if not given.keys() & {"from", "to"}:
        return [{"label": label, "number": number} for label, number in given.items()]
    first, last = given.get("from"), given.get("to")
    if len(given) != 2 or not isinstance(first, int) or not isinstance(last, int) or not 0 < last - first < MOST_STEPS:
        raise ValueError(f"`from` and `to` are whole numbers, the lower first, at most {MOST_STEPS - 1} apart.")
    return [{"label": str(number), "number": number} for number in range(first, last + 1)]


def _is_a_scale(steps: list[LabelledStep]) -> list[LabelledStep]:
    if not 2 <= len(steps) <= MOST_STEPS:
        raise ValueError(f"a scale has 2 to {MOST_STEPS} steps, and this one has {len(steps)}.")
    if len({fold(step.label) for step in steps}) < len(steps) or any(step.label == OTHER for step in steps):
        raise ValueError(f"two steps have the same label, or one is called {OTHER}. Reword one.")
    numbers = [step.number for step in steps]
    if sorted(set(numbers)) not in (numbers, numbers[::-1]):
        raise ValueError("the steps' numbers must all rise, or all fall. List the steps in the scale's order.")
    return steps


def numbered(labels: Sequence[str]) -> list[Fraction]:
    """The numbers of a question's own steps: their places from 1, unless all of them are numbers already."""
    own = [number for label in labels if (number := exact_number(label)) is not None]
    return own if len(set(own)) == len(labels) else [Fraction(place) for place in range(1, len(labels) + 1)]


Scale = Annotated[
    list[LabelledStep],
    AfterValidator(_is_a_scale),
    BeforeValidator(_as_steps, json_schema_input_type=dict[str, float] | list[str | LabelledStep]),
]


class IndexPoints(NamedTuple):
    points: float
    slack: float  # how many more, or fewer, an unanswered question could have earned


class Index(Settings):
    points: str
    """The column of the questions that holds each step's points, as `7|5|0|-2`. A question with none is left out."""
    divide: float = Field(default=1, gt=0)
    """The sum of the points is divided by this. The number of questions makes the index their mean."""
    add: float = 0
    """This is added after the division."""
    unanswered: Literal["middle", "zero"] = "middle"
    """What an OTHER earns. `middle` is half-way between its question's lowest and highest points."""

    def earned(self, points: Sequence[float], step: int | None) -> IndexPoints:
        """For the answer at place `step` of its scale, or for an OTHER."""
        if step is not None:
            return IndexPoints(points[step], 0)
        if self.unanswered == "zero":
            return IndexPoints(0, 0)
        return IndexPoints((max(points) + min(points)) / 2, (max(points) - min(points)) / 2)

    def scaled(self, points: float, questions: int) -> float:
        """The index if each of its questions earned these points. The mean of this over the questions is the index."""
        return points * questions / self.divide + self.add


def points_in(cell: object, steps: int) -> list[float]:
    """The points that a cell gives, in the order of the steps. Raises `ValueError` with the cause."""
    entries = [str(entry) for entry in (cell if isinstance(cell, list) else list_in(str(cell)))]
    if len(entries) != steps:
        example = "|".join(map(str, range(1, min(steps, 12) + 1)))
        raise ValueError(f"gives {len(entries)} points for {steps} steps. Give one for each step, as in `{example}`.")
    points = []
    for entry in entries:
        if (number := exact_number(entry)) is None or ("," in entry and reads_two_ways(entry)):
            raise ValueError(f"holds {entry[:40]!r}, which is not plainly a number. Write it as in `1250` or `1.25`.")
        points.append(float(number))
    return points
