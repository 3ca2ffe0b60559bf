"""What the estimator is told about the numbers that it is given."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from litmus_pipeline.statistics.intervals import Difference

Subject = tuple[str, str]  # a model's name and its route's
MIN_COVERAGE = 0.9  # the share of a board's questions that a model needs for a rank, unless its study says otherwise


class Measure(NamedTuple):
    name: str
    label: str
    """What its mean is called in a sentence, such as "pass rate"."""
    least: float | None = 0
    most: float | None = 1
    """The range of its values. Both are None for a number without bounds."""
    ranked: bool = False
    """Whether more is better, so that models are ranked by it."""
    can_collapse: bool = False
    """Whether a rare event, such as a cap, can take a reply far below its usual value."""
    fixed_questions: int | None = None
    """For an index: its number of questions. It needs them all, and its interval comes from the repeats."""
    tied_within: float | None = None
    """Models that differ by no more than this are never separated."""
    flat_within: float | None = None
    """Any other difference of no more than this is `flat`."""

    @property
    def is_share(self) -> bool:
        return (self.least, self.most) == (0, 1)

    @property
    def span(self) -> float:
        return float("inf") if self.least is None or self.most is None else (self.most - self.least) or 1


class FittedBoard(NamedTuple):
    """One board of models whose strengths were fitted together, as an arena's ratings are."""

    measure: str
    board: str
    values: Mapping[Subject, float]
    difference: Callable[[Subject, Subject], Difference | None]
