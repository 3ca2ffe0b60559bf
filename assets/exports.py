"""Delivery of each good publish, as a job of its own, so that a destination that is down never fails a publish."""

from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.errors import BadInput
from litmus_pipeline.resources.lab import LockedLab
from litmus_pipeline.studies.loading import open_settings

NOWHERE = "there is nowhere to export to, so nothing was sent. List a place under `exports` in litmus.yaml."


@dg.asset(deps=["site"], group_name="publish", kinds={"file"}, output_required=False)
def exports(
    context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]
) -> Iterator[dg.MaterializeResult[None]]:
    """The tables or the whole site, at each place under `exports` in litmus.yaml."""
    from litmus_pipeline.operations.exports import deliver_all

    if not lab.folder.settings.exports:
        if context.job_name == export_job.name:
            raise BadInput(NOWHERE)
        context.log.warning(f"Skipped: {NOWHERE}")  # "Materialize all" is no request to export
        return
    deliveries = deliver_all(lab.folder, lab.folder.settings.exports)
    rows = [{"to": export.to, "what": export.what, **done._asdict()} for export, done in deliveries]
    yield dg.MaterializeResult(metadata={"destinations": len(rows), "preview": metadata.preview(rows)})


export_job = dg.define_asset_job(
    "export",
    [exports],
    description="Deliver the last site to each place under `exports` in litmus.yaml. Fails if none.",
)


def export_sensor(root: Path) -> dg.SensorDefinition:
    @dg.asset_sensor(
        asset_key=dg.AssetKey("site"),
        job=export_job,
        default_status=dg.DefaultSensorStatus.RUNNING,
        description="Export each site that is published, which is only once every check has passed.",
    )
    def after_each_publish(
        context: dg.SensorEvaluationContext, asset_event: dg.EventLogEntry
    ) -> dg.RunRequest | dg.SkipReason:
        if not open_settings(root).settings.exports:
            return dg.SkipReason("litmus.yaml lists no exports.")
        return dg.RunRequest(run_key=asset_event.run_id)

    return after_each_publish
