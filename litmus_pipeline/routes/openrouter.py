"""OpenRouter: OpenAI's protocol, with a choice of hosts and a bill in each reply."""

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.types import Ask, Json
from litmus_pipeline.routes.openai import OpenAi
from litmus_pipeline.routes.requests import given


class OpenRouter(OpenAi):
    default_url = "https://openrouter.ai/api/v1"

    def settings(self, route: Route, model: Member, ask: Ask) -> Json:
        # A pinned host that lacks a parameter must say so; by default it is dropped in silence.
        pinned = {"only": model.hosts, "allow_fallbacks": False, "require_parameters": True} if model.hosts else None
        return {"max_tokens": ask.max_tokens, "reasoning": given(effort=model.reasoning_effort), "provider": pinned}


API = OpenRouter()
