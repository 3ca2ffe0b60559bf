"""The warehouse: facts loaded into DuckDB, and the dbt models over them."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets
from dagster_duckdb import DuckDBResource
from duckdb import DuckDBPyConnection

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.checks import Events, check_specs, run_checks
from litmus_pipeline.assets.partitions import Calendar
from litmus_pipeline.assets.refining import mark_days_done
from litmus_pipeline.publishing import steps
from litmus_pipeline.resources.lab import LockedLab
from litmus_pipeline.warehouse import building, database, marts

_COLUMNS = "dagster/column_schema"

ColumnTypes = Mapping[str, Mapping[str, str]]


def facts_asset(calendar: Calendar) -> dg.AssetsDefinition:
    spec = dg.AssetSpec(
        "facts",
        deps=["scored_replies"],
        description="The scored runs of all days, loaded into DuckDB for dbt to read.",
        group_name="score",
        kinds={"duckdb"},
        skippable=True,
    )

    @dg.multi_asset(specs=[spec], check_specs=check_specs("facts"), can_subset=True)
    def facts(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        if context.selected_asset_keys:
            steps.require_redacted(lab.store)
            sizes = building.load(lab.store)
            mark_days_done(context, lab, calendar)
            tables = metadata.preview({"table": name, "rows": rows} for name, rows in sizes.items() if rows)
            yield dg.MaterializeResult(metadata={"dagster/row_count": sizes["calls"], "preview": tables})
        yield from run_checks(context, lab, "facts")

    return facts


@dg.multi_asset_check(specs=check_specs("answers"))
def totals_equal_a_recount(
    context: dg.AssetCheckExecutionContext, lab: dg.ResourceParam[LockedLab]
) -> Iterator[dg.AssetCheckResult]:
    yield from run_checks(context, lab, "answers")


class _Translator(DagsterDbtTranslator):
    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        is_source = dbt_resource_props["resource_type"] == "source"
        return dg.AssetKey("facts" if is_source else dbt_resource_props["name"])

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return "_".join(dbt_resource_props["fqn"][1:-1])


@cache
def mart_assets(kinds: frozenset[str]) -> dg.AssetsDefinition:
    """The shared models and those of `kinds`, with their tests as checks."""
    nodes = {unique_id: _described(node) for unique_id, node in marts.manifest()["nodes"].items()}
    translator = _Translator(DagsterDbtTranslatorSettings(enable_duplicate_source_asset_keys=True))

    @dbt_assets(
        manifest=marts.manifest() | {"nodes": nodes},
        select=" ".join(marts.selection_of(kinds)),
        dagster_dbt_translator=translator,
    )
    def dbt_marts(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], warehouse: DuckDBResource
    ) -> Events:
        models = {key.path[-1]: context.assets_def.get_asset_spec(key) for key in context.selected_asset_keys}
        tests = {key.name: key.asset_key for key in context.selected_asset_check_keys}
        if (len(models), len(tests)) == (len(dbt_marts.keys), len(dbt_marts.check_keys)):
            results = building.build_models(lab.store, kinds)
        else:
            results = building.build_named(lab.store, [*models, *tests])
        yield from _events(lab, warehouse, results, models, tests)
        marts.require_passed(results)

    return dbt_marts


def with_column_types(assets: dg.AssetsDefinition, types: ColumnTypes) -> dg.AssetsDefinition:
    """`types` are those of the last build."""

    def typed(spec: dg.AssetSpec) -> dg.AssetSpec:
        known = types.get(spec.key.path[-1])
        return (
            spec.merge_attributes(metadata={_COLUMNS: metadata.column_schema(spec.metadata.get(_COLUMNS), known)})
            if known
            else spec
        )

    return dg.map_asset_specs(typed, [assets])[0]


def _described(node: dict[str, Any]) -> dict[str, Any]:
    """dagster-dbt takes a check's description from the `meta` of its test."""
    if node["resource_type"] != "test":
        return node
    return node | {"meta": {"description": node["description"] or metadata.describe_dbt_test(node)} | node["meta"]}


def _preview(connection: DuckDBPyConnection, model: str) -> dg.MetadataValue[Any]:
    """Rows are fetched only as far as they are shown, since DuckDB can lose a limit on a view with joins."""
    with connection.table(f'"{model}"').limit(metadata.PREVIEW_ROWS).to_arrow_reader(metadata.PREVIEW_ROWS) as batches:
        return metadata.preview(row for batch in batches for row in batch.to_pylist())


def _events(
    lab: LockedLab,
    warehouse: DuckDBResource,
    results: list[marts.NodeResult],
    models: Mapping[str, dg.AssetSpec],
    tests: Mapping[str, dg.AssetKey],
) -> list[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    """For each selected model that dbt built, and each selected test that it ran."""
    events: list[dg.MaterializeResult[None] | dg.AssetCheckResult] = []
    with warehouse.get_connection() as connection:
        connection.execute("set TimeZone = 'UTC'")
        types = database.column_types(connection)
        rows_of = cache(lambda name: connection.table(f'"{name}"').shape[0] if name in types else 0)
        for result in results:
            if result.passed and (spec := models.get(result.name)):
                shown = {
                    "dagster/row_count": rows_of(result.name),
                    _COLUMNS: metadata.column_schema(spec.metadata.get(_COLUMNS), types[result.name]),
                    "seconds": result.seconds,
                    "preview": _preview(connection, result.name),
                }
                events.append(dg.MaterializeResult(asset_key=spec.key, metadata=shown))
            elif (asset := tests.get(result.name)) and not result.skipped:
                shown = metadata.of_dbt_test(lab.store, result.failures, rows_of(asset.path[-1]))
                events.append(
                    dg.AssetCheckResult(
                        asset_key=asset,
                        check_name=result.name,
                        passed=result.passed,
                        description=result.message or shown["counted"],
                        metadata=shown,
                    )
                )
    return events
