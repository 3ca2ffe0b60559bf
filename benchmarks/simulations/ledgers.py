"""Simulated ledgers, asked by the ledger's own schedule, and what the tests for shifts make of them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from litmus_pipeline.statistics.drift import daily_drifts
from litmus_pipeline.statistics.numbers import LEVEL, NO_REPLY
from litmus_pipeline.statistics.shifts import NO, YES, ledger_changes
from litmus_pipeline.statistics.turned import TurnTracker
from litmus_pipeline.statistics.versions import version_p, version_pairs

BASELINE_DAYS, ARCHIVE_AFTER = 2, 12
QUIET = 3


@dataclass(frozen=True)
class Ledger:
    models: int = 5
    questions: int = 400
    days: int = 365
    archiving: bool = True
    noise: int | None = None  # one of the kinds in `shares`
    odd_days: int = 0  # for each model: single days on which up to two fifths of its answers are turned round
    spells: tuple[float, float] = (0, 0)  # each series' chance of repeating the day before is drawn from this range
    wobble: float = 0  # the standard deviation, in logits, of what a model's answers share on one day
    wobble_carried: float = 0  # the correlation of one day's wobble with the next

    def shares(self, rng):
        """Nine questions in ten are usually YES. Labs take turns at four kinds of noise."""
        shape = (self.models, self.questions)
        stray = [
            np.where(np.arange(self.models)[:, None] == 0, 0.06, 0.002) * np.ones(shape),  # one restless model
            np.full(shape, 0.05),
            rng.beta(0.3, 2, self.questions).clip(0.001, 0.5) * np.ones(shape),  # from settled to a toss-up
            np.full(shape, 0.002),  # quiet, so that nearly every question is archived
        ][rng.integers(4) if self.noise is None else self.noise]
        return np.where(rng.random(self.questions) < 0.9, 1 - stray, stray)

    def answers(self, rng, shares, later=None, change_day=None):
        """A grid for each model. From `change_day` on, the shares are `later`."""
        repeats = rng.uniform(*self.spells, shares.shape)
        grids = np.empty((self.days, *shares.shape), dtype=np.int8)
        said, wobble = rng.random(shares.shape) < shares, rng.normal(size=(self.models, 1))
        for day in range(self.days):
            shares = later if day == change_day else shares
            wobble = self.wobble_carried * wobble + rng.normal(0, np.sqrt(1 - self.wobble_carried**2), wobble.shape)
            fresh = rng.random(shares.shape) < (expit(logit(shares) + self.wobble * wobble) if self.wobble else shares)
            said = np.where(rng.random(shares.shape) < repeats, said, fresh)
            grids[day] = np.where(said, YES, NO)
        for model in range(self.models):
            for day in single_days(rng, self.days, self.odd_days):
                grids[day, model] ^= rng.random(self.questions) < rng.uniform(0, 0.4)
        return np.moveaxis(archived(grids) if self.archiving else grids, 0, -1).copy()

    def changes(self, grids, lasting=True):
        """Each model's number with each shift, or each unusual day, that any daily build would have raised."""
        found = ledger_changes(list(grids), np.arange(grids.shape[-1]), LEVEL)
        return [
            (model, change) for model, changes in enumerate(found) for change in changes if change.lasting == lasting
        ]


def single_days(rng, days, count):
    """No two are neighbours, and half fall on the weekly run."""
    mondays = 7 * rng.choice(days // 7, count, replace=False)
    return mondays + rng.integers(2, 6, count) * (np.arange(count) % 2)


def archived(by_day):
    """Blank the replies that archiving would not have asked for. A question that has turned stays in the daily run."""
    turns = TurnTracker(by_day[0].size, longest=60)
    streak, last = np.zeros(by_day.shape[2], int), by_day[0].copy()
    for day, said in enumerate(by_day):
        asked = (streak < ARCHIVE_AFTER) | (day % 7 == 0) | turns.turned.reshape(said.shape).any(axis=0)
        drifted = asked & (said != last).any(axis=0)
        streak = np.where(drifted | (day < BASELINE_DAYS), 0, streak + asked)
        last[:, asked] = said[:, asked]
        said[:, ~asked] = NO_REPLY
        turns.take(day, said.ravel())
    return by_day


def false_shifts(ledger, seed):
    rng = np.random.default_rng(seed)
    return ledger.changes(ledger.answers(rng, ledger.shares(rng)))


def _days_to_find(ledger, grids, change_day, rows):
    """For each of the first model's `rows`, the days of changed answers that it took."""
    raised = {}
    for model, change in ledger.changes(grids):
        if model == 0 and change.raised >= change_day:
            raised.setdefault(change.row, change.raised - change_day + 1)
    return [raised.get(row, np.inf) for row in rows]


def days_to_find_a_fall(ledger, seed, change_day, stray=0.05):
    """One question of one model turns from YES to NO, but for `stray` of its replies."""
    ledger, rng = replace(ledger, days=change_day + 70), np.random.default_rng(seed)
    change_day += seed % 7
    shares = ledger.shares(rng)
    shares[0, 0] = 1 - stray
    later = shares.copy()
    later[0, 0] = stray
    return _days_to_find(ledger, ledger.answers(rng, shares, later, change_day), change_day, [0])[0]


def days_to_find_a_move(ledger, seed, change_day, between=(0.1, 0.95)):
    """Every question of one model loses 5 points, from a share drawn from `between`."""
    ledger, rng = replace(ledger, days=change_day + 45), np.random.default_rng(seed)
    shares = ledger.shares(rng)
    shares[0] = rng.uniform(*between, ledger.questions)
    later = shares.copy()
    later[0] -= 0.05
    return _days_to_find(ledger, ledger.answers(rng, shares, later, change_day), change_day, [None])[0]


def swap_is_found(ledger, seed, change_day):
    """A fifth of one model's answers turn for good, half each way, on a weekly run.

    Says whether that day is unusual at once, and whether it is a shift on the next.
    """
    ledger, rng = replace(ledger, days=change_day + 2), np.random.default_rng(seed)
    shares = ledger.shares(rng)
    turned = ledger.questions // 5
    shares[0, :turned] = np.abs(np.arange(turned) % 2 - np.maximum(shares, 1 - shares)[0, :turned])
    later = shares.copy()
    later[0, :turned] = 1 - later[0, :turned]
    grids = ledger.answers(rng, shares, later, change_day)
    unusual, shifts = ledger.changes(grids[..., :-1], lasting=False), ledger.changes(grids)
    return [(0, None, change_day) in {(model, c.row, c.day) for model, c in found} for found in (unusual, shifts)]


def shifts_after_a_change(ledger, seed, changed=200, change_day=60):
    """How many shifts are true and how many false, when `changed` series of one model turn from 95% to 5%."""
    rng = np.random.default_rng(seed)
    shares = ledger.shares(rng)
    shares[0, :changed] = 0.95
    later = shares.copy()
    later[0, :changed] = 0.05
    changes = ledger.changes(ledger.answers(rng, shares, later, change_day))
    true = {c.row for model, c in changes if model == 0 and c.raised >= change_day and (c.row or 0) < changed}
    return len(true), len(changes) - len(true)  # a second shift in a changed series is false


def version_is_flagged(ledger, seed):
    """A model takes a new name on the last day, which brings back every question, and answers as before."""
    rng = np.random.default_rng(seed)
    whole = replace(ledger, archiving=False).answers(rng, ledger.shares(rng))
    old = np.moveaxis(archived(np.moveaxis(whole, -1, 0).copy()), 0, -1)[0] if ledger.archiving else whole[0].copy()
    old[:, -1] = NO_REPLY
    new = np.where(np.arange(ledger.days) == ledger.days - 1, whole[0], NO_REPLY)
    rows, before, after = version_pairs(old, new, np.arange(ledger.days), ledger.days - 1)
    return version_p(old[rows, before], new[rows, after], old) <= LEVEL


def drift_counts(grid):
    """Each question's drifts and comparisons, as the drift rate counts them."""
    rows, days = np.nonzero(grid != NO_REPLY)
    counted = daily_drifts(rows, grid[rows, days], np.maximum(np.diff(days, prepend=0) - 1, 0))
    return [np.bincount(rows, each) for each in counted]


def drift_rates(ledger, seed):
    """The same answers' drift rate: asked daily, as published under archiving, and as a plain count under archiving."""
    rng = np.random.default_rng(seed)
    stray = np.where(rng.random(ledger.questions) < 0.2, 0.1, 0.001) * np.ones((ledger.models, 1))
    whole = replace(ledger, archiving=False).answers(rng, 1 - stray)
    grid = np.moveaxis(archived(np.moveaxis(whole, -1, 0).copy()), 0, -1)[0]
    drifts, compared = drift_counts(grid)
    plain = np.concatenate([np.diff(row[row != NO_REPLY]) != 0 for row in grid])
    return (np.diff(whole[0]) != 0).mean(), drifts.sum() / compared.sum(), plain.mean()
