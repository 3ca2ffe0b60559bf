"""`litmus.yaml` as its routes see it: checked against each protocol, with every model as it will really be asked."""

from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.config.models import Model, Route
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.routes import API_NAMES, api_named, catalogue, known_models
from litmus_pipeline.routes.api import OPTIONAL_MODEL_SETTINGS, OPTIONAL_ROUTE_SETTINGS
from litmus_pipeline.routes.catalogue import Catalogue, ListedModel
from litmus_pipeline.routes.hosted import HostedApi

FLEX_WAITS = {"deadline_s": 900, "max_wait_s": 3600}


class CheckedRoute(Route):
    api: Literal[API_NAMES]  # type: ignore[valid-type]
    """The protocol. `openai` also serves its compatibles; `recorded` is never called."""

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_api(cls, given: object) -> object:
        if not isinstance(given, dict) or given.get("api") not in API_NAMES:
            return given
        api = api_named(given["api"])
        waits = FLEX_WAITS if given.get("flex") else {}
        # The usual key never goes to another server by default.
        return {"key_env": None if given.get("base_url") else api.key_env, **api.route_defaults, **waits, **given}

    @model_validator(mode="after")
    def _has_no_unused_setting(self) -> Self:
        _refuse_unused(self, self.api, OPTIONAL_ROUTE_SETTINGS, api_named(self.api).route_settings)
        if self.batch and not api_named(self.api).may_batch(self):
            cause = "this server has no batch API of OpenAI's kind" if self.api == "openai" else "it has no batch API"
            raise BadSetting(f"this `{self.api}` route cannot send batches: {cause}. Remove `batch`.", "batch")
        return self


class CheckedSettings(LabSettings):
    routes: dict[str, CheckedRoute] = {}  # type: ignore[assignment]

    @model_validator(mode="after")
    def _models_suit_their_routes(self) -> Self:
        for name in self.models:
            api = api_named((member := self.member(name)).api)
            try:
                _refuse_unused(member, member.api, OPTIONAL_MODEL_SETTINGS, api.model_settings)
                api.check_model(member)
                if self.routes[member.route].batch:
                    api.check_batched(member)
            except BadSetting as fault:
                raise BadSetting(str(fault), "models", name, *fault.keys) from None
        return self


def _refuse_unused(settings: Settings, api: str, optional: Collection[str], taken: Collection[str]) -> None:
    for name in optional:
        if name not in taken and getattr(settings, name) != type(settings).model_fields[name].default:
            raise BadSetting(f"the `{api}` api has no use for `{name}`. Remove it.", name)


def read_settings(root: Path) -> LabSettings:
    """A model loses what its provider is known to reject or ignore. Studies log that, and it is not resolved again."""
    settings = read_yaml(root / "litmus.yaml").validate(CheckedSettings)
    listing = catalogue.latest(root) if catalogue.address(settings) else None
    as_asked = {name: _as_asked(settings, name, listing) for name in settings.models}
    return settings.model_copy(update={"models": as_asked})


def _as_asked(settings: LabSettings, name: str, listing: Catalogue | None) -> Model:
    member, listed = settings.member(name), listed_model(settings, name, listing)
    takes_one = api_named(member.api).takes_temperature(settings.routes[member.route], member)
    changes: dict[str, object] = {}
    if not takes_one or (listed and listed.lacks("temperature")):
        changes["temperature"] = "none"
    if listed and listed.lacks("structured_outputs"):
        changes["structured_output"] = False
    return settings.models[name].model_copy(update=changes)


def end_of(settings: LabSettings, name: str, listing: Catalogue | None) -> date | None:
    """The day on which a model will stop being served, if that has been announced."""
    if (listed := listed_model(settings, name, listing)) and listed.ends:
        return listed.ends
    member = settings.member(name)
    return known_models.end_of(member.id) if isinstance(api_named(member.api), HostedApi) else None


def listed_model(settings: LabSettings, name: str, listing: Catalogue | None) -> ListedModel | None:
    return listing.find(settings.member(name).id) if listing and catalogue.covers(settings, name) else None
