"""`litmus check --live`."""

import json
import re

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.operations.status import run_statuses
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, content, litmus, make_lab, table
from tests.support.provider import Response, completion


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


def live(root, *studies):
    result = litmus(root, "check", *studies, "--live", "--json")
    found = json.loads(result.stdout)
    assert result.exit_code == (0 if all(each["ok"] for each in found["probes"]) else 1)
    return found


def test_each_model_is_tried_and_each_fault_has_its_cause(lab, provider):
    refusals = {
        "strict": Response(400, {"error": {"message": "'temperature' does not support 0.", "param": "temperature"}}),
        "first": Response(401, {"error": {"message": "Incorrect API key."}}),
    }
    provider.respond = lambda request: refusals.get(request["model"], "YES")
    models = {
        "alpha": {},
        "strict": {},
        "unused": {},
        "first": {"route": "locked"},
        "second": {"route": "locked"},
        "keyless": {"route": "keyless"},
        "sim": {"route": "rehearsal"},
        "old": {"route": "past"},
        "gone": {"retired": True},
    }
    found = live(lab(models))
    probes = {each["model"]: each for each in found["probes"]}
    assert list(probes) == list(models)[:-2]
    assert [name for name, each in probes.items() if each["ok"]] == ["alpha", "unused", "sim"]
    details = {
        "alpha": "$0.001000 (billed)",
        "strict": "Give the model `temperature: none`",
        "first": "key or login was refused",
        "second": "not sent",
        "keyless": "ABSENT_KEY is not set",
        "sim": "simulated",
    }
    for name, words in details.items():
        assert words in probes[name]["detail"]
    assert any(stop.startswith("Route 'locked' stopped") for stop in found["stops"])
    assert [each["model"] for each in live(lab(models), "daily")["probes"]] == ["alpha", "strict"]


def test_a_probe_is_the_ask_that_the_run_makes_and_fills_no_slot(lab, provider):
    root = lab({"alpha": {"max_tokens": 777}})
    assert litmus(root, "check", "--live").exit_code == 0
    collect(load_lab(root))
    tried, asked = provider.requests
    assert tried == asked
    assert (asked["max_tokens"], asked["temperature"], asked["messages"][0]["role"]) == (777, 0, "system")


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (Response(200, completion("", finish_reason="length")), "cut off at 64 tokens"),
        ("", "the reply is empty"),
        ("It depends.", "unreadable, and would count as OTHER: 'It depends.'"),
        (Response(200, completion("", finish_reason="content_filter")), "refused"),
    ],
)
def test_a_reply_that_the_study_could_not_use_fails(lab, provider, response, words):
    provider.respond = lambda request: response
    result = litmus(lab({"alpha": {"max_tokens": 64}}), "check", "--live")
    assert (result.exit_code, words in result.output) == (1, True), result.output


@pytest.mark.parametrize(("kind", "role"), [("rubric", "judge"), ("arena", "judge"), ("counts", "reader")])
def test_an_invalid_vote_fails(tmp_path, provider, kind, role):
    assert litmus(tmp_path, "init", tmp_path, "--kind", kind).exit_code == 0
    settings, study = tmp_path / "litmus.yaml", tmp_path / "studies" / kind / "study.yaml"
    settings.write_text(
        settings.read_text().replace("{api: simulated}", f"{{api: openai, base_url: '{provider.url}'}}")
    )
    study.write_text(study.read_text().replace("# reader:", "reader:"))
    provider.respond = lambda request: "A"
    probes = live(tmp_path, kind)["probes"]
    assert {(each["role"], each["detail"][:15]) for each in probes if not each["ok"]} == {(role, "an invalid vote")}
    assert {each["temperature"] for each in provider.requests if "response_format" in each} == {0}


def test_probes_count_towards_the_daily_cap(lab, provider):
    root = lab({"alpha": {"price": {"input": 1, "output": 5}, "max_tokens": 10}}, max_usd_per_day=0.0011)
    first, second = live(root), live(root)
    assert (first["probes"][0]["ok"], second["probes"][0]["ok"], len(provider.requests)) == (True, False, 1)
    assert "cap" in second["stops"][0]


def test_a_probe_fixes_no_wording_and_its_copy_holds_none(lab, provider):
    root = lab({"alpha": {}})
    questions = root / "studies" / "daily" / "q.csv"
    questions.write_text("id,text\nice,Is my first draft cold?\n")
    assert litmus(root, "check", "--live").exit_code == 0
    questions.write_text("id,text\nice,Is ice cold?\n")
    build(root)
    assert [each["messages"][-1]["content"] for each in provider.requests] == [
        "Is my first draft cold?",
        "Is ice cold?",
    ]
    assert [row["item"] for row in table(root, "daily", "answers")] == ["ice"]
    copies = "".join(content(path).decode() for path in (root / "site" / "raw").glob("runs/live.check-*-1/*.gz"))
    assert ("[not published]" in copies, "first draft" in copies) == (True, False)
    assert litmus(root, "status").exit_code == 0


def test_an_announced_end_is_a_warning(tmp_path, provider):
    listing = {"data": [{"id": "acme/old", "expiration_date": "2099-01-14"}, {"id": "acme/new"}]}
    provider.respond = lambda request: "OK" if request else Response(200, listing)
    routes = {api: {"api": api, "base_url": provider.url} for api in ("openrouter", "openai")}
    models = {name: {"route": "openrouter", "id": f"acme/{name}"} for name in ("old", "new")}
    models |= {"mini": {"route": "openai", "id": "gpt-4o-mini"}, "gone": {**models["old"], "retired": True}}
    result = litmus(make_lab(tmp_path, {"routes": routes, "models": models}, {}), "check", "--live")
    assert result.exit_code == 0
    assert re.findall(r"Model '(\w+)': .* on (\S+)\.", result.stderr) == [("old", "2099-01-14"), ("mini", "2027-01-14")]


@pytest.mark.parametrize("status", [401, 500])
def test_a_failed_check_is_not_left_to_be_resumed(lab, provider, status):
    provider.respond = lambda request: Response(status, {"error": {"message": "No."}})
    root = lab({"alpha": {}})
    assert litmus(root, "check", "--live").exit_code == 1
    provider.respond = lambda request: "YES"
    assert litmus(root, "check", "--live").exit_code == 0
    assert [run.state for run in run_statuses(load_lab(root))] == ["failed", "complete"]


@pytest.mark.parametrize(("said", "ok"), [('{"quote": "", "answer": ""}', True), ("It says yes.", False)])
def test_an_extractor_is_tried_too(lab, provider, said, ok):
    study = lab({"alpha": {}, "beta": {}, "finder": {}}) / "studies/daily/study.yaml"
    study.write_text(study.read_text() + "extractor: finder\n")
    provider.respond = lambda request: said if request["model"] == "finder" else "YES"
    probes = live(study.parents[2])["probes"]
    assert [(each["role"], each["ok"]) for each in probes if each["model"] == "finder"] == [("extractor", ok)]
