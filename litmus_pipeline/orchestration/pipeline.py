"""Materialize the assets from the command line, recorded in the lab's Dagster instance."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

import dagster as dg

from litmus_pipeline.assets.collecting import INTERRUPTED
from litmus_pipeline.assets.partitions import monday_of
from litmus_pipeline.collecting.executor.executor import signals_to
from litmus_pipeline.definitions import build_definitions
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.resources.instance import dagster_home
from litmus_pipeline.resources.liveness import COMMAND_LINE, STARTED_BY, alive, fail_dead_runs
from litmus_pipeline.resources.stages import Stages

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run(stages: Stages) -> None:
    """Ask what is due, then publish."""
    with _pipeline(stages) as pipeline:
        run_jobs(stages, pipeline.execute)


def run_jobs(stages: Stages, execute: Callable[..., None]) -> None:
    if not stages.collector.has_due("weekly"):
        execute("daily")
        return
    # The day's asks go first, as they can bring an archived question back into the daily run.
    execute("daily", ["raw_asks"])
    execute("weekly")
    execute("daily", without=["raw_asks"])


def publish(stages: Stages) -> None:
    with _pipeline(stages) as pipeline:
        pipeline.execute("publish")


class _Pipeline:
    def __init__(self, stages: Stages, instance: dg.DagsterInstance) -> None:
        kinds = {study.kind for study in stages.store.studies.values()}
        self._definitions = build_definitions(stages.lab.root, kinds, stages)
        self._instance = instance
        self._root = stages.lab.root
        self._day = stages.collector.day

    def execute(self, name: str, only: Sequence[str] = (), without: Sequence[str] = ()) -> None:
        job = self._definitions.resolve_job_def(name)
        keys = [key for key in job.asset_layer.executable_asset_keys if key.path[-1] not in without]
        with alive(self._root, run_id := str(uuid.uuid4())):
            job.execute_in_process(
                run_config=_QUIET,
                instance=self._instance,
                partition_key=str(monday_of(self._day) if name == "weekly" else self._day),
                asset_selection=[dg.AssetKey(key) for key in only] or (keys if without else None),
                tags={STARTED_BY: COMMAND_LINE},
                run_id=run_id,
            )


@contextmanager
def _pipeline(stages: Stages) -> Iterator[_Pipeline]:
    with dg.DagsterInstance.from_config(str(dagster_home(stages.lab.root))) as instance:
        fail_dead_runs(stages.lab, instance)
        try:
            with interruptible():
                yield _Pipeline(stages, instance)
        except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
            raise CheckFailed(INTERRUPTED) from None


def interruptible() -> AbstractContextManager[None]:
    """Dagster leaves SIGTERM with SIGINT's handler, and a script's background job starts with SIGINT ignored."""
    return signals_to(_interrupt)


def _interrupt() -> None:
    raise KeyboardInterrupt
