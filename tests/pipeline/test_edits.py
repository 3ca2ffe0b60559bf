"""What a lab may change between two commands, and what it then asks."""

import json
import shutil

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, litmus, make_lab, small_ledger, table
from tests.support.provider import Response


@pytest.fixture
def write_lab(tmp_path, provider):
    def write(api="openai", route="desk"):
        address = {"base_url": provider.url} if api == "openai" else {}
        settings = {"routes": {route: {"api": api, **address}}, "models": {"m": {"route": route}}}
        study = {"kind": "counts", "models": ["m"], "questions": [{"id": "q", "text": "Which?"}], "repeats": 2}
        return make_lab(tmp_path, settings, {"poll": study})

    return write


def test_a_rehearsal_cannot_pass_for_real_replies_under_its_routes_name(write_lab, provider):
    collect(load_lab(write_lab("simulated")))
    for _ in range(2):
        refused = litmus(write_lab(), "check")
        assert (refused.exit_code, "litmus.yaml:3: route 'desk'" in refused.output) == (2, True), refused.output
        collect(load_lab(write_lab("recorded")))
    collect(load_lab(write_lab(route="real")))
    assert len(provider.requests) == 2


def test_a_route_that_never_gave_a_reply_may_change_its_api(write_lab, provider):
    provider.respond = lambda request: Response(401, {"error": {"message": "Incorrect API key."}})
    assert collect(load_lab(write_lab())).unsent == 2
    assert collect(load_lab(write_lab("simulated"))).replies == 2


def test_a_stopped_ledger_run_stays_incomplete_on_a_later_day(tmp_path, provider):
    root, clock = small_ledger(tmp_path, provider.url, 1, 4), Calendar()
    collect(load_lab(root, clock), max_usd=0.001)
    clock.advance()
    assert collect(load_lab(root, clock), max_usd=0.004).unsent == 0
    runs = json.loads(litmus(root, "status", "--json").stdout)["runs"]
    assert [(run["state"], run["replies"]) for run in runs] == [("incomplete", 1), ("complete", 4)]


def test_no_kind_asks_again_after_a_move_or_a_drop(tmp_path):
    root, clock = tmp_path / "here", Calendar()
    kinds = [kind for kind in KIND_NAMES if kind != "code"]  # its sandboxes are slow, and it plans as counts does
    assert litmus(root, "init", root, *(f"--kind={kind}" for kind in kinds)).exit_code == 0
    assert collect(load_lab(root, clock)).requests
    root = shutil.move(root, tmp_path / "there")
    assert collect(load_lab(root, clock)).requests == 0
    for run in load_lab(root).archive.runs:
        assert litmus(root, "drop", run, "--reason", "A trial.").exit_code == 0
    assert collect(load_lab(root, clock)).requests == 0


def test_a_planned_question_may_be_reworded_but_not_removed(tmp_path, provider):
    root = small_ledger(tmp_path, provider.url, 1, 2)
    assert collect(load_lab(root), max_usd=0).unsent == 2
    (root / "studies/daily/q.csv").write_text("id,text\nq0,Is 0 lucky?\n")
    refused = litmus(root, "run")
    assert (refused.exit_code, "'q1' has been planned" in refused.output) == (2, True)
    (root / "studies/daily/q.csv").write_text("id,text,retired\nq0,Is 0 even?,\nq1,Is 1 lucky?,true\n")
    collect(load_lab(root))
    assert [request["messages"][-1]["content"] for request in provider.requests] == ["Is 0 even?"]


@pytest.mark.slow
def test_a_lab_publishes_after_its_models_grid_values_and_conditions_are_replaced(tmp_path, provider):
    vote = {"fields": {"kind": {"type": "yes_no"}}, "checks": [{"field": "kind", "points": {"yes": 1, "no": 0}}]}
    names = ["answered", "unsent", "last"]

    def write(name):
        items = [{"id": each, "text": "Is it?", "retired": each != name} for each in names]
        grid = {"variables": {"size": [f"{name}-few", f"{name}-many"]}, "turning": {"over": "size"}}
        studies = {
            "ledger": {"questions": items, "baseline": {"days": 0}},
            "counts": {"questions": [{"id": "q", "text": "{size}?", "options": "Yes|No"}], "grids": {"q": grid}},
            "rubric": {"questions": items, "judges": [name], "min_votes": 1, "conditions": {name: {"text": name}}},
            "code": {"tasks": [item | {"entry_point": "one", "tests": "assert one() == 1"} for item in items]},
        }
        studies["counts"] |= {"repeats": 1, "reader": name}
        studies["rubric"] |= {"repeats": 1, **vote}
        models = {name: {"route": "desk"}}
        settings = {"routes": {"desk": {"api": "openai", "base_url": provider.url}}, "models": models}
        return make_lab(tmp_path, settings, {k: {"kind": k, "models": [name], **study} for k, study in studies.items()})

    clock = Calendar()
    collect(load_lab(write("answered"), clock))
    assert collect(load_lab(write("unsent"), clock), max_usd=0).replies == 0
    root = build(write("last"), clock)
    for study in ("ledger", "counts", "rubric", "code"):
        outcomes = {(row["model"], row["outcome"]) for row in table(root, study, "answers")}
        assert outcomes == {("answered", "reply"), ("unsent", "unsent"), ("last", "reply")}
