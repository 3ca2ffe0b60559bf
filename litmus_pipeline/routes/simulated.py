"""Made-up replies, for rehearsing a study before paying. The same ask always gets the same reply."""

import hashlib
import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from itertools import accumulate
from typing import Any

import msgspec

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.types import REVIEW_ROLES, Ask, Attempt, Json
from litmus_pipeline.routes.base import Send
from litmus_pipeline.routes.prices import estimated_tokens, input_tokens
from litmus_pipeline.routes.recorded import Recorded
from litmus_pipeline.routes.requests import turns, without_unset

MODELS_AGREE = 0.5  # how often a model's favourite is the question's own
JUDGES_AGREE = 0.85
UNSTEADY_QUESTIONS = 0.3  # at temperature 0, every other question always gets each model's favourite
UNSTEADY_MODELS = 0.5
WOBBLE = 0.25  # how often an unsteady model draws afresh
SPREAD = 0.45  # how often any model does, at any other temperature

_DOMAINS = ("example.com", "example.org", "example.net")  # reserved for examples
_SENTENCES = (
    "This is a simulated reply, and no model wrote it.",
    "This simulated reply stands in for a real one.",
    "A real model would answer here; this reply is simulated.",
)


class Simulated(Recorded):
    route_settings = ("seed", "error_rate")
    free = True

    def request(self, route: Route, model: Member, ask: Ask) -> Json:
        return without_unset(
            model=model.id,
            system=ask.system,
            messages=turns(ask),
            temperature=ask.temperature,
            max_tokens=ask.max_tokens,
            tools=[{"type": "web_search", "max_uses": ask.searches}] if ask.searches else None,
        )

    @asynccontextmanager
    async def connect(self, route: Route, key: str | None) -> AsyncIterator[Send]:
        async def send(ask: Ask, request: Json) -> Attempt:
            return simulate(route, request["model"], ask)

        yield send

    def failure(self, attempt: Attempt, body: Json) -> str | None:
        return "simulated" if body.get("error") else super().failure(attempt, body)


def simulate(route: Route, model_id: str, ask: Ask) -> Attempt:
    seed, call = route.seed, ask.slot.id
    if _chance(seed, "error", call) < route.error_rate:
        return Attempt(seconds=0.1, body='{"simulated":true,"error":true}')
    text = _text(seed, model_id, ask)
    tokens = min(estimated_tokens(text), ask.max_tokens or math.inf)
    body = {"simulated": True, "text": text, "served_model": model_id}
    if ask.searches:
        cited = dict.fromkeys(_pick(_DOMAINS, _chance(seed, "source", model_id, call, n)) for n in range(ask.searches))
        body["citations"] = [{"url": f"https://{domain}/", "title": "A simulated source"} for domain in cited]
    counts = {"input_tokens": input_tokens(ask), "output_tokens": tokens}
    tokens_per_s = 30 + 120 * _chance(seed, "speed", model_id)
    seconds = (0.4 + tokens / tokens_per_s) * (0.7 + 0.6 * _chance(seed, "delay", call))
    return Attempt(seconds=round(seconds, 3), body=msgspec.json.encode(body | counts).decode())


def _text(seed: int, model_id: str, ask: Ask) -> str:
    draw = _draw(seed, model_id, ask)
    if ask.schema and not ask.rehearsal:
        return msgspec.json.encode(_instance(ask.schema, draw)).decode()
    return str(_pick(ask.rehearsal or _SENTENCES, draw))


def _draw(seed: int, model_id: str, ask: Ask) -> float:
    """A number from 0 to 1 that decides the reply."""
    slot = ask.slot
    afresh = _chance(seed, "afresh", model_id, slot.id)
    luck = _chance(seed, "luck", model_id, slot.id)
    if slot.role in REVIEW_ROLES:
        return _chance(seed, slot.role, slot.run, slot.item, slot.about) if luck < JUDGES_AGREE else afresh
    question = (seed, slot.role, slot.item, slot.condition)
    if ask.temperature == 0:
        unsteady = _chance("unsteady", *question) < UNSTEADY_QUESTIONS
        spread = WOBBLE if unsteady and _chance("unsteady", model_id, *question) < UNSTEADY_MODELS else 0
    else:
        spread = SPREAD
    if luck < spread:
        return afresh
    agrees = _chance("agrees", model_id, *question) < MODELS_AGREE
    return _chance("favourite", "" if agrees else model_id, *question)


def _chance(*keys: object) -> float:
    return int.from_bytes(hashlib.blake2b(repr(keys).encode(), digest_size=6).digest()) / 2**48


@cache
def _thresholds(size: int) -> list[float]:
    return list(accumulate(1 / (place + 1) for place in range(size)))


def _pick(options: Sequence[Any], draw: float) -> Any:
    """The second option is half as likely as the first, the third a third, and so on."""
    thresholds = _thresholds(len(options))
    return next(option for option, top in zip(options, thresholds, strict=True) if draw * thresholds[-1] <= top)


def _instance(schema: Json, draw: float) -> object:
    if "enum" in schema:
        return _pick(schema["enum"], draw)
    match schema.get("type"):
        case "object":
            return {name: _instance(part, _chance(draw, name)) for name, part in schema.get("properties", {}).items()}
        case "array":
            items = [_instance(schema.get("items", {}), _chance(draw, n)) for n in range(schema.get("minItems", 1))]
            return items[: schema.get("maxItems")]
        case "boolean":
            return draw < 0.5
        case "integer" | "number":
            low = schema.get("minimum", 0)
            return low + int(draw * (schema.get("maximum", low + 10) - low))
        case _:
            return "simulated"


API = Simulated()
