"""The warehouse: facts loaded into DuckDB, and the dbt models over them."""

from collections.abc import Iterable, Mapping
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.dbt_specs import COLUMNS, UNIQUE_ID, dbt_specs
from litmus_pipeline.assets.history import mark_unseen_days, require_every_day, require_facts
from litmus_pipeline.assets.reporting import Events, StepContext, check_spec, verdict
from litmus_pipeline.checks.catalogue import FACTS, TOTALS
from litmus_pipeline.checks.check import Check, require
from litmus_pipeline.lab.stages import UPSTREAM
from litmus_pipeline.resources.lab import LockedLab
from litmus_pipeline.warehouse import building, database, graph, marts

_STUDY = "The study. A published table holds one study, and leaves this column out."

ColumnTypes = Mapping[str, Mapping[str, str]]


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            "facts",
            deps=UPSTREAM["facts"],
            description="All of history, brought up to date and loaded into DuckDB for dbt to read.",
            group_name="score",
            kinds={"duckdb"},
            skippable=True,
        )
    ],
    check_specs=[check_spec("facts", FACTS)],
    can_subset=True,
)
def facts(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
    if context.selected_asset_keys:
        require_every_day(context, lab)
        mark_unseen_days(context, lab)
        sizes = building.load(lab.store)
        tables = metadata.preview({"table": name, "rows": rows} for name, rows in sizes.items() if rows)
        yield dg.MaterializeResult(metadata={"dagster/row_count": sizes["calls"], "preview": tables})
    else:
        _require_loaded(context, lab)
    if context.selected_asset_check_keys:
        yield from _checked(lab, FACTS)


@dg.multi_asset_check(specs=[check_spec("answers", TOTALS)])
def totals_equal_a_recount(context: dg.AssetCheckExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Iterable[Any]:
    _require_loaded(context.op_execution_context, lab)
    building.update(lab.store)
    yield from _checked(lab, TOTALS)


def mart_assets(kinds: Iterable[str], types: ColumnTypes) -> dg.AssetsDefinition:
    """The shared models, and those of `kinds`. `types` are those of the last build, if they are known."""

    declared, nodes = dbt_specs(), [node.unique_id for node in graph.of_kinds(kinds)]

    @dg.multi_asset(
        specs=[_typed(declared.models[node], types) for node in nodes if node in declared.models],
        check_specs=[declared.tests[node] for node in nodes if node in declared.tests],
        can_subset=True,
    )
    def dbt_marts(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], warehouse: DuckDBResource
    ) -> Events:
        _require_loaded(context, lab)
        is_all = context.selected_asset_keys == dbt_marts.keys
        is_all &= context.selected_asset_check_keys == dbt_marts.check_keys
        yield from _build(context, lab, warehouse, is_all)

    return dbt_marts


def _typed(spec: dg.AssetSpec, types: ColumnTypes) -> dg.AssetSpec:
    known = types.get(spec.key.path[-1])
    return spec.merge_attributes(metadata={COLUMNS: _schema(spec.metadata, known)}) if known else spec


def _schema(declared: Mapping[str, Any], types: Mapping[str, str]) -> dg.TableSchema:
    """Every column that DuckDB has, with its type and the description that the dbt project gives it."""
    columns = declared[COLUMNS].columns if declared.get(COLUMNS) else ()
    descriptions = {"study": _STUDY} | {column.name: column.description for column in columns}
    return dg.TableSchema([dg.TableColumn(name, sql_type, descriptions.get(name)) for name, sql_type in types.items()])


def _require_loaded(context: StepContext, lab: LockedLab) -> None:
    if not building.is_loaded(lab.store):
        require_facts(context, lab)


def _checked(lab: LockedLab, check: Check) -> Events:
    yield verdict(check, faults := check.faults(lab.store))
    require(faults)


def _build(context: dg.AssetExecutionContext, lab: LockedLab, warehouse: DuckDBResource, is_all: bool) -> Events:
    definition = context.assets_def
    specs = map(definition.get_asset_spec, context.selected_asset_keys)
    models = {spec.metadata[UNIQUE_ID]: spec for spec in specs}
    selected = context.selected_asset_check_keys
    tests = {spec.metadata[UNIQUE_ID]: spec.key for spec in definition.check_specs if spec.key in selected}
    names = [spec.key.path[-1] for spec in models.values()] + [key.name for key in tests.values()]
    results = building.build_nodes(lab.store, names, is_all=is_all, by_dbt=lab.full)
    built = [(models[result.unique_id], result) for result in results if result.passed and result.unique_id in models]
    with warehouse.get_connection() as connection:
        connection.execute("set TimeZone = 'UTC'")
        types, shown = database.column_types(connection), {}
        for spec, result in built:
            table = connection.table(f'"{spec.key.path[-1]}"')
            shown[spec.key] = {
                "dagster/row_count": table.shape[0],
                COLUMNS: _schema(spec.metadata, types[spec.key.path[-1]]),
                "seconds": result.seconds,
                "preview": metadata.preview(table.limit(metadata.PREVIEW_ROWS).to_arrow_table().to_pylist()),
            }
    for key, figures in shown.items():
        yield dg.MaterializeResult(asset_key=key, metadata=figures)
    for result in results:
        # A test that dbt skipped, after an earlier failure, has no message.
        if (test := tests.get(result.unique_id)) and (result.passed or result.message):
            yield dg.AssetCheckResult(
                asset_key=test.asset_key, check_name=test.name, passed=result.passed, description=result.message
            )
    marts.require_passed(results)
