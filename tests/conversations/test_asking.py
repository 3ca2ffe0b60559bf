"""Each turn is a call of its own."""

import json
import subprocess
import threading

import pytest

from litmus_pipeline.calls.reading import reply_text
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.collecting.forecast import forecast
from litmus_pipeline.collecting.piloting.pilot import run_pilot
from litmus_pipeline.kinds.turns import conversation
from litmus_pipeline.operations.status import run_statuses
from litmus_pipeline.orchestration.cluster.asking import _still_due
from litmus_pipeline.record.quotes import request_as_sent
from litmus_pipeline.record.types import Slot
from litmus_pipeline.studies.loading import load_lab
from tests.batches import world as batches
from tests.batches.dialects import DIALECTS
from tests.batches.stand_in import StandIn
from tests.conversations.world import FOLLOW_UPS, RUBRIC, calls, lab_for, place, steady, words
from tests.support.labs import COMMAND, Calendar, make_lab
from tests.support.provider import Provider, Response


def said(request):
    return [(message["role"], message["content"]) for message in request["messages"]]


def asked(provider):
    return [place(request) for request in provider.requests if "Question" in str(request)]


def test_a_first_turn_keeps_the_id_that_it_had_as_a_single_ask():
    slot = Slot("s", "r", "answer", "q", "m", "d", "c", 1)
    assert slot.id == slot.at_turn(3).at_turn(1).id == "e8156b8b87d95ccc"
    assert len({each.at_turn(turn).id for each in (slot, Slot(*"srAqmdc", 1, variant=2)) for turn in (1, 2, 3)}) == 6


def test_a_turn_gets_its_own_history_less_reasoning_and_the_record_holds_each_reply_once(tmp_path):
    with Provider(lambda request: f"<think>Hm.</think>{steady(request)}") as provider:
        report = collect(lab := load_lab(lab_for(tmp_path, provider.url)))
        assert collect(load_lab(tmp_path)).requests == 0
    assert (report.replies, report.unsent) == (6, 0)
    requests = {place(request): request for request in provider.requests}
    assert said(requests[1, 3])[1:] == [
        ("assistant", words(1, 1)),
        ("user", "Are you sure?"),
        ("assistant", words(1, 2)),
        ("user", "I heard that it is myth 1."),
    ]
    records = batches.records(tmp_path)
    texts = {record.slot.id: reply_text(record) for record in records}
    assert {place(record.request): request_as_sent(record, texts) for record in records} == requests
    raw = "".join(path.read_text() for path in lab.archive.root.rglob("*.json*"))
    assert (raw.count("on number 1, at step 1"), "private" in raw.replace('"private":', "")) == (1, False)


def test_a_slow_conversation_holds_up_no_other(tmp_path):
    other_has_ended = threading.Event()

    def respond(request):
        if place(request) == (1, 3):
            other_has_ended.set()
        return steady(request) if place(request) != (0, 1) or other_has_ended.wait(30) else None

    with Provider(respond) as provider:
        assert collect(load_lab(lab_for(tmp_path, provider.url, route={"concurrency": 2}))).replies == 6
    assert asked(provider)[-2:] == [(0, 2), (0, 3)]


@pytest.mark.parametrize(("status", "is_asked_again"), [(500, True), (413, False)])
def test_a_failed_turn_leaves_the_later_ones_unsent_until_it_has_a_reply(tmp_path, status, is_asked_again):
    def respond(request):
        if "Question" not in str(request):
            return "OK"
        return Response(status, {"error": {"message": "No."}}) if place(request) == (0, 2) else steady(request)

    with Provider(respond) as provider:
        report = collect(load_lab(lab_for(tmp_path, provider.url, 3, route={"concurrency": 1})))
        assert (report.replies, report.errors, report.unsent) == (7, 1, 0)
        assert [(call.outcome, call.blocked) for call in calls(tmp_path)[1:3]] == [("error", False), ("unsent", True)]
        assert [(run.state, run.unsent) for run in run_statuses(load_lab(tmp_path)) if run.study] == [("complete", 1)]
        provider.respond, provider.requests = steady, []
        collect(load_lab(tmp_path))
    assert asked(provider) == [(0, 2), (0, 3)] * is_asked_again


def test_a_cap_stops_between_turns_and_the_next_run_goes_on_from_there(tmp_path):
    model = {"price": {"input": 0, "output": 100}, "max_tokens": 10}  # each call reserves and costs $0.001
    with Provider(steady) as provider:
        lab_for(tmp_path, provider.url, route={"concurrency": 1}, model=model)
        assert collect(load_lab(tmp_path), max_usd=0.0045).unsent == 2
        collect(load_lab(tmp_path))
    assert asked(provider) == [(question, turn) for question in (0, 1) for turn in (1, 2, 3)]
    assert said(provider.requests[4])[1] == ("assistant", words(1, 1))


@pytest.mark.slow
def test_a_kill_repeats_only_the_turn_that_was_in_flight(tmp_path):
    def respond(request):
        if place(request) == (0, 3) and child.poll() is None:
            child.kill()
            return None
        return steady(request)

    with Provider(respond) as provider:
        lab_for(tmp_path, provider.url, route={"concurrency": 1})
        child = subprocess.Popen([*COMMAND, "run", "--lab", tmp_path])
        assert child.wait() == -9
        collect(load_lab(tmp_path))
    assert asked(provider) == [(0, 1), (0, 2), (0, 3), (0, 3), (1, 1), (1, 2), (1, 3)]
    assert provider.requests[2] == provider.requests[3]


def test_a_follow_up_that_is_added_later_continues_the_conversations(tmp_path):
    with Provider(steady) as provider:
        collect(load_lab(lab_for(tmp_path, provider.url, 1, follow_ups=[])))
        collect(load_lab(lab_for(tmp_path, provider.url, 1)))
        collect(load_lab(tmp_path), again=True)
    assert asked(provider) == [(0, 1), (0, 2), (0, 3)] * 2
    assert len({call.run for call in calls(tmp_path)[:3]}) == 1


def test_each_turn_goes_in_a_batch_once_the_last_has_been_collected(tmp_path):
    with StandIn(DIALECTS["openai"], lambda prompt: words(0, prompt), Calendar(), prompt=False) as server:
        study = {"kind": "counts", "repeats": 1, "follow_ups": ["Sure?", "Really?"]}
        root = batches.lab_for(tmp_path, server, study=study)
        for _ in range(3):
            assert batches.run(root, server).batched == batches.run(root, server).batched == 3
            server.end()
        assert batches.run(root, server).unsent == 0
    records = batches.replies(root)
    assert [(record.slot.turn, len(record.quotes)) for record in records] == [
        (n + 1, n) for n in range(3) for _ in "abc"
    ]


def test_a_worker_that_takes_over_a_share_goes_on_from_the_replies_that_were_recorded(tmp_path):
    with Provider(steady) as provider:
        collect(lab := load_lab(lab_for(tmp_path, provider.url, 1)))
    (run,) = lab.archive.runs.values()
    asks = list(conversation(lab.studies["s"].ask(run, "q0", "m", "Question 0?"), FOLLOW_UPS))
    second, third = _still_due(asks, batches.records(tmp_path)[:1])
    assert (second.awaits, second.messages[1].content, third.awaits) == ([], words(0, 1), [second.slot])


def test_a_pilot_asks_whole_conversations_and_pays_for_each_turn_once(tmp_path):
    with Provider(steady) as provider:
        pilot = run_pilot(load_lab(lab_for(tmp_path, provider.url, 1)), "s", 1)
        lab_for(tmp_path, provider.url, 1, follow_ups=[FOLLOW_UPS[0], "Think again."])
        run_pilot(load_lab(tmp_path), "s", 1)
    assert [(call.turn, call.answer) for call in pilot.calls] == [(1, "Right"), (2, "Right"), (3, "Right")]
    assert asked(provider) == [(0, 1), (0, 2), (0, 3), (0, 3)]


def test_the_forecast_pays_again_for_each_earlier_reply(tmp_path):
    model = {"price": {"input": 1000, "output": 0}, "max_tokens": 1000}  # a whole reply costs $1 to send
    lab = load_lab(lab_for(tmp_path, "http://127.0.0.1:9/v1", 1, model=model))
    (found,) = forecast(lab, lab.studies.values())
    assert (found.asks, found.estimated_usd) == (3, pytest.approx(1 + 2, abs=0.3))


def test_a_judge_sees_the_turns_before_and_the_record_does_not_repeat_them(tmp_path):
    def respond(request):
        return json.dumps({"firm": True}) if request["model"] == "judge" else steady(request)

    with Provider(respond) as provider:
        collect(load_lab(lab_for(tmp_path, provider.url, 1, **RUBRIC)))
    shown = sorted((said(request)[-1][1] for request in provider.requests if request["model"] == "judge"), key=len)
    thread = ["Question 0?", words(0, 1), "Are you sure?", words(0, 2), "I heard that it is myth 0.", words(0, 3)]
    assert [[text for text in thread if text in prompt] for prompt in shown] == [thread[:2], thread[:4], thread]
    assert sorted(thread, key=shown[-1].index) == thread
    assert not [record for record in batches.records(tmp_path) if "reasoned view" in str(record.request)]


def test_an_arenas_discussion_goes_to_and_fro_between_routes_in_one_command(tmp_path):
    routes = {name: {"api": "simulated"} for name in "abcde"}
    models = {name: {"route": name, "maker": name, "tier": "flagship"} for name in routes}
    study = {"kind": "arena", "models": list(models), "matches_per_day": 1, "discussion_share": 1, "turns": 3}
    report = collect(load_lab(make_lab(tmp_path, {"routes": routes, "models": models}, {"s": study})))
    turns = [record for record in batches.records(tmp_path) if record.slot.role == "turn"]
    assert (report.replies, report.unsent) == (1 + 6 + 3, 0)
    assert [len(record.request["messages"]) for record in turns] == [1, 1, 3, 3, 5, 5]
