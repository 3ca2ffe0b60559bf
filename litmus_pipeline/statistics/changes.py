"""What the tests for shifts take and return, and how they date a change."""

from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.numbers import Floats, Ints

YEAR = 365


class ChangePoint(NamedTuple):
    """Days are columns of the grid of answers."""

    row: int | None  # None for the model as a whole
    day: int  # the first after the change
    raised: int  # the first day on which a build could report it
    p: float  # comparable with the rate that the test was given
    withdrawn: bool = False
    lasting: bool = True  # a shift, and not an unusual day


class AskingSchedule(NamedTuple):
    """How a study asks."""

    times_a_year: int = YEAR
    longest_wait: int = 0  # days for which a question may be left out and still be followed
    stray: float = 1  # how far one odd reply is taken to move a value


def likeliest_cut(sums: Floats, counts: Floats | Ints) -> int:
    """Where a series of days splits into two means with the least squared error. Days with no count are skipped."""
    days = np.flatnonzero(counts)
    total, size = np.cumsum(sums[days]), np.cumsum(counts[days])
    gain = total[:-1] ** 2 / size[:-1] + (total[-1] - total[:-1]) ** 2 / (size[-1] - size[:-1])
    return int(days[np.argmax(gain.round(9)) + 1])
