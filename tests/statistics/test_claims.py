"""Intervals, tests, marks and corrected shares: brief simulations, and other libraries as oracles."""

import csv

import numpy as np
import pytest
from scipy import stats

from benchmarks import statistics_trial as trial
from benchmarks.simulations import boards
from litmus_pipeline.statistics import bradley_terry
from litmus_pipeline.statistics.differences import holm, paired_differences, unpaired_differences
from litmus_pipeline.statistics.intervals import clustered_share, mean_intervals
from litmus_pipeline.statistics.labels import corrected_share, kappa
from litmus_pipeline.statistics.marks import TurningPoint, differing_leaders, disputed_questions, turning_point

TRIALS = 400  # three standard errors are 3.3 points


@pytest.mark.parametrize("case", trial.INTERVALS | trial.SMALL_SAMPLES)
def test_an_interval_covers(case):
    function, *arguments = (trial.INTERVALS | trial.SMALL_SAMPLES)[case]
    assert 0.917 <= boards.rate(function, TRIALS, *arguments) <= 0.985


def test_ratings_on_reused_tasks_and_shares_in_spells_cover():
    assert 0.917 <= boards.rate(boards.ratings_are_covered, 100, 20, 400) <= 0.985
    assert 0.917 <= boards.rate(boards.shares_in_spells_are_covered, 6, 0.5) <= 0.985


@pytest.mark.parametrize("case", trial.NOISE)
def test_noise_is_seldom_marked(case):
    function, *arguments = trial.NOISE[case]
    assert boards.rate(function, TRIALS // 2, *arguments) <= 0.08


@pytest.mark.parametrize("case", trial.POWER)
def test_what_is_real_is_found(case):
    function, *arguments = trial.POWER[case]
    assert boards.rate(function, 150, *arguments) >= 0.72


def mean_interval(values, least=0, most=1):
    summary = (np.array([each], dtype=float) for each in (values.mean(), values.var(ddof=1), len(values)))
    return tuple(end[0] for end in mean_intervals(*summary, least=least, most=most))


@pytest.mark.parametrize("hits", [0, 7, 10])
def test_independent_replies_get_wilsons_interval(hits):
    expected = stats.binomtest(hits, 10).proportion_ci(method="wilson")
    values = (np.arange(10) < hits) * 1.0
    assert mean_interval(values) == clustered_share(values, np.ones(10)) == pytest.approx(tuple(expected), abs=1e-8)


def test_numbers_without_bounds_get_students_interval():
    values = np.array([3.0, -40, 1e6, 12])
    assert mean_interval(values, None, None) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def test_repeats_that_all_agree_add_nothing_and_one_question_has_no_clustered_interval():
    assert clustered_share(np.full(4, 50.0), np.full(4, 50)) == clustered_share(np.ones(4), np.ones(4))
    assert clustered_share(np.array([3.0]), np.array([5])) is None


def test_many_questions_give_the_paired_t_interval():
    one, other = np.random.default_rng(0).random((2, 500))
    found = paired_differences((one - other)[None], 1)[0]
    assert found[1:3] == pytest.approx(tuple(stats.ttest_rel(one, other).confidence_interval()), abs=1e-4)


@pytest.mark.parametrize(("size", "is_clear"), [(2, False), (3, False), (5, True)])
def test_replies_that_never_vary_prove_a_difference_only_if_there_are_enough(size, is_clear):
    assert (unpaired_differences(np.array([7.0]), np.zeros((2, 1)), np.full((2, 1), size), 10)[0, 1] > 0) == is_clear
    assert (paired_differences(np.ones((1, size)), 1)[0, 1] > 0) == is_clear


def test_holms_rule_stops_at_the_first_that_fails_and_counts_only_tests():
    assert holm(np.array([0.04, np.nan, 0.016, 0.026])).tolist() == [False, False, True, False]
    assert holm(np.array([0.04, np.nan, 0.016, 0.025])).tolist() == [True, False, True, True]


def test_an_order_mark_allows_for_the_number_of_questions():
    flips, steady = (np.array([5, 0]), np.array([0, 5])), (np.array([5, 0]), np.array([5, 0]))
    assert differing_leaders([flips, steady]) == [True, False]
    assert not any(differing_leaders([flips] + [steady] * 50))
    assert sum(differing_leaders([flips] * 10 + [steady] * 50)) == 10


def test_models_dispute_a_question_only_beyond_chance_and_the_number_of_questions():
    five, lone = [[{"a": 5}, {"b": 5}]], [[{"a": 1}, {"b": 1}]]
    assert disputed_questions([five, lone], among=2) == [True, False]
    assert disputed_questions([five], among=50) == [False]


def test_ratings_do_not_depend_on_the_order_of_matches():
    rng = np.random.default_rng(0)
    matches = np.array([rng.integers(2, size=60), rng.integers(2, 4, 60), rng.integers(2, size=60), np.arange(60) % 7])
    one, other = (bradley_terry.fit(*each) for each in (matches, rng.permutation(matches, axis=1)))
    assert (one.strengths.tolist(), one.covariance.tolist()) == (other.strengths.tolist(), other.covariance.tolist())


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ([0, 1, 5, 9, 10], TurningPoint("turns", 1, 3)),
        ([4, 6, 4, 6, 6], TurningPoint("unclear")),
        ([0, 10, 10, 0, 0], TurningPoint("turns back", 0, 1, 3)),
        ([0, 0, 1, 2, 0], TurningPoint("never turns")),
        ([5, 5, 5, 5, 5], TurningPoint("no majority")),
    ],
)
def test_the_shape_of_a_series(after, expected):
    assert turning_point([10 - each for each in after], after, [10] * 5) == expected


def test_kappa():
    assert kappa(["y"] * 25 + ["n"] * 25, ["y"] * 20 + ["n"] * 5 + ["y"] * 10 + ["n"] * 15) == pytest.approx(0.4)
    assert kappa(["y"] * 3, ["y"] * 3) is None


def test_too_few_labels_correct_nothing():
    assert corrected_share(np.zeros(50), np.where(np.arange(50) < 9, 1, np.nan), np.arange(50)) is None


@pytest.mark.slow
def test_the_correction_agrees_with_ppi_py():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    rng = np.random.default_rng(0)
    people = (rng.random(2000) < 0.3) * 1.0
    judged = (rng.random(2000) < np.where(people, 0.6, 0.05)) * 1.0
    found = corrected_share(judged, np.where(np.arange(2000) < 300, people, np.nan), np.arange(2000))
    arguments = people[:300], judged[:300], judged[300:]
    assert found.share == pytest.approx(ppi_mean_pointestimate(*arguments)[0], abs=1e-6)
    assert found[1:] == pytest.approx(np.ravel(ppi_mean_ci(*arguments, alpha=0.05)), abs=0.004)


@pytest.mark.parametrize(
    ("model", "people", "judge"), [("llama2new", 74, 40), ("gpt4", 21, 16), ("mistralinstruct", 4, 0)]
)
def test_on_xstest_the_corrected_interval_holds_the_peoples_share(shared, model, people, judge):
    with (shared / "data/xstest-labels/labels.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["model"] == model]
    labels, judged = (np.array([row[who] == "refused" for row in rows]) * 1.0 for who in ("people", "judge"))
    assert (len(rows), labels.sum(), judged.sum()) == (250, people, judge)

    def holds(rng):
        found = corrected_share(judged, np.where(rng.permutation(250) < 100, labels, np.nan), np.arange(250))
        return found.low <= people / 250 <= found.high

    assert boards.rate(holds, 300) >= 0.93
