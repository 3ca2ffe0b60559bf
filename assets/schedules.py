"""The two schedules, at the times that `litmus.yaml` sets, and the sensors that see their work through."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import NamedTuple, get_args

import dagster as dg

from litmus_pipeline.assets import jobs
from litmus_pipeline.assets.partitions import monday_of
from litmus_pipeline.assets.sensors import running_sensor
from litmus_pipeline.common.clock import Clock, utc_now
from litmus_pipeline.config.operations import Schedule, Weekday
from litmus_pipeline.resources import run_tags

# After a run that a route's outage left unfinished: how long until each further try.
OUTAGE_WAITS = (timedelta(minutes=10), timedelta(minutes=30), timedelta(hours=2), timedelta(hours=6))
_TOO_LATE = "This tick's time is past, and a past day is never asked."
_SPENDS = (
    "Switching it on can spend money at once: a run whose time has passed, today or this week, starts then. "
    "In litmus.yaml, the key schedule sets the time and max_usd_per_day bounds the spending."
)


class ScheduledRun(NamedTuple):
    """A schedule's work for one day or week."""

    schedule: str
    job: str
    partition: date
    due: datetime

    def request(self, key: str | None = None) -> dg.RunRequest:
        tags = {run_tags.SCHEDULE: self.schedule}
        return dg.RunRequest(key, job_name=self.job, partition_key=str(self.partition), tags=tags)

    def runs(self, instance: dg.DagsterInstance) -> list[dg.RunRecord]:
        """The latest first."""
        tags = {run_tags.SCHEDULE: self.schedule, run_tags.PARTITION: str(self.partition)}
        return list(instance.get_run_records(dg.RunsFilter(tags=tags)))


def turns(times: Schedule, day: date) -> tuple[ScheduledRun, ScheduledRun]:
    """The daily and the weekly turn that `day` belongs to."""
    monday = monday_of(day)
    weekday = monday + timedelta(days=get_args(Weekday).index(times.weekday))
    return (
        ScheduledRun("every_day", "daily", day, _at(day, times.daily)),
        ScheduledRun("every_week", "weekly", monday, _at(weekday, times.weekly)),
    )


def schedules(times: Schedule) -> list[dg.ScheduleDefinition]:
    schedule = partial(dg.schedule, execution_timezone="UTC", default_status=dg.DefaultScheduleStatus.RUNNING)

    def tick(context: dg.ScheduleEvaluationContext, which: int) -> dg.RunRequest | dg.SkipReason:
        turn = turns(times, context.scheduled_execution_time.date())[which]
        is_past = turn.partition < turns(times, utc_now().date())[which].partition
        return dg.SkipReason(_TOO_LATE) if is_past else turn.request()

    @schedule(times.daily_cron, job=jobs.daily, description=f"Ask what is due today, and publish. {_SPENDS}")
    def every_day(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return tick(context, 0)

    @schedule(times.weekly_cron, job=jobs.weekly, description=f"Ask the archived questions. {_SPENDS}")
    def every_week(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return tick(context, 1)

    return [every_day, every_week]


def schedule_sensors(times: Schedule, clock: Clock = utc_now) -> list[dg.SensorDefinition]:
    sensor = running_sensor(jobs=[jobs.daily, jobs.weekly], minimum_interval_seconds=30)

    def current(instance: dg.DagsterInstance) -> Iterator[tuple[ScheduledRun, float]]:
        """Each current turn whose schedule is on, with the time before which the schedule itself will fire no tick."""
        states = {state.instigator_name: state for state in instance.all_instigator_state()}
        for turn in turns(times, clock().date()):
            if (state := states.get(turn.schedule)) is None:
                yield turn, clock().timestamp()
            elif state.is_running:
                marks = ("start_timestamp", "last_iteration_timestamp")
                yield turn, max(getattr(state.instigator_data, mark, None) or 0 for mark in marks)

    @sensor
    def start_missed_runs(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Start today's or this week's run if its time passed before Dagster knew of it. This spends money."""
        for turn, passed in current(context.instance):
            if turn.due.timestamp() < passed and not turn.runs(context.instance):
                yield turn.request(f"{turn.schedule} {turn.partition}")

    @sensor
    def finish_cut_short_runs(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Start again a scheduled run that a crash cut short, while its day or week lasts. May spend money."""
        for turn, _ in current(context.instance):
            runs = [record.dagster_run for record in turn.runs(context.instance)]
            cut_short = [run for run in runs if run.is_failure and not run_tags.refusal(run)]
            if runs and cut_short == runs[:1]:
                yield turn.request(runs[0].run_id)

    @sensor
    def retry_after_outages(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Ask again, a few times in its day or week, what a scheduled run left unsent in an outage. Spends money."""
        for turn, _ in current(context.instance):
            records = turn.runs(context.instance)
            outages = [record for record in records if run_tags.OUTAGE in record.dagster_run.tags]
            if not outages or outages[0] is not records[0] or len(outages) > len(OUTAGE_WAITS):
                continue
            run, ended = records[0].dagster_run, records[0].end_time
            is_over = run.is_success or run_tags.refusal(run)
            if is_over and ended and clock().timestamp() - ended >= OUTAGE_WAITS[len(outages) - 1].total_seconds():
                yield turn.request(run.run_id)

    return [start_missed_runs, finish_cut_short_runs, retry_after_outages]


def _at(day: date, clock_time: str) -> datetime:
    hour, minute = map(int, clock_time.split(":"))
    return datetime.combine(day, time(hour, minute), UTC)
