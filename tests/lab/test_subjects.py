"""A subject is an id on a route, whatever the lab calls it."""

import json
from datetime import timedelta

import pytest

from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.errors import BadInput
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.lab.world import World, respond
from tests.support.labs import Calendar, litmus, table
from tests.support.provider import Provider, Response

pytestmark = pytest.mark.xdist_group("subjects")


def calls(world, study):
    history = StudyHistory(load_lab(world.root), study)
    return [call for run in history.runs for call in history.calls(run)]


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """Yesterday ann, bob and zoe answered. Today ann has a new id, zoe is gone, and bob and the route are renamed."""
    with Provider() as provider:
        world = World(tmp_path_factory.mktemp("changed"), provider)
        models = world.settings["models"]
        models["zoe"] = {"route": "desk", "id": "zoe-2", "maker": "zoe"}
        for name in ("ledger", "rubric"):
            world.studies[name]["models"].append("zoe")
        world.collect(Calendar(utc_now() - timedelta(days=1)))
        for name in ("ledger", "rubric"):
            world.studies[name]["models"].remove("zoe")
        models["ann"] |= {"id": "ann-2", "knowledge_cutoff": "2026-06"}
        world.rename(bob="robert", desk="office")
        provider.requests.clear()
        assert litmus(world.write(), "run").exit_code == 0
        yield world


def test_a_new_id_is_asked_and_never_pooled(changed):
    counts = {(r["model"], r["answer"], r["count"]) for r in table(changed.root, "counts", "counts")}
    assert counts == {("ann (ann-1)", "YES", 2), ("ann", "NO", 2), ("robert", "YES", 2)}
    models = {
        r["model"]: (r["model_id"], r["knowledge_cutoff"], r["retired"])
        for r in table(changed.root, "counts", "models")
    }
    assert models == {
        "ann": ("ann-2", "2026-06", False),
        "ann (ann-1)": ("ann-1", "2024-01", True),
        "robert": ("bob-1", "2024-01", False),
    }
    board = {row["model"]: (row["matches"], row["retired"]) for row in table(changed.root, "arena", "board")}
    assert board == {"ann": (2, False), "ann (ann-1)": (2, True), "robert": (4, False)}


def test_a_renamed_model_and_route_pay_only_for_the_new_day(changed):
    assert sum(request["model"] == "bob-1" for request in changed.provider.requests) == 2 + 2  # ledger and arena
    for study in changed.studies:
        assert {row["route"] for row in table(changed.root, study, "answers") if row["model"] != "zoe"} == {"office"}


def test_a_ledger_follows_the_name_and_keeps_each_versions_facts(changed):
    versions = [
        (r["model_id"], r["knowledge_cutoff"]) for r in table(changed.root, "ledger", "versions") if r["model"] == "ann"
    ]
    assert sorted(versions) == [("ann-1", "2024-01"), ("ann-2", "2026-06")]
    shares = {(r["model"], r["model_id"]): r["yes_share"] for r in table(changed.root, "ledger", "version_overview")}
    assert shares == {("ann", "ann-1"): 1, ("ann", "ann-2"): 0, ("robert", "bob-1"): 1, ("zoe", "zoe-2"): 0}
    assert {row["model"] for row in table(changed.root, "ledger", "drifts")} == {"ann"}


def test_a_removed_model_keeps_its_history_and_is_not_current(changed):
    latest = table(changed.root, "ledger", "latest")
    assert {(row["model"], row["version_same"], row["version_replies"]) for row in latest} == {
        ("ann", 1, 1),
        ("robert", 2, 2),
    }
    ranks = {row["model"]: (row["rank"], row["scored"]) for row in table(changed.root, "rubric", "board")}
    assert ranks == {"ann": (1, 2), "robert": (1, 2), "ann (ann-1)": (None, 2), "zoe": (None, 2)}
    assert "This model is retired" in (changed.root / "site/models/zoe.html").read_text()


def test_a_stranger_recomputes_the_same_subjects(changed):
    result = litmus(changed.root, "verify", changed.root / "site")
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("names", [{"desk": "office"}, {"ann": "anne", "cat": "kat"}, {"ann": "bob", "bob": "ann"}])
def test_renaming_asks_nothing_again_even_in_the_middle_of_a_run(tmp_path, provider, names):
    whole = World(tmp_path / "whole", provider).collect()
    world = World(tmp_path / "renamed", provider)
    asked = []
    for _ in range(3):
        asked += world.collect(max_usd=0.012)
        world.rename(**names)
        names = {new: old for old, new in names.items()}
    assert sorted(asked + world.collect()) == whole
    assert world.collect() == []
    assert {call.outcome for study in world.studies for call in calls(world, study)} == {"reply"}


def test_a_route_with_another_address_is_another_subject(tmp_path, provider):
    world = World(tmp_path, provider, "counts")
    world.collect()
    world.rename(desk="office")
    with Provider(respond) as other:
        world.settings["routes"]["office"]["base_url"] = other.url
        world.collect()
    assert len(other.requests) == 8
    assert {call.route for call in calls(world, "counts")} == {"desk", "office"}


@pytest.mark.parametrize("difference", [{"reasoning_effort": "high"}, {"succeeds": "ann"}])
def test_a_new_name_with_other_settings_or_a_predecessor_is_no_rename(tmp_path, provider, difference):
    world = World(tmp_path, provider, "counts")
    world.collect()
    world.settings["models"]["amy"] = world.settings["models"]["ann"] | difference
    world.studies["counts"]["models"] = ["amy", "bob"]
    assert world.collect() == ["ann-1"] * 4


def test_a_mended_id_finishes_the_runs_that_its_slip_stopped(tmp_path, provider):
    world = World(tmp_path, provider)
    provider.respond = lambda r: (
        Response(404, {"error": {"code": "model_not_found"}}) if "typo" in r["model"] else respond(r)
    )
    world.settings["models"]["ann"]["id"] = "typo"
    world.collect()
    world.settings["models"]["ann"]["id"] = "ann-1"
    world.collect()
    found = [call for study in world.studies for call in calls(world, study)]
    assert {call.outcome for call in found} == {"reply"}
    assert {call.model for call in found} == set(world.settings["models"])


def test_a_judges_new_id_votes_anew_and_its_old_one_stands_apart(tmp_path, provider):
    world = World(tmp_path, provider, "rubric")
    world.collect()
    world.settings["models"]["cat"]["id"] = "cat-2"
    assert (world.collect(), world.collect()) == (["cat-2"] * 4, [])
    assert sorted(c.model for c in calls(world, "rubric") if c.role == "judge") == ["cat"] * 4 + ["cat (cat-1)"] * 4


def test_a_retired_model_is_never_due_and_its_successor_keeps_its_makers_one_seat(tmp_path, provider):
    world, clock = World(tmp_path, provider, "ledger", "rubric"), Calendar()
    world.collect(clock)
    clock.advance()
    models = world.settings["models"]
    models["ann"]["retired"] = models["cat"]["retired"] = True
    models["kit"] = {"route": "desk", "maker": "cat", "succeeds": "cat"}
    world.studies["rubric"] |= {"judges": ["cat", "kit"], "repeats": 2}
    assert world.collect(clock) == ["bob-1"] * 4 + ["kit"] * 2


def test_an_import_is_known_again_under_a_models_new_name(tmp_path, provider):
    world = World(tmp_path, provider, "counts")
    for name in ("ann", "anne"):
        world.rename(ann=name)
        (file := tmp_path / "old.jsonl").write_text(json.dumps({"item": "q0", "model": name, "text": "Maybe"}))
        assert litmus(world.write(), "import", "counts", file).exit_code == 0
    assert [(call.model, call.text) for call in calls(world, "counts")] == [("anne", "Maybe")]


def test_groups_stand_for_their_models(tmp_path, provider):
    world = World(tmp_path, provider, "rubric")
    world.settings["groups"] = {"early": ["ann", "bob"], "late": ["bob", "eve"], "panel": ["cat", "dan"]}
    world.studies["rubric"] |= {"models": ["early", "late"], "judges": "panel"}
    study = load_lab(world.write()).studies["rubric"]
    assert (study.models, study.judges) == (["ann", "bob", "eve"], ["cat", "dan"])


def test_a_replacement_retires_the_slip_and_is_no_reframing(tmp_path, provider):
    world = World(tmp_path, provider, "counts")
    world.collect()
    world.studies["counts"] |= {"repeats": 3}
    world.studies["counts"]["questions"].append({"id": "q0b", "text": "Is zero lucky?", "replaces": "q0"})
    world.collect()
    assert {request["messages"][-1]["content"] for request in provider.requests} == {"Is 1 lucky?", "Is zero lucky?"}
    assert [(item.retired, item.reframes) for item in load_lab(world.root).studies["counts"].items] == [
        (True, None),
        (False, None),
        (False, None),
    ]


@pytest.mark.parametrize(
    ("settings", "model", "study", "message"),
    [
        ({"groups": {"ann": ["bob"]}}, {}, {}, r"litmus.yaml:\d+: .*'ann' already names a model"),
        ({"groups": {"all": ["bobb"]}}, {}, {}, r"litmus.yaml:\d+: .*unknown model 'bobb'. Did you mean 'bob'"),
        ({"groups": {"all": ["bob"]}}, {}, {"reader": "all"}, r"study.yaml:\d+: 'all' is a group"),
        ({}, {"succeeds": "anna"}, {}, r"litmus.yaml:\d+: .*unknown model 'anna'. Keep it listed"),
        ({}, {}, {"publish_columns": "topic"}, r"study.yaml:\d+: no question has a further column 'topic'"),
        ({}, {"succeeds": "ann"}, {}, "would succeed itself"),
        ({}, {}, {"questions": [{"id": "a", "text": "A?", "replaces": "b"}]}, "replaces 'b', which is not another"),
        ({}, {}, {"questions": [{"id": x, "text": x, "replaces": y} for x, y in ("ab", "ba")]}, "which replaces it"),
    ],
)
def test_bad_links_are_refused_with_their_place(tmp_path, provider, settings, model, study, message):
    world = World(tmp_path, provider, "counts")
    world.settings |= settings
    world.settings["models"]["ann"] |= model
    world.studies["counts"] |= study
    with pytest.raises(BadInput, match=message):
        load_lab(world.write())
