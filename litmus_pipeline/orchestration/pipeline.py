"""Run Dagster's jobs for a command that holds the lab's lock, recorded in a Dagster instance."""

import uuid
from collections.abc import Sequence
from datetime import date
from importlib import import_module
from pathlib import Path

import dagster as dg

from litmus_pipeline.assets import jobs
from litmus_pipeline.assets.collecting import collecting_assets
from litmus_pipeline.assets.partitions import Calendar, monday_of
from litmus_pipeline.collecting.collector import Collector
from litmus_pipeline.common.cache import code_fingerprint
from litmus_pipeline.errors import Interrupted
from litmus_pipeline.kinds import KIND_NAMES, kind_named
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.resources.instance import dagster_home, event_log_kept_open, open_instance
from litmus_pipeline.resources.lab import LockedLab
from litmus_pipeline.resources.liveness import alive, fail_dead_runs
from litmus_pipeline.resources.run_tags import COMMAND_LINE, STARTED_BY
from litmus_pipeline.warehouse import marts

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
WARNINGS_SHOWN = 10


def instance_of(lab: Lab) -> dg.DagsterInstance:
    """The lab's own, which the UI shows."""
    return open_instance(dagster_home(lab.root))


def collect(collector: Collector, instance: dg.DagsterInstance) -> None:
    """Run the jobs that spend. Only their assets are defined, so the first call does not wait for dbt to load."""
    lab, day = collector.lab, collector.day
    definitions = dg.Definitions(
        assets=collecting_assets(Calendar.of(lab.archive, day)),
        jobs=[jobs.collect, jobs.weekly],
        resources={
            "lab": LockedLab(lab, day, collector.options),
            "collector": dg.ResourceDefinition.hardcoded_resource(lambda: collector),
        },
    )
    job = definitions.resolve_job_def("collect")
    if collector.has_due("weekly"):
        # Days and weeks cannot share a run. The day's asks go first, as they can bring back an archived question.
        _execute(job, lab, day, instance, only=["raw_asks"])
        _execute(definitions.resolve_job_def("weekly"), lab, monday_of(day), instance)
        _execute(job, lab, day, instance, only=["raw_votes", "executions"])
    else:
        _execute(job, lab, day, instance)


def publish(lab: Lab, day: date, instance: dg.DagsterInstance, *, full: bool = False) -> list[str]:
    """Run the job `publish`. Returns the checks' warnings."""
    from litmus_pipeline.definitions import definitions_of

    job = definitions_of(lab, day, {"lab": LockedLab(lab, day, full=full)}).resolve_job_def("publish")
    return warnings_of(_execute(job, lab, day, instance))


def load_ahead() -> None:
    """Do the slow part of `publish` that needs no lab: import its libraries, and have dbt parse its project."""
    from litmus_pipeline.checks import suites

    for name in ("litmus_pipeline.definitions", "scipy.special", "pyarrow.dataset"):
        import_module(name)
    marts.parsed_project()
    suites.load()
    code_fingerprint()
    for name in KIND_NAMES:
        kind_named(name).pages  # noqa: B018


def warnings_of(result: dg.ExecuteInProcessResult | dg.JobExecutionResult) -> list[str]:
    """Of a run that succeeded, so that any check that failed is a warning."""
    failed = (each for each in result.get_asset_check_evaluations() if not each.passed)
    lines = [line for each in failed for line in (each.description or "").splitlines()]
    more = [f"{len(lines) - WARNINGS_SHOWN:,} more warnings are among the checks in Dagster's UI."]
    return [f"Warning: {line}" for line in lines[:WARNINGS_SHOWN]] + (more if len(lines) > WARNINGS_SHOWN else [])


def _execute(
    job: dg.JobDefinition, lab: Lab, partition: date, instance: dg.DagsterInstance, only: Sequence[str] = ()
) -> dg.ExecuteInProcessResult:
    fail_dead_runs(lab, instance)
    run_id = str(uuid.uuid4())
    with alive(lab.root, run_id), event_log_kept_open(Path(instance.root_directory), run_id):
        try:
            return job.execute_in_process(
                run_config=QUIET,
                instance=instance,
                partition_key=str(partition),
                asset_selection=[dg.AssetKey(name) for name in only] or None,
                tags={STARTED_BY: COMMAND_LINE},
                run_id=run_id,
            )
        except dg.DagsterExecutionInterruptedError:
            raise Interrupted from None
