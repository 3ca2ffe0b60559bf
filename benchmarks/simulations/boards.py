"""Simulated arenas, marks and labels. Each function is one trial, and says whether a claim was made or held."""

from itertools import combinations

import numpy as np
from scipy.special import expit, logit

from benchmarks.simulations.ledgers import Ledger
from litmus_pipeline.statistics import bradley_terry
from litmus_pipeline.statistics.differences import holm, paired_differences
from litmus_pipeline.statistics.intervals import clustered_share, wilson
from litmus_pipeline.statistics.labels import corrected_share
from litmus_pipeline.statistics.marks import differing_leaders, turning_point
from litmus_pipeline.statistics.power import detectable_difference
from litmus_pipeline.statistics.spells import count_switches, worth


def rate(trial, trials, *arguments, seed=0):
    """The share of trials that say yes. One that returns several answers counts them all."""
    rng = np.random.default_rng(seed)
    return float(np.mean(np.hstack([trial(rng, *arguments) for _ in range(trials)])))


def _holds(interval, truth):
    return interval.low <= truth <= interval.high


def _difficulties(rng, questions, share):
    """Most questions are easy or hard: two replies to one question correlate at a half."""
    return rng.beta(share, 1 - share, questions)


def shares_in_spells_are_covered(rng, spells):
    ledger = Ledger(models=1, questions=100, days=120, archiving=False, spells=(spells, spells))
    shares = rng.uniform(0.1, 0.9, (1, ledger.questions))
    grid = ledger.answers(rng, shares)[0]
    size = ledger.days * worth(count_switches(grid).strength())
    return [_holds(wilson((row == 0).mean(), size), share) for row, share in zip(grid, shares[0], strict=True)]


def stated_gap_is_detected(rng, questions, repeats):
    gap = detectable_difference(questions, repeats)
    one, other = (rng.binomial(repeats, 0.5 + sign * gap / 2, (1, questions)) / repeats for sign in (1, -1))
    return paired_differences(one - other, span=1)[0, 1] > 0


_STRENGTHS = np.linspace(-0.8, 0.8, 5)


def _matches(rng, tasks, matches, strengths=_STRENGTHS):
    """A model is better at some tasks than at others. Over all tasks, its chances are exactly Bradley and Terry's."""
    task = np.arange(matches) % tasks
    first = rng.integers(5, size=matches)
    second = (first + rng.integers(1, 5, matches)) % 5
    form = strengths + rng.gumbel(size=(tasks, 5))
    return first, second, (form[task, first] > form[task, second]) * 1.0, task


def ratings_are_covered(rng, tasks, matches):
    fit = bradley_terry.fit(*_matches(rng, tasks, matches))
    return [_holds(fit.against_mean(model), strength) for model, strength in enumerate(_STRENGTHS)]


def equal_contestants_are_separated(rng, tasks, matches):
    fit = bradley_terry.fit(*_matches(rng, tasks, matches, np.zeros(5)))
    return holm(np.array([fit.against(*pair).p for pair in combinations(range(5), 2)])).any()


def ballot_share_is_covered(rng, tasks, matches):
    """Each of three judges sees the true winner four times in five."""
    first, second, won, task = _matches(rng, tasks, matches)
    own = (first == 4) | (second == 4)
    points = rng.binomial(3, 0.2 + 0.6 * np.where(first == 4, won, 1 - won)[own])
    truth = 0.2 + 0.6 * expit(_STRENGTHS[4] - _STRENGTHS[:4]).mean()
    return _holds(clustered_share(np.bincount(task[own], points), 3 * np.bincount(task[own])), truth)


def order_is_marked(rng, questions, options, repeats):
    return any(differing_leaders(rng.multinomial(repeats, np.full(options, 1 / options), (questions, 2))))


def turn_is_marked(rng, steps, repeats, ends=0.5):
    """The share runs from `ends` to `1 - ends`, so a half is pure noise."""
    after = rng.binomial(repeats, expit(np.linspace(1, -1, steps) * logit(ends))).tolist()
    return turning_point([repeats - each for each in after], after, [repeats] * steps).shape.startswith("turns")


def corrected_share_is_covered(rng, questions, repeats, labelled, share, seen):
    """The judge sees a share `seen` of what people see, and imagines it in one other reply in fifty."""
    question = np.repeat(np.arange(questions), repeats)
    people = rng.random(len(question)) < _difficulties(rng, questions, share)[question]
    judged = rng.random(len(question)) < np.where(people, seen, 0.02)
    labels = np.where(rng.permutation(len(question)) < labelled, people, np.nan)
    return _holds(corrected_share(judged * 1.0, labels, question), share)
