"""What a cap and `litmus status` count, when the calls are not in a run that the command opened."""

import json

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, litmus, make_lab

VOTE = '{"kind": true}'


@pytest.fixture
def write_lab(tmp_path, provider):
    """A rubric study with one judge. Each call costs $0.001, and reserves no more."""
    provider.respond = lambda request: VOTE
    paid = {"route": "desk", "price": {"input": 0, "output": 10}, "max_tokens": 100}
    settings = {
        "routes": {"desk": {"api": "openai", "base_url": provider.url}, "tape": {"api": "recorded"}},
        "models": {"old": {"route": "tape"}, "new": paid, "judge": paid},
    }
    study = {"kind": "rubric", "questions": [{"id": "q", "text": "Why?"}], "judges": ["judge"], "min_votes": 1}
    study |= {"fields": {"kind": {"type": "yes_no"}}, "checks": [{"field": "kind", "points": {"yes": 1, "no": 0}}]}
    return lambda *models, **changes: make_lab(
        tmp_path, settings, {"judged": study | {"models": list(models)} | changes}
    )


def import_replies(root, days):
    rows = [
        {"item": "q", "model": "old", "text": "Because.", "repeat": n, "asked_at": f"2026-01-0{day}", "cost_usd": 5}
        for n, day in enumerate(days)
    ]
    (file := root / "old.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert litmus(root, "import", "judged", file).exit_code == 0


@pytest.mark.parametrize("models", [["old"], ["old", "new"]])
def test_a_cap_bounds_each_commands_votes_on_imported_replies(write_lab, provider, models):
    import_replies(root := write_lab(*models, repeats=2), [1, 1, 2, 2, 2, 2, 3, 3])
    for cap, calls in [(0.003, 3), (0.003, 6), (0.001, 7)]:
        assert collect(load_lab(root), max_usd=cap).unsent
        assert len(provider.requests) == calls


def test_a_cap_leaves_out_what_earlier_commands_spent(write_lab, provider):
    clock = Calendar()
    for repeats in (2, 4, 6):
        collect(load_lab(write_lab("new", repeats=repeats), clock))
        clock.advance()
    provider.requests.clear()
    root = write_lab("new", repeats=6, judge_prompt={"version": "2", "text": "Read it twice."})
    for calls in (2, 4, 6):
        collect(load_lab(root, clock), max_usd=0.002)
        assert len(provider.requests) == calls


def test_status_counts_the_judging_of_imported_replies_and_not_the_replies(write_lab):
    import_replies(root := write_lab("old"), [1, 1, 2])
    collect(load_lab(root))
    assert json.loads(litmus(root, "status", "--json").stdout)["spent_usd"] == 0.003
