"""`litmus.yaml` as its routes see it: without the settings that a provider is known to reject or ignore."""

from datetime import date
from pathlib import Path

from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.config.models import Member, Model
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.routes import api_named, catalogue, known_models
from litmus_pipeline.routes.catalogue import Catalogue, Listed
from litmus_pipeline.routes.hosted import HostedApi


def read_settings(root: Path) -> LabSettings:
    """Each model is as it will really be asked. Studies log that, and a logged model is never resolved again."""
    settings = read_yaml(root / "litmus.yaml").validate(LabSettings)
    listing = catalogue.latest(root) if catalogue.address(settings) else None
    return settings.model_copy(
        update={"models": {name: _as_asked(settings, name, listing) for name in settings.models}}
    )


def _as_asked(settings: LabSettings, name: str, listing: Catalogue | None) -> Model:
    member = settings.member(name)
    listed = _listed(member, listing)
    takes_one = api_named(member.api).takes_temperature(settings.routes[member.route], member)
    changes: dict[str, object] = {}
    if not takes_one or (listed and listed.lacks("temperature")):
        changes["temperature"] = "none"
    if listed and listed.lacks("structured_outputs"):
        changes["structured_output"] = False
    return settings.models[name].model_copy(update=changes)


def end_of(member: Member, listing: Catalogue | None) -> date | None:
    """The day on which a model will stop being served, if that has been announced."""
    if (listed := _listed(member, listing)) and listed.ends:
        return listed.ends
    return known_models.end_of(member.id) if isinstance(api_named(member.api), HostedApi) else None


def _listed(member: Member, listing: Catalogue | None) -> Listed | None:
    return listing.find(member.id) if listing and member.api == "openrouter" else None
