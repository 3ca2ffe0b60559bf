"""The one estimator: its rules on small tables, and its claims by simulation."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulations.estimates import PASSED, SCORE, YES, outcome, tables, unlike_questions
from benchmarks.statistics_trial import STUDIES
from litmus_pipeline.statistics.estimates import Design, estimate

TRIALS = 300


def estimated(sides, measure=SCORE, **design):
    """`sides` pairs some keys of an estimate with each question's replies."""
    rows = [
        {"measure": measure.name, "edition": 1, "model": "a", "route": "r", "condition": "", "turn": 1}
        | {"model_id": "", "served_model": "", "settings": "", "slack": 0.0, "first_day": 0, "last_day": 0}
        | {"item": item, "replies": len(own), "mean": np.mean(own), "variance": pd.Series(own).var()}
        | keys
        for keys, questions in sides
        for item, own in enumerate(map(np.atleast_1d, questions))
    ]
    current = {(row["model"], row["route"]) for row in rows}
    return estimate(pd.DataFrame(rows), Design([measure], **{"current": current} | design))


def around(mean, size=20):
    return mean + np.resize([-0.3, 0.3], size)


def ranks(estimates):
    ranked = estimates.dropna(subset="rank_best")
    return {row.model: (row.rank_best, row.rank_worst) for row in ranked.itertuples()}


@pytest.mark.parametrize("case", STUDIES)
def test_intervals_cover_and_equals_are_seldom_separated(case):
    is_rare, scenario, *arguments = STUDIES[case]
    found = outcome(scenario, TRIALS, *arguments)
    for covered in (found.means_covered, found.differences_covered):
        assert 0.925 <= covered <= (1 if is_rare else 0.98)
    assert max(found.equals_separated, found.editions_separated) <= 0.08


def test_equal_models_that_answered_unlike_questions_are_not_ranked_apart():
    assert outcome(unlike_questions, TRIALS).equals_separated <= 0.08
    estimates, pairs = tables(unlike_questions(np.random.default_rng(0), 1).values, PASSED)
    assert np.ptp(estimates["value"]) > 0.3
    assert ranks(estimates) == {"m0": (1, 1)}
    assert (sorted(pairs["questions"]), set(pairs["verdict"])) == ([40, 120, 120], {"unclear"})


def test_a_question_weighs_the_same_however_often_it_was_asked():
    estimates, _ = estimated([({}, [[1], [1], [0] * 8])], YES)
    assert estimates[["value", "questions", "replies"]].to_numpy().tolist() == [[pytest.approx(2 / 3), 3, 10]]


def test_a_rank_is_a_range_and_a_margin_only_adds_ties():
    noisy = 6 + np.resize([-3, 3], 20)
    sides = [({"model": "a"}, around(7)), ({"model": "b"}, noisy), ({"model": "c"}, around(5))]
    sides.append(({"model": "d"}, around(1)))
    estimates, _ = estimated(sides)
    assert ranks(estimates) == {"a": (1, 2), "b": (1, 3), "c": (2, 3), "d": (4, 4)}
    assert estimates.set_index("model")["tied_with"].dropna().to_dict() == {"a": "b", "b": "a|c", "c": "b"}
    assert ranks(estimated(sides, SCORE._replace(tied_within=2))[0])["c"] == (1, 3)


@pytest.mark.parametrize(("answered", "retired", "has_rank"), [(18, (), True), (17, (), False), (17, (18, 19), True)])
def test_a_rank_needs_nine_tenths_of_the_questions_that_are_still_asked(answered, retired, has_rank):
    sides = [({"model": "a"}, around(5)), ({"model": "b"}, around(9, answered))]
    estimates, _ = estimated(sides, retired_questions=retired)
    assert ("b" in ranks(estimates)) == has_rank
    assert estimates.sort_values("place")["model"].tolist() == (["b", "a"] if has_rank else ["a", "b"])
    assert "b" in ranks(estimated(sides, min_coverage=0.85)[0])


def test_a_measure_of_which_more_is_not_better_ranks_nobody():
    estimates, pairs = estimated([({"model": "a"}, [1] * 20), ({"model": "b", "route": "q"}, [0] * 20)], YES)
    assert (ranks(estimates), pairs["verdict"].tolist()) == ({}, ["higher"])


@pytest.mark.parametrize(
    ("gain", "flat_within", "verdict"),
    [(0.4, None, "up"), (0.5, 0.5, "flat"), (-0.6, 0.5, "down"), (0, None, "unclear")],
)
@pytest.mark.parametrize(
    ("later", "between"), [({"condition": "x"}, "conditions"), ({"edition": 2}, "editions"), ({"turn": 2}, "turns")]
)
def test_any_two_values_of_one_thing_are_compared(later, between, gain, flat_within, verdict):
    _, pairs = estimated([({}, around(5)), (later, around(5 + gain))], SCORE._replace(flat_within=flat_within))
    found = pairs[["between", "difference", "verdict", "separated"]].to_numpy().tolist()
    assert found == [[between, gain, verdict, verdict in ("up", "down")]]


def test_a_release_is_compared_with_the_retired_model_before_it_across_editions():
    sides = [({"model": "old", "edition": n}, around(4 + n)) for n in (1, 2)]
    sides.append(({"model": "new", "edition": 3}, around(9)))
    _, pairs = estimated(sides, current={("new", "r")}, succeeds={"new": "old"})
    releases = pairs.loc[pairs["between"] == "releases", ["model", "other_edition", "difference", "verdict"]]
    assert releases.to_numpy().tolist() == [["new", 2, 3, "up"]]


def test_a_long_series_of_editions_is_not_compared_pair_by_pair():
    _, pairs = estimated([({"edition": number}, around(5)) for number in range(1, 31)])
    compared = set(zip(pairs["edition"], pairs["other_edition"], strict=True))
    assert {(number + 1, number) for number in range(1, 30)} | {(30, 23)} <= compared
    assert len(pairs) == len(compared) == 28 + 22


def test_a_difference_in_one_of_many_groups_may_not_survive_the_correction():
    sides = [({"model": "a"}, [1] * 200), ({"model": "b"}, [0] * 5 + [1] * 195)]
    splits = {("topic", str(group)): range(20 * group, 20 * group + 20) for group in range(10)}
    _, pairs = estimated(sides, PASSED, splits=splits)
    ahead = pairs.loc[pairs["verdict"] == "ahead", ["split_value", "separated"]]
    assert ahead.to_numpy().tolist() == [["", True], ["0", False]]


def test_an_index_needs_every_question_and_is_as_sure_as_its_repeats_and_its_slack():
    index = SCORE._replace(ranked=False, fixed_questions=2)
    sides = [({"model": "a"}, [[1] * 20, [9] * 20]), ({"model": "b", "slack": 0.5}, [[1] * 20, [9] * 20])]
    estimates, _ = estimated([*sides, ({"model": "c"}, [[1, 1]])], index)
    reach = 5 * 3 / 43  # three more replies than the 40, at an end of the range
    ends = estimates.set_index("model")[["low", "high"]] - 5
    assert (list(ends.index), ends.to_numpy().ravel()) == (
        ["a", "b"],
        pytest.approx([-reach, reach, -reach - 0.5, reach + 0.5], abs=1e-4),
    )


def test_an_index_differs_only_beyond_what_its_unanswered_questions_could_have_earned():
    index = SCORE._replace(ranked=False, fixed_questions=20)
    found = {}
    for slack in (0, 1, 2.5):
        _, pairs = estimated([({"model": "a"}, around(7)), ({"model": "b", "slack": slack}, around(5))], index)
        found[slack] = pairs.iloc[0]
    assert [(pair["verdict"], pair["separated"]) for pair in found.values()][1:] == [
        ("higher", True),
        ("unclear", False),
    ]
    assert (found[1]["low"], found[1]["high"]) == pytest.approx((found[0]["low"] - 1, found[0]["high"] + 1))
    assert found[0]["p_value"] < found[1]["p_value"] < found[2.5]["p_value"] == 1


def test_a_retired_model_leaves_the_latest_board_and_no_past_one():
    sides = [({"model": name, "edition": n}, around(mean)) for name, mean in (("old", 8), ("a", 4)) for n in (1, 2)]
    estimates, _ = estimated(sides, current={("a", "r")})
    assert [ranks(own) for _, own in estimates.groupby("edition")] == [{"old": (1, 1), "a": (2, 2)}, {"a": (1, 1)}]
