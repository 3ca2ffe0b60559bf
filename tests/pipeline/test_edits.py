"""What a lab may change between two commands, and what it then asks."""

import json
import shutil

import pytest

from litmus_pipeline.collect import collect
from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.loading import open_lab
from tests.support.labs import Calendar, litmus, make_lab, small_ledger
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
    collect(open_lab(write_lab("simulated")))
    for _ in range(2):
        refused = litmus(write_lab(), "check")
        assert (refused.exit_code, "litmus.yaml:3: route 'desk'" in refused.output) == (2, True), refused.output
        collect(open_lab(write_lab("recorded")))
    collect(open_lab(write_lab(route="real")))
    assert len(provider.requests) == 2


def test_a_route_that_never_gave_a_reply_may_change_its_api(write_lab, provider):
    provider.respond = lambda request: Response(401, {"error": {"message": "Incorrect API key."}})
    assert collect(open_lab(write_lab())).unsent == 2
    assert collect(open_lab(write_lab("simulated"))).replies == 2


def test_a_stopped_ledger_run_stays_incomplete_on_a_later_day(tmp_path, provider):
    root, clock = small_ledger(tmp_path, provider.url, 1, 4), Calendar()
    collect(open_lab(root, clock), max_usd=0.001)
    clock.advance()
    assert collect(open_lab(root, clock), max_usd=0.004).unsent == 0
    runs = json.loads(litmus(root, "status", "--json").stdout)["runs"]
    assert [(run["state"], run["replies"]) for run in runs] == [("incomplete", 1), ("complete", 4)]


def test_no_kind_asks_again_after_a_move_or_a_drop(tmp_path):
    root, clock = tmp_path / "here", Calendar()
    kinds = [kind for kind in KIND_NAMES if kind != "code"]  # its sandboxes are slow, and it plans as counts does
    assert litmus(root, "init", root, *(f"--kind={kind}" for kind in kinds)).exit_code == 0
    assert collect(open_lab(root, clock)).requests
    root = shutil.move(root, tmp_path / "there")
    assert collect(open_lab(root, clock)).requests == 0
    for run in open_lab(root).archive.runs:
        assert litmus(root, "drop", run, "--reason", "A trial.").exit_code == 0
    assert collect(open_lab(root, clock)).requests == 0
