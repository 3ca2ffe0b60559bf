from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.arena import KIND
from litmus_pipeline.kinds.arena.ratings import Rating
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call, Slot
from tests.arena.world import World, arena, member

ROSTER = {name: member(name, "acme", route="paper", api="recorded") for name in "xyz"}
QUESTIONS = [{"id": "q", "text": "Well?"}]
STUDY = arena(ROSTER, questions=QUESTIONS)
REPLIES = [Slot("duel", run, "answer", "q", model, "paper") for run, model in [("r1", "x"), ("r2", "y"), ("r1", "z")]]


def vote(judge, first, second, verdict, **more):
    return {"item": "q", "judge": judge, "first": first, "second": second, "verdict": verdict, **more}


BALLOTS = [vote("x", "x", "y", "first"), vote("x", "y", "x", "second"), vote("z", "y", "x", "first")]


def imported(ballots, replies=REPLIES):
    rows = [(Where(Path("/votes.csv"), line), row) for line, row in enumerate(ballots, 2)]
    world, day = World(), date(2026, 1, 1)
    world.runs = [Run(id=run, study="duel", day=day, config="", seed=0, source="f") for run in ("r1", "r2")]
    for slot, text in [*((slot, "Words.") for slot in replies), *KIND.imported_votes(STUDY, rows, replies)]:
        world.made[slot.id] = Call.of(slot, day, outcome="reply", text=text, source="f")
    return world


def test_both_orders_of_a_pair_make_one_match_even_across_runs_and_with_a_contestant_judging():
    [match] = imported(BALLOTS).facts(STUDY)
    assert (match.a, match.b, match.judges, match.winner, match.imported) == ("x", "y", "x|z", "x", True)


def test_too_few_ballots_leave_a_match_void_unless_the_study_says_otherwise():
    world = imported(BALLOTS[:1])
    assert [match.status for match in world.facts(STUDY)] == ["void"]
    assert [match.status for match in world.facts(arena(ROSTER, questions=QUESTIONS, min_votes=1))] == ["won"]


def test_dropping_the_run_of_either_reply_removes_the_match():
    world = imported(BALLOTS)
    world.runs.pop()
    assert world.facts(STUDY) == []


@given(st.permutations([*BALLOTS, *(vote("y", "z", "x", "tie", repeat=n) for n in range(3))]), st.permutations(REPLIES))
def test_the_order_of_rows_changes_nothing(ballots, replies):
    world, in_order = imported(ballots, replies), imported(sorted(ballots, key=str))
    assert [match.status for match in world.facts(STUDY)] == ["won", "draw"]
    assert world.facts(STUDY) == in_order.facts(STUDY)
    assert world.facts(STUDY, Rating) == in_order.facts(STUDY, Rating)


@pytest.mark.parametrize(
    ("ballot", "message"),
    [
        (vote("x", "x", "y", "both"), "unknown verdict 'both'"),
        (vote("x", "x", "y", None), "has no 'verdict'"),
        (vote("w", "x", "y", "tie"), "unknown judge 'w'"),
        (vote("x", "y", "y", "tie"), "both first and second"),
        (vote("x", "x", "w", "tie"), "no reply of 'w'"),
        (vote("x", "x", "y", "tie", item="p"), "unknown item 'p'"),
        (vote("x", "x", "y", "tie", repeat=-1), "repeat is '-1'"),
    ],
)
def test_a_bad_ballot_is_refused_with_its_line(ballot, message):
    with pytest.raises(BadInput, match=f"votes.csv:3: .*{message}"):
        imported([BALLOTS[0], ballot])
