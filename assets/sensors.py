"""What the daemon looks after between runs."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import dagster as dg

from litmus_pipeline.assets import jobs
from litmus_pipeline.assets.partitions import Calendar
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.operations import alerts, run_days
from litmus_pipeline.operations.batches import ready_batch
from litmus_pipeline.operations.settings import operated_lab
from litmus_pipeline.record.editions import period_of
from litmus_pipeline.record.events import Sealed
from litmus_pipeline.record.packing import pieces
from litmus_pipeline.resources import liveness, run_tags

FAILURES_WITHIN = timedelta(days=7)
MARKS_A_TICK = 500


def running_sensor(**options: Any) -> Callable[[Callable[..., Any]], dg.SensorDefinition]:
    """Like `dg.sensor`, but on from the start, and described in the UI by its docstring."""
    on = dg.DefaultSensorStatus.RUNNING
    return lambda function: dg.sensor(description=function.__doc__, default_status=on, **options)(function)


def sensors(root: Path) -> list[dg.SensorDefinition]:
    @running_sensor(minimum_interval_seconds=30)
    def watchdog(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Mark runs whose process died as failed, and send alerts."""
        lab = operated_lab(root)
        liveness.fail_dead_runs(lab, context.instance)
        if lab.settings.alerts.channels:
            alerts.post(lab, *_failures(lab, context.instance))
        if faults := alerts.send_due(lab):
            raise dg.Failure(" ".join(faults))
        return dg.SkipReason("No alert is waiting.")

    @running_sensor(job=jobs.publish, minimum_interval_seconds=30)
    def publish_weekly_replies(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Publish when the site lacks the latest weekly run, unless a run that may do so is under way."""
        lab = operated_lab(root)
        runs = lab.archive.runs
        weekly = [sealed.file for sealed in lab.archive.log.events(Sealed) if runs[sealed.run].cadence == "weekly"]
        if liveness.any_unfinished(context.instance) or not weekly or pieces(lab.site / "raw" / weekly[-1]):
            return dg.SkipReason("No weekly replies are waiting.")
        return dg.RunRequest(run_key=weekly[-1], partition_key=str(lab.today()))

    @running_sensor(minimum_interval_seconds=30)
    def mark_days_asked(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Keep `days_asked`, and the `editions` of each study that recurs, in step with the lab's files."""
        lab = operated_lab(root)
        calendar = Calendar.of(lab.archive, lab.today())
        marks = _new_marks(context.instance, dg.AssetKey("days_asked"), calendar.days, run_days.days_asked(lab))
        for name, study in logged_studies(lab.archive).items():
            if every := study.every:
                asked = {period_of(every, run.day) for run in lab.archive.runs_of(name)}
                marks += _new_marks(context.instance, dg.AssetKey(["editions", name]), calendar.periods(every), asked)
        return dg.SensorResult(asset_events=marks)

    @running_sensor(job=jobs.daily, minimum_interval_seconds=120)
    def collect_ended_batches(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """When a batch has ended, collect it, judge and publish. Judging spends money, but no new run is opened."""
        lab = operated_lab(root)
        states = context.instance.all_instigator_state()
        if any(state.instigator_name == "every_day" and not state.is_running for state in states):
            return dg.SkipReason("The daily schedule is stopped, so nothing is spent unasked.")
        if liveness.any_unfinished(context.instance) or not (batch := ready_batch(lab)):
            return dg.SkipReason("No batch is waiting to be collected.")
        return dg.RunRequest(
            run_key=f"{batch.name} {lab.clock():%Y-%m-%d %H}",  # one that cannot be collected is tried once an hour
            partition_key=str(lab.today()),
            run_config={"resources": {"lab": {"config": {"root": str(root), "may_open": False}}}},
        )

    return [watchdog, publish_weekly_replies, mark_days_asked, collect_ended_batches]


def _new_marks(
    instance: dg.DagsterInstance, asset: dg.AssetKey, partitions: dg.PartitionsDefinition, asked: Iterable[date]
) -> list[dg.AssetMaterialization]:
    keys = sorted(set(map(str, asked)).intersection(partitions.get_partition_keys()))
    statuses = instance.get_status_by_partition(asset, keys, partitions) or {}
    return [dg.AssetMaterialization(asset, partition=key) for key in keys if not statuses.get(key)][-MARKS_A_TICK:]


def _failures(lab: Lab, instance: dg.DagsterInstance) -> list[alerts.Alert]:
    """A command posts its own failure."""
    recent = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], updated_after=lab.clock() - FAILURES_WITHIN)
    failed = (record.dagster_run for record in instance.get_run_records(recent))
    runs = (run for run in failed if run.tags.get(run_tags.STARTED_BY) != run_tags.COMMAND_LINE)
    return [liveness.failed(run, run_tags.cause_of_failure(instance, run)) for run in runs]
