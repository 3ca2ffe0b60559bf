"""How the partitioned assets are declared, and how each reports its partitions and its checks to Dagster."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.partitions import WEEKLY, partition_of, partitions_of, runs_by_partition
from litmus_pipeline.checks.catalogue import CHECKS
from litmus_pipeline.checks.check import Check, Fault, require
from litmus_pipeline.lab.stages import UPSTREAM, in_order
from litmus_pipeline.publishing import steps
from litmus_pipeline.record.events import Run
from litmus_pipeline.resources.lab import LockedLab

Events = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]
StepContext = dg.AssetExecutionContext | dg.OpExecutionContext
Partitions = Mapping[str, Sequence[Run]]


def stage(
    partitions: dg.PartitionsDefinition[str], group: str
) -> Callable[[Callable[..., Events]], dg.AssetsDefinition]:
    """Make an asset of a function that is named for a stage. The asset and each of its checks can be run alone."""

    def decorate(function: Callable[..., Events]) -> dg.AssetsDefinition:
        name = function.__name__
        spec = dg.AssetSpec(
            name,
            deps=UPSTREAM[name],
            description=function.__doc__,
            partitions_def=partitions,
            group_name=group,
            kinds={"python"},
            skippable=True,
        )
        checks = [check_spec(name, check, partitions) for check in CHECKS[name]]
        one_run = dg.BackfillPolicy.single_run()
        return dg.multi_asset(specs=[spec], check_specs=checks, can_subset=True, backfill_policy=one_run)(function)

    return decorate


def check_spec(asset: str, check: Check, partitions: dg.PartitionsDefinition[str] | None = None) -> dg.AssetCheckSpec:
    return dg.AssetCheckSpec(
        check.name, asset=asset, description=check.description, blocking=check.blocking, partitions_def=partitions
    )


def runs_of(context: dg.AssetExecutionContext, lab: LockedLab, stage: str) -> list[Run]:
    return _flat(runs_by_partition(lab, stage, partitions_of(context)))


def report(
    context: dg.AssetExecutionContext,
    lab: LockedLab,
    stage: str,
    faults: Sequence[Fault],
    work: metadata.Metadata | None = None,
) -> Events:
    """End a step. `faults` are the first of each run, as `steps.refine` gives them; `work` is what the step spent."""
    own = runs_by_partition(lab, stage, partitions_of(context))
    selected = {key.name for key in context.selected_asset_check_keys}
    checks = [check for check in CHECKS[stage] if check.name in selected]
    if context.selected_asset_keys and not faults:
        for key, runs in own.items():
            shown = metadata.of_partition(lab, stage, runs)
            context.add_asset_metadata((work or {}) | shown if key == max(own) else shown, stage, partition_key=key)
        yield dg.MaterializeResult(asset_key=stage)
    elif context.selected_asset_keys:
        _finish_sound_days(context, lab, stage, faults)
    blame(context, lab, [fault for fault in faults if fault.check not in selected])
    for check in checks:
        found = check.faults(lab.store, _flat(own))
        if not context.has_partition_key:
            _log_verdicts(context, stage, check, own, found, faults)
        yield verdict(check, found, faults)
    require(faults)


def verdict(check: Check, found: Sequence[Fault], first: Sequence[Fault] = ()) -> dg.AssetCheckResult:
    """A check that could not pass because an earlier one had failed only warns, and names that one."""
    earlier = {fault.run: fault for fault in first if fault.check != check.name}
    own = [fault for fault in first if fault.check == check.name] or [f for f in found if f.run not in earlier]
    if found and not own:
        cause = earlier[found[0].run]
        description = f"Not checked until {cause.check} passes. {cause.message}"
    else:
        more = f"\n{len(own) - 3} more runs." if len(own) > 3 else ""
        description = "\n".join(fault.message for fault in own[:3]) + more
    blocks = check.blocking and (own or not found)
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=not (found or own),
        severity=dg.AssetCheckSeverity.ERROR if blocks else dg.AssetCheckSeverity.WARN,
        description=description or None,
    )


def blame(context: StepContext, lab: LockedLab, faults: Iterable[Fault]) -> None:
    """Record each fault as a failure of its check on its run's day, whichever step came upon it."""
    for fault in faults:
        stage, check = _HOME[fault.check]
        run = lab.folder.archive.runs.get(fault.run)
        key = partition_of(stage, run.day) if run else None
        _log_verdict(context, stage, key, verdict(check, [fault]))


def log_materializations(context: dg.AssetExecutionContext, lab: LockedLab, stage: str, done: Partitions) -> None:
    for key, runs in done.items():
        shown = metadata.of_partition(lab, stage, runs)
        context.log_event(dg.AssetMaterialization(stage, metadata=shown, partition=key))


def _finish_sound_days(context: dg.AssetExecutionContext, lab: LockedLab, stage: str, faults: Sequence[Fault]) -> None:
    """A backfill is one run, and a failed step would fail all of its days, here and in every later stage."""
    failed = {fault.run for fault in faults}
    own = runs_by_partition(lab, stage, partitions_of(context))
    sound = [key for key, runs in own.items() if failed.isdisjoint(run.id for run in runs)]
    log_materializations(context, lab, stage, {key: own[key] for key in sound})
    stages, planned = in_order(CHECKS), context.job_def.asset_layer.executable_asset_keys
    for later in stages[stages.index(stage) + 1 :] if sound and stage != WEEKLY else ():
        # With `catch_up`, a stage that spends has work to do that only its own step may do.
        if dg.AssetKey(later) not in planned or (later not in steps.STEPS and lab.order.catch_up):
            continue
        days = runs_by_partition(lab, later, sound)
        first = steps.refine(lab.store, _flat(days), later, again=True) if later in steps.STEPS else []
        failed |= {fault.run for fault in first}
        done = {key: runs for key, runs in days.items() if failed.isdisjoint(run.id for run in runs)}
        log_materializations(context, lab, later, done)
        for check in CHECKS[later]:
            _log_verdicts(context, later, check, days, check.faults(lab.store, _flat(days)), first)


def _log_verdicts(
    context: dg.AssetExecutionContext,
    stage: str,
    check: Check,
    partitions: Partitions,
    found: Sequence[Fault],
    first: Sequence[Fault],
) -> None:
    for key, runs in partitions.items():
        ids = {run.id for run in runs}
        its_own, its_first = ([fault for fault in faults if fault.run in ids] for faults in (found, first))
        _log_verdict(context, stage, key, verdict(check, its_own, its_first))


def _log_verdict(context: StepContext, stage: str, key: str | None, result: dg.AssetCheckResult) -> None:
    assert result.check_name
    evaluation = dg.AssetCheckEvaluation(
        dg.AssetKey(stage),
        result.check_name,
        result.passed,
        severity=result.severity,
        description=result.description,
        partition=key,
    )
    context.log_event(evaluation)  # type: ignore[arg-type]


def _flat(partitions: Partitions) -> list[Run]:
    return [run for runs in partitions.values() for run in runs]


# The stage under which each check's faults are recorded. These stages cover the runs of both cadences.
_HOME = {check.name: (stage, check) for stage in steps.STEPS for check in CHECKS[stage]}
