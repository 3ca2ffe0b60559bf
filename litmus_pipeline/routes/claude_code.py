"""The Claude Code command-line tool, run once for each ask: no tools, no settings, an empty folder."""

import asyncio
import os
import platform
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.redaction import allow
from litmus_pipeline.routes import chat_fields as chat
from litmus_pipeline.routes.anthropic import SAFE_STOP_REASON, SAFE_USAGE, read_message
from litmus_pipeline.routes.api import FAILURE_FIELD, Api
from litmus_pipeline.routes.base import Reading, RouteUnavailable, Send
from litmus_pipeline.routes.bodies import count, loads, mapping, mappings, string, text_of_blocks
from litmus_pipeline.routes.failures import category
from litmus_pipeline.routes.process import run_in_empty_folder
from litmus_pipeline.routes.requests import schema_for, without_unset

_FRESH_ASK = (
    *("-p", "--output-format", "stream-json", "--verbose", "--tools=", "--setting-sources=", "--strict-mcp-config"),
    *("--disable-slash-commands", "--no-session-persistence", "--safe-mode", "--include-partial-messages"),
)
# An inherited key would be billed in place of the subscription, and the others would change the ask unrecorded.
_NOT_INHERITED = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDECODE"),
    *("CLAUDE_CODE_MAX_OUTPUT_TOKENS", "CLAUDE_CODE_EFFORT_LEVEL", "MAX_THINKING_TOKENS"),
)
_PLAN_LIMIT = re.compile(r"(hit|reached) your .{0,20}limit|(hour|session|weekly) limit", re.IGNORECASE)
_OWN_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "DISABLE_AUTOUPDATER": "1",
}
# After a response that stops for one of these reasons the program asks again, in words that begin like this.
_ASKS_AGAIN = {"max_tokens": "Output token limit hit", "refusal": "Your response above was stopped"}
_VERSION_WAIT_S = 30

_SAFE_REQUEST = allow.fields(
    model=allow.asked_model,
    system=allow.text,
    prompt=allow.text,
    max_tokens=allow.count,
    effort=chat.WORD,
    schema=allow.prompt_structure,
)
_SAFE_BODY = allow.fields(
    type=allow.one_of("result"),
    subtype=allow.one_of("success", "error_max_turns", "error_during_execution", "error_max_structured_output_retries"),
    is_error=allow.flag,
    model=allow.served_model,
    result=allow.text,
    thinking=allow.text,
    stop_reason=SAFE_STOP_REASON,
    usage=SAFE_USAGE,
    **dict.fromkeys(("num_turns", "duration_ms", "duration_api_ms", "api_error_status"), allow.count),
)
_SAFE_HEADERS = allow.fields(
    **{"content-type": allow.content_type, "claude-code-version": allow.matching(r"\d{1,4}\.\d{1,4}\.\d{1,4}")}
)


class ClaudeCode(Api):
    safe = allow.SafeFields(_SAFE_REQUEST, _SAFE_BODY, _SAFE_HEADERS)
    route_settings = ("key_env", "command", "min_version")
    model_settings = ("reasoning_effort",)

    def check_model(self, model: Member) -> None:
        if isinstance(model.temperature, float):
            raise BadSetting("the `claude-code` api has no temperature. Remove it.", "temperature")

    def takes_temperature(self, route: Route, model: Member) -> bool:
        return False

    def private_words(self, attempt: Attempt, body: Json) -> list[str]:
        folder, kernel = string(body.get("cwd")), attempt.headers.get("kernel", "")
        release = kernel.partition(" ")[2]  # one with no suffix, such as 6.1.0, could be any version number
        return [folder if folder.startswith("/") else "", kernel, release if "-" in release else ""]

    def request(self, route: Route, model: Member, ask: Ask) -> Json:
        return without_unset(
            model=model.id,
            system=ask.system,
            prompt=_prompt(ask),
            max_tokens=ask.max_tokens,
            effort=model.reasoning_effort,
            schema=schema_for(model, ask),
        )

    @asynccontextmanager
    async def connect(self, route: Route, key: str | None) -> AsyncIterator[Send]:
        found = shutil.which(Path(route.command).expanduser())
        if found is None:
            raise RouteUnavailable(f"`{route.command}` was not found. Install Claude Code, or set `command`.")
        program, environment = str(Path(found).absolute()), _environment(key)
        version = await _version(program, environment, route.min_version)

        async def send(ask: Ask, request: Json) -> Attempt:
            arguments, stdin = _invocation(request)
            limit = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request["max_tokens"])} if "max_tokens" in request else {}
            # `--bare` keeps the folder, the kernel and the date out of the context, but ignores a login.
            command = [program, *arguments, *(["--bare"] if key else [])]
            attempt = await run_in_empty_folder(command, stdin, environment | limit, _is_fragment, _ends_the_ask)
            attempt.headers |= {"claude-code-version": version, "kernel": f"{platform.system()} {platform.release()}"}
            return attempt

        yield send

    def parse(self, body: str) -> Json:
        """The result event, with what the other events add to it: the model that answered, and its thinking.

        A response that was cut off or refused is the answer. Whatever the program got by asking again is not.
        """
        whole = loads(body)
        if isinstance(whole, dict) and FAILURE_FIELD in whole:
            return whole
        events = mappings([whole] if isinstance(whole, dict) else whole or list(map(loads, body.split("\n"))))
        result = next((event for event in reversed(events) if event.get("type") == "result"), {})
        end, stop = next(((at, stop) for at, event in enumerate(events) if (stop := _early_stop(event))), (None, ""))
        messages = [mapping(event.get("message")) for event in events[:end] if event.get("type") == "assistant"]
        blocks = [block for message in messages for block in mappings(message.get("content"))]
        others = len(events) - bool(result)
        if stop:
            usage = result.get("usage") or _streamed_usage(events)  # the result's is all that was spent
            result = {"type": "result", "result": text_of_blocks(blocks), "stop_reason": stop, "usage": usage}
        structured = result.get("structured_output")
        return result | without_unset(
            model=_answering_model(result, messages),
            thinking="".join(string(b.get("thinking")) for b in blocks if b.get("type") == "thinking") or None,
            result=_as_json(structured) if isinstance(structured, dict) else None,
            cwd=next((event["cwd"] for event in events if "cwd" in event), None),
            other_events=others or None,
        )

    def failure(self, attempt: Attempt, body: Json) -> str | None:
        if body.get("type") != "result":
            rejected = re.search(r"unknown option|invalid|required|log ?in", attempt.headers.get("stderr", ""), re.I)
            return "tool" if rejected else "unreadable"
        # `subtype` says "success" even when the call failed.
        if body.get("is_error") is not True and isinstance(body.get("result"), str):
            return None
        words = self.explanation(attempt, body)
        if body.get("stop_reason") == "refusal":
            return "moderation"
        if "output token maximum" in words:
            return "cut_off"
        if _PLAN_LIMIT.search(words):
            return "no_credit"
        stated = re.search(r"API Error: ([45]\d\d)\b", words)
        return category(count(body.get("api_error_status")) or (int(stated[1]) if stated else 0), words)

    def explanation(self, attempt: Attempt, body: Json) -> str:
        errors = body.get("errors")
        parts = [body.get("result"), *(errors if isinstance(errors, list) else ())]
        return " ".join(map(string, parts)).strip()[:4000] or attempt.headers.get("stderr", "")

    def reply(self, body: Json) -> Reading:
        return read_message(body, string(body.get("result")), string(body.get("model")))


def _streamed(event: Json) -> Json:
    """The event of Anthropic's stream that one of the program's events passes on, if any."""
    return mapping(event.get("event")) if event.get("type") == "stream_event" else {}


def _early_stop(event: Json) -> str:
    """`max_tokens` or `refusal`, if this event shows that a response stopped for that reason."""
    if (stop := string(mapping(_streamed(event).get("delta")).get("stop_reason"))) in _ASKS_AGAIN:
        return stop
    if event.get("subtype") == "model_refusal_fallback":
        return "refusal"
    said = text_of_blocks(mapping(event.get("message")).get("content")) if event.get("type") == "user" else ""
    return next((stop for stop, opening in _ASKS_AGAIN.items() if said.startswith(opening)), "")


def _streamed_usage(events: list[Json]) -> Json:
    """A response's start counts its input, and its end its output."""
    usage: Json = {}
    for streamed in map(_streamed, events):
        counts = mapping(mapping(streamed.get("message")).get("usage") or streamed.get("usage"))
        usage |= without_unset(**counts)
    return usage


def _event(line: bytes) -> Json:
    return mapping(loads(line.decode(errors="replace")))


def _is_fragment(line: bytes) -> bool:
    """A few tokens of a block, which a later event repeats whole."""
    return _streamed(_event(line)).get("type") == "content_block_delta"


def _ends_the_ask(line: bytes) -> bool:
    return bool(_early_stop(_event(line)))


def _as_json(value: Json) -> str | None:
    try:
        return msgspec.json.encode(value).decode()
    except (UnicodeError, RecursionError):
        return None


def _answering_model(result: Json, messages: list[Json]) -> str | None:
    named = [name for message in messages if (name := string(message.get("model"))) not in ("", "<synthetic>")]
    if named:
        return named[-1]
    # `modelUsage` also lists side calls to other models; `usage` counts only the one that answered.
    written = count(mapping(result.get("usage")).get("output_tokens"))
    used = {name: count(mapping(use).get("outputTokens")) for name, use in mapping(result.get("modelUsage")).items()}
    return max(used, key=lambda name: (used[name] == written, used[name] or 0), default=None)


def _prompt(ask: Ask) -> str:
    """The tool takes one message, so a conversation goes as a transcript."""
    if len(ask.messages) == 1:
        return ask.messages[0].content
    return "\n\n".join(f"{message.role.title()}: {message.content}" for message in ask.messages)


def _invocation(request: Json) -> tuple[list[str], bytes]:
    """The arguments and the standard input. The default system prompt, which describes this machine, is replaced."""
    arguments = [*_FRESH_ASK, "--model", request["model"], "--system-prompt", request.get("system", "")]
    if "effort" in request:
        arguments += ["--effort", request["effort"]]
    if "schema" in request:  # structured output takes a turn of its own
        arguments += ["--max-turns", "2", "--json-schema", msgspec.json.encode(request["schema"]).decode()]
    else:
        arguments += ["--max-turns", "1"]
    if not request["prompt"].lstrip().startswith("/"):
        return arguments, request["prompt"].encode()
    # As plain text, this prompt would be read as a command.
    message = {"type": "user", "client_composed": True, "message": {"role": "user", "content": request["prompt"]}}
    return [*arguments, "--input-format", "stream-json"], msgspec.json.encode(message) + b"\n"


def _environment(key: str | None) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    return inherited | _OWN_ENVIRONMENT | ({"ANTHROPIC_API_KEY": key} if key else {})


async def _version(program: str, environment: dict[str, str], least: str) -> str:
    try:
        async with asyncio.timeout(_VERSION_WAIT_S):
            printed = (await run_in_empty_folder([program, "--version"], b"", environment)).body
    except TimeoutError:
        printed = ""
    found = re.search(r"[0-9]+\.[0-9]+\.[0-9]+", printed)
    if found is None:
        raise RouteUnavailable(f"`{program} --version` gave no version. Check that it is Claude Code.")
    if [*map(int, found[0].split("."))] < [*map(int, least.split("."))]:
        raise RouteUnavailable(f"Claude Code {found[0]} is older than the route's minimum, {least}. Update it.")
    return found[0]


API = ClaudeCode()
