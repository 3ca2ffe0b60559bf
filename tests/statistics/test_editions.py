"""Shifts in recurring studies: brief runs of the simulations in `benchmarks/statistics_trial.py`, and their rules."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulations import recurring
from benchmarks.simulations.recurring import WEEKLY, Recurring
from benchmarks.statistics_trial import SORTS, UNCHANGED_EDITIONS
from litmus_pipeline.statistics.editions import EditionSeries, detectable_change, edition_changes


@pytest.mark.parametrize("sort", SORTS)
def test_unchanged_studies_seldom_show_a_shift(sort):
    years = 10 if sort.startswith("weekly") else 2
    studies = [replace(study, **SORTS[sort]) for study in UNCHANGED_EDITIONS.values()]
    assert sum(recurring.has_false_shift(study, year) for study in studies for year in range(years)) <= 2


@pytest.mark.parametrize("sort", SORTS)
def test_a_swap_is_unusual_at_once_and_a_shift_on_the_second(sort):
    assert [recurring.swap_is_found(Recurring(**SORTS[sort]), seed, 12) for seed in range(5)] == [[True, True]] * 5


def test_the_stated_change_is_found_and_a_tiny_study_states_none():
    assert sum(recurring.stated_change_is_found(Recurring(questions=50, repeats=2), seed) for seed in range(20)) >= 16
    assert detectable_change(2, 1, 3, WEEKLY) is None


def found(values, **settings):
    [changes] = edition_changes([EditionSeries(np.array(values, float), **settings)], WEEKLY)
    return [(each.row, each.start, each.column, each.end, each.lasting) for each in changes]


def scores(questions, editions):
    return np.random.default_rng(0).normal(8, 0.4, (questions, editions))


def test_a_collapse_is_one_shift_and_none_if_the_judge_changed_with_it():
    values = scores(20, 40)
    values[:, 20:] -= 6
    assert found(values, span=10) == [(None, 0, 20, 21, False), (None, 0, 20, 40, True)]
    assert found(values, span=10, breaks=[20]) == []


@pytest.mark.parametrize(("questions", "repeats"), [(1, 5), (5, 1)])
def test_a_small_study_finds_a_collapse(questions, repeats):
    values = scores(questions, 6)
    values[:, 4:] -= 7
    assert (None, 0, 4, 6, True) in found(values, span=10, repeats=repeats)


def test_one_odd_edition_is_only_unusual_and_a_brief_collapse_is_withdrawn():
    for length in (1, 3):
        values = scores(20, 20)
        values[:, 10 : 10 + length] -= 6
        assert found(values, span=10) == [(None, 0, 10, 11, False)]


def test_one_question_that_turns_is_its_own_shift():
    values = scores(20, 40)
    values[3, 22:] -= 6
    assert found(values, span=10) == [(3, 0, 22, 40, True)]


@pytest.mark.parametrize("settings", [{"is_category": True}, {"span": np.inf}])
def test_names_and_unbounded_numbers_shift_too(settings):
    values = np.arange(1.0, 31)[:, None] ** 3 * np.ones(12)
    values[:, 8:] *= 4
    assert (None, 0, 8, 12, True) in found(values, **settings)


def test_a_model_that_stays_restless_has_shifted():
    values = np.ones((200, 30))
    values[:, 20:] = np.random.default_rng(0).random((200, 10)) < 0.8
    assert [column for _, _, column, _, lasting in found(values) if lasting] == [20]
