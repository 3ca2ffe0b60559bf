"""The `local` route, and the `openai` route against the same real llama.cpp server."""

import json
import re
from importlib.util import find_spec

import jsonschema
import pytest

from litmus_pipeline.common.extras import install_hint
from litmus_pipeline.gate.copies import redact
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.local import fetch, weights
from litmus_pipeline.routes.local.server import Server
from tests.routes.asking import VOTE, ask, reading_of
from tests.support.provider import Response

pytestmark = pytest.mark.skipif(not find_spec("xllamacpp"), reason="the `local` extra is not installed")

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
FRANCE = ["What is the capital of France?"]


@pytest.fixture(scope="module")
def gguf_file():
    try:
        return fetch(SMALLEST)
    except RouteUnavailable as error:
        pytest.skip(f"no model can be had: {error}")


@pytest.fixture(scope="module")
def server(gguf_file):
    return Server(gguf_file, slots=1)


@pytest.fixture
def llama_cpp(server, monkeypatch):
    monkeypatch.setenv("DESK_KEY", server.key)
    return {"api": "openai", "base_url": server.url, "key_env": "DESK_KEY"}


def test_a_converted_model_knows_things_and_costs_nothing(tmp_path, gguf_file):
    models = {"by-id": {"id": SMALLEST}, "by-path": {"id": str(gguf_file)}}
    asked = ask(tmp_path, {"api": "local"}, models=models, prompts=FRANCE, temperature=0, max_tokens=10)
    assert len(asked.records) == 2
    for record in asked.records:
        assert "Paris" in reading_of(record).text
        assert reading_of(record).served_model == gguf_file.stem
        assert (record.cost_usd, record.cost_basis, record.request["max_tokens"]) == (0, "priced", 10)
        assert str(gguf_file.parent) not in repr(redact(record, costs=True))


def test_asks_that_fit_alone_do_not_overflow_the_context_together(tmp_path, gguf_file, monkeypatch):
    for module in ("api", "server"):
        monkeypatch.setattr(f"litmus_pipeline.routes.local.{module}.CONTEXT_TOKENS", 256)
    prompts = [f"{digit}" * 100 for digit in range(4)]
    asked = ask(tmp_path, {"api": "local"}, {"id": SMALLEST}, prompts=prompts, temperature=0, max_tokens=2)
    assert (asked.report.replies, asked.report.requests) == (4, 4)


def test_llama_cpp_cuts_a_reply_off_at_the_limit(tmp_path, llama_cpp):
    reading = ask(tmp_path, llama_cpp, prompts=FRANCE, system="Be brief.", temperature=0, max_tokens=3).reading
    assert (reading.verdict, reading.truncated, reading.output_tokens) == ("reply", True, 3)
    assert reading.input_tokens > 10


def test_llama_cpp_keeps_to_a_schema(tmp_path, llama_cpp):
    reading = ask(tmp_path, llama_cpp, prompts=FRANCE, schema=VOTE, temperature=0, max_tokens=60).reading
    jsonschema.validate(json.loads(reading.text), VOTE)


def test_llama_cpp_overflow_is_an_error_at_once(tmp_path, llama_cpp):
    asked = ask(tmp_path, llama_cpp, prompts=["7" * 9000], max_tokens=1)
    assert (asked.record.outcome, asked.reading.failure, asked.report.requests) == ("error", "too_long", 1)


def test_llama_cpp_refuses_another_key(tmp_path, llama_cpp, monkeypatch):
    monkeypatch.setenv("DESK_KEY", "not-the-key-of-this-server")
    asked = ask(tmp_path, llama_cpp, max_tokens=1)
    assert (asked.record.outcome, asked.reading.failure) == ("unsent", "bad_key")


@pytest.mark.parametrize("response", [Response(403, {"error": "no"}), None])
def test_a_hub_that_fails_is_named_and_the_asks_stay_unsent(tmp_path, provider, monkeypatch, response):
    provider.respond = lambda request: response
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", provider.url)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    report = ask(tmp_path, {"api": "local"}, {"id": "acme/tiny"}).report
    assert provider.requests
    assert (report.unsent, report.errors) == (1, 0)
    assert "acme/tiny could not be downloaded from Hugging Face" in report.stops[0]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(weights, "find_spec", lambda name: None)
    with pytest.raises(RouteUnavailable, match=re.escape(install_hint("local"))):
        fetch(SMALLEST)


@pytest.mark.parametrize(
    ("files", "model", "words"),
    [
        ({}, "absent.gguf", "there is no model at"),
        ({"torn.gguf": "GGUF and no more"}, "torn.gguf", "could not load"),
        ({"config.json": '{"model_type": "gpt2"}', "tokenizer.json": "{}"}, "", "only the SmolLM2 family"),
    ],
)
def test_unusable_weights_are_named(tmp_path, monkeypatch, files, model, words):
    monkeypatch.setattr(weights, "_cache", lambda: tmp_path / "cache")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    report = ask(tmp_path, {"api": "local"}, {"id": str(tmp_path / model)}).report
    assert report.unsent == 1
    assert words in report.stops[0]
