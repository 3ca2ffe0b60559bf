"""The table `trend` of a kind that recurs daily, and so has no editions to follow."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from litmus_pipeline.kinds.columns import splits_of
from litmus_pipeline.kinds.measures import DailyEstimate
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.statistics.intervals import DIGITS, mean_intervals
from litmus_pipeline.statistics.measures import Subject
from litmus_pipeline.statistics.numbers import Numbers


def daily_shares(
    study: Study, measure: str, subject: Subject, items: Sequence[str], days: Sequence[date], counts: Numbers
) -> Iterator[DailyEstimate]:
    """One model's share on each day, for the whole study and for each group of its questions.

    `counts` holds two grids with a row for each of `items` and a column for each of `days`: the sum of the replies'
    values, and their number.
    """
    for (column, value), ids in {("", ""): items, **splits_of(study)}.items():
        own = counts[:, np.isin(items, list(ids))]
        asked = np.flatnonzero(own[1].any(axis=0))
        totals, replies = own[:, :, asked]
        means, sizes = totals / np.maximum(replies, 1), np.count_nonzero(replies, axis=0)
        shares = means.sum(axis=0) / sizes
        variances = ((means - shares) ** 2 * (replies > 0)).sum(axis=0) / np.maximum(sizes - 1, 1)
        lows, highs = mean_intervals(shares, variances, sizes.astype(float))
        figures = (asked, shares.round(DIGITS), lows, highs, sizes, replies.sum(axis=0), totals.sum(axis=0))
        for day, share, low, high, size, count, total in zip(*(each.tolist() for each in figures), strict=True):
            if size == 1:
                low = high = None
            yield DailyEstimate(days[day], measure, *subject, column, value, share, low, high, size, int(count), total)
