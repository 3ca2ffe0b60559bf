"""Dagster's entry point. It serves the lab in `LITMUS_LAB`, or else in the current folder."""

import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

import dagster as dg

from litmus_pipeline.assets import jobs
from litmus_pipeline.assets.collecting import collecting_assets, edition_assets
from litmus_pipeline.assets.exports import export_job, export_sensor, exports
from litmus_pipeline.assets.marts import (
    ColumnTypes,
    facts_asset,
    mart_assets,
    totals_equal_a_recount,
    with_column_types,
)
from litmus_pipeline.assets.partitions import Calendar
from litmus_pipeline.assets.refining import refining_assets
from litmus_pipeline.assets.schedules import schedule_sensors, schedules
from litmus_pipeline.assets.sensors import sensors
from litmus_pipeline.assets.site import site_asset
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.operations.settings import operated_lab
from litmus_pipeline.record.editions import PERIODS_A_YEAR, Every
from litmus_pipeline.resources.lab import LabResource, collector
from litmus_pipeline.resources.run_tags import note_step_error
from litmus_pipeline.resources.warehouse import warehouse_of
from litmus_pipeline.warehouse.database import published_column_types


def build_definitions(root: Path) -> dg.Definitions:
    """As the UI loads them: each run opens the lab for itself."""
    lab, types = operated_lab(root), published_column_types(root / "data" / "warehouse.duckdb")
    resources = {"lab": LabResource(root=str(root))}
    definitions = definitions_of(lab, lab.today(), resources, kinds=kinds_shown(lab), types=types)
    editions = edition_assets(Calendar.of(lab.archive, lab.today()), _recurring(lab))
    return dg.Definitions.merge(definitions, dg.Definitions(assets=editions))


def kinds_shown(lab: Lab) -> frozenset[str]:
    """The kinds of the studies in the lab's log or its folder. A fault in either is left for a run to report."""
    kinds = set[str]()
    with suppress(BadInput, CheckFailed):
        kinds = {study.kind for study in logged_studies(lab.archive).values()}
    return frozenset(kinds.union(_setting_of_each(lab, "kind").values())).intersection(KIND_NAMES)


def _recurring(lab: Lab) -> dict[str, Every]:
    written = _setting_of_each(lab, "every")
    return {study: every for study in written for every in PERIODS_A_YEAR if written[study] == every}


def _setting_of_each(lab: Lab, name: str) -> dict[str, str]:
    """As each study's file has it, unchecked."""
    values = {}
    for path in sorted(lab.root.glob("studies/*/study.yaml")):
        with suppress(BadInput):
            values[path.parent.name] = str(read_yaml(path).data.get(name))
    return values


def definitions_of(
    lab: Lab,
    today: date,
    resources: Mapping[str, object],
    executor: dg.ExecutorDefinition = dg.in_process_executor,
    kinds: frozenset[str] | None = None,
    types: ColumnTypes | None = None,
) -> dg.Definitions:
    """`resources` must have `lab`. The dbt models are those of `kinds`, by default those of the logged studies."""
    if kinds is None:
        kinds = frozenset(study.kind for study in logged_studies(lab.archive).values())
    calendar, marts = Calendar.of(lab.archive, today), mart_assets(kinds)
    assets = [
        *refining_assets(calendar),
        facts_asset(calendar),
        with_column_types(marts, types) if types else marts,
        totals_equal_a_recount,
        site_asset(marts.keys),
        exports,
    ]
    return dg.Definitions(
        assets=[*collecting_assets(calendar), *(asset.with_hooks({note_step_error}) for asset in assets)],
        jobs=[jobs.daily, jobs.weekly, jobs.collect, jobs.publish, export_job],
        schedules=schedules(lab.settings.schedule),
        sensors=[*sensors(lab.root), *schedule_sensors(lab.settings.schedule), export_sensor(lab.root)],
        resources={"collector": collector, "warehouse": warehouse_of(lab.root), **resources},
        executor=executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Path(os.environ.get("LITMUS_LAB", ".")).resolve())
