"""The assets that ask, judge and execute. They alone add to the originals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.checks import report, require_checks
from litmus_pipeline.assets.partitions import Calendar, is_live, partitions_of
from litmus_pipeline.collecting.collector import Collector
from litmus_pipeline.errors import CheckFailed, Interrupted
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.operations import alerts, run_days
from litmus_pipeline.record.editions import Every
from litmus_pipeline.resources.lab import LockedLab, OpenCollector
from litmus_pipeline.resources.run_tags import OUTAGE, note_step_error

Work = Callable[[Collector], None]


def collecting_assets(calendar: Calendar) -> list[dg.AssetsDefinition | dg.AssetSpec]:
    collecting_asset = partial(
        dg.asset, kinds={"python"}, backfill_policy=dg.BackfillPolicy.single_run(), hooks={note_step_error}
    )

    @collecting_asset(partitions_def=calendar.days, group_name="ask")
    def raw_asks(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], collector: dg.ResourceParam[OpenCollector]
    ) -> Iterator[Any]:
        """Every ask of the day, with its whole response. Today's partition spends money; a past one asks nothing."""
        work = _ask_daily if is_live(context, "raw_asks", lab.day) else None
        yield from _collect(context, lab, collector, "raw_asks", work)

    @collecting_asset(partitions_def=calendar.weeks, group_name="ask")
    def archived_asks(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], collector: dg.ResourceParam[OpenCollector]
    ) -> Iterator[Any]:
        """The week's asks of archived questions. This week's partition spends money, and hashes every original."""
        work = _ask_weekly if is_live(context, "archived_asks", lab.day) else None
        yield from _collect(context, lab, collector, "archived_asks", work)
        if work:
            require_checks(context, lab, "redacted_asks", rehash=True)

    @collecting_asset(partitions_def=calendar.days, group_name="judge", deps=[raw_asks])
    def raw_votes(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], collector: dg.ResourceParam[OpenCollector]
    ) -> Iterator[Any]:
        """Judges' and second readers' calls about the day's replies. A past day spends only with `catch_up`."""
        yield from _collect(context, lab, collector, "raw_votes", _follow_up(context, lab, _review))

    @collecting_asset(partitions_def=calendar.days, group_name="judge", deps=[raw_asks])
    def executions(
        context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab], collector: dg.ResourceParam[OpenCollector]
    ) -> Iterator[Any]:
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


def edition_assets(calendar: Calendar, recurring: Mapping[str, Every]) -> list[dg.AssetSpec]:
    """One for each study that has `every`. The daily job opens their editions, and a sensor marks them."""
    return [
        dg.AssetSpec(
            ["editions", study],
            description=f"Each {every} with an edition of {study}. A missed one stays a gap, even after a backfill.",
            partitions_def=calendar.periods(every),
            deps=["raw_asks"],
            group_name="ask",
        )
        for study, every in recurring.items()
    ]


def _ask_daily(collector: Collector) -> None:
    collector.ask("daily")
    if collector.options.may_open:
        run_days.note_day_asked(collector.lab, collector.day)


def _ask_weekly(collector: Collector) -> None:
    collector.ask("weekly")


def _review(collector: Collector, days: Sequence[date] | None) -> None:
    collector.review(days)


def _execute(collector: Collector, days: Sequence[date] | None) -> None:
    collector.execute(days)


def _follow_up(
    context: dg.AssetExecutionContext, lab: LockedLab, work: Callable[[Collector, Sequence[date] | None], None]
) -> Work | None:
    if is_live(context, "raw_votes", lab.day):
        return lambda collector: work(collector, None)
    days = [date.fromisoformat(key) for key in partitions_of(context)]
    return (lambda collector: work(collector, days)) if lab.options.catch_up else None


def _collect(
    context: dg.AssetExecutionContext, lab: LockedLab, collector: OpenCollector, name: str, work: Work | None
) -> Iterator[Any]:
    spent = None
    if work:
        try:
            spent = _spend(context, collector(), work)
        except Interrupted:
            raise
        except CheckFailed:  # planning reads all of history, so have the checks name the damaged file
            require_checks(context, lab, "redacted_asks")
            raise
        lab.store.read_by(logged_studies(lab.folder.archive))  # a new study is logged as it is first asked
    yield from report(context, lab, name, spent)


def _spend(context: dg.AssetExecutionContext, collector: Collector, work: Work) -> metadata.Metadata:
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
