"""The assets that ask, judge and execute. They alone add to the originals."""

from collections.abc import Callable, Sequence
from datetime import date

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.history import require_every_day
from litmus_pipeline.assets.partitions import Calendar, is_live, partitions_of
from litmus_pipeline.assets.reporting import Events, blame, report, runs_of, stage
from litmus_pipeline.checks import survey
from litmus_pipeline.checks.check import require
from litmus_pipeline.errors import CheckFailed, Interrupted
from litmus_pipeline.lab import run_days
from litmus_pipeline.operations import alerts
from litmus_pipeline.publishing.steps import check_originals
from litmus_pipeline.resources.lab import Collecting, LockedLab, OpenCollector
from litmus_pipeline.resources.run_tags import OUTAGE

Work = Callable[[Collecting], None]


def collecting_assets(calendar: Calendar) -> list[dg.AssetsDefinition | dg.AssetSpec]:
    @stage(calendar.days, "ask")
    def raw_asks(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], collector: dg.ResourceParam[OpenCollector]
    ) -> Events:
        """Every ask of the day, with its whole response. Today's partition spends money; a past one asks nothing."""
        work = _ask_daily if is_live(context, "raw_asks", lab.day) else None
        yield from _collect(context, lab, collector, "raw_asks", work)

    @stage(calendar.weeks, "ask")
    def archived_asks(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], collector: dg.ResourceParam[OpenCollector]
    ) -> Events:
        """The week's asks of archived questions. This week's partition spends money, and hashes every original."""
        survey.distrust(lab.folder.cache)
        work = _ask_weekly if is_live(context, "archived_asks", lab.day) else None
        yield from _collect(context, lab, collector, "archived_asks", work)
        if work and context.selected_asset_keys:
            blame(context, faults := check_originals(lab.store))
            require(faults)

    @stage(calendar.days, "judge")
    def raw_votes(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], collector: dg.ResourceParam[OpenCollector]
    ) -> Events:
        """Judges' and second readers' calls about the day's replies. A past day spends only with `catch_up`."""
        yield from _collect(context, lab, collector, "raw_votes", _follow_up(context, lab, _review))

    @stage(calendar.days, "judge")
    def executions(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], collector: dg.ResourceParam[OpenCollector]
    ) -> Events:
        """The day's solutions, run in a sandbox against hidden tests. A past day runs any only with `catch_up`."""
        yield from _collect(context, lab, collector, "executions", _follow_up(context, lab, _execute))

    days_asked = dg.AssetSpec(
        "days_asked",
        description="The days on which the lab asked what was due. A missed day stays a gap, even after a backfill.",
        partitions_def=calendar.days,
        deps=[raw_asks],
        group_name="ask",
    )
    return [raw_asks, days_asked, archived_asks, raw_votes, executions]


def _ask_daily(collector: Collecting) -> None:
    collector.ask("daily")
    if collector.order.may_open:
        run_days.note_day_asked(collector.lab, collector.day)


def _ask_weekly(collector: Collecting) -> None:
    collector.ask("weekly")


def _review(collector: Collecting, days: Sequence[date] | None) -> None:
    collector.review(days)


def _execute(collector: Collecting, days: Sequence[date] | None) -> None:
    collector.execute(days)


def _follow_up(
    context: dg.AssetExecutionContext, lab: LockedLab, work: Callable[[Collecting, Sequence[date] | None], None]
) -> Work | None:
    if is_live(context, "raw_votes", lab.day):
        return lambda collector: work(collector, None)
    days = [date.fromisoformat(key) for key in partitions_of(context)]
    return (lambda collector: work(collector, days)) if lab.order.catch_up else None


def _collect(
    context: dg.AssetExecutionContext, lab: LockedLab, collector: OpenCollector, name: str, work: Work | None
) -> Events:
    """A check that is run alone never spends."""
    spent = None
    if work and context.selected_asset_keys:
        try:
            spent = _spend(context, collector(), work)
        except Interrupted:
            raise
        except CheckFailed:  # planning reads all of history, so have the checks name the damaged file
            require_every_day(context, lab)
            raise
    yield from report(context, lab, name, check_originals(lab.store, runs_of(context, lab, name)), spent)


def _spend(context: dg.AssetExecutionContext, collector: Collecting, work: Work) -> metadata.Metadata:
    before = collector.report
    work(collector)
    after = collector.report
    if after.interrupted:
        raise Interrupted
    if after.outage:
        context.instance.add_run_tags(context.run.run_id, {OUTAGE: "true"})
    alerts.post(collector.lab, *alerts.conditions.stopped(collector.lab, after))
    for stop in after.stops:
        if stop not in before.stops:
            context.log.warning(stop)
    return metadata.of_work(before, after)
