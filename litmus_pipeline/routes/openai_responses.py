"""OpenAI's Responses API, which has web search and some models that take no chat calls."""

from collections.abc import Collection

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.redaction import allow
from litmus_pipeline.routes import chat_fields as chat
from litmus_pipeline.routes.base import USD_PER_SEARCH, Reading
from litmus_pipeline.routes.batching.base import BatchApi
from litmus_pipeline.routes.batching.openai import OpenAiBatches
from litmus_pipeline.routes.bodies import count, mapping, mappings, string, trimmed
from litmus_pipeline.routes.citations import citations_in
from litmus_pipeline.routes.hosted import HostedApi
from litmus_pipeline.routes.known_models import is_openai_reasoner
from litmus_pipeline.routes.openai import CACHE_SURCHARGE, OpenAi, billed_usd, json_schema_format
from litmus_pipeline.routes.requests import data_url, merged, schema_for, turns, without_unset

_CUT_OFF = ("max_output_tokens", "max_messages", "reasoning_deadline_exceeded")
_BLOCKED = "content_filter"
_USD_PER_OLDER_SEARCH = 0.025  # on models that do not reason

_SAFE_PART = allow.fields(type=chat.WORD, text=allow.text, image_url=allow.text, detail=chat.WORD)
_SAFE_REQUEST = allow.fields(
    model=allow.asked_model,
    instructions=allow.text,
    input=chat.messages(_SAFE_PART),
    **dict.fromkeys(("temperature", "top_p", "max_output_tokens", "max_tool_calls"), allow.number),
    **dict.fromkeys(("service_tier", "truncation"), chat.WORD),
    store=allow.flag,
    tools=chat.TOOLS,
    reasoning=allow.fields(effort=chat.WORD, summary=chat.WORD),
    text=allow.fields(
        verbosity=chat.WORD,
        format=allow.fields(type=chat.WORD, name=chat.WORD, strict=allow.flag, schema=allow.prompt_structure),
    ),
)
_SAFE_TEXT = allow.fields(
    type=chat.WORD, text=allow.text, refusal=allow.text, annotations=allow.citations(chat.CITATION)
)
_SAFE_ITEMS = {
    "message": allow.fields(type=chat.WORD, role=chat.ROLE, phase=chat.WORD, content=allow.list_of(_SAFE_TEXT)),
    "reasoning": allow.fields(type=chat.WORD, summary=allow.list_of(_SAFE_TEXT)),
    "web_search_call": allow.fields(type=chat.WORD, action=allow.fields(type=chat.WORD)),
}
_SAFE_BODY = allow.fields(
    object=allow.one_of("response"),
    model=allow.served_model,
    status=allow.one_of("completed", "incomplete", "failed", "cancelled"),
    incomplete_details=allow.fields(reason=allow.one_of(*_CUT_OFF, _BLOCKED)),
    output=allow.list_of(allow.by_type(_SAFE_ITEMS)),
    tool_usage=allow.fields(web_search=allow.counts("num_requests")),
    usage=allow.counts(
        *("input_tokens", "output_tokens", "total_tokens"),
        input_tokens_details=allow.counts("cached_tokens", "cache_write_tokens"),
        output_tokens_details=allow.counts("reasoning_tokens"),
        cost=allow.cost,
    ),
)


class OpenAiResponses(OpenAi):
    safe = allow.SafeFields(_SAFE_REQUEST, _SAFE_BODY)
    route_settings: Collection[str] = (*HostedApi.route_settings, "flex")

    def why_no_search(self, model: Member) -> str:
        return ""

    def batches(self, route: Route, key: str | None) -> BatchApi:
        return ResponsesBatches(self.base(route), self.checked_headers(route, key))

    def cut_the_prompt(self, ask: Ask, attempt: Attempt) -> bool:
        return False

    def url(self, base: str, request: Json) -> str:
        return f"{base}/responses"

    def request(self, route: Route, model: Member, ask: Ask) -> Json:
        schema = schema_for(model, ask)
        body = without_unset(
            model=model.id,
            instructions=ask.system,
            input=turns(ask, _picture_part, "input_text"),
            temperature=ask.temperature,
            max_output_tokens=ask.max_tokens,
            reasoning=without_unset(effort=model.reasoning_effort),
            text={"format": {"type": "json_schema", **json_schema_format(schema)}} if schema else None,
            tools=[{"type": "web_search"}] if ask.searches else None,
            max_tool_calls=ask.searches or None,
            service_tier="flex" if route.flex else None,
            store=False,  # or OpenAI keeps the reply
        )
        return merged(body, model.extra)

    def failure_in_reply(self, body: Json) -> str | None:
        if not isinstance(body.get("output"), list):
            return "unreadable"
        return (
            None if body.get("status") == "completed" or _why_incomplete(body) in (*_CUT_OFF, _BLOCKED) else "provider"
        )

    def reply(self, body: Json) -> Reading:
        usage, model = mapping(body.get("usage")), string(body.get("model"))
        details = mapping(usage.get("input_tokens_details"))
        # What a model says on the way to its answer, such as that it will search, is no part of that answer.
        messages = [each for each in _items(body, "message") if each.get("phase") != "commentary"]
        parts = [part for message in messages for part in mappings(message.get("content"))]
        texts = ("".join(string(part.get("text")) for part in mappings(each.get("content"))) for each in messages)
        searches = _searches(body)
        return Reading(
            verdict="reply",
            text=trimmed("\n\n".join(texts)),
            truncated=_why_incomplete(body) in _CUT_OFF,
            refused=_why_incomplete(body) == _BLOCKED or any(part.get("type") == "refusal" for part in parts),
            served_model=model or None,
            input_tokens=count(usage.get("input_tokens")),
            cached_tokens=count(details.get("cached_tokens")),
            surcharge_tokens=(count(details.get("cache_write_tokens")) or 0) * CACHE_SURCHARGE,
            output_tokens=count(usage.get("output_tokens")),
            reasoning_tokens=count(mapping(usage.get("output_tokens_details")).get("reasoning_tokens")),
            searches=searches,
            fees_usd=searches * (USD_PER_SEARCH if is_openai_reasoner(model) else _USD_PER_OLDER_SEARCH),
            billed_usd=billed_usd(usage),
            citations=citations_in(each for part in parts for each in mappings(part.get("annotations"))),
        )


class ResponsesBatches(OpenAiBatches):
    endpoint = "/v1/responses"


def _picture_part(picture: str) -> Json:
    return {"type": "input_image", "image_url": data_url(picture), "detail": "auto"}


def _items(body: Json, kind: str) -> list[Json]:
    return [item for item in mappings(body.get("output")) if item.get("type") == kind]


def _why_incomplete(body: Json) -> str:
    return string(mapping(body.get("incomplete_details")).get("reason"))


def _searches(body: Json) -> int:
    stated = count(mapping(mapping(body.get("tool_usage")).get("web_search")).get("num_requests"))
    return len(_items(body, "web_search_call")) if stated is None else stated


API = OpenAiResponses()
