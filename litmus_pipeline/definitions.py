"""Dagster's entry point. It serves the lab in `LITMUS_LAB`, or else in the current folder."""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path

import dagster as dg

from litmus_pipeline.assets import jobs
from litmus_pipeline.assets.collecting import collecting_assets
from litmus_pipeline.assets.exports import export_job, export_sensor, exports
from litmus_pipeline.assets.marts import ColumnTypes, facts, mart_assets, totals_equal_a_recount
from litmus_pipeline.assets.partitions import Calendar, first_day
from litmus_pipeline.assets.refining import refining_assets
from litmus_pipeline.assets.schedules import schedule_sensors, schedules
from litmus_pipeline.assets.sensors import sensors
from litmus_pipeline.assets.site import site_asset
from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations.settings import operated_lab
from litmus_pipeline.resources.lab import LabResource, collector
from litmus_pipeline.resources.run_tags import note_step_error
from litmus_pipeline.resources.warehouse import warehouse_of
from litmus_pipeline.warehouse.database import published_column_types


def build_definitions(root: Path, kinds: Iterable[str] = KIND_NAMES) -> dg.Definitions:
    """As the UI loads them: each run opens the lab for itself."""
    lab, types = operated_lab(root), published_column_types(root / "data" / "warehouse.duckdb")
    return definitions_of(lab, lab.today(), kinds, {"lab": LabResource(root=str(root))}, types=types)


def definitions_of(
    lab: Lab,
    today: date,
    kinds: Iterable[str],
    resources: Mapping[str, object],
    executor: dg.ExecutorDefinition = dg.in_process_executor,
    types: ColumnTypes | None = None,
) -> dg.Definitions:
    """`resources` must have `lab`, and may replace the others."""
    calendar = Calendar(first_day(lab.archive, today))
    marts = mart_assets(kinds, types or {})
    assets = [*collecting_assets(calendar), *refining_assets(calendar), facts, marts, site_asset(marts.keys), exports]
    return dg.Definitions(
        assets=[
            asset.with_hooks({note_step_error}) if isinstance(asset, dg.AssetsDefinition) else asset
            for asset in [*assets, totals_equal_a_recount]
        ],
        jobs=[jobs.daily, jobs.weekly, jobs.publish, export_job],
        schedules=schedules(lab.settings.schedule),
        sensors=[*sensors(lab.root), *schedule_sensors(lab.settings.schedule), export_sensor(lab.root)],
        resources={"collector": collector, "warehouse": warehouse_of(lab.root), **resources},
        executor=executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Path(os.environ.get("LITMUS_LAB", ".")).resolve())
