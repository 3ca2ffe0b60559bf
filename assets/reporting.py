"""How the partitioned assets are declared, and how each reports its partitions and its checks to Dagster."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.assets.partitions import partitions_of, runs_by_partition
from litmus_pipeline.checks.catalogue import CHECKS
from litmus_pipeline.checks.check import Check, Fault, require
from litmus_pipeline.checks.reconcile import Runs
from litmus_pipeline.lab.stages import UPSTREAM, in_order
from litmus_pipeline.publishing import steps
from litmus_pipeline.record.events import Run
from litmus_pipeline.resources.lab import LockedLab

Events = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]
StepContext = dg.AssetExecutionContext | dg.OpExecutionContext
Partitions = Mapping[str, Sequence[Run]]

RUNS_NAMED = 5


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
        checks = [check_spec(name, check) for check in CHECKS[name]]
        one_run = dg.BackfillPolicy.single_run()
        return dg.multi_asset(specs=[spec], check_specs=checks, can_subset=True, backfill_policy=one_run)(function)

    return decorate


def check_spec(asset: str, check: Check) -> dg.AssetCheckSpec:
    """Without partitions of its own, since Dagster's UI cannot execute such a check alone."""
    return dg.AssetCheckSpec(check.name, asset=asset, description=check.description, blocking=check.blocking)


def runs_of(context: dg.AssetExecutionContext, lab: LockedLab, stage: str) -> Runs:
    """The runs of the step's partitions. A check that is run alone has none, and covers everything."""
    return _flat(runs_by_partition(lab, stage, keys)) if (keys := partitions_of(context)) else None


def report(
    context: dg.AssetExecutionContext,
    lab: LockedLab,
    stage: str,
    faults: Sequence[Fault],
    work: metadata.Metadata | None = None,
) -> Events:
    """End a step. `faults` are the first of each run, as `steps.refine` gives them; `work` is what the step spent."""
    if context.selected_asset_keys and faults:
        _finish_sound_days(context, lab, stage, faults)
    elif context.selected_asset_keys:
        for key, runs in (own := runs_by_partition(lab, stage, partitions_of(context))).items():
            shown = metadata.of_partition(lab, stage, runs)
            context.add_asset_metadata((work or {}) | shown if key == max(own) else shown, stage, partition_key=key)
        yield dg.MaterializeResult(asset_key=stage)
    selected = {key.name for key in context.selected_asset_check_keys}
    blame(context, [fault for fault in faults if fault.check not in selected])
    for check in CHECKS[stage]:
        if check.name in selected:
            yield verdict(check, check.faults(lab.store, runs_of(context, lab, stage)), faults)
    require(faults)


def verdict(check: Check, found: Sequence[Fault], first: Sequence[Fault] = ()) -> dg.AssetCheckResult:
    """A check that could not pass because an earlier one had failed only warns, and names that one."""
    earlier = {fault.run: fault for fault in first if fault.check != check.name}
    own = [fault for fault in first if fault.check == check.name] or [f for f in found if f.run not in earlier]
    if found and not own:
        cause = earlier[found[0].run]
        description = f"Not checked until {cause.check} passes. {cause.message}"
    else:
        more = f" The same holds for {len(own) - RUNS_NAMED} more runs." if len(own) > RUNS_NAMED else ""
        description = "\n".join(fault.message for fault in own[:RUNS_NAMED]) + more
    blocks = check.blocking and (own or not found)
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=not (found or own),
        severity=dg.AssetCheckSeverity.ERROR if blocks else dg.AssetCheckSeverity.WARN,
        description=description or None,
    )


def blame(context: StepContext, faults: Sequence[Fault]) -> None:
    """Record the faults as failures of their own checks, whichever step came upon them."""
    for name in dict.fromkeys(fault.check for fault in faults):
        stage, check = _HOME[name]
        _log_verdict(context, stage, verdict(check, [fault for fault in faults if fault.check == name]))


def log_materializations(context: dg.AssetExecutionContext, lab: LockedLab, stage: str, done: Partitions) -> None:
    for key, runs in done.items():
        shown = metadata.of_partition(lab, stage, runs)
        context.log_event(dg.AssetMaterialization(stage, metadata=shown, partition=key))


def _finish_sound_days(context: dg.AssetExecutionContext, lab: LockedLab, stage: str, faults: Sequence[Fault]) -> None:
    """When a step fails, Dagster fails all of the run's days and checks that have no result, in later stages too."""

    def sound(name: str) -> Partitions:
        failed = {fault.run for fault in faults}
        days = runs_by_partition(lab, name, partitions_of(context)).items()
        return {key: runs for key, runs in days if failed.isdisjoint(run.id for run in runs)}

    log_materializations(context, lab, stage, sound(stage))
    stages, planned = in_order(CHECKS), context.job_def.asset_layer.executable_asset_keys
    for later in stages[stages.index(stage) + 1 :]:
        if dg.AssetKey(later) not in planned:
            continue
        if later in steps.STEPS:
            failed = {fault.run for fault in faults}
            runs = [run for run in runs_of(context, lab, later) or () if run.id not in failed]
            faults = [*faults, *steps.refine(lab.store, runs, later, again=True)]
        # With `catch_up`, a stage that spends has work that only its own step may do.
        if later in steps.STEPS or not lab.order.catch_up:
            log_materializations(context, lab, later, sound(later))
        for check in CHECKS[later]:
            _log_verdict(context, later, verdict(check, check.faults(lab.store, runs_of(context, lab, later)), faults))


def _log_verdict(context: StepContext, stage: str, result: dg.AssetCheckResult) -> None:
    assert result.check_name
    evaluation = dg.AssetCheckEvaluation(
        dg.AssetKey(stage), result.check_name, result.passed, severity=result.severity, description=result.description
    )
    context.log_event(evaluation)  # type: ignore[arg-type]


def _flat(partitions: Partitions) -> list[Run]:
    return [run for runs in partitions.values() for run in runs]


# The stage under which each check's faults are recorded. These stages cover the runs of both cadences.
_HOME = {check.name: (stage, check) for stage in steps.STEPS for check in CHECKS[stage]}
