"""Dagster's entry point. It serves the lab in `LITMUS_LAB`, or else in the current folder."""

import os
from collections.abc import Iterable
from pathlib import Path

import dagster as dg

from litmus_pipeline.assets import jobs
from litmus_pipeline.assets.collecting import collecting_assets
from litmus_pipeline.assets.exports import export_job, export_sensor, exports
from litmus_pipeline.assets.marts import facts, mart_assets, totals_equal_a_recount
from litmus_pipeline.assets.partitions import Calendar, first_day
from litmus_pipeline.assets.refining import refining_assets
from litmus_pipeline.assets.schedules import schedules
from litmus_pipeline.assets.sensors import sensors
from litmus_pipeline.assets.site import site_asset
from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.operations.settings import operated_lab
from litmus_pipeline.resources.lab import LabResource
from litmus_pipeline.resources.stages import Stages
from litmus_pipeline.resources.warehouse import warehouse_of


def build_definitions(root: Path, kinds: Iterable[str] = KIND_NAMES, lab: Stages | None = None) -> dg.Definitions:
    """The command line passes the lab that it already holds, and only the kinds that the lab uses."""
    opened = lab.lab if lab else operated_lab(root)
    calendar = Calendar(first_day(opened.archive, lab.collector.day if lab else opened.today()))
    marts = mart_assets(kinds)
    return dg.Definitions(
        assets=[
            *collecting_assets(calendar),
            *refining_assets(calendar),
            facts,
            marts,
            site_asset(marts.keys),
            exports,
        ],
        asset_checks=[totals_equal_a_recount],
        jobs=[jobs.daily, jobs.weekly, jobs.publish, export_job],
        schedules=schedules(opened.settings.schedule),
        sensors=[*sensors(root), export_sensor(root)],
        resources={"lab": lab or LabResource(root=str(root)), "warehouse": warehouse_of(root)},
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Path(os.environ.get("LITMUS_LAB", ".")).resolve())
