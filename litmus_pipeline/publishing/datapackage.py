"""The Frictionless description of a site's downloads."""

import json
from pathlib import Path

import pyarrow as pa

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds.pagekit.links import slug
from litmus_pipeline.record.types import Json
from litmus_pipeline.warehouse.tables import TableSpec

# Stated in full, or a reader guesses it from the first rows, where a reply may hold anything.
_DIALECT = {"delimiter": ",", "lineTerminator": "\n", "quoteChar": '"', "doubleQuote": True, "skipInitialSpace": False}
_FIELD_TYPES = (
    (pa.types.is_integer, "integer"),
    (pa.types.is_floating, "number"),
    (pa.types.is_boolean, "boolean"),
    (pa.types.is_date, "date"),
    (pa.types.is_timestamp, "datetime"),
)


def package(profile: Profile, resources: list[Json]) -> Json:
    about: Json = {"name": "litmus-lab", "title": profile.title}
    if (licence := profile.licence) and licence.url:  # the format has no place for a licence without an address
        about["licenses"] = [{"title": licence.name, "path": licence.url}]
    return about | {"resources": resources}


def schema_of(spec: TableSpec, schema: pa.Schema) -> Json:
    fields = [
        {
            "name": field.name,
            "type": next((name for test, name in _FIELD_TYPES if test(field.type)), "string"),
            "description": spec.columns[field.name],
        }
        for field in schema
    ]
    return {"fields": fields}


def whole_resource(study: str, spec: TableSpec, schema: Json, files: list[str]) -> Json:
    csv, as_json, parquet = files
    own = {"description": spec.description, "json": as_json, "schema": schema}
    return _resource(study, spec.name, spec.name, csv, parquet) | own


def part_resource(study: str, spec: TableSpec, schema_file: str, files: list[str]) -> Json:
    """The parts of a table share one file that describes the columns."""
    csv, parquet = files
    name = f"{spec.name}.{parquet.rpartition('/')[2].removesuffix('.parquet')}"
    return _resource(study, spec.name, name, csv, parquet) | {"compression": "gz", "schema": schema_file}


def write_json(path: Path, value: Json) -> None:
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _resource(study: str, table: str, name: str, csv: str, parquet: str) -> Json:
    return {
        "name": f"{slug(study)}-{name}",
        "path": csv,
        "format": "csv",
        "encoding": "utf-8",
        "dialect": _DIALECT,
        "study": study,
        "table": table,
        "parquet": parquet,
    }
