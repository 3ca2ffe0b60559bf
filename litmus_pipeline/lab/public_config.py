"""Logging the resolved configuration, less all that is private, and redacting earlier ones to match."""

import json
import re
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.config.fields import Row
from litmus_pipeline.config.models import Member
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.renames import pending_renames
from litmus_pipeline.lab.snapshots import LAB, latest_configs, logged_studies, published_costs, study_from_json
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Event, Redacted, Renamed, Unlisted
from litmus_pipeline.routes import copies

_OUTSIDE_THE_LAB = re.compile(r"[/\\~]|[A-Za-z]:[/\\]|file:|\.\.[/\\]\.\.[/\\]\.\.[/\\]")
_LOGIN = re.compile(r"(?<=://)[^/]*@")
_COPY_REASON = "it follows what the lab now publishes of prices, columns and paths"


def record(lab: Lab) -> dict[str, str]:
    """Log every configuration that has changed. Returns each study's fingerprint."""
    archive = lab.archive
    snapshots = {LAB: lab.masked(_text(lab.settings.profile().model_dump(mode="json"))).encode()}
    snapshots |= {name: public_json(lab, study) for name, study in lab.studies.items()}
    listed = latest_configs(archive)
    events: list[Event] = []
    for name, data in snapshots.items():
        if listed.get(name) != sha256(data):
            if name != LAB and (renames := pending_renames(lab, study_from_json(data))):
                events.append(Renamed(study=name, names=tuple(renames)))
            events.append(archive.store_config(name, data))
    present = {*snapshots, *lab.invalid, *lab.drafts}
    archive.append(*events, *(Unlisted(study=n) for n in listed if n not in present and not archive.runs_of(n)))
    _copy_configs(archive)
    return {name: sha256(snapshots[name]) for name in lab.studies}


def public_json(lab: Lab, study: Study) -> bytes:
    """The study as it is logged. If that says what the last logged one says, it is those very bytes."""
    fields = study.model_dump(mode="json")
    _redact(study, fields, lab.settings.publish_costs and study.publish_costs, study.publish_columns)
    data = lab.masked(_text(fields)).encode()
    if (configs := lab.archive.configs.get(study.name)) and sha256(data) != configs[-1].sha256:
        # A new version of Litmus may add settings. At their defaults they amend nothing.
        last = lab.archive.original_config(configs[-1].sha256)
        if study_from_json(last).model_dump(mode="json") == json.loads(data):
            return last
    return data


def as_logged(lab: Lab, study: Study) -> Study:
    """The study as it compares with its own past, in which keys and local paths are masked."""
    text = _text(study.model_dump(mode="json"))
    return study if (masked := lab.masked(text)) == text else study_from_json(masked.encode())


def config_copy(archive: Archive, config: Configured, *, costs: bool, columns: Collection[str]) -> bytes:
    """What may be published of a logged configuration. It is the original, if that holds nothing private."""
    original = archive.original_config(config.sha256)
    fields = json.loads(original)
    _redact(study_from_json(original), fields, costs, columns)
    return original if fields == json.loads(original) else _text(fields).encode()


def _copy_configs(archive: Archive) -> None:
    """Give a copy to each configuration that holds what the lab no longer publishes, or that had a copy before."""
    costs, studies = published_costs(archive), logged_studies(archive)
    for config in dict.fromkeys(event for event in archive.log.events(Configured) if event.study != LAB):
        columns = studies[config.study].publish_columns if config.study in studies else ()
        keeps_costs = costs.get(config.study, costs[LAB])
        data = config_copy(archive, config, costs=keeps_costs, columns=columns)
        last = archive.redactions.get(config.file)
        if last is None and sha256(data) == config.sha256:
            continue
        if not (path := archive.copies / config.file).is_file() or path.read_bytes() != data:
            write_whole(path, data)
        if last is None or last.sha256 != sha256(data):
            rules = copies.RULES
            archive.append(
                Redacted(file=config.file, sha256=sha256(data), rules=rules, costs=keeps_costs, reason=_COPY_REASON)
            )


def _redact(value: object, fields: Any, costs: bool, columns: Collection[str]) -> None:
    """Take what is private out of `fields`, which is the JSON of `value`."""
    if isinstance(value, Member):
        public = copies.public_member(value, costs=costs).model_dump(mode="json")
        fields.update({name: public[name] for name in ("id", "extra", "price")})
    elif isinstance(value, Row):
        for column in (value.model_extra or {}).keys() - set(columns):
            fields.pop(column, None)
    elif isinstance(value, BaseModel):
        for name in type(value).model_fields.keys() & fields.keys():
            if name in ("file", "git") and isinstance(fields[name], str):
                fields[name] = _public_place(fields[name])
            else:
                _redact(getattr(value, name), fields[name], costs, columns)
    elif isinstance(value, dict):
        for name, each in value.items():
            _redact(each, fields.get(name), costs, columns)
    elif isinstance(value, list):
        for each, its_fields in zip(value, fields, strict=True):
            _redact(each, its_fields, costs, columns)


def _public_place(name: str) -> str:
    """A path outside the lab keeps its last part, and an address loses its login."""
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1] if _OUTSIDE_THE_LAB.match(name) else _LOGIN.sub("", name)


def _text(fields: object) -> str:
    return json.dumps(fields, indent=1, ensure_ascii=False) + "\n"
