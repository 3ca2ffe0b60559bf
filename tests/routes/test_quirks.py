"""Where a provider departs from the protocol that it speaks."""

import typing

import pytest
from openrouter.components import ProviderName

from litmus_pipeline.gate.copies import redact
from litmus_pipeline.routes import prices
from litmus_pipeline.routes.settings import CheckedSettings
from tests.routes.asking import ask, reading_of
from tests.support.provider import Response, completion

PRICE = {"input": 1, "output": 10, "cached_input": 0.1}
MESSAGE = {"content": [{"type": "text", "text": "YES"}], "stop_reason": "end_turn"}
CANDIDATE = {"content": {"parts": [{"text": "YES"}]}, "finishReason": "STOP"}


@pytest.fixture
def asked(tmp_path, provider):
    def answering(body, status=200, api="openai", prompt="Is ice cold?", **route):
        provider.respond = lambda request: Response(status, body)
        return ask(tmp_path, {"api": api, "base_url": provider.url, **route}, {"price": PRICE}, prompts=[prompt])

    return answering


def chat(**usage):
    return completion("YES") | {"usage": {"prompt_tokens": 1000, "completion_tokens": 10, **usage}}


def message(**usage):
    return MESSAGE | {"usage": {"input_tokens": 1000, "output_tokens": 10, **usage}}


COSTS = {
    "thinking only in the total": ("openai", chat(total_tokens=1110), 2100),
    "a cache write": ("openai", chat(prompt_tokens_details={"cache_write_tokens": 800}), 1300),
    "Mistral's cache": ("openai", chat(num_cached_tokens=1000), 200),
    "Gemini's tools": (
        "gemini",
        {"candidates": [CANDIDATE], "usageMetadata": {"promptTokenCount": 1000, "toolUsePromptTokenCount": 500}},
        1500,
    ),
    "Anthropic's searches": ("anthropic", message(server_tool_use={"web_search_requests": 2}), 21_100),
    "Anthropic's compaction": (
        "anthropic",
        message(iterations=[{"input_tokens": 5000, "output_tokens": 100}, {"input_tokens": 1000, "output_tokens": 10}]),
        7100,
    ),
}


@pytest.mark.parametrize("name", COSTS)
def test_all_that_is_billed_is_counted_in_the_record_and_its_copy(asked, name):
    api, body, millionths = COSTS[name]
    record = asked(body, api=api).record
    assert record.cost_usd == pytest.approx(millionths / 1e6)
    assert reading_of(redact(record, costs=True)) == reading_of(record)


def test_groqs_flex_tier_is_full_price(asked):
    assert asked(chat() | {"service_tier": "flex", "x_groq": {"id": "r"}}, flex=True).record.cost_usd == 0.0011
    route = {"api": "openai", "base_url": "https://api.groq.com/openai/v1", "flex": True}
    settings = CheckedSettings.model_validate({"routes": {"r": route}, "models": {"m": {"route": "r"}}})
    assert prices.share(settings, "m") == 1


def test_groqs_498_is_waited_out(tmp_path, provider):
    responses = ["YES", Response(498, {"error": {"message": "capacity_exceeded"}})]
    provider.respond = lambda request: responses.pop()
    report = ask(tmp_path, {"api": "openai", "base_url": provider.url, "flex": True}).report
    assert (report.replies, report.rate_limits) == (1, 1)


def over_budget(source):
    return {"error": {"message": "Stopped by a guardrail.", "metadata": {"limit_source": f"openrouter_{source}"}}}


def error(text):
    return {"error": {"message": text}}


EXTRA = {"detail": [{"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"], "input": 9}]}


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        *((403, over_budget(each), "no credit left") for each in ("guardrail_budget", "workspace_budget", "key_limit")),
        (400, [error("API key not valid. Please pass a valid API key.")], "the key or login was refused"),
        (422, EXTRA, "`limit_field: max_tokens`"),
        (400, error("Unrecognized request argument: max_completion_tokens"), "`limit_field: max_tokens`"),
        (400, error("Unsupported parameter: 'max_tokens'"), "`limit_field: max_completion_tokens`"),
        (404, error("This model is only supported in v1/responses and not in v1/chat/completions."), "Responses API"),
    ],
)
def test_a_stop_names_its_cause_and_fix(asked, status, body, words):
    record, report = (found := asked(body, status)).record, found.report
    assert (record.outcome, words in report.stops[0]) == ("unsent", True)


@pytest.mark.parametrize(
    ("api", "body", "outcome", "refused"),
    [
        ("openai", completion("Yes, but", finish_reason="sensitive"), "reply", True),
        ("openai", completion("Yes, but", finish_reason="guardrail_intervened"), "reply", True),
        ("openai", completion("Yes, but", finish_reason="network_error"), "error", False),
        ("openai", completion("Yes, but", finish_reason="a_new_reason"), "error", False),
        ("openai", completion("Yes.", finish_reason="eos"), "reply", False),
        ("anthropic", MESSAGE | {"stop_reason": "a_new_reason"}, "error", False),
        ("gemini", {"candidates": [CANDIDATE | {"finishReason": "A_NEW_REASON"}]}, "error", False),
    ],
)
def test_only_a_known_ending_makes_a_whole_answer(asked, api, body, outcome, refused):
    record = asked(body, api=api).record
    assert (record.outcome, reading_of(redact(record, costs=True)).refused) == (outcome, refused)


@pytest.mark.parametrize(
    ("prompt", "counted", "outcome"),
    [
        ("A few plain words. " * 1000, 2050, "error"),
        ("中文的长问题" * 1200, 2050, "error"),
        ("A few plain words. " * 400, 2050, "reply"),
        ("中文的长问题" * 600, 2050, "reply"),
        ("=" * 30_000, 500, "reply"),
    ],
    ids=["cut", "cut Chinese", "whole", "whole Chinese", "long tokens"],
)
def test_ollamas_reply_to_a_prompt_that_it_cut_is_no_answer(asked, prompt, counted, outcome):
    record = asked(chat(prompt_tokens=counted) | {"system_fingerprint": "fp_ollama"}, prompt=prompt).record
    assert (record.outcome, reading_of(redact(record, costs=True)).verdict) == (outcome, outcome)
    assert ("OLLAMA_CONTEXT_LENGTH" in record.cause) == (outcome == "error")


def test_every_host_that_openrouter_names_is_published(asked):
    record = asked(chat(), api="openrouter").record
    hosts = typing.get_args(typing.get_args(ProviderName)[0])
    assert len(hosts) > 100
    for host in (*hosts, "team-private-1"):
        record.attempts[0].body = f'{{"provider":"{host}"}}'
        assert (host in redact(record, costs=True).attempts[0].body) == (host in hosts)
