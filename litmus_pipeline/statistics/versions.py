"""The paired test of a change of version, whose day is known."""

import numpy as np

from litmus_pipeline.statistics.numbers import NO_REPLY, Ints, rounded_p, two_sided_p

_WEEK = 7


def version_pairs(old: Ints, new: Ints, days: Ints, change: int) -> Ints:
    """Three rows: each question that both versions' grids hold, its column in the old and its column in the new.

    The new reply is the first. The old is the first of the week before column `change`, or failing that the last: the
    last replies of archived questions lean to their usual answers. There are no pairs while the new version has yet to
    meet a tenth of that week's questions, for up to a week, since the first that it meets are the restless ones.
    """
    had, has = old != NO_REPLY, new != NO_REPLY
    week = had & (days >= days[change] - _WEEK)
    recent = week.any(axis=1)
    if days[-1] < days[change] + _WEEK and 10 * (recent & ~has.any(axis=1)).sum() > recent.sum():
        return np.zeros((3, 0), dtype=int)
    before = np.where(recent, week.argmax(axis=1), len(days) - 1 - had[:, ::-1].argmax(axis=1))
    rows = np.flatnonzero(had.any(axis=1) & has.any(axis=1))
    return np.stack([rows, before[rows], has.argmax(axis=1)[rows]])


def version_p(before: Ints, after: Ints, earlier: Ints) -> float:
    """McNemar's exact test on each question's answers `before` and `after`, for each answer against the rest.

    Where the model's `earlier` grid shows that its
    answers also wobble together from day to day, the change must stand out from that too.
    """
    moved = before != after
    answers = np.unique([before[moved], after[moved]]).tolist()
    tests = []
    for answer in answers if len(answers) > 2 else answers[:1]:
        lost, gained = int((before[moved] == answer).sum()), int((after[moved] == answer).sum())
        wobble, freedom = _wobble(earlier, answer)
        t = (gained - lost) / np.sqrt(gained + lost + wobble * len(before) ** 2)
        tests.append(max(_sign_p(gained, lost), two_sided_p(t, freedom) if wobble else 0))
    return rounded_p(min(tests) * len(tests)) if tests else 1.0


def _sign_p(gained: int, lost: int) -> float:
    """The chance that a fair coin splits so unevenly, either way."""
    from scipy.stats import binomtest

    return float(binomtest(gained, gained + lost).pvalue)


def _wobble(grid: Ints, answer: int) -> tuple[float, float]:
    """The variance of a day's step in the share of `answer` beyond sampling, and its degrees of freedom."""
    both = (grid[:, 1:] != NO_REPLY) & (grid[:, :-1] != NO_REPLY)
    moves = np.diff((grid == answer).astype(np.int8), axis=1) * both
    pairs = (both.sum(axis=0) * (both.sum(axis=0) - 1.0)).sum()
    excess = (moves.sum(axis=0) ** 2 - np.abs(moves).sum(axis=0)).sum()
    return (float(excess / pairs), max(2 / 3 * int(both.any(axis=0).sum()), 1)) if excess > 0 else (0.0, 1.0)
