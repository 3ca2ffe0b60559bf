"""Errors that might pass are asked again by later commands, and a cap serves first what cannot wait."""

from datetime import timedelta

import pytest

from litmus_pipeline.collecting.collector import RunOptions, collecting
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.studies.loading import load_lab
from tests.lab.world import World, respond
from tests.support.labs import Calendar, litmus, table
from tests.support.provider import Response

pytestmark = pytest.mark.slow

FAILED = Response(500, {"error": {"message": "internal error"}})
TOO_LONG = Response(400, {"error": {"code": "context_length_exceeded"}})
PRICED = {"price": {"input": 0, "output": 10}, "max_tokens": 100}  # each call reserves its cost, $0.001


def failing(provider, *models, response=FAILED):
    """Question 0 fails for these models, which answer the other."""
    provider.respond = lambda r: response if r["model"] in models and "Is 0" in str(r["messages"]) else respond(r)


def test_a_later_run_asks_for_the_missing_votes_and_answers_alone(tmp_path, provider):
    world = World(tmp_path, provider, "rubric")
    failing(provider, "cat-1", "ann-1")
    world.collect(Calendar(utc_now() - timedelta(days=1)))
    assert world.report.errors == 2
    provider.respond = respond
    provider.requests.clear()
    assert litmus(world.root, "run").exit_code == 0
    assert sorted(request["model"] for request in provider.requests) == ["ann-1", "cat-1", "cat-1"]
    assert [(row["scored"], row["errors"], row["mean"]) for row in table(tmp_path, "rubric", "board")] == [
        (2, 0, 1)
    ] * 2
    assert world.collect() == []


def test_an_error_is_left_out_of_a_mean_unless_the_study_says_zero(tmp_path, provider):
    world = World(tmp_path, provider, "rubric")
    world.studies["strict"] = world.studies["rubric"] | {"errors": "zero"}
    failing(provider, "ann-1")
    litmus(world.write(), "run")
    means = [{row["model"]: row["mean"] for row in table(tmp_path, study, "board")} for study in world.studies]
    assert means == [{"ann": 1, "bob": 1}, {"ann": 0.5, "bob": 1}]


def test_a_scheduled_run_finishes_the_votes_that_an_earlier_day_began(tmp_path, provider):
    world, clock = World(tmp_path, provider, "rubric"), Calendar()
    failing(provider, "cat-1")
    world.collect(clock)
    clock.advance()
    provider.respond = respond
    with collecting(load_lab(tmp_path, clock), RunOptions(catch_up=False)) as collector:
        collector.review()
    assert (collector.report.replies, collector.report.errors) == (2, 0)


@pytest.mark.parametrize(
    ("study", "settings", "response", "again"),
    [
        ("counts", {}, FAILED, 2),
        ("arena", {}, FAILED, 1 + 3),
        ("rubric", {"errors": "zero"}, FAILED, 0),
        ("ledger", {}, FAILED, 0),
        ("counts", {}, TOO_LONG, 0),
    ],
)
def test_which_errors_are_due_again(tmp_path, provider, study, settings, response, again):
    world = World(tmp_path, provider, study)
    world.studies[study] |= settings
    failing(provider, "ann-1", response=response)
    world.collect()
    assert world.report.errors
    provider.respond = respond
    assert len(world.collect()) == again


def test_a_slot_is_given_up_after_three_errors(tmp_path, provider):
    world = World(tmp_path, provider, "counts")
    failing(provider, "ann-1")
    errors = []
    for more in range(4):
        world.studies["counts"] |= {"repeats": 1}
        world.studies["counts"]["questions"].append({"id": f"more{more}", "text": "And now?"})
        world.collect()
        errors.append(world.report.errors)
    assert errors == [1, 1, 1, 0]


def capped(tmp_path, provider, usd):
    world = World(tmp_path, provider, "counts", "ledger")
    world.studies["counts"]["repeats"] = 20
    world.settings["max_usd_per_day"] = usd
    for model in world.settings["models"].values():
        model |= PRICED
    return world


def test_under_a_daily_cap_the_ledger_is_asked_first(tmp_path, provider):
    world = capped(tmp_path, provider, 0.01)
    assert litmus(world.write(), "run").exit_code == 1
    replies = {study: sum(run["replies"] for run in table(tmp_path, study, "runs")) for study in world.studies}
    assert replies == {"ledger": 4, "counts": 6}


def test_a_study_that_is_run_alone_leaves_the_ledger_its_share(tmp_path, provider):
    world = capped(tmp_path, provider, 0.02)
    assert 10 <= len(world.collect(studies=["counts"])) <= 16
    assert "kept for today's recurring studies" in world.report.stops[0]
    assert (len(world.collect(studies=["ledger"])), world.report.unsent) == (4, 0)


def test_a_fixed_cap_buys_as_much_on_the_second_day(tmp_path, provider):
    world = capped(tmp_path, provider, None)
    assert len(world.collect(Calendar(utc_now() - timedelta(days=1)), max_usd=0.01)) == 10
    provider.requests.clear()
    assert litmus(tmp_path, "run", "--max-usd", "0.01").exit_code == 1
    assert len(provider.requests) == 10
    assert [run["state"] for run in table(tmp_path, "ledger", "runs")] == ["complete"] * 2
