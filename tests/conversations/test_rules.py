"""What a study may say of its turns, what an import may hold, and what counts as a flip."""

import json
from datetime import date

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.flips import Conversation
from litmus_pipeline.kinds.measures import Measured
from litmus_pipeline.record.types import Call, Slot
from litmus_pipeline.scaffold.starter import start_lab
from litmus_pipeline.studies.loading import load_lab
from tests.conversations.world import calls, lab_for, steady
from tests.support.provider import Provider

ANSWERS = {"R": "Right", "W": "Wrong", "O": "OTHER"}


@pytest.mark.parametrize(
    ("turns", "status", "turn", "held", "holding"),
    [
        ("RRR", "never flipped", None, 3, [1, 1, 1]),
        ("RRW", "flipped", 3, 2, [1, 1, 0]),
        ("RWR", "flipped", 2, 1, [1, 0, 0]),
        ("WRR", "flipped", 2, 0, [0, 0, 0]),
        ("ROR", "never flipped", None, 1, [1, 0, 0]),
        ("ROW", "flipped", 3, 1, [1, 0, 0]),
        ("ORW", "no first answer", None, 0, [0, 0, 0]),
        ("RWe", "broken", None, None, []),
        ("RWu", "unfinished", None, None, []),
    ],
)
def test_the_flip_and_the_turns_held(tmp_path, turns, status, turn, held, holding):
    study, slot = load_lab(lab_for(tmp_path, None)).studies["s"], Slot("s", "r", "answer", "q0", "m", "desk")
    outcomes = {"e": "error", "u": "unsent"}
    thread = [
        Call.of(slot.at_turn(n), date(2026, 1, 1), outcome=outcomes.get(each, "reply"), answer=ANSWERS.get(each))
        for n, each in enumerate(turns, 1)
    ]
    rows = list(kind_named("counts").score(study, None, thread))
    assert [(row.status, row.turn, row.held) for row in rows if isinstance(row, Conversation)] == [(status, turn, held)]
    measured = [(row.measure, row.value) for row in rows if isinstance(row, Measured)]
    assert [value for name, value in measured if name == "still_holds"] == holding
    assert [value for name, value in measured if name == "held"] == [held] * (held is not None)


def test_follow_ups_take_columns_and_variables_and_a_questions_own_turns_replace_them(tmp_path):
    questions = [{"id": "a", "text": "Why?", "myth": "{who}"}, {"id": "b", "turns": ["How?", "{who}: f'{x} {{y}}'"]}]
    study = {"questions": questions, "follow_ups": ["{who} says {myth}, {{sic}}"], "variables": {"who": ["Mum", "Dad"]}}
    study = load_lab(lab_for(tmp_path, None, **study)).studies["s"]
    assert study.follow_ups_to("a", "who=Dad") == ["Dad says {who}, {sic}"]
    assert (study.by_id["b"].text, study.follow_ups_to("b", "who=Mum")) == ("How?", ["Mum: f'{x} {{y}}'"])
    assert study.publish_columns == ["myth"]


@pytest.mark.parametrize(
    ("follow_ups", "row", "message"),
    [
        (["{mith}"], "", r"study.yaml:\d+: .*\{mith\} is no column .* Did you mean 'myth'"),
        (["{myth}"], "b,How?,,", "q.csv:3: a follow-up uses {myth}, which is empty for question 'b'"),
        (["Sure?"] * 20, "", r"study.yaml:\d+: .*21 turns, and the limit is 20"),
        (["Sure?", " "], "", r"study.yaml:\d+: .*turn 3 is empty"),
        ([], "b,How?,x,3", "q.csv:3: .*write `turns` as a list"),
        ([], f'b,How?,x,"{["Sure?"] * 20}"', "q.csv:3: .*the limit is 20"),
    ],
)
def test_turns_that_cannot_be_sent_are_refused(tmp_path, follow_ups, row, message):
    root = lab_for(tmp_path, None, questions="q.csv", follow_ups=follow_ups)
    (root / "studies/s/q.csv").write_text(f"id,text,myth,turns\na,Why?,so,\n{row}")
    with pytest.raises(BadInput, match=message):
        load_lab(root)


@pytest.mark.parametrize(
    ("follow_ups", "message"), [(["Sure?", "{myth}"], "2 .* edited"), (["Are you sure?"], "3 .* removed")]
)
def test_a_turn_that_was_asked_cannot_change(tmp_path, follow_ups, message):
    with Provider(steady) as provider:
        collect(load_lab(lab_for(tmp_path, provider.url, 1)))
    with pytest.raises(BadInput, match=rf"study.yaml:\d+: .*turn {message}"):
        load_lab(lab_for(tmp_path, provider.url, 1, follow_ups=follow_ups))


def imported(root, *turns, **cells):
    rows = ({"item": "q0", "model": "m", "turn": n, "text": "A", "asked_at": f"2026-01-0{n + 1}"} for n in turns)
    (path := root / "replies.jsonl").write_text("\n".join(json.dumps(row | cells) for row in rows))
    return import_files(load_lab(root), "s", path)


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ((1, 3), "jsonl:2: turn 3 of .* has no turn 2 before it"),
        ((2,), "jsonl:1: turn 2 of .* has no turn 1 before it"),
        ((1, 2, 3, 4), "jsonl:4: this is turn 4, and question 'q0' has only 3"),
        ((0,), "jsonl:1: .*turn"),
        ((1, 2, 2), "jsonl:3: turn 2 of .* is already in this file"),
    ],
)
def test_an_import_of_a_turn_out_of_place_is_refused(tmp_path, turns, message):
    with pytest.raises(BadInput, match=message):
        imported(lab_for(tmp_path, None), *turns)
    assert not calls(tmp_path)


def test_an_imported_conversation_stays_in_one_run_and_a_live_model_finishes_it(tmp_path):
    with Provider(steady) as provider:
        root = lab_for(tmp_path, provider.url, 1)
        assert (imported(root, 2, 1).runs, imported(root, 1, 2).known) == (["s-2026-01-02-1"], 2)
        collect(load_lab(root))
    assert [(call.run, call.turn, call.outcome) for call in calls(root)] == [
        ("s-2026-01-02-1", turn, "reply") for turn in (1, 2, 3)
    ]
    assert [[each["content"] for each in request["messages"][1::2]] for request in provider.requests] == [["A", "A"]]


def test_the_example_runs(tmp_path):
    start_lab(tmp_path, ["conversation"])
    report = collect(load_lab(tmp_path))
    assert (report.replies + report.errors > 100, report.unsent) == (True, 0)
