"""Anthropic's Messages API."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import groupby

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.pictures import marker, media_type
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.redaction import allow
from litmus_pipeline.routes import chat_fields as chat
from litmus_pipeline.routes.base import USD_PER_SEARCH, Reading, Send
from litmus_pipeline.routes.batching.anthropic import AnthropicBatches
from litmus_pipeline.routes.batching.base import BatchApi
from litmus_pipeline.routes.bodies import count, mapping, mappings, string, text_of_blocks, trimmed
from litmus_pipeline.routes.citations import citations_in
from litmus_pipeline.routes.hosted import HostedApi
from litmus_pipeline.routes.requests import merged, schema_for, turns, without_unset

VERSION = "2023-06-01"  # the later one has no temperature
DEFAULT_MAX_TOKENS = 16_000  # this API demands a limit, and thinking counts against it
# What a token that is written to the cache costs on top of the input price, as a share of that price.
_CACHE_SURCHARGE = 0.25
_HOUR_CACHE_SURCHARGE = 1.0
PAUSED_FIELD = "litmus_paused"
"""In an attempt's body: the whole response that came first, if the model paused and was asked to go on."""

_STOPS = (
    *("end_turn", "stop_sequence", "max_tokens", "model_context_window_exceeded", "refusal", "tool_use"),
    *("pause_turn", "schema_enforcement_failed"),
)
_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
SAFE_STOP_REASON = allow.one_of(*_STOPS)
SAFE_USAGE = allow.counts(
    *_COUNTS,
    cache_creation=allow.counts("ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"),
    output_tokens_details=allow.counts("thinking_tokens"),
    server_tool_use=allow.counts("web_search_requests"),
    iterations=allow.list_of(allow.counts(*_COUNTS)),
)
_SAFE_REQUEST = allow.fields(
    **chat.REQUEST,
    stop_sequences=chat.STOP_SEQUENCES,
    thinking=chat.THINKING,
    output_config=allow.fields(effort=chat.WORD, format=allow.fields(type=chat.WORD, schema=allow.prompt_structure)),
)
_SAFE_MESSAGE: dict[str, allow.Rule] = {
    "type": allow.one_of("message", "error"),
    "model": allow.served_model,
    "role": chat.ROLE,
    "content": chat.BLOCKS,
    "stop_reason": SAFE_STOP_REASON,
    "usage": SAFE_USAGE,
}
_SAFE_BODY = allow.fields(**_SAFE_MESSAGE, **{PAUSED_FIELD: allow.fields(**_SAFE_MESSAGE)})


class Anthropic(HostedApi):
    safe = allow.SafeFields(_SAFE_REQUEST, _SAFE_BODY)
    key_env = "ANTHROPIC_API_KEY"
    default_url = "https://api.anthropic.com"
    sends_pictures = True

    def why_no_search(self, model: Member) -> str:
        return ""

    def may_batch(self, route: Route) -> bool:
        return True

    def batches(self, route: Route, key: str | None) -> BatchApi:
        return AnthropicBatches(self.base(route).removesuffix("/v1"), self.checked_headers(route, key))

    def url(self, base: str, request: Json) -> str:
        return f"{base.removesuffix('/v1')}/v1/messages"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": VERSION, **({"x-api-key": key} if key else {})}

    def request(self, route: Route, model: Member, ask: Ask) -> Json:
        schema = schema_for(model, ask)
        output_format = {"type": "json_schema", "schema": schema} if schema else None
        search = {"type": "web_search_20250305", "name": "web_search", "max_uses": ask.searches}
        body = without_unset(
            model=model.id,
            system=ask.system,
            messages=turns(ask, _picture_part),
            tools=[search] if ask.searches else None,
            max_tokens=ask.max_tokens or DEFAULT_MAX_TOKENS,
            temperature=ask.temperature,
            output_config=without_unset(effort=model.reasoning_effort, format=output_format),
        )
        return merged(body, model.extra)

    @asynccontextmanager
    async def connect(self, route: Route, key: str | None) -> AsyncIterator[Send]:
        async with super().connect(route, key) as post:

            async def send(ask: Ask, request: Json) -> Attempt:
                attempt = await post(ask, request)
                if not ask.searches or (paused := self.parse(attempt.body)).get("stop_reason") != "pause_turn":
                    return attempt
                # `max_uses` counts anew in each request, so the model must now answer from what it has found.
                messages = [*request["messages"], {"role": "assistant", "content": paused.get("content")}]
                attempt = await post(ask, request | {"messages": messages, "tool_choice": {"type": "none"}})
                attempt.body = json.dumps(self.parse(attempt.body) | {PAUSED_FIELD: paused})
                return attempt

            yield send

    def failure_in_reply(self, body: Json) -> str | None:
        if (stop := string(body.get("stop_reason"))) and stop not in _STOPS:
            return "provider"
        return None if isinstance(body.get("content"), list) or stop == "refusal" else "unreadable"

    def reply(self, body: Json) -> Reading:
        paused = mapping(body.get(PAUSED_FIELD))
        blocks = [*mappings(paused.get("content")), *mappings(body.get("content"))]
        message = body | {"usage": _sum(mapping(paused.get("usage")), mapping(body.get("usage")))} if paused else body
        reading = read_message(message, _text(blocks), string(body.get("model")))
        texts = (block for block in blocks if block.get("type") == "text")
        reading.citations = citations_in(each for block in texts for each in mappings(block.get("citations")))
        return reading


def _picture_part(picture: str) -> Json:
    return {"type": "image", "source": {"type": "base64", "media_type": media_type(picture), "data": marker(picture)}}


def _text(blocks: list[Json]) -> str:
    """Each citation splits a sentence into blocks, which are joined as they are. A search starts a new paragraph."""
    runs = groupby(blocks, key=lambda block: block.get("type") == "server_tool_use")
    return "\n\n".join(text for _, run in runs if (text := text_of_blocks(list(run))))


def _sum(one: Json, other: Json) -> Json:
    """Two responses' `usage` as one."""
    total: Json = {name: (_total(one, name) or 0) + (_total(other, name) or 0) for name in _COUNTS}
    for group in ("cache_creation", "output_tokens_details", "server_tool_use"):
        parts = mapping(one.get(group)), mapping(other.get(group))
        total[group] = {name: sum(count(part.get(name)) or 0 for part in parts) for name in parts[0] | parts[1]}
    return total


def read_message(message: Json, text: str, model: str) -> Reading:
    """A reply with Anthropic's `stop_reason` and `usage`."""
    stop, usage = message.get("stop_reason"), mapping(message.get("usage"))
    fresh, cached, written, output = (_total(usage, name) for name in _COUNTS)
    searches = count(mapping(usage.get("server_tool_use")).get("web_search_requests")) or 0
    for_an_hour = min(count(mapping(usage.get("cache_creation")).get("ephemeral_1h_input_tokens")) or 0, written or 0)
    return Reading(
        verdict="reply",
        text=None if stop in ("refusal", "schema_enforcement_failed") else trimmed(text),
        truncated=stop in ("max_tokens", "model_context_window_exceeded", "pause_turn"),
        refused=stop == "refusal",
        served_model=model or None,
        input_tokens=None if fresh is None else fresh + (cached or 0) + (written or 0),
        cached_tokens=cached,
        surcharge_tokens=((written or 0) - for_an_hour) * _CACHE_SURCHARGE + for_an_hour * _HOUR_CACHE_SURCHARGE,
        fees_usd=searches * USD_PER_SEARCH,
        searches=searches,
        output_tokens=output,
        reasoning_tokens=count(mapping(usage.get("output_tokens_details")).get("thinking_tokens")),
    )


def _total(usage: Json, name: str) -> int | None:
    """`iterations` lists every step that is billed, while the top-level count leaves some out, such as a compaction."""
    stated = count(usage.get(name))
    steps = sum(count(step.get(name)) or 0 for step in mappings(usage.get("iterations")))
    return steps if steps > (stated or 0) else stated


API = Anthropic()
