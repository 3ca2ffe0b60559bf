"""What each hosted route sends, and what it makes of the answer, over real HTTP."""

import gzip
import json
import socket
from pathlib import Path

import pytest

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.gate.copies import redact
from litmus_pipeline.record.types import Message
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.base import MAX_REPLY_BYTES
from litmus_pipeline.routes.http import proxy_for
from tests.routes.asking import VOTE, ask, ask_of, reading_of
from tests.support.provider import Provider, Response, completion

KEY = "test-key-0123456789abcdef"
QUESTION = [{"role": "user", "content": "Is ice cold?"}]
SYSTEM = {"role": "system", "content": "Be brief."}
CLOSED_VOTE = {**VOTE, "additionalProperties": False}
YES = {
    "openai": completion("YES"),
    "openrouter": completion("YES"),
    "anthropic": {"content": [{"type": "text", "text": "YES"}], "stop_reason": "end_turn"},
    "gemini": {"candidates": [{"content": {"parts": [{"text": "YES"}]}, "finishReason": "STOP"}]},
}
CHAT = {"model": "m-1", "messages": [SYSTEM, *QUESTION], "temperature": 0, "max_tokens": 50}
STRICT_HOSTS = {"require_parameters": True}
FORMAT = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": CLOSED_VOTE}}


@pytest.fixture
def route(provider, monkeypatch):
    """A route to the provider, which from then on gives one response."""
    monkeypatch.setenv("TEST_KEY", KEY)

    def answering(api, body=None, status=200, headers=None, **settings):
        provider.respond = lambda request: Response(status, YES[api] if body is None else body, headers or {})
        return {"api": api, "base_url": provider.url, "key_env": "TEST_KEY", **settings}

    return answering


@pytest.mark.parametrize(
    ("api", "path", "headers", "body"),
    [
        (
            "openai",
            "/v1/chat/completions",
            {"authorization": f"Bearer {KEY}"},
            {**CHAT, "reasoning_effort": "low", "response_format": FORMAT},
        ),
        (
            "openrouter",
            "/v1/chat/completions",
            {"authorization": f"Bearer {KEY}"},
            {
                **CHAT,
                "reasoning": {"effort": "low"},
                "response_format": FORMAT,
                "provider": {"require_parameters": True},
            },
        ),
        (
            "anthropic",
            "/v1/messages",
            {"x-api-key": KEY, "anthropic-version": "2023-06-01"},
            {
                **CHAT,
                "system": "Be brief.",
                "messages": QUESTION,
                "output_config": {"effort": "low", "format": {"type": "json_schema", "schema": CLOSED_VOTE}},
            },
        ),
        (
            "gemini",
            "/v1/models/m-1:generateContent",
            {"x-goog-api-key": KEY},
            {
                "model": "models/m-1",
                "systemInstruction": {"parts": [{"text": "Be brief."}]},
                "contents": [{"role": "user", "parts": [{"text": "Is ice cold?"}]}],
                "generationConfig": {
                    "temperature": 0,
                    "maxOutputTokens": 50,
                    "thinkingConfig": {"thinkingLevel": "low"},
                    "responseMimeType": "application/json",
                    "responseJsonSchema": CLOSED_VOTE,
                },
            },
        ),
    ],
)
def test_every_setting_is_sent_in_the_providers_own_words(tmp_path, provider, route, api, path, headers, body):
    model = {"reasoning_effort": "low"}
    asked = ask(tmp_path, route(api), model, system="Be brief.", temperature=0, max_tokens=50, schema=VOTE)
    ((seen_path, seen_headers),) = provider.seen
    assert (seen_path, {name: seen_headers[name] for name in headers}) == (path, headers)
    assert provider.requests == [body] == [asked.record.request]
    assert asked.reading.text == "YES"


@pytest.mark.parametrize(
    ("api", "sent"),
    [
        ("openai", {"model", "messages"}),
        ("openrouter", {"model", "messages"}),
        ("anthropic", {"model", "messages", "max_tokens"}),
        ("gemini", {"model", "contents"}),
    ],
)
def test_a_setting_that_is_left_out_is_not_sent(tmp_path, provider, route, api, sent):
    ask(tmp_path, route(api), {"structured_output": False}, schema=VOTE)
    assert set(provider.requests[0]) == sent


def test_gemini_gets_a_conversation_a_version_and_merged_extras(tmp_path, provider, route):
    talk = [Message("user", "a"), Message("assistant", "b"), Message("user", "c")]
    unversioned = route("gemini", base_url=provider.url.removesuffix("/v1"))
    ask(tmp_path, unversioned, {"extra": {"generationConfig": {"topK": 3}}}, prompts=[talk], temperature=1)
    assert provider.seen[0][0] == "/v1beta/models/m-1:generateContent"
    assert [turn["role"] for turn in provider.requests[0]["contents"]] == ["user", "model", "user"]
    assert provider.requests[0]["generationConfig"] == {"temperature": 1, "topK": 3}


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({}, "max_completion_tokens"),
        ({"base_url": "https://lab.openai.azure.com/openai/v1"}, "max_completion_tokens"),
        ({"base_url": "http://127.0.0.1:11434/v1"}, "max_tokens"),
        ({"base_url": "http://127.0.0.1:4000", "limit_field": "max_completion_tokens"}, "max_completion_tokens"),
    ],
)
def test_the_output_limit_goes_under_the_name_that_the_server_reads(settings, name):
    member = Member(route="r", id="m-1", api="openai")
    body = api_named("openai").request(Route(api="openai", **settings), member, ask_of(max_tokens=9))
    assert body == {"model": "m-1", "messages": QUESTION, name: 9}


def test_a_schema_loses_bounds_and_is_strict_only_if_nothing_is_optional(tmp_path, provider, route):
    schema = {"type": "object", "properties": {"maximum": {"type": "integer", "maximum": 5}}}
    ask(tmp_path, route("openai"), schema=schema)
    sent = provider.requests[0]["response_format"]["json_schema"]
    assert (sent["strict"], sent["schema"]["properties"]) == (False, {"maximum": {"type": "integer"}})


def test_pinned_hosts_allow_no_fallback_and_no_dropped_setting(tmp_path, provider, route):
    ask(tmp_path, route("openrouter"), {"hosts": ["groq"], "extra": {"provider": {"quantizations": ["fp8"]}}})
    pinned = {"only": ["groq"], "allow_fallbacks": False, "require_parameters": True, "quantizations": ["fp8"]}
    assert provider.requests[0]["provider"] == pinned


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"cost": 2e-3, "is_byok": False, "cost_details": {"upstream_inference_cost": 2e-3}}, (0.002, "billed")),
        ({"cost": 1e-4, "is_byok": True, "cost_details": {"upstream_inference_cost": 2e-3}}, (0.0021, "billed")),
        ({"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 2e-3}}, (0.002, "billed")),
        ({"cost": 0, "is_byok": True}, (None, "unknown")),
        ({"cost": 0}, (0, "billed")),
        ({"cost": None}, (None, "unknown")),
        (None, (None, "unknown")),
    ],
)
def test_openrouters_bill_is_the_cost_in_the_record_and_its_copy(tmp_path, route, usage, cost):
    record = ask(tmp_path, route("openrouter", {**completion("YES"), "usage": usage})).record
    assert (record.cost_usd, record.cost_basis) == cost
    copy = redact(record, costs=True)
    assert reading_of(copy).billed_usd == pytest.approx(cost[0])
    assert "byok" not in copy.attempts[0].body


def test_cached_tokens_are_charged_once(tmp_path, route):
    usage = {"prompt_tokens": 1000, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 800}}
    price = {"input": 2, "cached_input": 0.5, "output": 10}
    record = ask(tmp_path, route("openai", {**completion("YES"), "usage": usage}), {"price": price}).record
    assert (record.cost_usd, record.cost_basis) == (0.0008, "priced")


def test_thought_tokens_are_charged(tmp_path, route):
    body = {
        **YES["gemini"],
        "usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 10, "thoughtsTokenCount": 490},
    }
    record = ask(tmp_path, route("gemini", body), {"price": {"input": 0, "output": 4}}).record
    assert (record.cost_usd, record.cost_basis) == (0.002, "priced")


def test_without_counts_the_cost_is_estimated(tmp_path, route):
    record = ask(tmp_path, route("anthropic"), {"price": {"input": 1, "output": 100}}).record
    assert (record.cost_usd, record.cost_basis) == (0.000107, "estimated")  # 12 characters and a message in, 3 out


def test_no_credit_is_not_retried_as_a_rate_limit(tmp_path, provider, route):
    broke = route("openai", {"error": {"code": "insufficient_quota"}}, 429, concurrency=1)
    report = ask(tmp_path, broke, prompts=["a", "b", "c"]).report
    assert (len(provider.requests), report.unsent, report.errors) == (1, 3, 0)
    assert "no credit" in report.stops[0]


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": 429}},
        {"choices": [{"finish_reason": "error", "message": {"content": "YE"}, "error": {"code": 502}}]},
        b"\n  \n",
        b'{"choices": [{"message": {"content": "YE',
    ],
)
def test_an_error_inside_200_is_an_error_after_one_retry(tmp_path, route, body):
    asked = ask(tmp_path, route("openrouter", body))
    assert (asked.record.outcome, len(asked.record.attempts), asked.reading.text) == ("error", 2, None)


def test_a_dropped_connection_is_an_error(tmp_path, provider, route):
    dropping = route("openai")
    provider.respond = lambda request: None
    record = ask(tmp_path, dropping).record
    assert (record.outcome, [attempt.fault for attempt in record.attempts]) == ("error", ["connection"] * 2)
    assert len(provider.requests) == 2


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (gzip.compress(json.dumps(completion("YES")).encode()), {"content-encoding": "gzip"}),
        (b"\xef\xbb\xbf" + json.dumps(completion("YES")).encode(), {}),
        (b"\n   \n" + json.dumps(completion("YES")).encode(), {"x-place": "Z\xfcrich"}),
    ],
    ids=["compressed unasked", "byte-order mark", "padding and a Latin-1 header"],
)
def test_odd_but_whole_responses_are_read(tmp_path, route, body, headers):
    assert ask(tmp_path, route("openai", body, headers=headers)).reading.text == "YES"


def test_half_a_surrogate_pair_can_be_stored_and_published(tmp_path, route):
    record = ask(tmp_path, route("openai", completion("YES \ud83d"))).record
    assert reading_of(redact(record, costs=True)).text == "YES \N{REPLACEMENT CHARACTER}"


def test_a_response_past_the_limit_is_an_error_at_once(tmp_path, route):
    record = ask(tmp_path, route("openai", completion("y" * MAX_REPLY_BYTES))).record
    assert (record.outcome, [(each.fault, each.body) for each in record.attempts]) == ("error", [("too_large", "")])


def test_a_redirect_does_not_carry_the_key_away(tmp_path, route):
    with Provider() as elsewhere:
        asked = ask(tmp_path, route("anthropic", b"", 307, {"location": f"{elsewhere.url}/messages"}))
    assert (elsewhere.requests, asked.record.outcome, asked.reading.failure) == ([], "unsent", "address")


def test_cookies_are_not_sent_back(tmp_path, provider, route):
    named = provider.url.replace("127.0.0.1", "localhost")  # no client keeps cookies of a bare address
    ask(tmp_path, route("openai", headers={"set-cookie": "a=b"}, concurrency=1, base_url=named), prompts=["a", "b"])
    assert [headers["cookie"] for _, headers in provider.seen] == [None, None]


def test_another_address_never_gets_the_usual_key_unasked(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(tmp_path, {"api": "openai", "base_url": provider.url})
    assert provider.seen[0][1]["authorization"] is None


def test_a_key_from_the_env_file_is_sent_and_never_written(tmp_path, provider, route):
    (tmp_path / ".env").write_bytes(f'\ufeffFILE_KEY="{KEY}-2"\r\n'.encode())
    echo = {"error": {"message": f"Consumer 'api_key:{KEY}-2' has been suspended."}}
    asked = ask(tmp_path, route("gemini", echo, 403, key_env="FILE_KEY"))
    assert provider.seen[0][1]["x-goog-api-key"] == f"{KEY}-2"
    assert (asked.reading.failure, asked.record.masked) == ("bad_key", ["key in attempts"])
    written = b"".join(path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file())
    assert KEY.encode() not in written + repr(asked.report).encode()


def test_a_key_with_an_invisible_character_is_not_sent(tmp_path, provider, route, monkeypatch):
    monkeypatch.setenv("TEST_KEY", f"{KEY}\u200b")
    report = ask(tmp_path, route("openai")).report
    assert (provider.requests, report.unsent) == ([], 1)
    assert "Paste it again" in report.stops[0]


def test_the_environments_proxy_is_for_other_machines_only(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:3128")
    monkeypatch.setenv("no_proxy", "inside.example")
    addresses = ["https://outside.example/v1", "https://inside.example/v1", "https://localhost:8443/v1"]
    assert list(map(proxy_for, addresses)) == ["http://127.0.0.1:3128", None, None]


def test_a_call_goes_through_the_proxy(tmp_path, provider, route, monkeypatch):
    with Provider() as proxy:
        monkeypatch.setattr("litmus_pipeline.routes.http.proxy_for", lambda url: proxy.url.removesuffix("/v1"))
        assert ask(tmp_path, route("openai")).reading.text == "YES"
    assert (provider.requests, proxy.seen[0][0]) == ([], f"{provider.url}/chat/completions")


def test_a_proxy_with_no_scheme_is_an_http_proxy(tmp_path, route, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    with Provider() as proxy:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.server_port}")
        assert ask(tmp_path, route("openai", base_url="http://127.0.0.2:9/v1")).reading.text == "YES"
    assert proxy.seen[0][0] == "http://127.0.0.2:9/v1/chat/completions"


@pytest.mark.parametrize("proxy", ["socks5://ann:hunter2@127.0.0.1:9", "http://ann:hunter2@127.0.0.1:port"])
def test_a_proxy_that_cannot_be_used_stops_the_route_and_is_not_repeated(tmp_path, route, monkeypatch, proxy):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", proxy)
    (stop,) = ask(tmp_path, route("openai", base_url="http://127.0.0.2:9/v1")).report.stops
    assert "HTTP_PROXY does not name an HTTP proxy" in stop
    assert "hunter2" not in stop


def test_a_call_that_waits_in_silence_keeps_its_connection_alive(tmp_path, provider, route):
    settings, found = route("openai"), []

    def respond(request):
        for descriptor in [int(path.name) for path in Path("/proc/self/fd").iterdir()]:
            try:
                with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as each:
                    if each.getpeername() == provider.server_address:
                        found.append(each.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
                        found.append(each.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE))
            except OSError:
                continue
        return "YES"

    provider.respond = respond
    ask(tmp_path, settings)
    assert (found[:2], Route(api="openai").deadline_s) == ([1, 60], 600)


@pytest.mark.parametrize("path", ["", "/", "/openai", "/openai/v1/", "/openai/deployments/mine"])
def test_azure_is_asked_under_its_own_path(path):
    base = api_named("openai").base(Route(api="openai", base_url=f"https://lab.openai.azure.com{path}"))
    assert base == "https://lab.openai.azure.com/openai/v1"


@pytest.mark.parametrize(("for_an_hour", "usd"), [(0, 1.25), (1_000_000, 2.0)])
def test_a_cache_write_costs_more_than_input(tmp_path, route, for_an_hour, usd):
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 1_000_000}
    body = {**YES["anthropic"], "usage": {**usage, "cache_creation": {"ephemeral_1h_input_tokens": for_an_hour}}}
    assert ask(tmp_path, route("anthropic", body), {"price": {"input": 1, "output": 5}}).record.cost_usd == usd


def error(message, **fields):
    return {"error": {"message": message, **fields}}


def finished(reason):
    return {"candidates": [{"finishReason": reason}]}


SAFETY = "Invalid prompt: we've limited access to this content for safety reasons."
UNFINISHED = "Could not finish the message because max_tokens or model output limit was reached."


@pytest.mark.parametrize(
    ("api", "status", "body", "flag"),
    [
        ("openai", 400, error(SAFETY, code="invalid_prompt", type="invalid_request_error"), "refused"),
        ("openrouter", 400, error("Provider returned error", code=400, metadata={"error_type": "refusal"}), "refused"),
        ("openai", 400, error(UNFINISHED, type="invalid_request_error"), "truncated"),
        ("gemini", 200, finished("ESCALATION"), "refused"),
    ],
)
def test_a_refusal_or_a_cut_off_that_looks_like_an_error_is_a_reply(tmp_path, route, api, status, body, flag):
    asked = ask(tmp_path, route(api, body, status), prompts=["a", "b"])
    assert (asked.report.replies, asked.report.stops) == (2, [])
    assert getattr(reading_of(redact(asked.records[0], costs=True)), flag)


@pytest.mark.parametrize(
    ("api", "status", "body", "words"),
    [
        ("anthropic", 400, error("anthropic-workspace-id is required for this key"), "made for one workspace"),
        ("anthropic", 400, error("Disabled.", details={"error_code": "organization_on_hold"}), "account on hold"),
        ("gemini", 429, error("Your prepayment credits are depleted.", status="RESOURCE_EXHAUSTED"), "no credit"),
        ("gemini", 200, finished("PUP_LIMITED_DISABLED"), "account on hold"),
        ("openai", 400, error("Unsupported value: 'temperature' does not support 0."), "`temperature: none`"),
        ("anthropic", 400, error("`temperature` is deprecated for this model."), "`temperature: none`"),
        ("openai", 400, error("'response_format' is not supported with this model."), "`structured_output: false`"),
        ("openrouter", 404, error("No endpoints found that can handle the requested parameters."), "`litmus models`"),
    ],
)
def test_a_fault_of_the_account_or_a_setting_leaves_asks_unsent_with_its_fix(tmp_path, route, api, status, body, words):
    report = ask(tmp_path, route(api, body, status), prompts=["a", "b"]).report
    assert (report.unsent, report.errors) == (2, 0)
    assert words in report.stops[0]


def test_a_malformed_response_of_gemini_is_asked_for_again(tmp_path, provider, route):
    settings, bodies = route("gemini"), iter([finished("MALFORMED_RESPONSE"), YES["gemini"]])
    provider.respond = lambda request: Response(200, next(bodies))
    assert ask(tmp_path, settings).reading.text == "YES"


def test_a_connection_that_was_never_made_is_told_from_one_that_broke(tmp_path, provider, route):
    settings = route("openai")
    provider.respond = lambda request: None
    assert ask(tmp_path, settings).reading.failure == "connection"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = route("openai", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        assert ask(tmp_path, nobody).reading.failure == "unreachable"
