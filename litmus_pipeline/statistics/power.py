"""How small a difference a study could detect, before it is run."""

from math import sqrt

from litmus_pipeline.statistics.numbers import t_quantile

POWER = 0.8


def detectable_difference(questions: int, repeats: int) -> float | None:
    """The gap between two shares near a half that a test finds four times in five. None if no gap is that sure.

    Scores vary no more than such shares do, so it also bounds a gap in scores, as a part of their range. It takes the
    gap to be the same on every question. Where it is not, repeats help less, and `repeats=1` gives the worst case.
    """
    freedom = questions - 1 if questions > 1 else 2 * (repeats - 1)
    if freedom < 1:
        return None
    reach = t_quantile(freedom) + t_quantile(freedom, POWER)
    gap = reach * sqrt(0.5 / (questions * repeats))
    return gap if gap < 1 else None
