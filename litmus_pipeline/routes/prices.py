"""What a call cost, and the most that an ask can cost."""

import json
import math
import unicodedata
from functools import cached_property
from pathlib import Path

from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.config.models import Price
from litmus_pipeline.record.pictures import pictures_of, size_of
from litmus_pipeline.record.types import Ask, CostBasis
from litmus_pipeline.routes import api_named, catalogue
from litmus_pipeline.routes.base import USD_PER_SEARCH, Reading

CHARACTERS_PER_TOKEN = 4
HALF = 0.5  # what a batch and the flex tier cost, at every provider that has them
_TOKENS_PER_MESSAGE = 4  # the chat template's own
# For an upper bound: what a template may add to each message, and a provider to the whole prompt.
_MOST_PER_MESSAGE, _MOST_PER_PROMPT = 16, 256
_CACHE_WRITE = 1.25  # times the input price. A provider may write any prompt to its cache unasked
_PICTURE_TOKENS = 1_568  # where most providers shrink a picture to
_MOST_IF_SHRUNK = 4_784
_MOST_PER_PATCH = 2.46  # tokens for 32 pixels square, where a picture is not shrunk
# GPT-4o mini counts up to this many tokens for a picture, at this price. No dearer model does.
_MOST_IF_CHEAP, _CHEAP = 48_169, 0.15
_SEARCH_TOKENS, _MOST_SEARCH_TOKENS = 8_000, 20_000  # of the pages that one search brings in
_MOST_USD_PER_SEARCH = 0.025


class PriceList:
    """A model's own `price`, or else, over OpenRouter, the lab's newest copy of the catalogue."""

    def __init__(self, root: Path, settings: LabSettings) -> None:
        self._root = root
        self._settings = settings

    @cached_property
    def _listed(self) -> dict[str, Price]:
        kept = catalogue.latest(self._root)
        return {
            model.id: Price(input=model.input, output=model.output, cached_input=model.cached_input)
            for model in (kept.models if kept else ())
            if model.input is not None and model.output is not None
        }

    def price(self, model_name: str) -> Price | None:
        model = self._settings.models[model_name]
        if model.price is None and catalogue.covers(self._settings, model_name):
            return self._listed.get(model.id or model_name)
        return model.price


def batch_share(settings: LabSettings, model_name: str) -> float | None:
    """The share of its price that a model would pay in a batch. None where its route is not known to take batches."""
    model = settings.models[model_name]
    route = settings.routes[model.route]
    if not (route.batch or (api_named(route.api).may_batch(route) and not route.base_url)):
        return None
    # OpenRouter lists such a variant at the batch price.
    return 1.0 if route.api == "openrouter" and (model.id or model_name).endswith(":batch") else HALF


def share(settings: LabSettings, model_name: str) -> float:
    """The share of its price that a model pays as the lab is configured."""
    route = settings.routes[settings.models[model_name].route]
    if route.batch:
        return batch_share(settings, model_name) or 1.0
    return HALF if route.flex and api_named(route.api).discounts_flex(route) else 1.0


def scaled(price: Price | None, share: float) -> Price | None:
    if price is None:
        return None
    return Price.model_validate({name: usd and usd * share for name, usd in dict(price).items()})


def is_free(api: str) -> bool:
    """Whether no money is spent, whatever price a rehearsal gives the model. An unsent call may have no `api`."""
    return bool(api) and api_named(api).free


def estimated_tokens(text: str) -> int:
    """Four ASCII characters to a token, and a token for each other character."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / CHARACTERS_PER_TOKEN) + len(text) - plain


def input_tokens(ask: Ask) -> int:
    """An estimate."""
    pictures = sum(min(_patches(picture, 28), _PICTURE_TOKENS) for picture in pictures_of(ask))
    return pictures + sum(estimated_tokens(text) + _TOKENS_PER_MESSAGE for text in _messages(ask))


def cost_of(reading: Reading, ask: Ask, price: Price | None, api: str) -> tuple[float | None, CostBasis]:
    """The cost of one attempt. A failure that counted no tokens has no known cost."""
    if reading.billed_usd is not None:
        return reading.billed_usd, "billed"
    answered = reading.failure is None and reading.verdict == "reply"
    if price is not None and reading.input_tokens is not None and reading.output_tokens is not None:
        charged = reading.input_tokens + reading.surcharge_tokens
        return _usd(price, charged, reading.output_tokens, reading.cached_tokens or 0) + reading.fees_usd, "priced"
    if price is not None and answered:
        given = input_tokens(ask) if reading.input_tokens is None else reading.input_tokens
        written = estimated_tokens(reading.text or "") if reading.output_tokens is None else reading.output_tokens
        return _usd(price, given, written) + reading.fees_usd, "estimated"
    return (0.0, "priced") if is_free(api) else (None, "unknown")


def estimate(ask: Ask, price: Price | None, output_tokens: int) -> float | None:
    """About what an ask costs with a reply of that length, and two searches if it may. None without a price."""
    if price is None:
        return None
    searches = min(ask.searches, 2)
    given = input_tokens(ask) + estimated_tokens(_schema(ask)) + searches * _SEARCH_TOKENS
    return _usd(price, given, output_tokens) + searches * USD_PER_SEARCH


def most(ask: Ask, price: Price | None) -> float | None:
    """An upper bound on an ask's cost, in any script. None without a price or an output limit."""
    if price is None or (ask.max_tokens is None and price.output > 0):
        return None
    tokens = sum(_most_tokens(text) + _MOST_PER_MESSAGE for text in (*_messages(ask), _schema(ask)))
    tokens += _MOST_PER_PROMPT + sum(_most_picture_tokens(picture, price) for picture in pictures_of(ask))
    if not ask.searches:
        return _usd(price, tokens * _CACHE_WRITE, ask.max_tokens or 0)
    # The model reads everything again after each search. A paused turn goes on once, and may finish one more search.
    searches, written = ask.searches + 1, 2 * (ask.max_tokens or 0)
    read = sum(tokens + done * _MOST_SEARCH_TOKENS for done in range(searches + 1)) + (ask.max_tokens or 0)
    return _usd(price, read * _CACHE_WRITE, written) + searches * _MOST_USD_PER_SEARCH


def _patches(picture: str, side: int) -> int:
    return math.prod(math.ceil(length / side) for length in size_of(picture))


def _most_picture_tokens(picture: str, price: Price) -> int:
    least = _MOST_IF_CHEAP if price.input <= _CHEAP else _MOST_IF_SHRUNK
    return max(least, math.ceil(_patches(picture, 32) * _MOST_PER_PATCH))


def _most_tokens(text: str) -> int:
    """No token is shorter than a byte. Some tokenizers normalize first, which can make one character many."""
    return max(len(text.encode()), len(unicodedata.normalize("NFKC", text).encode()))


def _messages(ask: Ask) -> list[str]:
    return [*([ask.system] if ask.system else []), *(message.content for message in ask.messages)]


def _schema(ask: Ask) -> str:
    return json.dumps(ask.schema) if ask.schema else ""


def _usd(price: Price, given: float, written: int, cached: int = 0) -> float:
    cached = min(cached, int(given))
    cached_price = price.input if price.cached_input is None else price.cached_input
    return round(((given - cached) * price.input + cached * cached_price + written * price.output) / 1e6, 12)
