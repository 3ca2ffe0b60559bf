"""Replies that were made elsewhere and imported."""

from contextlib import AbstractAsyncContextManager

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.redaction import allow
from litmus_pipeline.routes import chat_fields as chat
from litmus_pipeline.routes.api import OPTIONAL_MODEL_SETTINGS, Api
from litmus_pipeline.routes.base import Reading, RouteUnavailable, Send
from litmus_pipeline.routes.bodies import count, dollars, mappings, string, trimmed
from litmus_pipeline.routes.citations import citations_in

_SAFE_BODY = allow.counts(
    "input_tokens",
    "output_tokens",
    "reasoning_tokens",
    text=allow.text,
    served_model=allow.served_model,
    host=allow.text,
    cost_usd=allow.cost,
    truncated=allow.flag,
    refused=allow.flag,
    simulated=allow.flag,
    citations=allow.citations(chat.CITATION),
)


class Recorded(Api):
    safe = allow.SafeFields(allow.fields(**chat.REQUEST), _SAFE_BODY)
    model_settings = OPTIONAL_MODEL_SETTINGS  # all of them, so that moving a model here changes nothing but its route

    def takes_pictures(self, route: Route, model: Member) -> bool:
        return True

    def why_no_search(self, model: Member) -> str:
        return ""

    def request(self, route: Route, model: Member, ask: Ask) -> Json:
        return {}

    def connect(self, route: Route, key: str | None) -> AbstractAsyncContextManager[Send]:
        raise RouteUnavailable("a recorded route is never called. Bring its replies in with `litmus import`.")

    def failure(self, attempt: Attempt, body: Json) -> str | None:
        if body.get("error"):
            return "imported"
        return None if isinstance(body.get("text"), str) else "unreadable"

    def reply(self, body: Json) -> Reading:
        return Reading(
            verdict="reply",
            text=trimmed(string(body.get("text"))),
            truncated=body.get("truncated") is True,
            refused=body.get("refused") is True,
            served_model=string(body.get("served_model")) or None,
            host=string(body.get("host")) or None,
            input_tokens=count(body.get("input_tokens")),
            output_tokens=count(body.get("output_tokens")),
            reasoning_tokens=count(body.get("reasoning_tokens")),
            billed_usd=dollars(body.get("cost_usd")),
            citations=citations_in(mappings(body.get("citations"))),
        )


API = Recorded()
