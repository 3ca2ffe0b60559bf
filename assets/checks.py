"""How an asset reports to Dagster: each day's figures, and its checks with what they counted."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.partitions import partitions_of, runs_by_partition
from litmus_pipeline.checks import data_docs
from litmus_pipeline.checks.evaluation import CheckResult, evaluate
from litmus_pipeline.checks.registry import CHECKS, evaluate_unchecked
from litmus_pipeline.common.memory import release_freed_memory
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.resources.lab import LockedLab

Events = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]
StepContext = dg.AssetExecutionContext | dg.OpExecutionContext | dg.AssetCheckExecutionContext


def check_specs(asset: str) -> list[dg.AssetCheckSpec]:
    """Without partitions of their own, since Dagster's UI cannot execute such a check alone."""
    return [
        dg.AssetCheckSpec(check.name, asset=asset, description=check.description, blocking=check.blocking)
        for check in CHECKS.get(asset, ())
    ]


def report(
    context: dg.AssetExecutionContext, lab: LockedLab, asset: str, work: metadata.Metadata | None = None
) -> Events:
    """End the step of a partitioned asset. `work` is what this step asked, and is shown on its last day."""
    keys = partitions_of(context)
    if context.selected_asset_keys:
        for key, runs in runs_by_partition(lab, asset, keys).items():
            shown = metadata.of_partition(lab, asset, runs)
            context.add_asset_metadata(shown | (work or {}) if key == keys[-1] else shown, asset, partition_key=key)
        yield dg.MaterializeResult(asset_key=asset)
    yield from run_checks(context, lab, asset, *map(date.fromisoformat, keys))


def run_checks(context: StepContext, lab: LockedLab, asset: str, *days: date) -> Iterator[dg.AssetCheckResult]:
    """Evaluate the asset's selected checks. If one that blocks has failed, fail the step with its first fault."""
    release_freed_memory()
    selected = {key.name for key in context.selected_asset_check_keys}
    results = [evaluate(check, lab.store, days) for check in CHECKS.get(asset, ()) if check.name in selected]
    for result in results:
        yield dg.AssetCheckResult(asset_key=asset, **_shown(lab, result))
    for result in results:
        if result.check.blocking and not result.passed:
            raise CheckFailed(result.faults[0])


def require_checks(context: StepContext, lab: LockedLab, through: str = "answers", *, rehash: bool = False) -> None:
    """For a step that cannot rely on earlier ones: evaluate what no check has passed yet, and stop at a fault."""
    for asset, result in evaluate_unchecked(lab.store, through, rehash=rehash):
        context.instance.report_runless_asset_event(dg.AssetCheckEvaluation(dg.AssetKey(asset), **_shown(lab, result)))
        if not result.passed:
            raise CheckFailed(result.faults[0])


def _shown(lab: LockedLab, result: CheckResult) -> dict[str, Any]:
    """Write the result's page, and return what Dagster shows of it."""
    root = lab.folder.root
    page = data_docs.write(root, result, lab.folder.clock())
    counted = f"{result.counted} Covers {result.days_covered}."
    return {
        "check_name": result.check.name,
        "passed": result.passed,
        "severity": dg.AssetCheckSeverity.ERROR if result.check.blocking else dg.AssetCheckSeverity.WARN,
        "description": result.message or counted,
        "metadata": {
            "counted": result.counted,
            "days_covered": result.days_covered,
            "data_docs": dg.MetadataValue.url(f"{data_docs.address_of(root)}/{page}"),
            **{name: count for name, count in result.counts.items() if f"{{{name}}}" in result.check.summary},
        },
    }
