"""Brief runs of the simulations in `benchmarks/statistics_trial.py`, and the rules that they rest on."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.simulations import ledgers
from benchmarks.simulations.ledgers import Ledger
from benchmarks.statistics_trial import UNCHANGED
from litmus_pipeline.statistics.numbers import NO_REPLY
from litmus_pipeline.statistics.shifts import NO, OTHER, YES, ledger_changes
from litmus_pipeline.statistics.spells import count_switches
from litmus_pipeline.statistics.versions import version_p, version_pairs


@pytest.mark.parametrize("scenario", UNCHANGED)
def test_an_unchanged_lab_shows_no_shift(scenario):
    assert ledgers.false_shifts(replace(UNCHANGED[scenario], days=100, questions=200), 1) == []


def test_real_changes_are_found_in_time():
    quiet = Ledger(noise=ledgers.QUIET)
    assert np.median([ledgers.days_to_find_a_fall(quiet, seed, 60, stray=0) for seed in range(7)]) <= 21
    assert np.median([ledgers.days_to_find_a_move(Ledger(), seed, 60) for seed in range(5)]) <= 14


@pytest.mark.parametrize("noise", range(4))
def test_a_swap_is_unusual_at_once_and_a_shift_on_the_second_day(noise):
    assert ledgers.swap_is_found(Ledger(questions=200, noise=noise), 0, 28) == [True, True]


@pytest.mark.parametrize("odd", [0.03, 0.1, 0.4])
def test_one_odd_weekly_run_is_no_shift(odd):
    for seed in range(8):
        ledger, rng = Ledger(models=1, days=85, archiving=False), np.random.default_rng(seed)
        [grid] = ledger.answers(rng, ledger.shares(rng))
        grid[:, 56] ^= rng.random(len(grid)) < odd
        assert ledger.changes(ledgers.archived(grid.T[:, None].copy()).transpose(1, 2, 0)) == []


def test_a_change_in_many_series_brings_few_false_shifts():
    true, false = ledgers.shifts_after_a_change(Ledger(days=120), 0)
    assert true >= 195
    assert false <= 5


def test_one_pass_says_what_each_daily_build_would():
    ledger, rng = Ledger(models=1, questions=60, days=70), np.random.default_rng(3)
    shares = np.full((1, 60), 0.98)
    grid = ledger.answers(rng, shares, np.where(np.arange(60) < 3, 0.02, shares - 0.3), 35)[0]

    def raised(days):
        return {(change.row, change.raised) for change in ledger_changes([grid[:, :days]], np.arange(days), 0.05)[0]}

    assert {0, 1, 2, None} <= {row for row, _ in raised(70)}
    for days in range(30, 70, 3):
        assert raised(days) == {(row, day) for row, day in raised(70) if day < days}


def whole_model(days_of_other, days=90):
    grid = np.where(np.random.default_rng(0).random((200, days)) < 0.7, YES, NO)
    grid[:40, days_of_other] = OTHER
    return [
        change for change in ledger_changes([grid], np.arange(days), 0.05)[0] if change.row is None and change.lasting
    ]


def test_a_whole_model_is_not_shifted_by_one_bad_day_and_a_brief_shift_is_withdrawn():
    assert whole_model(slice(50, 51)) == []
    assert [(change.day, change.withdrawn) for change in whole_model(slice(50, 54))] == [(50, True)]
    assert [(change.day, change.withdrawn) for change in whole_model(slice(50, None))] == [(50, False)]


@pytest.mark.parametrize("spells", [0, 0.3, 0.7])
def test_spells_are_measured_through_archiving(spells):
    ledger, rng = Ledger(models=1, days=200, spells=(spells, spells)), np.random.default_rng(0)
    grid = ledger.answers(rng, np.full((1, 400), 0.94))[0]
    assert count_switches(grid).strength() == pytest.approx(spells, abs=0.04)


@pytest.mark.parametrize("spells", [0, 0.5])
def test_archiving_does_not_move_the_drift_rate(spells):
    daily, shown, plain = ledgers.drift_rates(Ledger(days=200, spells=(spells, spells)), 0)
    assert shown == pytest.approx(daily, rel=0.08)
    assert plain > 2 * daily


@pytest.mark.parametrize(("lost", "gained"), [(0, 6), (3, 12), (40, 25), (7, 7)])
def test_a_version_with_no_past_gets_mcnemars_exact_test(lost, gained):
    before, after = np.array([YES] * lost + [NO] * gained + [YES]), np.array([NO] * lost + [YES] * gained + [YES])
    assert version_p(before, after, before[:, None]) == pytest.approx(stats.binomtest(lost, lost + gained).pvalue, 1e-3)


def test_a_version_that_changes_nothing_is_seldom_flagged():
    same = Ledger(models=1, days=34, wobble=0.3)
    assert sum(ledgers.version_is_flagged(same, seed) for seed in range(100)) <= 9


def test_a_version_is_not_tested_on_the_restless_questions_alone():
    old, new = np.full((2, 20, 3), NO_REPLY)
    old[:, 0], new[:4, 1] = YES, NO
    assert version_pairs(old[:, :2], new[:, :2], np.arange(2), 1).size == 0
    new[:, 2] = YES
    assert version_pairs(old, new, np.arange(3), 1)[2].tolist() == [1] * 4 + [2] * 16
