from datetime import date
from math import isfinite, log10, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from litmus_pipeline.kinds.arena import ratings as rated
from litmus_pipeline.kinds.arena.ballots import read_ballot, result
from litmus_pipeline.kinds.arena.matches import Match
from litmus_pipeline.kinds.arena.ratings import POINTS
from litmus_pipeline.record.types import Call, Slot
from tests.arena.world import ballot


def judges_call(text, **flags):
    place = {"study": "duel", "run": "r", "day": date(2026, 1, 1), "item": "m", "model": "alpha", "route": "desk"}
    return Call(id="c", role="judge", outcome="reply", text=text, **place, **flags)


def ratings_of(matches):
    named = [replace(each, match=f"m{number}") if each.match == "m" else each for number, each in enumerate(matches)]
    return list(rated.ratings_of(named))


def match(a, b, status="won", a_route="desk"):
    sides = {"a": a, "a_route": a_route, "b": b, "b_route": "desk", "winner": a if status == "won" else None}
    rest = {"match": "m", "number": 1, "run": "r", "type": "task", "judges": "", "why": "", "question": None}
    return Match(day=date(2026, 1, 1), status=status, **sides, **rest)


@pytest.mark.parametrize(
    ("points", "outcome"),
    [([1, 1, 0], "a"), ([0, 0, 1], "b"), ([1, 0.5, 0.5], "a"), ([1, 0, 0.5], "draw"), ([0.5] * 3, "draw")],
)
def test_the_better_average_rank_wins_and_level_sides_draw(points, outcome):
    assert result(points) == result(points[::-1]) == outcome


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (f"It ends with {ballot('first')}, which I ignore.\n{ballot('second')}", "second"),
        ('Here: {"reason": "prints {1} then }", "first_score": 9, "second_score": 2, "verdict": "first"}', "first"),
        (f"```json\n{ballot('Tie', 7.5)}\n```", "tie"),
        (ballot("both"), None),
        (ballot(["first"]), None),
        (ballot("first", 11), None),
        (ballot("first", True), None),
        ('{"reason": "hard to say"}', None),
    ],
)
def test_a_ballot_needs_a_verdict_and_two_scores(text, verdict):
    read = read_ballot(judges_call(text))
    assert (read and read.verdict) == verdict


def test_a_judge_cut_off_after_quoting_a_ballot_has_cast_none():
    assert read_ballot(judges_call(f"First demands {ballot('first', 10, 1)}, but I", truncated=True)) is None


def test_a_large_sample_gives_the_textbook_gap_and_interval():
    strong, weak = ratings_of([match("a", "b")] * 3000 + [match("b", "a")] * 1000)
    assert strong.rating - weak.rating == pytest.approx(400 * log10(3), abs=0.2)
    assert strong.rating + weak.rating == pytest.approx(2000)
    error_of_the_gap = POINTS / sqrt(4000 * 0.75 * 0.25)
    assert strong.rating_high - strong.rating == pytest.approx(1.96 * error_of_the_gap / 2, rel=0.01)


def test_unbeaten_and_unconnected_models_get_finite_ratings():
    ratings = ratings_of([match("a", "b")] * 500 + [match("c", "d", "draw")] * 2 + [match("a", "c", "void")])
    assert all(isfinite(r.rating_high) and r.rating_low < r.rating < r.rating_high for r in ratings)
    assert [rating.pool for rating in ratings] == [1, 1, 2, 2]
    assert ratings[0].rating > ratings[2].rating == ratings[3].rating == 1000 > ratings[1].rating


def test_playing_the_same_tasks_again_does_not_narrow_a_rating():
    once = [replace(match(*("ab" if task % 3 else "ba")), question=f"q{task}") for task in range(30)]
    few, many = (ratings_of(matches)[0] for matches in (once, once * 20))
    assert many.rating_high - many.rating_low == pytest.approx(few.rating_high - few.rating_low, rel=0.05)


def test_one_model_over_two_routes_has_two_ratings():
    ratings = ratings_of([match("a", "b", a_route="cloud"), match("b", "a")])
    assert [(r.model, r.route, r.rating > 1000) for r in ratings[:2]] == [("a", "cloud", True), ("a", "desk", False)]


@given(st.lists(st.tuples(st.permutations("abcdef"), st.sampled_from(["won", "won", "draw", "void"]))), st.data())
def test_ratings_are_identical_in_any_order(games, data):
    matches = [replace(match(*names[:2], status), match=f"m{number}") for number, (names, status) in enumerate(games)]
    assert ratings_of(matches) == ratings_of(data.draw(st.permutations(matches)))


def test_a_ballot_may_be_nearly_json():
    text = "{'Verdict': 'First', 'first score': '8', 'second_score': 3,}"
    vote = Call.of(Slot("s", "r", "judge", "q", "m", "desk"), date(2026, 1, 1), outcome="reply", text=text)
    assert read_ballot(vote) == ("first", 8, 3, "")
