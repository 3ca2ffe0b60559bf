"""The periods of a study that recurs, and the edition to which a day belongs."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from litmus_pipeline.record.events import Run

Every = Literal["day", "week", "month"]
PERIODS_A_YEAR: dict[Every, int] = {"day": 365, "week": 52, "month": 12}


@lru_cache(maxsize=1024)
def period_of(every: Every, day: date) -> date:
    """The first day of the UTC day, ISO week or calendar month."""
    return {"day": day, "week": day - timedelta(days=day.weekday()), "month": day.replace(day=1)}[every]


def next_period(every: Every, day: date) -> date:
    return period_of(every, period_of(every, day) + timedelta(days={"day": 1, "week": 7, "month": 31}[every]))


def edition_days(runs: Iterable[Run]) -> dict[int, date]:
    """Each edition's first day, which places it in a period."""
    return {run.edition: run.day for run in sorted(runs, key=lambda run: run.day, reverse=True)}


def in_their_editions(every: Every, held: Iterable[Run], arriving: Iterable[Run]) -> Iterator[Run]:
    """The arriving runs by day, each in the latest edition of its period, or else in a new one in the order of time."""
    days = edition_days(held)
    for run in sorted(arriving, key=lambda run: run.day):
        if own := [edition for edition, day in days.items() if period_of(every, day) == period_of(every, run.day)]:
            yield replace(run, edition=max(own))
            continue
        number = 1 + max((edition for edition, day in days.items() if day < run.day), default=0)
        yield replace(run, edition=number, inserted=number in days)
        days = {edition + (edition >= number): day for edition, day in days.items()} | {number: run.day}


def missed_periods(every: Every, runs: Iterable[Run], since: date, today: date) -> Iterator[date]:
    """The periods from that of `since` on that have ended without a run."""
    asked, period = {period_of(every, run.day) for run in runs}, period_of(every, since)
    while period < period_of(every, today):
        if period not in asked:
            yield period
        period = next_period(every, period)
