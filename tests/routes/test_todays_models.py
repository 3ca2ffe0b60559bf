"""What `litmus init` writes, asked of a provider that behaves like a current reasoning model."""

import json
import re

import pytest
import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.kinds import BUILT_IN
from litmus_pipeline.lab.snapshots import logged_study
from litmus_pipeline.operations.status import run_statuses
from litmus_pipeline.studies.loading import load_lab, open_settings
from tests.routes.reasoner import reasoner
from tests.support.labs import Calendar, build, litmus, make_lab, small_ledger
from tests.support.provider import Response

TODAYS = ["gpt-6-luna", "gpt-5.5", "claude-opus-4-7", "claude-haiku-5-5", "gemini-3.8-flash", "gpt-6.2-sol", "o4-mini"]


def answer(request):
    """A stub for every function that the prompt names, or else YES."""
    names = re.findall(r"(\w+)\(", request["messages"][-1]["content"])
    return "```python\n" + "".join(f"def {name}(): pass\n" for name in names) + "```" if names else "YES"


@pytest.mark.parametrize("kind", BUILT_IN)
def test_every_model_of_every_example_gives_a_usable_reply_in_every_role(tmp_path, provider, kind, monkeypatch):
    # A forecast would run the sandbox.
    monkeypatch.setattr("litmus_pipeline.operations.checking.forecast", lambda *args, **options: [])
    provider.respond = reasoner(answer if kind == "code" else lambda request: "YES")
    assert litmus(tmp_path, "init", tmp_path, "--kind", kind).exit_code == 0
    settings = yaml.safe_load((tmp_path / "litmus.yaml").read_text())
    settings["routes"] = {"rehearsal": {"api": "openai", "base_url": provider.url}}
    for model, model_id in zip(settings["models"].values(), TODAYS, strict=True):
        model["id"] = model_id
    result = litmus(make_lab(tmp_path, settings, {}), "check", kind, "--live", "--json")
    assert result.exit_code == 0, result.output
    probes = json.loads(result.stdout)["probes"]
    more = {"rubric": {"judge"}, "arena": {"judge", "creator", "turn", "translation"}}.get(kind, set())
    assert {each["role"] for each in probes} == {"answer", *more}
    assert {each["model"] for each in probes} == set(load_lab(tmp_path).studies[kind].roster)


@pytest.mark.parametrize(
    ("route", "model", "sent"),
    [
        *(({"api": "openai"}, {"id": name}, False) for name in (*TODAYS, "gpt-5-mini", "gpt-5.4-pro", "gpt-5.6-sol")),
        *(({"api": "openai"}, {"id": name}, True) for name in ("gpt-4.1", "gpt-35-turbo", "gpt-oss:120b", "olmo2")),
        ({"api": "openai"}, {"id": "gpt-5.4-mini-2026-03-17"}, True),
        ({"api": "openai"}, {"id": "gpt-5.4", "reasoning_effort": "low"}, False),
        ({"api": "openrouter"}, {"id": "openai/gpt-5.4"}, False),
        ({"api": "openrouter"}, {"id": "anthropic/claude-opus-4.8", "temperature": 0.5}, False),
        ({"api": "openrouter"}, {"id": "anthropic/claude-haiku-4.5"}, True),
        ({"api": "anthropic"}, {"id": "claude-sonnet-4-20250514"}, True),
        ({"api": "anthropic"}, {"id": "claude-3-7-sonnet-latest"}, True),
        ({"api": "anthropic"}, {"id": "claude-fable-5"}, False),
        ({"api": "gemini"}, {"id": "gemini-3.5-flash"}, True),
        ({"api": "gemini"}, {"id": "models/gemini-4-neon"}, False),
        ({"api": "openai", "base_url": "https://api.deepseek.com"}, {"id": "deepseek-v4-pro"}, False),
        ({"api": "claude-code"}, {"id": "haiku"}, False),
        ({"api": "simulated"}, {"id": "gpt-6-luna"}, True),
    ],
)
def test_which_models_are_sent_a_temperature(tmp_path, route, model, sent):
    root = make_lab(tmp_path, {"routes": {"r": route}, "models": {"m": {"route": "r", **model}}}, {})
    assert (open_settings(root).settings.member("m").temperature != "none") == sent


@pytest.mark.slow
def test_the_catalogue_says_who_takes_one_and_each_run_keeps_what_it_was_sent(tmp_path, provider):
    listing = {"data": [{"id": "acme/new", "supported_parameters": ["max_tokens"]}]}
    provider.respond = lambda request: "YES" if request else Response(200, listing)
    routes = {"r": {"api": "openrouter", "base_url": provider.url}}
    study = {"kind": "ledger", "models": ["new"], "questions": [{"id": "q", "text": "Ice?"}], "baseline": {"days": 0}}
    root = make_lab(tmp_path, {"routes": routes, "models": {"new": {"route": "r", "id": "acme/new"}}}, {"s": study})
    collect(load_lab(root, clock := Calendar()))
    assert litmus(root, "models").exit_code == 0
    clock.advance()
    build(root, clock)
    sent = [(each.get("temperature"), each.get("provider")) for each in provider.requests if each]
    assert sent == [(0, {"require_parameters": True}), (None, None)]
    archive = load_lab(root).archive
    logged = [logged_study(archive, run.config).roster["new"] for run in archive.runs.values()]
    assert [(each.temperature, each.structured_output) for each in logged] == [(None, True), ("none", False)]
    assert any("new is sent no temperature" in page.read_text() for page in (root / "site").rglob("*.html"))


def test_an_unknown_model_that_rejects_a_temperature_stops_with_a_fix_that_works(tmp_path, provider):
    provider.respond = reasoner()
    root = small_ledger(tmp_path, provider.url, models=1, questions=3)
    (stop,) = collect(load_lab(root)).stops
    assert "Give the model `temperature: none` in litmus.yaml" in stop
    settings = root / "litmus.yaml"
    settings.write_text(settings.read_text().replace("route: desk", "route: desk\n    temperature: none"))
    collect(load_lab(root))
    runs = [run for run in run_statuses(load_lab(root)) if run.study == "daily"]
    assert [(run.state, run.replies, run.errors) for run in runs] == [("complete", 3, 0)]
