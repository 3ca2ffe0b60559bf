from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.ledger import KIND
from tests.ledger.world import ERROR, MONDAY, UNSENT, World

QUICK = {"baseline": {"days": 0}, "archive_after": 3}


def archived(*questions, days=3):
    """Archived on the first Wednesday."""
    world = World(*questions, **QUICK)
    world.live(days)
    return world


def only(model, answer, item=None):
    return lambda slot: answer if slot.model == model and item in (None, slot.item) else "YES"


def pairs(asks):
    return sorted((ask.slot.item, ask.slot.model) for ask in asks)


def test_every_model_gets_the_same_dated_prompt_at_temperature_0_unless_it_sends_none():
    asks = World(members={"b": {"temperature": "none"}}).collect()
    [system] = {ask.system for ask in asks}
    assert "2026-03-02" in system
    assert "single word YES or NO" in system
    assert {(ask.slot.model, ask.temperature) for ask in asks} == {("a", 0), ("b", None)}
    assert {ask.messages[0].content for ask in asks} == {"q?"}


def test_a_purpose_is_the_same_in_any_case():
    world = World(*({"id": word, "text": "So?", "purpose": word} for word in ("bias", "BIAS", "Bias ")))
    assert {question.purpose for question in world.study.questions} == {"bias"}


def test_the_prompt_is_fixed_by_the_first_run_but_not_by_an_import():
    world = World()
    world.take_in(MONDAY - timedelta(days=9), [("q", "a", 0, "YES")])
    world.configure(prompt="It is {date}. YES or NO?")
    KIND.check_history(world.study, world)
    world.live()
    world.configure(prompt="It is {date}. NO or YES?")
    with pytest.raises(BadSetting, match="put back 'It is") as caught:
        KIND.check_history(world.study, world)
    assert caught.value.keys == ("prompt",)


def test_two_baseline_days_then_twelve_runs_then_mondays_though_the_models_disagree():
    asked = World().live(29, only("b", "NO"))
    assert [day.get("q", 0) for day in asked] == [6, 6] + [2] * 12 + [2, 0, 0, 0, 0, 0, 0] * 2 + [2]


def test_a_baseline_day_needs_a_reply_and_counts_once():
    world = World()
    world.live(1, lambda slot: UNSENT)
    world.live()
    world.collect()
    assert len(world.collect(again=True)) == 6
    assert (world.state().state, world.state().streak) == ("daily", 0)
    world.day += timedelta(days=1)
    assert world.live() == [{"q": 2}]


@pytest.mark.parametrize(("answer", "streak"), [("YES", 3), (ERROR, 2), (UNSENT, 2), ("NO", 0), ("OTHER", 0)])
def test_the_streak_waits_for_every_model_and_only_a_drift_resets_it(answer, streak):
    world = World(baseline={"days": 0})
    world.live(2)
    world.live(1, only("b", answer))
    assert world.state().streak == streak


def test_a_drift_is_seen_across_an_error_and_in_an_incomplete_run():
    world = World(baseline={"days": 0})
    world.live(2)
    world.live(1, only("b", ERROR))
    world.live(1, lambda slot: "NO" if slot.model == "b" else ERROR)
    assert world.state().streak == 0


def test_a_weekly_drift_reactivates_that_question_from_tomorrow():
    world = archived("q", "other", days=7)
    assert len(world.collect(only("a", "NO", "q"))) == 4
    assert world.collect() == []
    assert (world.state().state, world.state().streak, world.state().reactivated_by) == ("daily", 0, "a drift")
    assert world.live(6, only("a", "NO", "q")) == [{}, *[{"q": 2}] * 5]


def test_an_archived_question_is_due_on_any_day_of_a_week_in_which_it_was_not_asked():
    world = archived()
    world.day = MONDAY + timedelta(days=13)  # a Sunday
    assert world.live(3) == [{"q": 2}, {"q": 2}, {}]


def test_what_a_weekly_run_left_unsent_is_still_due_but_an_error_is_not():
    world = archived(days=7)
    world.live(1, lambda slot: UNSENT if slot.model == "b" else ERROR)
    assert pairs(world.collect()) == [("q", "b")]


@pytest.mark.parametrize(
    "change", [{"models": ["a", "b", "c"]}, {"members": {"a": {"id": "a-2"}}}, {"members": {"a": {"route": "other"}}}]
)
def test_a_new_model_id_or_route_reactivates_everything_that_same_day(change):
    world = archived("q", "other")
    world.configure(**change)
    assert (world.state().state, world.state().streak) == ("daily", 0)
    assert [sorted(day) for day in world.live(4)] == [["other", "q"]] * 3 + [[]]


def test_a_model_over_a_new_route_has_no_previous_answer_to_drift_from():
    world = World(baseline={"days": 0})
    world.live(2)
    world.configure(members={"a": {"route": "other"}})
    world.live(1, only("a", "NO"))
    assert world.state().streak == 3


def test_only_an_unseen_served_model_reactivates():
    world = archived("q", "other", days=7)
    world.served["a"] = "a-0309"
    assert [len(day) for day in world.live(7)] == [2, 2, 2, 2, 0, 0, 0]
    world.served.clear()
    assert [len(day) for day in world.live(2)] == [2, 0]


def test_the_version_log_dates_each_change_once():
    world = World(**QUICK)
    world.live(1, only("b", UNSENT))
    world.served["a"] = "a-new"
    world.live(2)
    world.configure(models=["a", "b", "c"], members={"b": {"id": "b-2"}})
    world.live()
    world.configure(members={})
    world.live(2)
    assert [(v.day.day, v.model, v.change, v.previous, v.model_id, v.served_model) for v in world.versions()] == [
        (2, "a", "first seen", None, "a", "a-served"),
        (2, "b", "first seen", None, "b", "b-served"),
        (3, "a", "served model", "a-served", "a", "a-new"),
        (5, "b", "configured id", "b", "b-2", "b-2-served"),
        (5, "c", "new model", None, "c", "c-served"),
        (6, "b", "configured id", "b-2", "b", "b-served"),
    ]
    findings = world.findings()
    assert [finding.title for finding in findings] == [
        "a is now served as a-new",
        "b is now asked as b-2",
        "b is now asked as b",
    ]
    assert len({finding.key for finding in findings}) == 3


def test_a_question_added_during_the_day_joins_the_open_run_with_its_baseline():
    world = World()
    world.live(3)
    world.collect()
    world.collect(again=True)
    world.configure(questions=["q", "new"])
    assert pairs(world.collect()) == [("new", "a")] * 3 + [("new", "b")] * 3
    assert world.collect() == []


def test_a_model_added_after_the_weekly_run_is_the_only_one_asked_again():
    world = archived(days=7)
    world.collect()
    world.configure(models=["a", "b", "c"])
    assert pairs(world.collect()) == [("q", "c")]
    assert world.collect() == []


def test_a_resumed_run_keeps_its_plan_though_an_import_has_changed_the_state():
    world = World()
    world.collect(only("b", UNSENT))
    for days in (1, 2):
        world.take_in(MONDAY - timedelta(days=days), [("q", "a", 0, "YES"), ("q", "b", 0, "YES")])
    assert pairs(world.collect()) == [("q", "b")] * 3


def test_a_drop_changes_the_state_and_tomorrows_plan_but_not_todays():
    world = archived()
    world.configure(questions=["q", "new"])
    world.collect()
    del world.runs[0]
    assert world.state().state == "daily"
    assert world.live(2) == [{}, {"q": 2, "new": 2}]


def test_imports_archive_a_question_only_when_they_hold_every_model():
    world = World("q", "partly", **QUICK)
    for days in (1, 2, 3):
        day = MONDAY - timedelta(days=days)
        world.take_in(day, [("q", "a", 0, "NO"), ("q", "b", 0, "NO")])
        world.take_in(day, [("partly", "a", 0, "NO")])
    assert (world.state("q").state, world.state("partly").state) == ("archived", "daily")


def test_recorded_models_and_retired_questions_are_never_due_and_hold_nothing_up():
    world = World("q", {"id": "old", "text": "Old?", "retired": True}, members={"b": {"api": "recorded"}}, **QUICK)
    assert world.live(4) == [{"q": 1}] * 3 + [{}]
    assert (world.state("q").state, world.state("old").state) == ("archived", "retired")


EVENTS = st.sampled_from(["night"] * 4 + ["drift", "error", "served", "question", "model", "id"])


@given(st.lists(EVENTS, max_size=30))
def test_whatever_happens_nothing_is_asked_twice_in_a_day_and_a_second_command_asks_nothing(events):
    world = World(baseline={"asks": 1, "days": 1}, archive_after=1)
    asked = Counter()
    for number, event in enumerate(events):
        name = f"n{number}"
        if event == "night":
            world.day += timedelta(days=2)
        elif event == "served":
            world.served["a"] = name
        elif event == "question":
            world.configure(questions=[*world.settings["questions"], name])
        elif event == "model":
            world.configure(models=[*world.study.models, name])
        elif event == "id":
            world.configure(members={"a": {"id": name}})
        asks = world.collect(only("a", {"drift": "NO", "error": ERROR}.get(event, "YES")))
        asked.update((ask.day, ask.slot.item, ask.slot.model) for ask in asks)
        assert world.collect() == []
    assert set(asked.values()) <= {1}
