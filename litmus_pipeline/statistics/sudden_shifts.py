"""Finds the days on which many of a model's answers changed at once, in whichever directions, and those that lasted.

Each day's answers are set against each question's mean on earlier days. Their squared distances are counted in units
of a typical stray answer, and the count is tested against the count that the same questions' earlier days predict.
One such day is unusual. It is a shift once the next day repeats it on the same questions.
"""

from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.changes import AskingSchedule, ChangePoint
from litmus_pipeline.statistics.numbers import Floats, Numbers

_FEWEST_DAYS_BEFORE = 2
# Until a model's own days say otherwise, its mean and its count of stray answers are taken to wobble by this much.
_MEAN_WOBBLE, _COUNT_WOBBLE, _PRIOR_DAYS = 0.02, 0.1, 5
_ON_ONE_WAY = 0.1  # of a day's chance of being unusual: on its mean. The rest goes to its count.
_SECOND_DAY = 0.005  # how rare the day after an unusual one must be, by itself
_RESTLESS_DAYS = 3  # unusual days in a row that are a shift even if each touches other questions
_PROBATION = 10  # days in which a shift is withdrawn if two days running have lost two thirds of it


def sudden_changes(values: Floats, levels: Floats, asking: AskingSchedule) -> tuple[list[ChangePoint], list[int]]:
    """One model's unusual days and the shifts that began with one, and the days that later tests should leave out.

    `values` lie in a range of 1, with NaN where a question was not asked. `levels` is each day's chance of being called
    unusual by chance, and a change's `p` is a multiple of it.
    """
    found: list[ChangePoint] = []
    odd: list[int] = []
    start = tested = 0
    while True:
        days = np.setdiff1d(np.arange(start, values.shape[1]), odd)
        p = _surprise(values[:, days], levels[days], asking).p / levels[days]
        flagged = np.flatnonzero((p <= 1) & (days >= tested))
        if not len(flagged):
            return found, odd
        day = int(days[flagged[0]])
        found.append(ChangePoint(None, day, day, float(p[flagged[0]]), lasting=False))
        tested = day + 1
        second, undone = _sequel(values, days[: flagged[0]], day, levels, asking)
        if second is not None:
            found.append(found[-1]._replace(raised=second, withdrawn=undone is not None, lasting=True))
            if undone is None:
                start = day
            else:
                odd += range(day, undone)
        elif odd[1 - _RESTLESS_DAYS :] == list(range(day + 1 - _RESTLESS_DAYS, day)):
            start = day + 1 - _RESTLESS_DAYS
            found.append(found[-1]._replace(day=start, lasting=True))
            del odd[1 - _RESTLESS_DAYS :]
        else:
            odd.append(day)


class _Surprise(NamedTuple):
    """By day."""

    p: Floats
    excess: Floats  # the squared distance beyond what was expected


def _earlier(values: Numbers) -> Floats:
    """For each day, the total of the days before it."""
    totals: Floats = np.cumsum(values, axis=-1, dtype=np.float64) - values
    return totals


def _wobble(squares: Floats, sampling: Floats, exposure: Floats, prior: float) -> tuple[Floats, Floats]:
    """For each day, the variance beyond sampling on earlier days, for each unit of exposure, and its freedom."""
    weight = (exposure * prior**2 / (sampling + exposure * prior**2)) ** 2  # 1 for a day with no sampling error
    excess = _earlier(weight * (squares - sampling) / np.maximum(exposure, 1e-12))
    prior_weight = _PRIOR_DAYS * np.maximum(np.maximum.accumulate(weight), 1e-12)
    total = prior_weight + _earlier(weight)
    return (prior_weight * prior**2 + np.maximum(excess, 0)) / total, _PRIOR_DAYS * total / prior_weight


def _surprise(values: Floats, levels: Floats, asking: AskingSchedule) -> _Surprise:
    from scipy.special import stdtr, stdtrit

    asked, stray = ~np.isnan(values), asking.stray
    said, seen = np.where(asked, values, 0), _earlier(asked)
    known = asked & (seen > 0)
    # Scaled so that a distance from the mean of few days is no larger than one from the mean of many.
    distance = (said * seen - _earlier(said)) * known / np.sqrt(np.maximum(seen * (seen + 1), 1))

    # The day's common move is tested by itself. As much of it as a wobble could explain is then set aside.
    size = np.maximum(known.sum(axis=0), 1)
    move = distance.sum(axis=0) / size
    spread = ((distance**2).sum(axis=0) / size - move**2) / np.maximum(size - 1, 1)
    wobble, freedom = _wobble(move**2, spread + 1e-12, np.asarray(known.any(axis=0), float), _MEAN_WOBBLE)
    variance = wobble + spread + (stray / size) ** 2
    freedom_of_move = variance**2 / (wobble**2 / freedom + spread**2 / np.maximum(size - 1, 1))
    one_way = 2 * stdtr(freedom_of_move, -np.abs(move) / np.sqrt(variance))
    if asking.longest_wait:  # the day's questions were chosen by their answers, so they move back together
        one_way[:] = 1
    reach = -stdtrit(freedom, levels / 2) * np.sqrt(wobble)
    squares = ((distance - np.clip(move, -reach, reach)) * known) ** 2

    # A question's own variance, with one day at the model's. One stray reply is added, so that it is never nothing.
    tested, past, compared = asked & (seen >= _FEWEST_DAYS_BEFORE), _earlier(squares), np.maximum(seen - 1, 0)
    pooled = (
        (past / np.maximum(compared, 1)).sum(axis=0) + stray**2 / np.maximum(compared.max(axis=0), 1)
    ) / np.maximum((compared > 0).sum(axis=0), 1)
    expected = ((past + pooled) / (compared + 1) * tested).sum(axis=0)
    unit = (_earlier((squares**2).sum(axis=0)) + stray**4) / (past.sum(axis=0) + stray**2)
    questions = np.maximum(tested.sum(axis=0), 1)
    # No one question can make a day unusual, unless there are hardly any others.
    count = (np.minimum(squares / unit, np.maximum(4, 40 / (seen > 0).sum(axis=0).clip(1))) * tested).sum(axis=0)
    usual = expected / unit

    # Anscombe's root gives a count a variance of 1. The estimate of the usual count adds to that.
    z = 2 * (np.sqrt(count + 3 / 8) - np.sqrt(usual + 3 / 8))
    z /= np.sqrt(1 + (tested / np.maximum(compared, 1)).sum(axis=0) / questions)
    wobble, freedom = _wobble(z**2, np.ones_like(z), usual, _COUNT_WOBBLE)
    variance = 1 + wobble * usual
    freedom = 2 * freedom * (variance / np.maximum(variance - 1, 1e-6)) ** 2
    p = np.minimum(one_way / _ON_ONE_WAY, stdtr(freedom, -z / np.sqrt(variance)) / (1 - _ON_ONE_WAY))
    return _Surprise(np.where(tested.any(axis=0), p, 1), (squares * tested).sum(axis=0) - expected)


def _sequel(
    values: Floats, before: Numbers, day: int, levels: Floats, asking: AskingSchedule
) -> tuple[int | None, int | None]:
    """The day that confirms an unusual one, if the next to ask its questions does, and the day that then undoes it."""
    earlier = values[:, before]
    counts = (~np.isnan(earlier)).sum(axis=1)
    usual = np.nansum(earlier, axis=1) / np.where(counts, counts, np.nan)
    change = np.nan_to_num(values[:, day] - usual)
    later = values[:, day + 1 :] - usual[:, None]
    asked = change**2 @ ~np.isnan(later)
    again = np.flatnonzero(asked > change @ change / 2)[:_PROBATION]
    if not len(again):
        return None, None
    kept = change @ np.nan_to_num(later[:, again]) / asked[again]  # the share of the change that each day repeats
    again += day + 1
    first, second = (_surprise(values[:, [*before, each]], levels[[*before, each]], asking) for each in (day, again[0]))
    if second.p[-1] > _SECOND_DAY or kept[0] * (change @ change) < first.excess[-1] / 2:
        return None, None
    faded = kept < kept[0] / 3
    undone = np.flatnonzero(faded[:-1] & faded[1:])
    return int(again[0]), int(again[undone[0]]) if len(undone) else None
