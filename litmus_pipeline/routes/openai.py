"""OpenAI's chat completions, and the many servers that speak them."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.routes.base import USD_PER_SEARCH, Reading
from litmus_pipeline.routes.batching.base import BatchApi
from litmus_pipeline.routes.batching.openai import OpenAiBatches
from litmus_pipeline.routes.bodies import count, dollars, first, mapping, mappings, string, text_of_blocks, trimmed
from litmus_pipeline.routes.citations import citations_in
from litmus_pipeline.routes.hosted import HostedApi
from litmus_pipeline.routes.known_models import is_openai_reasoner
from litmus_pipeline.routes.openai_fields import BLOCKED, CUT_OFF, FINISHES, SAFE
from litmus_pipeline.routes.requests import merged, requires_all, schema_for, turns, without_unset

_TICKS_PER_USD = 10**10
CACHE_SURCHARGE = 0.25  # what a token that is written to the cache costs on top of the input price, as a share of it
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Chinese characters
# A word, or two characters of a script without spaces. Tokenizers need at least about one token for each.
_TOKEN_OR_MORE = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W{_UNSPACED}][^\s{_UNSPACED}]{{0,11}}")
_LEAST_TOKENS_EACH = 0.75
_AZURE = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")
# These take OpenAI's calls, but have no batches or a protocol of their own for them.
_OTHER_BATCHES = (
    *("api.deepseek.com", "openrouter.ai", "api.x.ai", "api.mistral.ai", "api.anthropic.com"),
    "generativelanguage.googleapis.com",
)


class OpenAi(HostedApi):
    safe = SAFE
    key_env: str | None = "OPENAI_API_KEY"
    default_url = "https://api.openai.com/v1"
    sends_pictures = True
    route_settings: Collection[str] = (*HostedApi.route_settings, "limit_field", "flex")

    def base(self, route: Route) -> str:
        """Azure's portal shows a resource's address without the path under which it speaks this protocol."""
        parts = urlsplit(base := super().base(route))
        if (parts.hostname or "").endswith(_AZURE):
            return parts._replace(path="/openai/v1").geturl()
        return base

    def takes_temperature(self, route: Route, model: Member) -> bool:
        if self.host(route) == "api.deepseek.com":  # it ignores one while it thinks, which is the default
            return model.id == "deepseek-chat" or mapping(model.extra.get("thinking")).get("type") == "disabled"
        return super().takes_temperature(route, model)

    def why_no_search(self, model: Member) -> str:
        return "chat calls have no web search. For OpenAI's models, use a route with `api: openai-responses`."

    def bills(self, route: Route) -> bool:
        return self.host(route) in ("openrouter.ai", "api.x.ai")

    def may_bill(self, route: Route) -> bool:
        """OpenAI and Azure never state a cost. A compatible server may, and only a reply can show it."""
        return not self.host(route).endswith((".openai.com", *_AZURE))

    def may_batch(self, route: Route) -> bool:
        return self.host(route) not in _OTHER_BATCHES

    def batches(self, route: Route, key: str | None) -> BatchApi:
        return OpenAiBatches(self.base(route), self.checked_headers(route, key))

    def discounts_flex(self, route: Route) -> bool:
        return self.host(route) != "api.groq.com"

    def served_flex(self, attempt: Attempt) -> bool:
        """Only a response that says so was: a server that has no such tier ignores the field. Groq's is full price."""
        body = self.parse(attempt.body)
        return body.get("service_tier") == "flex" and "x_groq" not in body

    def cut_the_prompt(self, ask: Ask, attempt: Attempt) -> bool:
        """Ollama cuts a prompt that overflows its context to about half of that, and says so only by its count."""
        if "fp_ollama" not in attempt.body or not (counted := self.read(attempt).input_tokens):
            return False
        text = " ".join([ask.system or "", *(message.content for message in ask.messages)])
        return counted < _LEAST_TOKENS_EACH * len(_TOKEN_OR_MORE.findall(text))

    def state_cost(self, copy: Json, usd: float | None) -> None:
        """One figure in dollars stands for the provider's own, whose parts show how the account is billed."""
        usage = copy.get("usage") or {}
        usage.pop("cost", None)
        if usd is not None:
            usage["cost"] = usd
            copy["usage"] = usage

    def url(self, base: str, request: Json) -> str:
        return f"{base}/chat/completions"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def request(self, route: Route, model: Member, ask: Ask) -> Json:
        schema = schema_for(model, ask)
        system = [] if ask.system is None else [{"role": "system", "content": ask.system}]
        body = without_unset(
            model=model.id,
            messages=system + turns(ask),
            temperature=ask.temperature,
            response_format={"type": "json_schema", "json_schema": json_schema_format(schema)} if schema else None,
            service_tier="flex" if route.flex else None,
            **self.settings(route, model, ask),
        )
        return merged(body, model.extra)

    def settings(self, route: Route, model: Member, ask: Ask) -> Json:
        """The fields on whose names servers differ."""
        # OpenAI's reasoning models reject the old name, and Ollama silently ignores the new one.
        own = self.host(route).endswith((".openai.com", ".azure.com")) or is_openai_reasoner(model.id)
        limit_field = route.limit_field or ("max_completion_tokens" if own else "max_tokens")
        return {limit_field: ask.max_tokens, "reasoning_effort": model.reasoning_effort}

    def failure_in_reply(self, body: Json) -> str | None:
        choice = first(body.get("choices"))
        if finish := string(choice.get("finish_reason")).lower():
            # Text beside any other reason, such as `network_error`, may be only the start of an answer.
            return None if finish in FINISHES else "provider"
        # With no reason to finish, only an answer or a refusal shows that the model ran at all.
        message = mapping(choice.get("message"))
        return None if _content(message) or string(message.get("refusal")) else "unreadable"

    def reply(self, body: Json) -> Reading:
        choice = first(body.get("choices"))
        message, finish = mapping(choice.get("message")), string(choice.get("finish_reason")).lower()
        usage = mapping(body.get("usage"))
        details = mapping(usage.get("prompt_tokens_details"))
        cached = (details.get("cached_tokens"), usage.get("prompt_cache_hit_tokens"), usage.get("num_cached_tokens"))
        reasoning = count(mapping(usage.get("completion_tokens_details")).get("reasoning_tokens"))
        searches = count(mapping(usage.get("server_tool_use_details")).get("web_search_requests")) or 0
        notes = mappings(message.get("annotations"))
        return Reading(
            verdict="reply",
            text=trimmed(_content(message)),
            truncated=finish in CUT_OFF,
            refused=finish in BLOCKED or bool(string(message.get("refusal"))),
            served_model=string(body.get("model")) or None,
            host=string(body.get("provider")) or None,
            input_tokens=count(usage.get("prompt_tokens")),
            cached_tokens=max([each for each in map(count, cached) if each is not None], default=None),
            surcharge_tokens=(count(details.get("cache_write_tokens")) or 0) * CACHE_SURCHARGE,
            output_tokens=_output_tokens(usage),
            reasoning_tokens=reasoning,
            searches=searches,
            fees_usd=searches * USD_PER_SEARCH,
            billed_usd=billed_usd(usage),
            citations=citations_in(mapping(each.get("url_citation")) for each in notes) if notes else [],
        )


def json_schema_format(schema: Json) -> Json:
    return {"name": "reply", "strict": requires_all(schema), "schema": schema}


def _content(message: Json) -> str:
    content = message.get("content")
    return string(content) or text_of_blocks(content)


def _output_tokens(usage: Json) -> int | None:
    """xAI and Google leave reasoning out of the completion's count, but not out of the total."""
    prompt, completion, total = map(count, map(usage.get, ("prompt_tokens", "completion_tokens", "total_tokens")))
    return completion if prompt is None or total is None else max(completion or 0, total - prompt)


def billed_usd(usage: Json) -> float | None:
    ticks = usage.get("cost_in_usd_ticks")
    if type(ticks) is int and 0 <= ticks < 2**53:
        return ticks / _TICKS_PER_USD
    cost = dollars(usage.get("cost"))
    if cost is None or usage.get("is_byok") is not True:
        return cost
    # With the account's own upstream key, `cost` is only OpenRouter's fee.
    upstream = dollars(mapping(usage.get("cost_details")).get("upstream_inference_cost"))
    return None if upstream is None else dollars(cost + upstream)


API = OpenAi()
