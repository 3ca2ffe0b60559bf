"""Simulated studies that are asked every day or week, and what the tests for shifts make of them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from litmus_pipeline.statistics.editions import EditionSeries, detectable_change, edition_changes

DAILY, WEEKLY = 365, 52


@dataclass(frozen=True)
class Recurring:
    editions_a_year: int = WEEKLY
    scores: bool = False  # from 0 to 10, with a rare cap. Otherwise passes.
    models: int = 3
    questions: int = 200
    repeats: int = 1
    wobble: float = 0  # the standard deviation, in logits, of what a model's answers share in one edition
    wobble_carried: float = 0  # the correlation of one edition's wobble with the next
    odd_editions: int = 0  # for each model: single ones in which up to two fifths of its answers are turned round
    new_judge: bool = False  # who is harsher, and sees each question differently
    turnover: bool = False  # half of the questions are retired, and easier ones take their place

    def series(self, rng, editions, turned=0, change=None):
        """One model's values. From the edition `change` on, its first `turned` questions are turned round."""
        stray = rng.beta(0.3, 2, (self.questions, 1)).clip(0.002, 0.5)
        usual_pass = rng.random(stray.shape) < 0.8
        usual_pass[:turned, 0] = np.arange(turned) % 2
        wobble = rng.normal(size=editions)
        for edition in range(1, editions):
            wobble[edition] *= np.sqrt(1 - self.wobble_carried**2)
            wobble[edition] += self.wobble_carried * wobble[edition - 1]
        logits = logit(np.where(usual_pass, 1 - stray, stray)) * (0.4 if self.scores else 1) + self.wobble * wobble
        breaks = [int(rng.integers(1, editions))] if self.new_judge else []
        for first in breaks:
            logits[:, first:] += rng.normal(-1, 1, stray.shape)
        shape = (self.repeats, *logits.shape)
        if self.scores:
            replies = expit(logits + rng.normal(0, 0.6, shape))
            replies = np.where(rng.random(shape) < 0.01, replies.clip(max=0.2), replies)
        else:
            replies = rng.random(shape) < expit(logits)
        values = replies.mean(axis=0)
        values[:turned, change:] = 1 - values[:turned, change:]
        for edition in 2 * rng.choice(editions // 2, self.odd_editions, replace=False):
            odd = rng.random(self.questions) < rng.uniform(0, 0.4)
            values[odd, edition] = 1 - values[odd, edition]
        if self.turnover:
            hardest, middle = np.argsort(logits[:, 0]), rng.integers(1, editions)
            quarter = self.questions // 4
            values[hardest[:quarter], middle:] = values[hardest[self.questions - quarter :], :middle] = np.nan
        span = 10 if self.scores else 1
        return EditionSeries(values * span, breaks, span, repeats=self.repeats)

    def changes(self, series):
        return edition_changes(series, self.editions_a_year)


def has_false_shift(study, seed):
    """Whether any build in an unchanged year would have raised one."""
    rng = np.random.default_rng(seed)
    series = [study.series(rng, study.editions_a_year) for _ in range(study.models)]
    found = edition_changes(series, study.editions_a_year, withdrawn_too=True)
    return any(change.lasting for changes in found for change in changes)


def swap_is_found(study, seed, change):
    """A fifth of one model's answers turn for good, half each way.

    Says whether that edition is unusual at once, and whether it is a shift at the next.
    """
    rng = np.random.default_rng(seed)
    swapped = study.series(rng, change + 2, study.questions // 5, change)
    others = [study.series(rng, 2) for _ in range(study.models - 1)]
    first, second = (
        study.changes([swapped._replace(values=swapped.values[:, :end]), *others])[0] for end in (-1, None)
    )
    return [
        (None, change, lasting) in {(each.row, each.column, each.lasting) for each in found}
        for found, lasting in ((first, False), (second, True))
    ]


def stated_change_is_found(study, seed):
    """The change that `litmus check` states, where one reply in twenty strays."""
    share, before, after = detectable_change(study.questions, study.repeats, study.models, study.editions_a_year)
    rng = np.random.default_rng(seed)
    strays = rng.random((study.models, study.repeats, study.questions, before + after)) < 0.05
    strays[0, :, : round(share * study.questions), before:] ^= True
    values = (strays ^ (rng.random((study.questions, 1)) < 0.8)).mean(axis=1)
    return any(each.lasting for each in study.changes([EditionSeries(own, repeats=study.repeats) for own in values])[0])
