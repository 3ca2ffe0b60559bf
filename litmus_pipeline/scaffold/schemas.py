"""JSON Schemas of `litmus.yaml` and `study.yaml`, with which an editor completes and checks settings."""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.kinds import KIND_NAMES, kind_named
from litmus_pipeline.routes.settings import CheckedSettings

FOLDER = ".schemas"  # in a lab


class _ForEditors(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> JsonSchemaValue:
        """An editor takes `version: 1` for a number, where Litmus reads the text "1"."""
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def lab_schema() -> JsonSchemaValue:
    schema = CheckedSettings.model_json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, **schema, "title": "litmus.yaml"}


def study_schema() -> JsonSchemaValue:
    """The study's `kind` picks the settings that apply, so that an editor reports the faults of that kind alone."""
    types = {name: kind_named(name).study_type for name in KIND_NAMES}
    references, definitions = models_json_schema(
        [(study_type, "validation") for study_type in types.values()], schema_generator=_ForEditors
    )
    return {
        "$schema": _ForEditors.schema_dialect,
        "title": "study.yaml",
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": list(KIND_NAMES)}},
        "allOf": [
            {
                "if": {"required": ["kind"], "properties": {"kind": {"const": name}}},
                "then": references[study_type, "validation"],
            }
            for name, study_type in types.items()
        ],
        **definitions,
    }


def write_schemas(folder: Path) -> list[Path]:
    schemas = {folder / "litmus.schema.json": lab_schema(), folder / "study.schema.json": study_schema()}
    for path, schema in schemas.items():
        write_whole(path, json.dumps(schema, indent=1).encode() + b"\n", durable=False)
    return list(schemas)
