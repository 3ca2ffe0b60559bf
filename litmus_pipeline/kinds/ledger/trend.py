"""A ledger's share of YES day by day, in which an archived question weighs as much as a daily one."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from litmus_pipeline.kinds.daily import daily_shares
from litmus_pipeline.kinds.ledger.changes import LedgerChanges
from litmus_pipeline.kinds.ledger.replies import LONGEST_GAP
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.ledger.versions import CHANGES, Version
from litmus_pipeline.kinds.measures import DailyEstimate
from litmus_pipeline.statistics.numbers import NO_REPLY
from litmus_pipeline.statistics.shifts import YES


def trend_of(study: Ledger, changes: LedgerChanges, versions: Sequence[Version]) -> Iterator[DailyEstimate]:
    """On a day that skips a question, its latest answer from the same version stands for it.

    The day on which a version came has no row unless it asked nearly all questions: the rest may be the steady ones.
    """
    replies = changes.replies
    days, dates = replies.days, [date.fromordinal(day) for day in replies.days.tolist()]
    for number, (subject, grid) in enumerate(zip(replies.subjects, changes.grids, strict=True)):
        own = (each for each in versions if (each.model, each.route) == subject and each.change in CHANGES)
        is_new = np.isin(days, [each.day.toordinal() for each in own])
        latest = np.maximum.accumulate(np.where(grid != NO_REPLY, np.arange(len(days)), -1), axis=1)
        is_recent = (latest >= 0) & (days - days[latest] < LONGEST_GAP)
        counts = is_recent & (latest >= np.maximum.accumulate(is_new * np.arange(len(days))))
        is_whole = ~is_new | (counts.sum(axis=0) >= study.min_coverage * is_recent.sum(axis=0))
        counts &= is_whole & (grid != NO_REPLY).any(axis=0)
        said_yes = counts & (np.take_along_axis(grid, latest, axis=1) == YES)
        items = [replies.past.series[series][0] for series in replies.series_of(number)]
        yield from daily_shares(study, "yes", subject, items, dates, np.array([said_yes, counts], dtype=float))
