"""docs/settings.md, from the settings' own models."""

import json
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.kinds import BUILT_IN, kind_named
from litmus_pipeline.kinds.study import Item, Study

OPENING = """\
# Settings

<!-- `make docs` writes this page from the settings' own descriptions. -->

A setting that is left out or left empty has its default. `NAME` stands for a key of your own, and `[]` for each entry
of a list or row of a table. Paths are relative to the file that names them. [Files](files.md) has the rules for YAML
and tables.
"""


def parts(annotation):
    yield annotation
    for inner in get_args(annotation):
        yield from parts(inner)


def settings(model, prefix="", inherited=BaseModel):
    """Each setting's path and field, less those that it has unchanged from `inherited`."""
    for name, field in model.model_fields.items():
        hidden = any(isinstance(each, SkipJsonSchema) for each in field.metadata)
        base = inherited.model_fields.get(name)
        if hidden or (base and (name == "kind" or base.default == field.default)):
            continue
        path = prefix + (field.alias or name)
        yield path, field
        origins = [get_origin(each) for each in parts(field.annotation)]
        step = ".NAME." if dict in origins else "[]." if list in origins else "."
        for inner in dict.fromkeys(each for each in parts(field.annotation) if _is_model(each)):
            yield from settings(inner, path + step, Item if issubclass(inner, Item) else BaseModel)


def _is_model(annotation):
    return get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _default(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, BaseModel) or value is None or value in ("", [], {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value, default=str).strip(chr(34))}`"


def _meaning(field):
    words = [word for each in parts(field.annotation) if get_origin(each) is Literal for word in get_args(each)]
    text = " ".join((field.description or "").split())
    if all(f"`{word}`" in text for word in words):
        return text
    return f"{text} One of {', '.join(f'`{word}`' for word in words)}.".strip()


def section(title, rows):
    cells = ((f"`{path}`", _default(field), _meaning(field)) for path, field in rows)
    lines = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in cells)
    return "\n".join([f"## {title}", "", "| setting | default | meaning |", "|---|---|---|", *lines, ""])


def sections():
    yield "litmus.yaml", settings(LabSettings)
    yield "Every study", settings(Study)
    yield "Every question", settings(Item)
    for kind in BUILT_IN:
        yield kind, settings(kind_named(kind).study_type, inherited=Study)


def page():
    return "\n".join([OPENING, *(section(title, rows) for title, rows in sections())])
