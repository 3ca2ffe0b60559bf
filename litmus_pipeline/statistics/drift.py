"""A drift rate that does not depend on which questions were archived."""

import numpy as np

from litmus_pipeline.statistics.numbers import Floats, Ints


def daily_drifts(series: Ints, answers: Ints, skipped: Ints) -> tuple[Floats, Floats]:
    """For each reply, the drifts and the comparisons that it stands for, had its question been asked every day.

    Replies come series by series, in the order asked. `skipped` is the number of days just before each on which its
    question was left out. Those days count as comparisons. A new answer that lasts is one drift, whenever in the gap it
    came. One that is gone by the next reply was caught by luck: as many are expected on each skipped day, and each is
    two drifts, there and back. With no day skipped these are the plain counts.
    """
    follows = np.diff(series, prepend=-1) == 0
    drifted = follows & (answers != np.roll(answers, 1))
    passing = drifted & np.roll(drifted, -1)
    return drifted + 2.0 * skipped * passing, follows * (1.0 + skipped)
