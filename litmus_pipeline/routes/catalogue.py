"""OpenRouter's catalogue of models, and the dated price lists that a lab keeps of it."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

import msgspec
from msgspec import Struct

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.record.types import Json
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.bodies import count, dollars, loads, mapping, mappings, string


class Listed(Struct, frozen=True, omit_defaults=True):
    """A model of the catalogue. Prices are US dollars per million tokens; a router has none."""

    id: str
    name: str = ""
    context: int | None = None
    input: float | None = None
    output: float | None = None
    cached_input: float | None = None


class Catalogue(Struct, frozen=True):
    day: date
    models: list[Listed]

    def search(self, phrases: Iterable[str]) -> list[Listed]:
        """The models whose id or name holds every word, in any case."""
        words = " ".join(phrases).casefold().split()
        return [model for model in self.models if all(word in f"{model.id} {model.name}".casefold() for word in words)]


def download(base_url: str, day: date) -> Catalogue:
    """The catalogue is public, so no key is sent."""
    import httpx

    from litmus_pipeline.routes.http import proxy_for

    url = f"{base_url}/models"
    try:
        response = httpx.get(url, timeout=30, proxy=proxy_for(url), trust_env=False, verify=httpx.create_ssl_context())
    except httpx.HTTPError as error:
        raise RouteUnavailable(f"{url} could not be reached ({type(error).__name__}).") from error
    entries = mappings(mapping(loads(response.text)).get("data"))
    models = [_listed(entry) for entry in entries if string(entry.get("id"))]
    if not response.is_success or not models:
        raise RouteUnavailable(f"{url} gave no list of models (HTTP {response.status_code}).")
    return Catalogue(day, sorted(models, key=lambda model: model.id))


def _listed(entry: Json) -> Listed:
    pricing = mapping(entry.get("pricing"))
    prices = (_per_million(pricing.get(name)) for name in ("prompt", "completion", "input_cache_read"))
    return Listed(string(entry["id"]), string(entry.get("name")), count(entry.get("context_length")), *prices)


def _per_million(per_token: object) -> float | None:
    try:
        return dollars(float(Decimal(str(per_token)).scaleb(6)))
    except (ArithmeticError, ValueError):
        return None


def keep(lab_root: Path, catalogue: Catalogue) -> Path:
    path = lab_root / "prices" / f"openrouter-{catalogue.day}.json"
    write_whole(path, msgspec.json.format(msgspec.json.encode(catalogue), indent=1) + b"\n")
    return path


def latest(lab_root: Path) -> Catalogue | None:
    path = max((lab_root / "prices").glob("openrouter-????-??-??.json"), default=None)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Catalogue) if path else None
    except msgspec.DecodeError as error:
        message = f"this price list is damaged ({error}). Delete it and run `litmus models`."
        raise BadInput(message, Where(path or lab_root)) from error
