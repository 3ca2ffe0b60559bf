"""Which Dagster runs still have a process. Each locks a file, and the system frees the lock if the process dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import dagster as dg

from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations import alerts
from litmus_pipeline.record.appending import AppendFile, abandoned
from litmus_pipeline.resources.instance import home_of

DIED = "Its process died. Every reply that had arrived is kept, and the next run finishes the rest."
# A run has no file while its process starts, nor between its last step and its end.
PATIENCE = timedelta(minutes=10)

_AT_WORK = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


@contextmanager
def alive(root: Path, run_id: str) -> Iterator[None]:
    file = AppendFile.held(_path(root, run_id))
    try:
        yield
    finally:
        file.path.unlink(missing_ok=True)
        file.close()


def fail_dead_runs(lab: Lab, instance: dg.DagsterInstance, patience: timedelta = PATIENCE) -> None:
    """A dead run would otherwise count as running for ever, and hold the queue's one place."""
    unfinished = dg.RunsFilter(statuses=[*_AT_WORK, dg.DagsterRunStatus.NOT_STARTED])
    for record in instance.get_run_records(unfinished):
        run_id = record.dagster_run.run_id
        path = _path(lab.root, run_id)
        with abandoned(path) as dead:
            if not dead and (path.exists() or record.dagster_run.status not in _AT_WORK):
                continue
            if not dead and lab.clock().timestamp() - _last_heard(instance, record) < patience.total_seconds():
                continue
            if (run := instance.get_run_by_id(run_id)) and not run.is_finished:
                alerts.post(lab, failed(run, DIED))
                instance.report_run_failed(run, DIED)
            path.unlink(missing_ok=True)


def failed(run: dg.DagsterRun, cause: str) -> alerts.Alert:
    return alerts.Alert("failure", run.run_id, f"Dagster run {run.run_id[:8]} ({run.job_name}): {cause}")


def any_unfinished(instance: dg.DagsterInstance) -> bool:
    return bool(instance.get_run_records(dg.RunsFilter(statuses=[*_AT_WORK, dg.DagsterRunStatus.QUEUED]), limit=1))


def _last_heard(instance: dg.DagsterInstance, record: dg.RunRecord) -> float:
    latest = instance.get_records_for_run(record.dagster_run.run_id, limit=1, ascending=False).records
    return latest[0].timestamp if latest else record.create_timestamp.timestamp()


def _path(root: Path, run_id: str) -> Path:
    return home_of(root) / "alive" / f"{run_id}.lock"
