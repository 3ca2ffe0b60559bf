"""OpenRouter: OpenAI's protocol, with a choice of hosts and a bill in each reply."""

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.record.types import Ask, Json
from litmus_pipeline.routes.batching.base import BatchApi
from litmus_pipeline.routes.batching.openrouter import ROUTING, OpenRouterBatches
from litmus_pipeline.routes.bodies import mapping
from litmus_pipeline.routes.hosted import HostedApi
from litmus_pipeline.routes.known_models import is_openai_reasoner
from litmus_pipeline.routes.openai import OpenAi
from litmus_pipeline.routes.requests import without_unset

# OpenRouter's default is the maker's own engine. Google's terms forbid this use of theirs, and most ignore `max_uses`.
_SEARCH = {"engine": "exa", "max_results": 5, "max_characters": 4000}


class OpenRouter(OpenAi):
    key_env = "OPENROUTER_API_KEY"
    default_url = "https://openrouter.ai/api/v1"
    route_settings = (*HostedApi.route_settings, "flex")
    model_settings = (*HostedApi.model_settings, "hosts")

    def bills(self, route: Route) -> bool:
        return True

    def may_batch(self, route: Route) -> bool:
        return True

    def why_no_search(self, model: Member) -> str:
        if ":online" in model.id or "plugins" in model.extra:
            return "`:online` and `plugins` can search without a bound, and with Google's engine. Remove that."
        return ""

    def check_batched(self, model: Member) -> None:
        if other := sorted(mapping(model.extra.get("provider")).keys() - set(ROUTING)):
            fix = "Choose hosts with `hosts`, or move the model to a route without `batch`."
            raise BadSetting(f"OpenRouter's batches do not take `provider.{other[0]}`. {fix}", "extra", "provider")

    def batches(self, route: Route, key: str | None) -> BatchApi:
        headers = self.checked_headers(route, key)
        return OpenRouterBatches(self.base(route), headers, lambda batch: self.reply(batch).billed_usd)

    def catalogue_base(self, route: Route) -> str:
        return self.base(route)

    def takes_temperature(self, route: Route, model: Member) -> bool:
        """OpenRouter passes none to a reasoning model of OpenAI's, whatever its effort."""
        return super().takes_temperature(route, model) and not is_openai_reasoner(model.id)

    def settings(self, route: Route, model: Member, ask: Ask) -> Json:
        routing: Json = {"only": model.hosts, "allow_fallbacks": False} if model.hosts else {}
        # By default a host that lacks a parameter drops it in silence, and the site would state it as applied.
        if model.hosts or ask.temperature is not None:
            routing["require_parameters"] = True
        search = {"type": "openrouter:web_search", "parameters": {**_SEARCH, "max_uses": ask.searches}}
        return {
            "max_tokens": ask.max_tokens,
            "reasoning": without_unset(effort=model.reasoning_effort),
            "provider": routing,
            "tools": [search] if ask.searches else None,
        }


API = OpenRouter()
