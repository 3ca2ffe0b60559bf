"""From originals to scored replies. These assets read files and call nobody."""

from collections.abc import Callable, Mapping, Sequence

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.checks import Events, check_specs, report, run_checks
from litmus_pipeline.assets.partitions import WEEKLY, Calendar, is_live, partitions_of, runs_by_partition
from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing import steps
from litmus_pipeline.record.events import Run
from litmus_pipeline.resources.lab import LockedLab

_REFINING = ("redacted_asks", "parsed_answers", "judge_votes", "scored_replies")
_COLLECTING = ("raw_asks", "archived_asks", "raw_votes", "executions")


def refining_assets(calendar: Calendar) -> list[dg.AssetsDefinition]:
    @_refining_asset(calendar, "read", deps=_COLLECTING)
    def redacted_asks(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        """The copies that are published: the originals without details of the machine, the account and billing."""
        yield from _refine(context, lab, "redacted_asks", steps.redact_all)

    @_refining_asset(calendar, "read", deps=["redacted_asks"])
    def parsed_answers(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        """One row for each planned ask: a reply with its parsed answer, an error, or unsent."""
        yield from _refine(context, lab, "parsed_answers", steps.parse_all)

    @_refining_asset(calendar, "judge", deps=["parsed_answers"])
    def judge_votes(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        """One row for each planned vote. A run's votes are parsed together with its answers."""
        yield from _refine(context, lab, "judge_votes", steps.parse_all)

    @_refining_asset(calendar, "score", deps=["judge_votes"])
    def scored_replies(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        """Each kind's rules for one reply: majorities, points, verdicts and marks."""
        yield from _refine(context, lab, "scored_replies", steps.score_all)

    return [redacted_asks, parsed_answers, judge_votes, scored_replies]


def _refining_asset(
    calendar: Calendar, group: str, deps: Sequence[str]
) -> Callable[[Callable[..., Events]], dg.AssetsDefinition]:
    """Like `dg.asset`, except that each of the asset's checks can also be run alone."""

    def decorate(function: Callable[..., Events]) -> dg.AssetsDefinition:
        spec = dg.AssetSpec(
            name := function.__name__,
            deps=deps,
            description=function.__doc__,
            partitions_def=calendar.days,
            group_name=group,
            kinds={"python"},
            skippable=True,
        )
        return dg.multi_asset(
            specs=[spec], check_specs=check_specs(name), can_subset=True, backfill_policy=dg.BackfillPolicy.single_run()
        )(function)

    return decorate


def _refine(
    context: dg.AssetExecutionContext,
    lab: LockedLab,
    asset: str,
    step: Callable[[RunStore, Sequence[Run]], dict[str, str]],
) -> Events:
    """Do the step for every run that lacks it, as after an import or an upgrade. A backfill also redoes its days."""
    if context.selected_asset_keys:
        days = runs_by_partition(lab, asset, partitions_of(context))
        again = [] if is_live(context, asset, lab.day) else [run for runs in days.values() for run in runs]
        if errors := step(lab.store, again):
            sound = {key: runs for key, runs in days.items() if not any(run.id in errors for run in runs)}
            _log_materializations(context, lab, asset, sound)
            yield from run_checks(context, lab, asset)  # a check names a damaged file better than the step does
            raise CheckFailed(next(iter(errors.values())))
    yield from report(context, lab, asset)


def mark_days_done(context: dg.AssetExecutionContext, lab: LockedLab, calendar: Calendar) -> None:
    """Once every run is scored: show as done the days that Dagster has no record of, or on which a refining failed."""
    for asset in (*_COLLECTING, *_REFINING):
        partitions = calendar.weeks if asset == WEEKLY else calendar.days
        known = context.instance.get_status_by_partition(
            dg.AssetKey(asset), partitions.get_partition_keys(), partitions
        )
        statuses = {key: status.value for key, status in (known or {}).items() if status}
        keys = [key for key in runs_by_partition(lab, asset) if key not in statuses]
        keys += [key for key, status in statuses.items() if status == "FAILED" and asset in _REFINING]
        if keys:
            _log_materializations(context, lab, asset, runs_by_partition(lab, asset, keys))


def _log_materializations(
    context: dg.AssetExecutionContext, lab: LockedLab, asset: str, days: Mapping[str, Sequence[Run]]
) -> None:
    for key, runs in days.items():
        context.log_event(
            dg.AssetMaterialization(asset, metadata=metadata.of_partition(lab, asset, runs), partition=key)
        )
