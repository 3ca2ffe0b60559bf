"""`litmus check --live`."""

import pytest

from litmus_pipeline.collecting.probing import probe
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.operations.status import run_statuses
from tests.support.labs import build, litmus, make_lab, table
from tests.support.provider import Response


@pytest.fixture
def lab(tmp_path, provider, monkeypatch):
    monkeypatch.delenv("ABSENT_KEY", raising=False)
    desk = {"api": "openai", "base_url": provider.url}
    routes = {
        "desk": desk,
        "locked": {**desk, "concurrency": 1},
        "keyless": {**desk, "key_env": "ABSENT_KEY"},
        "rehearsal": {"api": "simulated"},
        "past": {"api": "recorded"},
    }

    def write(models, **settings):
        models = {name: {"route": "desk", **model} for name, model in models.items()}
        study = {"kind": "ledger", "models": list(models)[:2], "questions": "q.csv", "baseline": {"days": 0}}
        files = {"studies/daily/q.csv": "id,text\nice,Is ice cold?\n"}
        return make_lab(tmp_path, {"routes": routes, "models": models, **settings}, {"daily": study}, files)

    return write


def test_each_model_gets_one_cheap_call_and_each_fault_its_cause(lab, provider):
    refusals = {
        "strict": Response(400, {"error": {"message": "'temperature' does not support 0.", "param": "temperature"}}),
        "first": Response(401, {"error": {"message": "Incorrect API key."}}),
    }
    provider.respond = lambda request: refusals.get(request["model"], "OK")
    models = {
        "alpha": {},
        "strict": {},
        "thinker": {"reasoning_effort": "low"},
        "first": {"route": "locked"},
        "second": {"route": "locked"},
        "keyless": {"route": "keyless"},
        "sim": {"route": "rehearsal"},
        "old": {"route": "past"},
    }
    probes = {each.model: each for each in probe(open_lab(lab(models)))}
    assert list(probes) == list(models)[:-1]
    assert [name for name, each in probes.items() if each.ok] == ["alpha", "thinker", "sim"]
    details = {
        "alpha": "$0.001000 (billed)",
        "strict": "does not support 0",
        "first": "key or login was refused",
        "second": "not sent. Route 'locked' stopped",
        "keyless": "ABSENT_KEY is not set",
        "sim": "simulated",
    }
    for name, words in details.items():
        assert words in probes[name].detail
    sent = sorted((each["model"], each["max_tokens"], each.get("temperature")) for each in provider.requests)
    assert sent == [("alpha", 16, 0), ("first", 16, None), ("strict", 16, 0), ("thinker", 2048, None)]


def test_probes_count_towards_the_daily_cap(lab, provider):
    root = lab({"alpha": {"price": {"input": 10, "output": 10}}}, max_usd_per_day=0.0011)
    first, second = (probe(open_lab(root))[0] for _ in range(2))
    assert (first.ok, second.ok, len(provider.requests)) == (True, False, 1)
    assert "cap" in second.detail


def test_probes_are_published_and_count_in_no_study(lab, provider):
    root = lab({"alpha": {}})
    assert litmus(root, "check", "--live").exit_code == 0
    build(root)
    assert len(provider.requests) == 2
    assert [row["item"] for row in table(root, "daily", "answers")] == ["ice"]
    copies = (root / "site" / "raw").glob("runs/live.check-*-1/*.jsonl")
    assert any("the single word OK" in path.read_text() for path in copies)
    assert litmus(root, "status").exit_code == 0


@pytest.mark.parametrize("status", [401, 500])
def test_a_failed_check_is_not_left_to_be_resumed(lab, provider, status):
    provider.respond = lambda request: Response(status, {"error": {"message": "No."}})
    root = lab({"alpha": {}})
    assert litmus(root, "check", "--live").exit_code == 1
    provider.respond = lambda request: "OK"
    assert litmus(root, "check", "--live").exit_code == 0
    assert [run.state for run in run_statuses(open_lab(root))] == ["failed", "complete"]
