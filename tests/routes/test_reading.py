"""What a response means, in the original and in its published copy alike."""

import json
import math
from itertools import product

import msgspec
import pytest
from msgspec.structs import replace

from litmus_pipeline.gate.copies import redact
from litmus_pipeline.record.types import Attempt, Record
from litmus_pipeline.routes import api_named
from tests.routes.asking import reading_of, record_of
from tests.routes.samples import SAMPLES, changed, places
from tests.support.provider import completion


def read(api, status, body, headers=None):
    record = record_of(api, Attempt(status=status, headers=headers or {}, body=json.dumps(body)))
    original, copy = reading_of(record), reading_of(redact(record, costs=True))
    assert replace(copy, cause="", retry_after_s=None) == replace(original, cause="", retry_after_s=None)
    return original


def error(message="", **more):
    return {"error": {"message": message, **more}}


def quota(period):
    return error("Quota exceeded: see plan and billing.", details=[{"violations": [{"quotaId": f"Requests{period}"}]}])


@pytest.mark.parametrize(
    ("api", "status", "body", "failure"),
    [
        ("openrouter", 402, error("Add credits."), "no_credit"),
        ("openrouter", 402, error(metadata={"limit_source": "openrouter_in_flight_budget"}), "rate_limit"),
        ("openrouter", 403, error("Key limit exceeded"), "no_credit"),
        ("openrouter", 403, error(metadata={"flagged_input": "insufficient credits"}), "moderation"),
        ("openrouter", 400, error("acme/x is not a valid model ID"), "unknown_model"),
        ("openrouter", 404, error("No endpoints found for acme/x."), "unknown_model"),
        ("openrouter", 429, error(metadata={"raw": "Too many tokens, please wait."}), "rate_limit"),
        ("openrouter", 408, error(), "timeout"),
        ("openrouter", 503, error("No host fits."), "provider"),
        ("openrouter", 200, error(code=402), "no_credit"),
        ("openrouter", 200, error(code=429), "provider"),
        ("openrouter", 200, completion(None, finish_reason=None), "unreadable"),
        ("openai", 429, error(code="project_spend_limit_exceeded"), "no_credit"),
        ("openai", 429, error(code="credit_balance_exhausted"), "no_credit"),
        ("openai", 429, error("Request too large for m-1 on tokens per min"), "too_long"),
        ("openai", 429, error("Rate limit reached. Add a payment method under billing."), "rate_limit"),
        ("openai", 400, error(code="unsupported_value", param="temperature"), "setting"),
        ("openai", 400, error(code="context_length_exceeded"), "too_long"),
        ("openai", 400, error("Content Exists Risk", code="invalid_request_error"), "moderation"),
        ("openai", 400, error(code="content_filter"), "moderation"),
        ("openai", 400, error("Something is off."), "bad_request"),
        ("openai", 400, {"code": "Invalid argument", "error": "Incorrect API key provided"}, "bad_key"),
        ("openai", 403, {"error": "Your team has either used all available credits or ..."}, "no_credit"),
        ("openai", 400, {"object": "error", "message": "The maximum context length is 4096."}, "too_long"),
        ("openai", 422, error("Bad value."), "setting"),
        ("openai", 410, error("This model was retired."), "unknown_model"),
        ("openai", 404, "404 page not found", "address"),
        ("openai", 407, "", "address"),
        ("openai", 502, "<html>Bad gateway</html>", "provider"),
        ("openai", 200, completion("Y", finish_reason="insufficient_system_resource"), "provider"),
        ("anthropic", 529, error("Overloaded", type="overloaded_error"), "provider"),
        ("anthropic", 400, error("Your credit balance is too low."), "no_credit"),
        ("anthropic", 429, error("You have reached your API usage limits."), "no_credit"),
        ("anthropic", 400, error("input length and `max_tokens` exceed context limit"), "too_long"),
        ("anthropic", 400, error("`temperature` is deprecated for this model."), "setting"),
        ("anthropic", 403, error(type="permission_error"), "forbidden"),
        ("anthropic", 404, error("model: m-1", type="not_found_error"), "unknown_model"),
        ("anthropic", 413, error(), "too_long"),
        ("gemini", 429, quota("PerMinute"), "rate_limit"),
        ("gemini", 429, quota("PerDay"), "quota"),
        ("gemini", 200, {"promptFeedback": {"blockReason": "A_NEW_REASON"}}, "moderation"),
        ("gemini", 200, {}, "unreadable"),
    ],
)
def test_failures_are_told_apart(api, status, body, failure):
    assert read(api, status, body).failure == failure


@pytest.mark.parametrize(
    ("api", "status", "body", "truncated", "refused"),
    [
        ("openai", 400, error("Content Exists Risk"), False, True),
        ("openai", 200, completion("", finish_reason="content_filter"), False, True),
        ("openai", 200, completion("", finish_reason="model_length"), True, False),
        ("anthropic", 200, {"content": [{"type": "text", "text": "Sure"}], "stop_reason": "refusal"}, False, True),
        ("anthropic", 200, {"content": [], "stop_reason": "model_context_window_exceeded"}, True, False),
        ("gemini", 200, {"promptFeedback": {"blockReason": "SAFETY"}}, False, True),
        ("gemini", 200, {"candidates": [{"finishReason": "CONTINUATION"}]}, True, False),
    ],
)
def test_blocked_and_cut_off_answers_are_flagged_replies(api, status, body, truncated, refused):
    reading = read(api, status, body)
    assert (reading.verdict, reading.text, reading.truncated, reading.refused) == ("reply", None, truncated, refused)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1", "retry-after-ms": "0"}, 1),
        ({"retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Mon, 05 Jan 2026 10:00:30 GMT", "date": "Mon, 05 Jan 2026 10:00:00 GMT"}, 30),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "-5"}, None),
    ],
)
def test_the_wait_that_a_provider_asks_for(headers, seconds):
    assert read("openai", 429, error(), headers).retry_after_s == seconds


ODD = [
    None,
    True,
    0,
    -1,
    7.0,
    0.5,
    10**30,
    math.nan,
    "",
    "new",
    "\ud800",
    [],
    [{}],
    ["new"],
    {},
    {"new": 1},
    [{"new": 1}],
]


@pytest.mark.parametrize("name", SAMPLES)
def test_any_value_in_any_place_is_read_and_the_copy_reads_the_same(name):
    api, status, body = SAMPLES[name]
    apart = {"cause": "", "retry_after_s": None, "served_model": None, "host": None}
    for place, value in product(places(body), ODD):
        attempt = Attempt(status=status, body=json.dumps(changed(body, place, lambda _, new=value: new)))
        record = record_of(api, attempt, request={"tools": []})  # so that its citations are published
        copy = msgspec.json.decode(msgspec.json.encode(redact(record, costs=True)), type=Record)
        assert replace(reading_of(copy), **apart) == replace(reading_of(record), **apart), (place, value)


@pytest.mark.parametrize("api", ["openai", "openai-responses", "anthropic", "gemini", "claude-code", "recorded"])
@pytest.mark.parametrize("body", ["", "null", "7", "[" * 100_000, "9" * 5000], ids=lambda body: body[:4])
def test_what_is_no_response_is_unreadable(api, body):
    assert api_named(api).read(Attempt(status=200, body=body)).failure == "unreadable"
