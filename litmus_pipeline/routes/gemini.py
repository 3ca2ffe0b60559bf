"""Google's Gemini API."""

import math
import re
from urllib.parse import quote

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.pictures import marker, media_type
from litmus_pipeline.record.types import Ask, Json, Message
from litmus_pipeline.redaction import allow
from litmus_pipeline.routes import chat_fields as chat
from litmus_pipeline.routes.base import Reading
from litmus_pipeline.routes.batching.base import BatchApi
from litmus_pipeline.routes.batching.gemini import GeminiBatches
from litmus_pipeline.routes.bodies import count, first, mapping, mappings, string, trimmed
from litmus_pipeline.routes.hosted import HostedApi
from litmus_pipeline.routes.requests import merged, schema_for, without_unset

CUT_OFF = ("MAX_TOKENS", "CONTINUATION")
BLOCKED = (
    *("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "SPII", "BLOCKLIST", "LANGUAGE", "IMAGE_SAFETY", "OTHER"),
    *("ESCALATION", "MODEL_ARMOR", "JAILBREAK"),
)
_ROLES = {"user": "user", "assistant": "model"}

_SAFE_PART = allow.fields(
    text=allow.text, inlineData=allow.fields(mimeType=allow.matching(r"image/\w+"), data=allow.text)
)
_SAFE_CONTENT = allow.fields(role=allow.one_of("user", "model"), parts=allow.list_of(_SAFE_PART))
_SAFE_REQUEST = allow.fields(
    model=allow.asked_model,
    serviceTier=chat.WORD,
    systemInstruction=_SAFE_CONTENT,
    contents=allow.list_of(_SAFE_CONTENT),
    safetySettings=allow.list_of(allow.fields(category=allow.matching(r"HARM_CATEGORY_[A-Z_]+"), threshold=chat.WORD)),
    generationConfig=allow.fields(
        **dict.fromkeys(("temperature", "maxOutputTokens", "topP", "topK", "seed"), allow.number),
        **dict.fromkeys(("presencePenalty", "frequencyPenalty"), allow.number),
        stopSequences=chat.STOP_SEQUENCES,
        thinkingConfig=allow.fields(thinkingLevel=chat.WORD, thinkingBudget=allow.number, includeThoughts=allow.flag),
        responseMimeType=allow.one_of("application/json", "text/plain"),
        responseJsonSchema=allow.prompt_structure,
    ),
)
_SAFE_BODY = allow.fields(
    modelVersion=allow.served_model,
    candidates=allow.list_of(
        allow.fields(
            index=allow.count,
            finishReason=allow.one_of("STOP", *CUT_OFF, *BLOCKED),
            content=allow.fields(
                role=chat.ROLE, parts=allow.list_of(allow.fields(text=allow.text, thought=allow.flag))
            ),
        )
    ),
    promptFeedback=allow.fields(blockReason=allow.one_of(*BLOCKED)),
    usageMetadata=allow.counts(
        *("promptTokenCount", "toolUsePromptTokenCount", "cachedContentTokenCount"),
        *("candidatesTokenCount", "thoughtsTokenCount", "totalTokenCount"),
    ),
)


class Gemini(HostedApi):
    safe = allow.SafeFields(_SAFE_REQUEST, _SAFE_BODY)
    key_env = "GEMINI_API_KEY"
    default_url = "https://generativelanguage.googleapis.com"
    route_settings = (*HostedApi.route_settings, "flex")
    sends_pictures = True

    def why_no_search(self, model: Member) -> str:
        return (
            "Google's terms forbid analysing or publishing the results of its search. "
            "Ask this model over `openrouter`, where Litmus uses another search engine."
        )

    def may_batch(self, route: Route) -> bool:
        return True

    def batches(self, route: Route, key: str | None) -> BatchApi:
        return GeminiBatches(_versioned(self.base(route)), self.checked_headers(route, key))

    def tier_headers(self, route: Route) -> dict[str, str]:
        """The server keeps a flex call in its queue only for as long as it is told that the caller will wait."""
        return {"x-server-timeout": str(math.ceil(route.deadline_s))} if route.flex else {}

    def url(self, base: str, request: Json) -> str:
        return f"{_versioned(base)}/{quote(request['model'])}:generateContent"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def request(self, route: Route, model: Member, ask: Ask) -> Json:
        schema = schema_for(model, ask)
        body = without_unset(
            model=f"models/{model.id.removeprefix('models/')}",
            systemInstruction=None if ask.system is None else {"parts": [{"text": ask.system}]},
            contents=[{"role": _ROLES[turn.role], "parts": _parts(turn)} for turn in ask.messages],
            serviceTier="flex" if route.flex else None,
            generationConfig=without_unset(
                temperature=ask.temperature,
                maxOutputTokens=ask.max_tokens,
                thinkingConfig=without_unset(thinkingLevel=model.reasoning_effort),
                responseMimeType="application/json" if schema else None,
                responseJsonSchema=schema,
            ),
        )
        return merged(body, model.extra)

    def failure_in_reply(self, body: Json) -> str | None:
        if mappings(body.get("candidates")):
            finish = string(first(body["candidates"]).get("finishReason"))
            if finish in ("", "STOP", *CUT_OFF, *BLOCKED):
                return None
            return "account" if finish == "PUP_LIMITED_DISABLED" else "provider"
        return "moderation" if mapping(body.get("promptFeedback")).get("blockReason") else "unreadable"

    def reply(self, body: Json) -> Reading:
        candidate, usage = first(body.get("candidates")), mapping(body.get("usageMetadata"))
        parts = mappings(mapping(candidate.get("content")).get("parts"))
        prompt, thoughts = count(usage.get("promptTokenCount")), count(usage.get("thoughtsTokenCount"))
        written = count(usage.get("candidatesTokenCount"))
        return Reading(
            verdict="reply",
            text=trimmed("".join(string(part.get("text")) for part in parts if part.get("thought") is not True)),
            truncated=candidate.get("finishReason") in CUT_OFF,
            refused=candidate.get("finishReason") in BLOCKED,
            served_model=string(body.get("modelVersion")) or None,
            input_tokens=None if prompt is None else prompt + (count(usage.get("toolUsePromptTokenCount")) or 0),
            cached_tokens=count(usage.get("cachedContentTokenCount")),
            # A count of zero is left out, so it is unknown only when nothing was counted.
            output_tokens=None if prompt is None and written is None else (written or 0) + (thoughts or 0),
            reasoning_tokens=thoughts,
        )


def _parts(message: Message) -> list[Json]:
    pictures = [{"inlineData": {"mimeType": media_type(each), "data": marker(each)}} for each in message.pictures]
    return [*pictures, {"text": message.content}]


def _versioned(base: str) -> str:
    return base if re.search(r"/v1\w*$", base) else f"{base}/v1beta"


API = Gemini()
