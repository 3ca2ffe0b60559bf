"""The assets that ask, judge and execute. They alone add to the originals."""

from collections.abc import Callable, Sequence
from datetime import date

import dagster as dg

from litmus_pipeline.assets import checks, metadata
from litmus_pipeline.assets.checks import Events
from litmus_pipeline.assets.partitions import Calendar, days_of, is_live
from litmus_pipeline.assets.staged import stage
from litmus_pipeline.checks import reconcile, survey
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab import run_days
from litmus_pipeline.operations import alerts
from litmus_pipeline.record.events import Cadence
from litmus_pipeline.resources.stages import Stages

INTERRUPTED = "The run was interrupted, and nothing was published. Run again to finish it."


def collecting_assets(calendar: Calendar) -> list[dg.AssetsDefinition | dg.AssetSpec]:
    @stage(calendar.days, "ask", originals_as_sealed=reconcile.originals)
    def raw_asks(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """Every ask of the day, with its whole response. Today's partition spends money; a past one asks nothing."""
        yield from _ask(context, lab, "daily")

    @stage(calendar.weeks, "ask", originals_as_sealed=reconcile.originals)
    def archived_asks(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """The week's asks of archived questions. This week's partition spends money. Every file is hashed afresh."""
        survey.distrust(lab.lab.cache)
        yield from _ask(context, lab, "weekly")

    @stage(calendar.days, "judge", ["parsed_answers"])
    def raw_votes(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """Judges' and second readers' calls about the day's replies. A past day spends only with `catch_up`."""
        yield _follow_up(context, lab, lab.collector.review)

    @stage(calendar.days, "judge", ["parsed_answers"])
    def executions(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """The day's solutions, run in a sandbox against hidden tests. A past day runs any only with `catch_up`."""
        yield _follow_up(context, lab, lab.collector.execute)

    days_asked = dg.AssetSpec(
        "days_asked",
        description="The days on which the lab asked what was due. A missed day stays a gap, even after a backfill.",
        partitions_def=calendar.days,
        deps=[raw_asks],
        group_name="ask",
    )
    return [raw_asks, days_asked, archived_asks, raw_votes, executions]


def _ask(context: dg.AssetExecutionContext, lab: Stages, cadence: Cadence) -> Events:
    before = lab.collector.report
    if is_live(context, lab):
        lab.collector.ask(cadence)
        if cadence == "daily":
            run_days.attend(lab.lab, lab.collector.day)
    yield metadata.by_partition(context, lab, metadata.of_files, _outcome(context, lab, before), cadence)
    yield from checks.expect(lab, "originals_as_sealed", reconcile.originals)


def _follow_up(
    context: dg.AssetExecutionContext, lab: Stages, work: Callable[[Sequence[date] | None], None]
) -> dg.MaterializeResult[None]:
    before = lab.collector.report
    if is_live(context, lab):
        work(None)
    elif lab.collector.order.catch_up:
        work(days_of(context))
    return metadata.by_partition(context, lab, metadata.of_plans, _outcome(context, lab, before))


def _outcome(context: dg.AssetExecutionContext, lab: Stages, before: Report) -> metadata.Metadata:
    after = lab.collector.report
    if after.interrupted:
        raise CheckFailed(INTERRUPTED)
    alerts.post(lab.lab, *alerts.conditions.stopped(lab.lab, after))
    for stop in after.stops:
        if stop not in before.stops:
            context.log.warning(stop)
    return metadata.of_work(before, after)
