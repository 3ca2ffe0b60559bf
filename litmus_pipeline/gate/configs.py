"""The published copy of each logged configuration: without hidden prices and columns, paths or withheld text."""

import json
import re
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.config.fields import Row
from litmus_pipeline.config.models import Member
from litmus_pipeline.gate import copies
from litmus_pipeline.gate.following import follow_questions
from litmus_pipeline.gate.pictures import copy_pictures
from litmus_pipeline.gate.texts import found_in, without
from litmus_pipeline.gate.withholdings import withholdings_of
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.snapshots import LAB, logged_studies, published_costs, study_from_json
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Redacted

_OUTSIDE_THE_LAB = re.compile(r"[/\\~]|[A-Za-z]:[/\\]|file:|\.\.[/\\]\.\.[/\\]\.\.[/\\]")
_LOGIN = re.compile(r"(?<=://)[^/]*@")
_COPY_REASON = "it follows what the lab now publishes of prices, columns, paths and withheld text"


def config_copy(
    archive: Archive, config: Configured, *, costs: bool, columns: Collection[str], as_of: Archive | None = None
) -> bytes:
    """What may be published of a logged configuration. It is the original, if nothing in that is private or withheld.

    `as_of` is a site of the lab, whose log then says what is withheld.
    """
    original = archive.original_config(config.sha256)
    fields = json.loads(original)
    if config.study != LAB:
        remove_private(study_from_json(original), fields, costs, columns)
    if (withholdings := withholdings_of(archive, as_of)).made:
        withholdings.hide(config, fields)
        if quoted := found_in(json.dumps(fields, ensure_ascii=False), withholdings.sought):
            fields = without(fields, quoted)
    return original if fields == json.loads(original) else as_text(fields).encode()


def copy_configs(archive: Archive) -> None:
    """Give a copy to each picture, and to each configuration that holds what is not published or had a copy before."""
    follow_questions(archive)
    copy_pictures(archive)
    costs, studies = published_costs(archive), logged_studies(archive)
    for config in dict.fromkeys(archive.log.events(Configured)):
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


def with_settings_that_hide(logged: bytes, draft: Study) -> bytes:
    """A study's last logged configuration, hiding whatever its draft hides. Nothing else of the draft goes into it."""
    study, fields = study_from_json(logged), json.loads(logged)
    costs = study.publish_costs and draft.publish_costs
    columns = [name for name in study.publish_columns if name in draft.publish_columns]
    if (costs, columns) == (study.publish_costs, study.publish_columns):
        return logged
    remove_private(study, fields, costs, columns)
    splits = [name for name in study.split_by if name in columns or name not in study.publish_columns]
    return as_text(fields | {"publish_costs": costs, "publish_columns": columns, "split_by": splits}).encode()


def remove_private(value: object, fields: Any, costs: bool, columns: Collection[str]) -> None:
    """Take what is private out of `fields`, which is the JSON of `value`."""
    if isinstance(value, Member):
        public = copies.public_member(value, costs=costs).model_dump(mode="json")
        if public["extra"] != value.extra:
            fields["extra_digest"] = sha256(json.dumps(value.extra, sort_keys=True).encode())[:4]
        fields.update({name: public[name] for name in ("id", "extra", "price")})
    elif isinstance(value, Row):
        for column in (value.model_extra or {}).keys() - set(columns):
            fields.pop(column, None)
    elif isinstance(value, BaseModel):
        for name in type(value).model_fields.keys() & fields.keys():
            if name in ("file", "git") and isinstance(fields[name], str):
                fields[name] = _public_place(fields[name])
            else:
                remove_private(getattr(value, name), fields[name], costs, columns)
    elif isinstance(value, dict):
        for name, each in value.items():
            remove_private(each, fields.get(name), costs, columns)
    elif isinstance(value, list):
        for each, its_fields in zip(value, fields, strict=True):
            remove_private(each, its_fields, costs, columns)


def _public_place(name: str) -> str:
    """A path outside the lab keeps its last part, and an address loses its login."""
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1] if _OUTSIDE_THE_LAB.match(name) else _LOGIN.sub("", name)


def as_text(fields: object) -> str:
    return json.dumps(fields, indent=1, ensure_ascii=False) + "\n"
