"""What the assets that cover all of history need first: every day up to date, and no blocking check failing."""

import dagster as dg

from litmus_pipeline.assets.partitions import runs_by_partition
from litmus_pipeline.assets.reporting import StepContext, blame, log_materializations
from litmus_pipeline.checks.catalogue import CHECKS
from litmus_pipeline.checks.check import require
from litmus_pipeline.lab.stages import in_order
from litmus_pipeline.publishing import steps
from litmus_pipeline.resources.lab import LockedLab
from litmus_pipeline.warehouse import building


def require_every_day(context: StepContext, lab: LockedLab) -> None:
    """Do what any day lacks, as after an import or an upgrade. A fault fails its own check, and stops the run."""
    faults = steps.refine(lab.store)
    blame(context, faults)
    require(faults)


def require_facts(context: StepContext, lab: LockedLab) -> None:
    require_every_day(context, lab)
    if not building.is_loaded(lab.store):
        building.load(lab.store)


def mark_unseen_days(context: dg.AssetExecutionContext, lab: LockedLab) -> None:
    """Show Dagster the days that it has no record of, with their warnings. They must be up to date."""
    for stage in in_order(CHECKS):
        seen = context.instance.get_materialized_partitions(dg.AssetKey(stage))
        unseen = {key: runs for key, runs in runs_by_partition(lab, stage).items() if key not in seen}
        log_materializations(context, lab, stage, unseen)
        runs = [run for its_runs in unseen.values() for run in its_runs]
        for check in CHECKS[stage]:
            if not check.blocking:
                blame(context, check.faults(lab.store, runs, screen=True))
