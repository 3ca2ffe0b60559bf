"""The `claude-code` route, with a stand-in for the program."""

import json
import platform
from pathlib import Path

import pytest

from litmus_pipeline.gate.copies import redact
from litmus_pipeline.record.types import Attempt, Message
from litmus_pipeline.routes.base import MAX_REPLY_BYTES
from tests.routes.asking import VOTE, ask, reading_of, record_of
from tests.routes.stand_in import StandIn, result


@pytest.fixture
def tool(tmp_path):
    return StandIn(tmp_path)


def test_each_ask_is_fresh_and_toolless_in_an_empty_folder(tmp_path, tool):
    prompts = ["$(echo a); `b` --help", "Second"]
    route = tool.route(concurrency=1)
    asked = ask(tmp_path, route, {"reasoning_effort": "low"}, prompts=prompts, system="Be brief.", max_tokens=40)
    first, second = tool.seen
    assert [first["stdin"], second["stdin"]] == prompts
    assert (first["files"], first["folder"] == second["folder"], Path(first["folder"]).exists()) == ([], False, False)
    assert {"-p", "--tools=", "--strict-mcp-config", "--safe-mode", "--no-session-persistence"} < {*first["arguments"]}
    flags = ("--model", "--system-prompt", "--effort", "--max-turns")
    assert list(map(tool.value_of, flags)) == ["m-1", "Be brief.", "low", "1"]
    assert first["environment"]["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] == "40"
    assert first["environment"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    assert asked.report.replies == 2


def test_the_version_is_published_and_the_tools_estimate_is_no_bill(tmp_path, tool):
    copy = redact(ask(tmp_path, tool.route()).record, costs=True)
    assert copy.attempts[0].headers == {"claude-code-version": "2.1.358"}
    assert (copy.cost_usd, copy.cost_basis, reading_of(copy).text) == (None, "unknown", "YES")


@pytest.mark.parametrize(("settings", "sent"), [({}, None), ({"key_env": "OWN_KEY"}, "own-key-0123456789")])
def test_an_inherited_key_is_not_billed_in_place_of_the_subscription(tmp_path, tool, monkeypatch, settings, sent):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "inherited-0123456789")
    monkeypatch.setenv("OWN_KEY", "own-key-0123456789")
    ask(tmp_path, tool.route(**settings))
    assert tool.seen[0]["environment"].get("ANTHROPIC_API_KEY") == sent
    assert ("--bare" in tool.seen[0]["arguments"]) == bool(sent)  # it would ignore a login


def test_a_prompt_that_looks_like_a_command_goes_as_a_message(tmp_path, tool):
    ask(tmp_path, tool.route(), prompts=["/etc is a folder?"])
    assert tool.value_of("--input-format") == "stream-json"
    assert json.loads(tool.seen[0]["stdin"])["message"]["content"] == "/etc is a folder?"


def test_a_conversation_goes_as_a_transcript(tmp_path, tool):
    ask(tmp_path, tool.route(), prompts=[[Message("user", "a"), Message("assistant", "b"), Message("user", "c")]])
    assert tool.seen[0]["stdin"] == "User: a\n\nAssistant: b\n\nUser: c"


def test_structured_output(tmp_path, tool):
    vote = {"vote": "pass", "sure": True}
    record = ask(tmp_path, tool.route(result("", structured_output=vote)), schema=VOTE).record
    assert json.loads(tool.value_of("--json-schema"))["properties"] == VOTE["properties"]
    assert json.loads(reading_of(redact(record, costs=True)).text) == vote


def test_the_working_folder_is_masked_in_the_reply_and_the_answering_model_named(tmp_path, tool):
    events = [
        {"type": "system", "subtype": "init", "cwd": "FOLDER"},
        {"type": "assistant", "message": {"model": "fallback-2", "content": []}},
        result("I am in FOLDER.", modelUsage={"side": {"outputTokens": 2}}),
    ]
    reading = reading_of(redact(ask(tmp_path, tool.route(*events)).record, costs=True))
    assert (reading.text, reading.served_model) == ("I am in [path].", "fallback-2")


@pytest.mark.parametrize(
    ("event", "outcome", "failure"),
    [
        (result("Not logged in. Please run /login", is_error=True), "unsent", "bad_key"),
        (result("You've hit your limit; resets 3pm (Europe/Oslo)", is_error=True), "unsent", "no_credit"),
        (result("There's an issue with the selected model (m-1).", is_error=True), "unsent", "unknown_model"),
        (result("API Error: 529 Overloaded", is_error=True), "error", "provider"),
        (result("Prompt is too long", is_error=True, api_error_status=400), "error", "too_long"),
        (result("Unable to respond.", is_error=True, stop_reason="refusal"), "reply", "moderation"),
        (result("Response exceeded the 40 output token maximum.", is_error=True), "reply", "cut_off"),
        ({"type": "result", "subtype": "error_during_execution", "errors": ["Oops"]}, "error", "provider"),
    ],
)
def test_success_does_not_mean_success(tmp_path, tool, event, outcome, failure):
    asked = ask(tmp_path, tool.route(event, then="sys.exit(1)"))
    copy = redact(asked.record, costs=True)
    assert (asked.record.outcome, reading_of(copy).failure, asked.reading.text) == (outcome, failure, None)
    assert event.get("result", "Oops") not in repr(copy)


def test_a_rejected_flag_stops_the_route(tmp_path, tool):
    report = ask(tmp_path, tool.route({}, then="sys.exit(\"error: unknown option '--safe-mode'\")")).report
    assert report.unsent == 1
    assert "unknown option '--safe-mode'" in report.stops[0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"version": "2.1.168"}, "2.1.168 is older than the route's minimum, 2.1.169"),
        ({"version": "2.9.0", "min_version": "2.10"}, "older than"),
        ({"version": "hello"}, "gave no version"),
    ],
)
def test_an_old_or_unknown_program_is_asked_nothing(tmp_path, tool, settings, words):
    report = ask(tmp_path, tool.route(**settings)).report
    assert (tool.seen, report.unsent) == ([], 1)
    assert words in report.stops[0]


def test_a_missing_program_is_named(tmp_path):
    report = ask(tmp_path, {"api": "claude-code", "command": str(tmp_path / "absent")}).report
    assert "was not found" in report.stops[0]


def test_a_program_that_hangs_ends_at_the_deadline(tmp_path, tool):
    record = ask(tmp_path, tool.route(then="import time; time.sleep(3600)", deadline_s=0.3)).record
    assert (record.outcome, [attempt.fault for attempt in record.attempts]) == ("error", ["timeout"] * 2)


def test_output_past_the_limit_is_an_error(tmp_path, tool):
    asked = ask(tmp_path, tool.route(then=f"print('y' * {2 * MAX_REPLY_BYTES})"))
    assert (asked.record.outcome, asked.reading.failure) == ("error", "too_large")


def said(who, text):
    return {"type": who, "message": {"model": "m-1", "content": [{"type": "text", "text": text}]}}


def streamed(kind, **fields):
    return {"type": "stream_event", "event": {"type": kind, **fields}}


@pytest.mark.parametrize(("stop", "read"), [("max_tokens", ("It is", True, False)), ("refusal", (None, False, True))])
def test_the_program_is_stopped_before_it_asks_again(tmp_path, tool, stop, read):
    """The events are those of version 2.1.358. This stand-in would go on for an hour."""
    events = [
        streamed("message_start", message={"usage": {"input_tokens": 10, "output_tokens": 1}}),
        streamed("content_block_delta", delta={"type": "text_delta", "text": "a fragment"}),
        said("assistant", "It is"),
        streamed("message_delta", delta={"stop_reason": stop}, usage={"output_tokens": 40, "input_tokens": None}),
    ]
    record = ask(tmp_path, tool.route(*events, then="import time; time.sleep(3600)", deadline_s=30)).record
    reading = reading_of(redact(record, costs=True))
    assert (reading.text, reading.truncated, reading.refused) == read
    assert (reading.input_tokens, reading.output_tokens, len(record.attempts)) == (10, 40, 1)
    assert "a fragment" not in record.attempts[0].body


@pytest.mark.parametrize(
    ("again", "read"),
    [
        (said("user", "Output token limit hit. Resume directly."), ("It is", True, False)),
        (said("user", "Your response above was stopped by a safety classifier."), (None, False, True)),
        ({"type": "system", "subtype": "model_refusal_fallback"}, (None, False, True)),
    ],
)
def test_a_stored_call_in_which_the_program_asked_again_reads_as_its_first_response(again, read):
    events = [said("assistant", "It is"), again, said("assistant", "cold."), result("cold.")]
    record = record_of("claude-code", Attempt(status=0, body="\n".join(map(json.dumps, events))))
    reading = reading_of(redact(record, costs=True))
    assert (reading.text, reading.truncated, reading.refused) == read


def test_the_kernel_that_the_program_tells_the_model_is_masked(tmp_path, tool):
    record = ask(tmp_path, tool.route(result(f"On {platform.system()} {platform.release()}."))).record
    assert reading_of(redact(record, costs=True)).text == "On [path]."
