"""Days and weeks, and what a run may do on them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

import dagster as dg

from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Cadence, Run
from litmus_pipeline.resources.stages import Stages

ONE_RUN = dg.BackfillPolicy.single_run()


@dataclass(frozen=True)
class Calendar:
    first_day: date

    @property
    def days(self) -> dg.DailyPartitionsDefinition:
        return dg.DailyPartitionsDefinition(start_date=str(self.first_day), end_offset=1)

    @property
    def weeks(self) -> dg.WeeklyPartitionsDefinition:
        return dg.WeeklyPartitionsDefinition(start_date=str(monday_of(self.first_day)), end_offset=1, day_offset=1)


def first_day(archive: Archive, today: date) -> date:
    return min([today, *(run.day for run in archive.runs.values())])


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def days_of(context: dg.AssetExecutionContext) -> list[date]:
    start, end = (moment.date() for moment in context.partition_time_window)
    return [start + timedelta(days=number) for number in range((end - start).days)]


def is_live(context: dg.AssetExecutionContext, lab: Stages) -> bool:
    """Whether the run is for today alone. Only such a run asks; any other recomputes from files."""
    backfill = "dagster/backfill" in context.run.tags or len(context.partition_keys) > 1
    return not backfill and lab.collector.day in days_of(context)


def runs_to_redo(context: dg.AssetExecutionContext, lab: Stages) -> list[Run]:
    return [] if is_live(context, lab) else lab.runs_on(days_of(context))


def runs_by_partition(lab: Stages, cadence: Cadence | None) -> dict[str, list[Run]]:
    """The runs of `cadence`, or all of them, under the keys of their days; weekly ones, of their weeks."""
    found = defaultdict(list)
    for run in lab.lab.archive.runs.values():
        if cadence in (None, run.cadence) and run.day <= lab.collector.day:
            found[str(monday_of(run.day) if cadence == "weekly" else run.day)].append(run)
    return found
