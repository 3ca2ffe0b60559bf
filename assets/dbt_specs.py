"""The dbt project's models and tests as Dagster's assets and checks."""

import pickle
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import dagster as dg

from litmus_pipeline.common.files import fingerprint, write_whole
from litmus_pipeline.warehouse import marts

UNIQUE_ID = "dagster_dbt/unique_id"
COLUMNS = "dagster/column_schema"
_KEPT = (UNIQUE_ID, COLUMNS, "dagster/table_name", "dagster/storage_kind", "dagster-dbt/materialization_type")

_Arguments = dict[str, dict[str, Any]]  # for each node, those of its spec, which cannot be pickled itself


class Specs(NamedTuple):
    """By dbt's unique id."""

    models: dict[str, dg.AssetSpec]
    tests: dict[str, dg.AssetCheckSpec]


def dbt_specs() -> Specs:
    """Kept beside dbt's manifest, since dagster-dbt takes seconds to import."""
    key = fingerprint([version("dagster"), version("dagster-dbt"), Path(__file__).read_text(encoding="utf-8")])
    path = marts.manifest_path().with_name(f"specs-{key[:16]}.pickle")
    if not path.is_file():
        write_whole(path, pickle.dumps(_translated()))
    models, tests = pickle.loads(path.read_bytes())
    return Specs(
        {node: dg.AssetSpec(**arguments, skippable=True) for node, arguments in models.items()},
        {node: dg.AssetCheckSpec(**arguments) for node, arguments in tests.items()},
    )


def _translated() -> tuple[_Arguments, _Arguments]:
    from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets

    class Translator(DagsterDbtTranslator):
        def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
            is_source = dbt_resource_props["resource_type"] == "source"
            return dg.AssetKey("facts" if is_source else dbt_resource_props["name"])

        def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
            return "_".join(dbt_resource_props["fqn"][1:-1])

    translator = Translator(DagsterDbtTranslatorSettings(enable_duplicate_source_asset_keys=True))

    @dbt_assets(manifest=marts.manifest_path(), dagster_dbt_translator=translator)
    def project() -> Iterator[Any]:
        yield from ()  # only its specs are wanted

    models = {
        spec.metadata[UNIQUE_ID]: {
            "key": spec.key,
            "deps": [dep.asset_key for dep in spec.deps],
            "description": spec.description,
            "group_name": spec.group_name,
            "code_version": spec.code_version,
            "kinds": spec.kinds,
            "metadata": {name: spec.metadata[name] for name in _KEPT if name in spec.metadata},
        }
        for spec in project.specs
    }
    tests = {
        spec.metadata[UNIQUE_ID]: {
            "name": spec.name,
            "asset": spec.asset_key,
            "description": spec.description,
            "blocking": spec.blocking,
            "metadata": {UNIQUE_ID: spec.metadata[UNIQUE_ID]},
        }
        for spec in project.check_specs
    }
    return models, tests
