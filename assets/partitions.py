"""Days and weeks, and what a run may do on them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import dagster as dg

from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.editions import Every, period_of
from litmus_pipeline.record.events import Run
from litmus_pipeline.resources.lab import LockedLab

WEEKLY = "archived_asks"  # the one stage that is partitioned by week
_CADENCES = {"raw_asks": "daily", WEEKLY: "weekly"}


@dataclass(frozen=True)
class Calendar:
    """The partitions from a lab's first day up to and including its today."""

    first_day: date
    end_offset: int = 1

    @classmethod
    def of(cls, archive: Archive, today: date) -> "Calendar":
        """Dagster counts from this machine's clock, which the lab's may be ahead of."""
        return cls(first_day(archive, today), 1 + max(0, (today - utc_now().date()).days))

    @property
    def days(self) -> dg.DailyPartitionsDefinition:
        return dg.DailyPartitionsDefinition(start_date=str(self.first_day), end_offset=self.end_offset)

    @property
    def weeks(self) -> dg.WeeklyPartitionsDefinition:
        return dg.WeeklyPartitionsDefinition(
            start_date=str(monday_of(self.first_day)), end_offset=self.end_offset, day_offset=1
        )

    def periods(self, every: Every) -> dg.TimeWindowPartitionsDefinition:
        if every == "month":
            return dg.MonthlyPartitionsDefinition(
                start_date=str(period_of(every, self.first_day)), end_offset=self.end_offset
            )
        return self.weeks if every == "week" else self.days


def first_day(archive: Archive, today: date) -> date:
    return min([today, *(run.day for run in archive.runs.values())])


def monday_of(day: date) -> date:
    return period_of("week", day)


def partitions_of(context: dg.AssetExecutionContext) -> list[str]:
    """The days or weeks that the run is for. A check that is run alone may have none."""
    return list(context.partition_keys) if context.has_partition_key or context.has_partition_key_range else []


def partition_of(stage: str, day: date) -> str:
    return str(monday_of(day) if stage == WEEKLY else day)


def is_live(context: dg.AssetExecutionContext, stage: str, today: date) -> bool:
    """Whether the run is for today alone. Only such a run asks; any other recomputes from files."""
    return "dagster/backfill" not in context.run.tags and partitions_of(context) == [partition_of(stage, today)]


def runs_by_partition(lab: LockedLab, stage: str, keys: Sequence[str] = ()) -> dict[str, list[Run]]:
    """The runs that the stage covers in each of these partitions, or else in each partition that has any."""
    found = defaultdict(list)
    for run in lab.folder.archive.runs.values():
        if _CADENCES.get(stage, run.cadence) == run.cadence and run.day <= lab.day:
            found[partition_of(stage, run.day)].append(run)
    return {key: found[key] for key in keys or sorted(found)}
