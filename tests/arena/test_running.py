"""What `litmus check` says of an arena, and what a budget does to one."""

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.kinds.arena import KIND
from litmus_pipeline.kinds.arena.matches import Match
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.arena.world import NAMES, ballot
from tests.support.labs import litmus, make_lab

STUDY = {"kind": "arena", "models": NAMES, "matches_per_day": 4, "discussion_share": 0.5}


def lab_of(folder, provider, **echo):
    model = {"route": "desk", "tier": "flagship", "max_tokens": 50, "price": {"input": 0, "output": 20}}
    models = {name: {**model, "maker": name, **(echo if name == "echo" else {})} for name in NAMES}
    routes = {"desk": {"api": "openai", "base_url": provider.url, "concurrency": 1}}
    return make_lab(folder, {"routes": routes, "models": models}, {"duel": STUDY})


def statuses(root):
    lab = load_lab(root)
    rows = KIND.summarise(lab.studies["duel"], StudyHistory(lab, "duel"))
    return [row.status for row in rows if isinstance(row, Match)]


def test_check_forecasts_the_calls_of_the_example(tmp_path):
    assert litmus(tmp_path, "init", tmp_path, "--kind", "arena").exit_code == 0
    assert "would make 102 calls" in litmus(tmp_path, "check").output
    assert collect(load_lab(tmp_path)).replies == 102


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_roster_that_cannot_be_judged_is_refused_before_any_call(tmp_path, provider, command):
    result = litmus(lab_of(tmp_path, provider, tier="lightweight"), command)
    assert (result.exit_code, provider.requests) == (2, [])
    assert "study.yaml:2: " in result.output
    assert "alpha against bravo needs 3 judges of different makers" in " ".join(result.output.split())


def test_a_budget_leaves_matches_pending_and_the_next_run_finishes_them(tmp_path, provider):
    provider.respond = lambda request: ballot("first") if "response_format" in request else "Words."
    lab = lab_of(tmp_path, provider)
    collect(load_lab(lab), max_usd=0.0105)
    assert 4 < len(provider.requests) <= 10
    assert statuses(lab) == ["pending"] * 4
    collect(load_lab(lab))
    assert len(provider.requests) == 2 * 6 + 2 * 8
    assert statuses(lab) == ["won"] * 4
