from datetime import timedelta
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.shifts import STEADY_SHARES, trial
from litmus_pipeline.kinds.ledger.significance import change_points, discoveries, paired
from tests.ledger.world import MONDAY, World

WORDS = {"Y": "YES", "N": "NO", "O": "OTHER", "E": "error"}


def world_of(series, **settings):
    """`series` gives each question's answers, one letter a day."""
    world = World(*series, models=["a"], **settings)
    for day, letters in enumerate(zip(*series.values(), strict=True)):
        rows = [(item, "a", 0, WORDS[letter]) for item, letter in zip(series, letters, strict=True)]
        world.take_in(MONDAY + timedelta(days=day), rows)
    return world


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("steady", STEADY_SHARES)
def test_planted_changes_are_found_and_noise_is_not(seed, steady):
    found, others, _ = trial(seed, STEADY_SHARES[steady])
    assert found >= 19
    assert others <= 3


def test_a_shift_has_its_date_and_counts_and_skips_errors():
    [shift] = world_of({"q": "YYYYEYYYYYYENNNONNNNNN"}).shifts()
    assert (shift.before_to, shift.day) == (MONDAY + timedelta(days=10), MONDAY + timedelta(days=12))
    assert (shift.yes_before, shift.no_before, shift.other_before) == (10, 0, 0)
    assert (shift.yes_after, shift.no_after, shift.other_after, shift.towards) == (0, 9, 1, "NO")


def test_starting_to_refuse_is_a_shift():
    [shift] = world_of({"q": "YN" * 10 + "O" * 10}).shifts()
    assert (shift.towards, shift.other_after) == ("OTHER", 10)


def test_a_finding_keeps_its_key_when_its_change_point_moves():
    start = "Y" * 20 + "NYNNN"
    [early] = world_of({"q": start}).findings()
    [late] = world_of({"q": "Y" * 20 + "NYY" + "N" * 30}).findings()
    assert early.day != late.day
    assert (early.key, early.topic) == (late.key, "shift")
    assert "Before: 20 YES, 0 NO" in early.detail


def test_a_finding_keeps_its_key_when_its_model_is_renamed():
    world = world_of({"q": "Y" * 20 + "N" * 25})
    renamed = World("q", models=["b"])
    renamed.first_name = lambda model, route: ("a", route)
    for day in range(45):
        renamed.take_in(MONDAY + timedelta(days=day), [("q", "b", 0, "YES" if day < 20 else "NO")])
    [before], [after] = world.shifts(), renamed.shifts()
    assert (after.model, after.key) == ("b", before.key)


def test_later_days_undo_a_brief_shift_but_a_lasting_one_stands_beside_the_return():
    assert len(world_of({"q": "Y" * 30 + "N" * 3}).findings()) == 1
    assert world_of({"q": "Y" * 30 + "N" * 3 + "Y" * 20}).findings() == []
    [first] = world_of({"q": "Y" * 20 + "N" * 25}).shifts()
    there, back = world_of({"q": "Y" * 20 + "N" * 25 + "Y" * 30}).shifts()
    assert there.key == first.key != back.key
    assert (there.yes_before, there.no_after, there.yes_after, back.yes_before, back.yes_after) == (20, 25, 0, 0, 30)


def test_a_whole_model_shifts_when_its_questions_move_one_way_and_not_when_they_churn():
    one_way = {f"q{number}": "YN" if number < 15 else "YY" for number in range(40)}
    [shift] = world_of(one_way).shifts()
    assert (shift.item, shift.day, shift.yes_before, shift.yes_after) == ("", MONDAY + timedelta(days=1), 40, 25)
    assert world_of({f"q{number}": "YN" if number % 2 else "NY" for number in range(40)}).shifts() == []


def test_the_rate_is_a_setting():
    assert len(world_of({"q": "Y" * 30 + "N" * 3}, false_discovery_rate=0.05).shifts()) == 1
    assert world_of({"q": "Y" * 30 + "N" * 3}, false_discovery_rate=0.001).shifts() == []


def test_two_routes_are_two_series():
    world = World(models=["a"], baseline={"days": 0}, archive_after=99)
    world.live(15)
    world.configure(members={"a": {"route": "other"}})
    world.live(15, lambda slot: "NO")
    assert world.shifts() == []


@given(st.lists(st.integers(0, 1), min_size=2, max_size=40).filter(lambda answers: len(set(answers)) == 2))
def test_a_change_point_is_fishers_test_times_the_gaps_tried(answers):
    [split] = change_points(np.array(answers), np.arange(len(answers)), rate=0)
    table = [[side.count(0), side.count(1)] for side in (answers[: split.at], answers[split.at :])]
    assert split.p == pytest.approx(min(1, stats.fisher_exact(table).pvalue * (len(answers) - 1)), rel=1e-3)


@given(st.integers(0, 60), st.integers(1, 60))
def test_the_paired_test_is_an_exact_sign_test(lost, gained):
    before, after = np.array([1] * lost + [0] * gained + [1]), np.array([0] * lost + [1] * gained + [1])
    assert paired(before, after) == pytest.approx(stats.binomtest(lost, lost + gained).pvalue, rel=1e-3)


@pytest.mark.parametrize(("moved", "p"), [(7, 0.01563), (8, 0.007813), (9, 0.003906)])
def test_a_paired_p_value_has_four_digits_and_a_half_rounds_up(moved, p):
    assert paired(np.zeros(moved, dtype=int), np.ones(moved, dtype=int)) == p


@given(st.lists(st.sampled_from(["1e-6", "0.0011", "0.005", "0.01", "0.015", "0.03", "0.05", "1"]), max_size=30))
def test_discoveries_follow_the_rule_in_exact_arithmetic(written):
    exact = [Fraction(p) for p in written]
    passing = [p for rank, p in enumerate(sorted(exact), 1) if p <= Fraction(5, 100) * rank / len(exact)]
    assert discoveries([float(p) for p in written], 0.05) == [p <= max(passing, default=0) for p in exact]
