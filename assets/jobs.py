"""The jobs, and the schedules that start them."""

import dagster as dg

from litmus_pipeline.assets.partitions import monday_of

WEEKLY = dg.AssetSelection.assets("archived_asks")
COLLECTING = dg.AssetSelection.assets("raw_asks", "raw_votes", "executions")
DAILY = dg.AssetSelection.assets("site").upstream() - WEEKLY

daily = dg.define_asset_job("daily", DAILY, description="Ask what is due today, judge, execute, check and publish.")
weekly = dg.define_asset_job("weekly", WEEKLY, description="Ask the archived questions, and hash every original.")
publish = dg.define_asset_job("publish", DAILY - COLLECTING, description="Rebuild the site from files. Asks nothing.")


@dg.schedule(job=daily, cron_schedule="0 6 * * *", default_status=dg.DefaultScheduleStatus.RUNNING)
def every_morning(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
    return dg.RunRequest(partition_key=str(context.scheduled_execution_time.date()))


@dg.schedule(job=weekly, cron_schedule="0 5 * * 1", default_status=dg.DefaultScheduleStatus.RUNNING)
def every_monday(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
    return dg.RunRequest(partition_key=str(monday_of(context.scheduled_execution_time.date())))
