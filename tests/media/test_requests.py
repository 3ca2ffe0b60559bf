"""Each route's requests for turns, pictures and search, and how its replies read."""

import base64
import json
import math

import pytest
from msgspec.structs import replace
from pydantic import ConfigDict, TypeAdapter

from litmus_pipeline.config.models import Member, Price, Route
from litmus_pipeline.gate.copies import redact
from litmus_pipeline.record.pictures import marker, picture_id, with_pictures
from litmus_pipeline.record.types import Attempt, Message, WithheldResult
from litmus_pipeline.routes import api_named, prices
from litmus_pipeline.routes.citations import domain_of
from tests.media.world import EXCERPT, message, picture
from tests.routes.asking import VOTE, ask, ask_of, reading_of, record_of
from tests.support.provider import Provider, Response

DATA = picture()
PICTURE = picture_id(DATA, (40, 30), "png")
TURNS = [Message("user", "What is this?", (PICTURE,)), Message("assistant", "Noise."), Message("user", "Sure?")]
SEARCHING = ("openrouter", "anthropic", "openai-responses")


def request_of(api, messages=TURNS):
    asked = ask_of(system="Be brief.", max_tokens=100, temperature=1, schema=VOTE, searches=3 * (api in SEARCHING))
    asked = replace(asked, messages=messages)
    member = Member(id="m-1", api=api, route="r", reasoning_effort="low")
    return asked, api_named(api).request(Route(api=api), member, asked)


def typed(params, body):
    """The body as an SDK's typed dictionary takes it. A field that the SDK does not know is missing from the result."""

    def whole(value):  # pydantic checks an `Iterable` only as it is read
        if isinstance(value, dict):
            return {name: whole(each) for name, each in value.items()}
        return value if isinstance(value, str | int | float | None) else [whole(each) for each in value]

    adapter = TypeAdapter(list[params], config=ConfigDict(arbitrary_types_allowed=True))
    return whole(adapter.validate_python([body]))[0]


def as_the_sdk_takes(api, body):
    if api == "openai":
        from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

        return typed(CompletionCreateParamsNonStreaming, body)
    if api == "openai-responses":
        from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

        return typed(ResponseCreateParamsNonStreaming, body)
    if api == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

        # The SDK speaks the later version, which has no temperature.
        return typed(MessageCreateParamsNonStreaming, body) | {"temperature": body.get("temperature")}
    if api == "openrouter":
        from openrouter.components import ChatRequest

        return ChatRequest.model_validate(body).model_dump(by_alias=True, mode="json")
    from google.genai.types import Content

    contents = [Content.model_validate_json(json.dumps(each)) for each in body["contents"]]
    assert contents[0].parts[0].inline_data.data == DATA
    dumped = [each.model_dump(by_alias=True, exclude_none=True) for each in contents]
    dumped[0]["parts"][0]["inlineData"]["data"] = base64.b64encode(DATA).decode()
    return body | {"contents": dumped}


def is_within(sent, taken):
    if isinstance(sent, dict):
        return isinstance(taken, dict) and all(name in taken and is_within(sent[name], taken[name]) for name in sent)
    if isinstance(sent, list):
        return len(sent) == len(taken) and all(map(is_within, sent, taken))
    return sent == taken


@pytest.mark.parametrize("api", ["openai", "gemini", *SEARCHING])
def test_turns_pictures_and_search_are_as_the_official_sdk_types_them(api):
    asked, request = request_of(api)
    sent = with_pictures(request, asked, {PICTURE: DATA}.get)
    assert is_within(sent, as_the_sdk_takes(api, sent))
    encoded, text = base64.b64encode(DATA).decode(), json.dumps(sent)
    assert text.index(encoded) < text.index("What is this?") < text.index("Noise.") < text.index("Sure?")
    assert encoded not in json.dumps(request)
    assert ('"max_uses": 3' in text or '"max_tool_calls": 3' in text) == (api in SEARCHING)
    record = record_of(api, Attempt(), request=request)
    assert redact(record, costs=True).request == request
    assert PICTURE not in json.dumps(redact(record, costs=True, withheld=WithheldResult(reason="why")).request)


def test_openrouter_never_uses_the_makers_engine():
    assert request_of("openrouter")[1]["tools"][0]["parameters"]["engine"] == "exa"


def test_a_marker_in_a_prompt_stays_text():
    asked, request = request_of("openai", [Message("user", marker(PICTURE), (PICTURE,))])
    assert with_pictures(request, asked, {PICTURE: DATA}.get)["messages"][1]["content"][1]["text"] == marker(PICTURE)


@pytest.mark.parametrize("api", SEARCHING)
def test_a_recording_with_citations_reads_as_it_says(shared, api):
    recording = json.loads((shared / "data" / "provider-replies" / "next" / f"{api}-search.json").read_bytes())
    original = record_of(api, Attempt(status=200, body=json.dumps(recording["body"])), request=request_of(api)[1])
    copy = redact(original, costs=True)
    for reading in map(reading_of, (original, copy)):
        read = {name: getattr(reading, name, None) for name in recording["expect"]}
        citations = [each._asdict() for each in reading.citations]
        assert read | {"outcome": reading.verdict, "citations": citations} == recording["expect"]
    assert not any(word in copy.attempts[0].body for word in ("cited_text", "Stars: 19265", "encrypted", "quizlet"))
    withheld = redact(original, costs=True, withheld=WithheldResult(reason="why"))
    unasked = redact(replace(original, request={}), costs=True)  # as with OpenRouter's `:online`
    assert reading_of(withheld).citations == reading_of(unasked).citations == []


SEARCH = [
    {"type": "text", "text": "Let me look."},
    {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "ice"}},
]
CITED = {"type": "web_search_result_location", "url": "https://example.org/ice", "title": "Ice", "cited_text": EXCERPT}
ANSWER = [{"type": "text", "text": "Ice is "}, {"type": "text", "text": "cold.", "citations": [CITED]}]


def ask_anthropic(root, *responses):
    answers = iter(responses)
    with Provider(lambda request: next(answers)) as provider:
        route = {"api": "anthropic", "base_url": provider.url}
        return ask(root, route, {"price": {"input": 1, "output": 10}}, searches=3).record, provider.requests


def test_a_paused_turn_is_sent_back_and_both_parts_are_paid_for(tmp_path):
    record, (first, second) = ask_anthropic(tmp_path, message(SEARCH, "pause_turn", 2), message(ANSWER, searches=1))
    assert second["messages"] == [*first["messages"], {"role": "assistant", "content": SEARCH}]
    assert is_within(second, as_the_sdk_takes("anthropic", second))
    assert record.cost_usd == pytest.approx(2 * 0.0011 + 3 * 0.01)
    for reading in map(reading_of, (record, redact(record, costs=True))):
        assert (reading.text, reading.truncated) == ("Let me look.\n\nIce is cold.", False)
        assert (reading.searches, reading.citations) == (3, [("https://example.org/ice", "Ice")])


def test_a_turn_that_pauses_again_is_cut_off(tmp_path):
    record, requests = ask_anthropic(tmp_path, *[message(SEARCH, "pause_turn")] * 2)
    assert (len(requests), reading_of(record).truncated) == (2, True)


def test_a_paused_turn_is_paid_for_though_its_second_part_fails(tmp_path):
    failure = Response(400, {"type": "error", "error": {"type": "invalid_request_error", "message": "No."}})
    record, _ = ask_anthropic(tmp_path, message(SEARCH, "pause_turn", 2), failure, *[message(ANSWER)] * 3)
    assert record.cost_usd >= 0.0011 + 2 * 0.01
    assert "Let me look." in record.attempts[0].body


@pytest.mark.parametrize(
    ("fields", "read"),
    [
        ({"status": "completed"}, ("reply", "Yes.", False, False)),
        (
            {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
            ("reply", "Yes.", True, False),
        ),
        ({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, ("reply", "Yes.", False, True)),
        ({"status": "failed", "error": {"code": "server_error", "message": "Oops."}}, ("retry", None, False, False)),
        ({"status": "in_progress"}, ("retry", None, False, False)),
    ],
)
def test_how_a_response_ends(tmp_path, fields, read):
    def said(text, phase):
        return {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}

    body = {"error": None, "output": [said("No doubt I must search.", "commentary"), said("Yes.", "final_answer")]}
    record = record_of("openai-responses", Attempt(status=200, body=json.dumps(body | fields)))
    for reading in map(reading_of, (record, redact(record, costs=True))):
        assert (reading.verdict, reading.text, reading.truncated, reading.refused) == read


@pytest.mark.parametrize(
    ("url", "domain"),
    [
        ("https://www.BBC.co.uk./news?a=1", "bbc.co.uk"),
        ("http://someone.github.io:8080/", "github.io"),
        ("https://bücher.de/", "xn--bcher-kva.de"),
        ("https://example.com@example.org/", "example.org"),
        ("http://192.0.2.7/", "192.0.2.7"),
        *(
            (url, None)
            for url in ("javascript:alert(1)", "ftp://example.org/", "//example.org", "https://", "http://[")
        ),
        ("https://example.com\\@example.org/", None),
    ],
)
def test_registered_domains(url, domain):
    assert domain_of(url) == domain


@pytest.mark.parametrize("size", [(1, 1), (1092, 1092), (4032, 3024), (8000, 8000)])
def test_a_reservation_covers_what_any_provider_counts_for_a_picture(size):
    price, plain = Price(input=1, output=0), ask_of()
    pictured = replace(plain, messages=[replace(plain.messages[0], pictures=(picture_id(DATA, size, "png"),))])
    unshrunk = 2.46 * math.ceil(size[0] / 32) * math.ceil(size[1] / 32)
    assert 1e6 * (prices.most(pictured, price) - prices.most(plain, price)) >= max(4784, unshrunk)


def test_a_reservation_covers_the_searches_and_their_pages():
    recorded = 12_523  # tokens for one search
    fees, tokens = (prices.most(ask_of(searches=3), Price(input=usd, output=0)) for usd in (0, 1))
    assert fees >= 3 * 0.025
    assert 1e6 * (tokens - fees) >= (1 + 2 + 3) * recorded
