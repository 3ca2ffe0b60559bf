"""OpenRouter's catalogue of models, and the dated price lists that a lab keeps of it."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

import msgspec
from msgspec import Struct

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.record.types import Json
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.bodies import count, dollars, loads, mapping, mappings, string


class ListedModel(Struct, frozen=True, omit_defaults=True):
    """A model of the catalogue. Prices are US dollars per million tokens; a router has none."""

    id: str
    name: str = ""
    context: int | None = None
    input: float | None = None
    output: float | None = None
    cached_input: float | None = None
    parameters: list[str] | None = None  # those that some host of it takes; None if the list does not say
    ends: date | None = None
    text_only: bool = False  # whether the list says that it takes no pictures

    def lacks(self, parameter: str) -> bool:
        return self.parameters is not None and parameter not in self.parameters


class Catalogue(Struct, frozen=True):
    day: date
    models: list[ListedModel]

    def find(self, model_id: str) -> ListedModel | None:
        return next((model for model in self.models if model.id == model_id), None)

    def search(self, phrases: Iterable[str]) -> list[ListedModel]:
        """The models whose id or name holds every word, in any case."""
        words = " ".join(phrases).casefold().split()
        return [model for model in self.models if all(word in f"{model.id} {model.name}".casefold() for word in words)]


def address(settings: LabSettings) -> str | None:
    """Where the first of the lab's routes that has a catalogue keeps it."""
    return next(filter(None, (api_named(route.api).catalogue_base(route) for route in settings.routes.values())), None)


def covers(settings: LabSettings, model: str) -> bool:
    """Whether the catalogue speaks for that model of the lab."""
    route = settings.routes[settings.models[model].route]
    return api_named(route.api).catalogue_base(route) is not None


def download(base_url: str, day: date) -> Catalogue:
    """The catalogue is public, so no key is sent."""
    import httpx

    from litmus_pipeline.routes.http import client_for

    url = f"{base_url}/models"
    try:
        with client_for(url, 30) as client:
            response = client.get(url)
    except httpx.HTTPError as error:
        raise RouteUnavailable(f"{url} could not be reached ({type(error).__name__}).") from error
    entries = mappings(mapping(loads(response.text)).get("data"))
    models = [_listed(entry) for entry in entries if string(entry.get("id"))]
    if not response.is_success or not models:
        raise RouteUnavailable(f"{url} gave no list of models (HTTP {response.status_code}).")
    return Catalogue(day, sorted(models, key=lambda model: model.id))


def _listed(entry: Json) -> ListedModel:
    pricing = mapping(entry.get("pricing"))
    parameters = entry.get("supported_parameters")
    modalities = mapping(entry.get("architecture")).get("input_modalities")
    return ListedModel(
        id=string(entry["id"]),
        name=string(entry.get("name")),
        context=count(entry.get("context_length")),
        input=_per_million(pricing.get("prompt")),
        output=_per_million(pricing.get("completion")),
        cached_input=_per_million(pricing.get("input_cache_read")),
        parameters=sorted(map(string, parameters)) if isinstance(parameters, list) and parameters else None,
        ends=_day(entry.get("expiration_date")),
        text_only=isinstance(modalities, list) and bool(modalities) and "image" not in modalities,
    )


def _day(value: object) -> date | None:
    try:
        return date.fromisoformat(string(value)[:10])
    except ValueError:
        return None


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
