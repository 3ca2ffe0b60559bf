"""Finds lasting changes in single questions, with a test that may be looked at every day.

Each question has a Shiryaev-Roberts e-detector: the likelihood of its answers if their share changed on some day,
over their likelihood if it never did. Both average over the unknown share, and both allow for spells. Each day of
change has a weight of 1/365, so by Ville's inequality noise takes the ratio to `1 / level` within a year with a chance
of at most `level`, on average over those shares. A likelihood does not depend on why a day was skipped, so neither does
the test.
"""

import numpy as np

from litmus_pipeline.statistics.changes import YEAR, ChangePoint, likeliest_cut
from litmus_pipeline.statistics.numbers import NO_REPLY, Floats, Ints
from litmus_pipeline.statistics.spells import count_switches

_SHARES = np.sin((np.arange(24) + 0.5) * np.pi / 48) ** 2  # equally likely: Jeffreys' prior
_LATER = 1 / np.sqrt(_SHARES * (1 - _SHARES)).clip(0.1)  # a changed share is likelier to be near 0 or 1
_LATER /= _LATER.sum()
# A question may have longer spells than its model: this much of the way from the model's strength to 1.
_STREAKIER = np.array([0, 0.4, 0.7])
_MIXED = np.array([0.9, 0.09, 0.01])  # their shares in a model whose questions are not alike
_STEPS = 11  # no reply; a first 0 or 1; 0 or 1 after 0, and after 1; and those four after a gap
_GAP = 5  # days or more between two replies, as for an archived question. A spell must last through them.
_RESCALE_DAYS = 4  # keeps the products within the range of a float


def question_changes(said: Ints, days: Ints, levels: Floats) -> list[ChangePoint]:
    """The changes in one model's grid of 0, 1 and `NO_REPLY`, withdrawn ones too.

    `days` numbers the columns by the calendar, and `levels` is each question's yearly chance of a false alarm, by day.
    A change's `p` is a multiple of that level. It is withdrawn if the ratio falls back to 1. Once the ratio reaches
    the square of the threshold the change is settled, and the search starts again from its day.
    """
    varied = np.flatnonzero((said == 0).any(axis=1) & (said == 1).any(axis=1))
    if not len(varied):
        return []
    strengths = count_switches(said).cautious_strength()
    said = said[varied]
    steps = _steps(said)
    switched = np.maximum((said == 0).argmax(axis=1), (said == 1).argmax(axis=1))
    # Questions come last, so that each day's arithmetic runs along the longest axis.
    steady, changed = both = np.zeros((2, len(_SHARES), len(_STREAKIER), len(said)))
    steady += 1 / len(_SHARES)
    steady_mass = np.ones(steady.shape[1:])
    tables = _likelihoods(strengths)
    starts, raised, peaks = np.zeros(len(said), int), np.full(len(said), -1), np.zeros(len(said))
    found = []

    def close(row: int, day: int, *, withdrawn: bool = False) -> int:
        own = said[row, starts[row] : day + 1]
        cut = int(starts[row]) + likeliest_cut((own == 1).astype(float), (own != NO_REPLY).astype(int))
        found.append(ChangePoint(int(varied[row]), cut, int(raised[row]), 1 / float(peaks[row]), withdrawn))
        raised[row], peaks[row] = -1, 0
        return cut

    for day, elapsed in enumerate(np.diff(days, prepend=days[0]).tolist()):
        changed += (_LATER * elapsed / YEAR)[:, None, None] * steady_mass
        both *= tables[day].take(steps[:, day], axis=-1)
        if day % _RESCALE_DAYS == 0:
            both /= steady.sum(axis=(0, 1))
        steady_mass, changed_mass = both.sum(axis=1)
        prior = _prior(strengths[day], (steady_mass + changed_mass)[:, switched <= day])
        ratio = (prior @ changed_mass) / (prior @ steady_mass)
        if ratio.max() * levels[day] < 1 and raised.max() < 0:
            continue

        raised[(raised < 0) & (ratio * levels[day] >= 1)] = day
        peaks = np.where(raised >= 0, np.maximum(peaks, ratio * levels[day]), 0)
        for row in np.flatnonzero((raised >= 0) & (ratio < 1)).tolist():
            close(row, day, withdrawn=True)
        for row in np.flatnonzero(ratio * levels[day] ** 2 >= 1).tolist():
            starts[row] = close(row, day)
            logs = np.log(tables[day]) @ np.bincount(steps[row, starts[row] + 1 : day + 1], minlength=_STEPS)
            steady[..., row], changed[..., row] = np.exp(logs - logs.max()), 0
            steady_mass[:, row] = steady[..., row].sum(axis=0)
    for row in np.flatnonzero(raised >= 0).tolist():
        close(row, len(days) - 1)
    return found


def _prior(strength: float, likelihoods: Floats) -> Floats:
    """The weight of each of `_STREAKIER`, given the likelihoods of the questions that have ever switched.

    The stronger a model's spells, the likelier that one question has stronger ones still, unless its questions show
    that they are alike in this.
    """
    unlike = np.log((_MIXED @ likelihoods) / (likelihoods[0] + 1e-300)).sum()
    weights: Floats = max(strength * np.exp(min(unlike, 0) / 5), min(strength, 0.05)) ** np.array([0, 2.5, 5])
    return weights


def _steps(said: Ints) -> Ints:
    """For each cell, its place in `_likelihoods`."""
    rows, days = np.nonzero(said != NO_REPLY)
    answers = said[rows, days]
    follows = np.diff(rows, prepend=-1) == 0
    steps = np.zeros(said.shape, dtype=np.int8)
    after_gap = np.diff(days, prepend=0) >= _GAP
    steps[rows, days] = 1 + answers + np.where(follows, 2 + 2 * np.roll(answers, 1) + 4 * after_gap, 0)
    return steps


def _likelihoods(strengths: Floats) -> Floats:
    """The chance of each step, by day, share and strength of spells."""
    repeats = (strengths[:, None] + (1 - strengths[:, None]) * _STREAKIER)[:, None]
    shares = _SHARES[:, None]
    chances = [np.ones_like(shares), 1 - shares, shares]
    for held in (repeats, repeats**_GAP):
        zero, one = (1 - held) * (1 - shares), (1 - held) * shares
        chances += [zero + held, one, zero, one + held]
    return np.stack(np.broadcast_arrays(*chances), axis=-1)
