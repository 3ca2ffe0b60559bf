"""The two schedules, at the times that `litmus.yaml` sets."""

from datetime import UTC, date, datetime, time

import dagster as dg
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteInstigatorOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    ScheduleInstigatorData,
)

from litmus_pipeline.assets import jobs
from litmus_pipeline.assets.partitions import monday_of
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.config.operations import Schedule
from litmus_pipeline.resources.instance import LOCATION

_ON = dg.DefaultScheduleStatus.RUNNING
_TOO_LATE = "This tick's time is past, and a past day is never asked."


def schedules(times: Schedule) -> list[dg.ScheduleDefinition]:
    @dg.schedule(job=jobs.daily, cron_schedule=times.daily_cron, execution_timezone="UTC", default_status=_ON)
    def every_day(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Ask what is due today, and publish. Set the time with `schedule` in litmus.yaml."""
        day = context.scheduled_execution_time.date()
        return dg.RunRequest(partition_key=str(day)) if day >= utc_now().date() else dg.SkipReason(_TOO_LATE)

    @dg.schedule(job=jobs.weekly, cron_schedule=times.weekly_cron, execution_timezone="UTC", default_status=_ON)
    def every_week(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Ask the archived questions, and hash every original. Set the time with `schedule` in litmus.yaml."""
        week = monday_of(context.scheduled_execution_time.date())
        is_current = week >= monday_of(utc_now().date())
        return dg.RunRequest(partition_key=str(week)) if is_current else dg.SkipReason(_TOO_LATE)

    return [every_day, every_week]


def rewind(instance: dg.DagsterInstance, times: Schedule, today: date) -> None:
    """Have the schedules count from the start of this day and week, and not from the moment Dagster first sees them.

    One whose time has passed then fires at once, unless it already has. One that a user stopped stays stopped.
    """
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(LOCATION), "__repository__")
    for schedule, since in zip(schedules(times), (today, monday_of(today)), strict=True):
        data = ScheduleInstigatorData(schedule.cron_schedule, datetime.combine(since, time(), UTC).timestamp())
        origin = RemoteInstigatorOrigin(repository, schedule.name)
        first = InstigatorState(origin, InstigatorType.SCHEDULE, InstigatorStatus.DECLARED_IN_CODE, data)
        if known := instance.get_instigator_state(first.instigator_origin_id, first.selector_id):
            instance.update_instigator_state(known.with_data(data))
        else:
            instance.add_instigator_state(first)
