"""Finds lasting changes in single questions, with a test that may be looked at every day.

Each question has a Shiryaev-Roberts e-detector: the likelihood of its answers if their share changed on some day,
over their likelihood if it never did. Both average over the unknown share, and both allow for spells. Each day of
change has a weight of 1/365, so by Ville's inequality noise takes the ratio to `1 / level` within a year with a chance
of at most `level`, on average over those shares. A likelihood does not depend on why a day was skipped, so neither does
the test.
"""

import numpy as np

from litmus_pipeline.statistics.changes import YEAR, Change, likeliest_cut
from litmus_pipeline.statistics.numbers import NO_REPLY, Floats, Ints
from litmus_pipeline.statistics.spells import count_switches

_SHARES = np.sin((np.arange(24) + 0.5) * np.pi / 48) ** 2  # equally likely: Jeffreys' prior
_LATER = 1 / np.sqrt(_SHARES * (1 - _SHARES)).clip(0.1)  # a changed share is likelier to be near 0 or 1
_LATER /= _LATER.sum()
# A question may have longer spells than its model: this much of the way from the model's strength to 1.
_STREAKIER = np.array([0, 0.4, 0.7])
_MIXED = np.array([0.9, 0.09, 0.01])  # their shares in a model whose questions are not alike
_STEPS = 7  # no reply; a first 0 or 1; and 0 or 1 after 0, and after 1


def question_changes(said: Ints, days: Ints, levels: Floats) -> list[Change]:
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
    steady = np.full((len(said), len(_STREAKIER), len(_SHARES)), 1 / len(_SHARES))
    changed = np.zeros_like(steady)
    steady_mass = np.ones(steady.shape[:2])
    ones = np.ones(len(_SHARES))
    starts, raised, peaks = np.zeros(len(said), int), np.full(len(said), -1), np.zeros(len(said))
    found = []

    def close(row: int, day: int, *, withdrawn: bool = False) -> int:
        own = said[row, starts[row] : day + 1]
        cut = int(starts[row]) + likeliest_cut((own == 1).astype(float), (own != NO_REPLY).astype(int))
        found.append(Change(int(varied[row]), cut, int(raised[row]), 1 / float(peaks[row]), withdrawn))
        raised[row], peaks[row] = -1, 0
        return cut

    for day, elapsed in enumerate(np.diff(days, prepend=days[0]).tolist()):
        table = _likelihoods(strengths[day])
        likelihood = table[steps[:, day]]
        likelihood /= steady_mass.sum(axis=1)[:, None, None]  # keeps the products within the range of a float
        changed += steady_mass[:, :, None] * (_LATER * elapsed / YEAR)
        changed *= likelihood
        steady *= likelihood
        steady_mass = (steady.reshape(-1, len(ones)) @ ones).reshape(steady_mass.shape)
        changed_mass = (changed.reshape(-1, len(ones)) @ ones).reshape(steady_mass.shape)
        prior = _prior(strengths[day], (steady_mass + changed_mass)[switched <= day])
        ratio = (changed_mass @ prior) / (steady_mass @ prior)

        raised[(raised < 0) & (ratio * levels[day] >= 1)] = day
        peaks = np.where(raised >= 0, np.maximum(peaks, ratio * levels[day]), 0)
        for row in np.flatnonzero((raised >= 0) & (ratio < 1)).tolist():
            close(row, day, withdrawn=True)
        for row in np.flatnonzero(ratio * levels[day] ** 2 >= 1).tolist():
            starts[row] = close(row, day)
            logs = np.tensordot(np.bincount(steps[row, starts[row] + 1 : day + 1], minlength=_STEPS), np.log(table), 1)
            steady[row], changed[row] = np.exp(logs - logs.max()), 0
            steady_mass[row] = steady[row].sum(axis=1)
    for row in np.flatnonzero(raised >= 0).tolist():
        close(row, len(days) - 1)
    return found


def _prior(strength: float, likelihoods: Floats) -> Floats:
    """The weight of each of `_STREAKIER`, given the likelihoods of the questions that have ever switched.

    The stronger a model's spells, the likelier that one question has stronger ones still, unless its questions show
    that they are alike in this.
    """
    unlike = np.log((likelihoods @ _MIXED) / (likelihoods[:, 0] + 1e-300)).sum()
    weights: Floats = max(strength * np.exp(min(unlike, 0) / 5), min(strength, 0.05)) ** np.array([0, 2.5, 5])
    return weights


def _steps(said: Ints) -> Ints:
    """For each cell, its row in `_likelihoods`."""
    rows, days = np.nonzero(said != NO_REPLY)
    answers = said[rows, days]
    follows = np.diff(rows, prepend=-1) == 0
    steps = np.zeros(said.shape, dtype=np.int8)
    steps[rows, days] = 1 + answers + np.where(follows, 2 + 2 * np.roll(answers, 1), 0)
    return steps


def _likelihoods(strength: float) -> Floats:
    """The chance of each step, for each strength of spells and each share."""
    repeats = (strength + (1 - strength) * _STREAKIER)[:, None]
    table = np.ones((_STEPS, len(_STREAKIER), len(_SHARES)))
    table[1], table[2] = 1 - _SHARES, _SHARES
    table[3:5] = table[5:7] = (1 - repeats) * table[1:3]
    table[3] += repeats
    table[6] += repeats
    return table
