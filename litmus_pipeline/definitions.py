"""Dagster's entry point. It serves the lab in `LITMUS_LAB`, or else in the current folder."""

import os
from collections.abc import Iterable
from pathlib import Path

import dagster as dg

from litmus_pipeline.assets import jobs
from litmus_pipeline.assets.collecting import collecting_assets
from litmus_pipeline.assets.exports import export_job, export_sensor, exports
from litmus_pipeline.assets.marts import facts, mart_assets, totals_equal_a_recount
from litmus_pipeline.assets.partitions import Calendar
from litmus_pipeline.assets.refining import refining_assets
from litmus_pipeline.assets.site import site_asset
from litmus_pipeline.clock import utc_now
from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.resources.lab import LabResource
from litmus_pipeline.resources.warehouse import warehouse_of
from litmus_pipeline.stages import Stages


def build_definitions(root: Path, kinds: Iterable[str] = KIND_NAMES, lab: Stages | None = None) -> dg.Definitions:
    """The command line passes the lab that it already holds, and only the kinds that the lab uses."""
    archive = lab.lab.archive if lab else Archive.of_lab(root)
    today = lab.collector.day if lab else utc_now().date()
    calendar = Calendar(min([today, *(run.day for run in archive.runs.values())]))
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
        schedules=[jobs.every_morning, jobs.every_monday],
        sensors=[export_sensor(root)],
        resources={"lab": lab or LabResource(root=str(root)), "warehouse": warehouse_of(root)},
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Path(os.environ.get("LITMUS_LAB", ".")).resolve())
