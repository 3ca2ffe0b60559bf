"""The warehouse: facts loaded into DuckDB, and the dbt models over them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets
from dagster_duckdb import DuckDBResource

from litmus_pipeline.assets import checks, metadata
from litmus_pipeline.checks import recount
from litmus_pipeline.resources.stages import Stages
from litmus_pipeline.warehouse import marts
from litmus_pipeline.warehouse.database import connect, start_afresh
from litmus_pipeline.warehouse.facts import load_facts

UNIQUE_ID = "dagster_dbt/unique_id"


@dg.asset(deps=["scored_replies"], group_name="score", kinds={"duckdb"})
def facts(lab: dg.ResourceParam[Stages], warehouse: DuckDBResource) -> dg.MaterializeResult[None]:
    """All of history, loaded into a new DuckDB file for dbt to read."""
    start_afresh(lab.lab.cache)
    with warehouse.get_connection() as connection:
        sizes = load_facts(lab.store, connection)
    tables = ({"table": name, "rows": rows} for name, rows in sizes.items() if rows)
    return dg.MaterializeResult(metadata={"dagster/row_count": sizes["calls"], "preview": metadata.preview(tables)})


class _Translator(DagsterDbtTranslator):
    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        is_source = dbt_resource_props["resource_type"] == "source"
        return facts.key if is_source else dg.AssetKey(dbt_resource_props["name"])

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return "_".join(dbt_resource_props["fqn"][1:-1])


def mart_assets(kinds: Iterable[str]) -> dg.AssetsDefinition:
    """The shared models, and those of `kinds`."""

    @dbt_assets(
        manifest=json.loads(marts.manifest_path().read_bytes()),
        select=" ".join(marts.selection(kinds)),
        dagster_dbt_translator=_Translator(DagsterDbtTranslatorSettings(enable_duplicate_source_asset_keys=True)),
    )
    def dbt_marts(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> checks.Events:
        yield from _build(context, lab)

    return dbt_marts


def _build(context: dg.AssetExecutionContext, lab: Stages) -> checks.Events:
    definition = context.assets_def
    models = {definition.get_asset_spec(key).metadata[UNIQUE_ID]: key for key in context.selected_asset_keys}
    selected = context.selected_asset_check_keys
    tests = {spec.metadata[UNIQUE_ID]: spec.key for spec in definition.check_specs if spec.key in selected}
    names = [key.path[-1] for key in models.values()] + [key.name for key in tests.values()]
    results = marts.run_dbt(lab.lab.cache, "build", "--select", *names, "--indirect-selection", "empty")
    built = [(models[result.unique_id], result) for result in results if result.passed and result.unique_id in models]
    with connect(lab.lab.cache) as connection:
        tables = {key: connection.table(f'"{key.path[-1]}"') for key, _ in built}
        sizes = {key: table.shape[0] for key, table in tables.items()}
        heads = {key: table.limit(metadata.PREVIEW_ROWS).to_arrow_table().to_pylist() for key, table in tables.items()}
    for key, result in built:
        shown: metadata.Metadata = {
            "dagster/row_count": sizes[key],
            "seconds": result.seconds,
            "preview": metadata.preview(heads[key]),
        }
        yield dg.MaterializeResult(asset_key=key, metadata=shown)
    for result in results:
        # A test that dbt skipped, after an earlier failure, has no message.
        if (test := tests.get(result.unique_id)) and (result.passed or result.message):
            yield dg.AssetCheckResult(
                asset_key=test.asset_key, check_name=test.name, passed=result.passed, description=result.message
            )
    marts.require_passed(results)


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec("totals_equal_a_recount", asset="answers", blocking=True, description=recount.totals.__doc__)
    ]
)
def totals_equal_a_recount(lab: dg.ResourceParam[Stages]) -> Iterator[dg.AssetCheckResult]:
    yield from checks.expect(lab, "totals_equal_a_recount", recount.totals)
