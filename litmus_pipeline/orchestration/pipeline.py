"""Materialize the assets from the command line, recorded in a Dagster instance."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from litmus_pipeline.assets.partitions import monday_of
from litmus_pipeline.collecting.executor.executor import signals_to
from litmus_pipeline.common.terminal import say
from litmus_pipeline.definitions import definitions_of
from litmus_pipeline.errors import Interrupted
from litmus_pipeline.resources.instance import dagster_home, event_log_kept_open
from litmus_pipeline.resources.lab import Collecting, LockedLab
from litmus_pipeline.resources.liveness import alive, fail_dead_runs
from litmus_pipeline.resources.run_tags import COMMAND_LINE, STARTED_BY

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
WARNINGS_SHOWN = 10


class Pipeline:
    """The jobs of a lab whose lock this process, or the one that started it, holds."""

    def __init__(self, collector: Collecting, instance: dg.DagsterInstance, *, full: bool = False) -> None:
        self.lab = lab = LockedLab(collector.lab, collector.day, collector.order, full)
        self.kinds = sorted({study.kind for study in lab.store.studies.values()})
        self._collector = collector
        self.instance = instance
        self.warnings: list[str] = []
        resources = {"lab": lab, "collector": dg.ResourceDefinition.hardcoded_resource(lambda: collector)}
        self._definitions = definitions_of(lab.folder, lab.day, self.kinds, resources)
        fail_dead_runs(lab.folder, instance)

    def run(self, only: Collection[str] = ()) -> None:
        """Materialize all that is due, or of the daily job `only` some assets."""
        if self._collector.has_due("weekly"):
            # Daily and weekly partitions cannot share a run, so the daily job is split around the weekly one.
            self.execute("daily", ["raw_asks"])
            self.execute("weekly")
            keys = self._definitions.resolve_job_def("daily").asset_layer.executable_asset_keys
            only = {*(only or (key.path[-1] for key in keys))} - {"raw_asks"}
        self.execute("daily", only)

    def execute(self, job: str, only: Collection[str] = ()) -> None:
        root, run_id = self.lab.folder.root, str(uuid.uuid4())
        with alive(root, run_id), event_log_kept_open(Path(self.instance.root_directory), run_id):
            result = self._definitions.resolve_job_def(job).execute_in_process(
                run_config=QUIET,
                instance=self.instance,
                partition_key=str(monday_of(self.lab.day) if job == "weekly" else self.lab.day),
                asset_selection=[dg.AssetKey(name) for name in only] or None,
                tags={STARTED_BY: COMMAND_LINE},
                run_id=run_id,
            )
        self.warnings += warnings_of(result.get_asset_check_evaluations())


@contextmanager
def opened(collector: Collecting, *, full: bool = False) -> Iterator[Pipeline]:
    """With the lab's own instance, which the UI shows."""
    with dg.DagsterInstance.from_config(str(dagster_home(collector.lab.root))) as instance, interruptible():
        yield Pipeline(collector, instance, full=full)


def warnings_of(evaluations: Sequence[dg.AssetCheckEvaluation]) -> list[str]:
    """Of a run that succeeded, so that any check that failed is a warning."""
    lines = [line for each in evaluations if not each.passed for line in (each.description or "").splitlines()]
    more = [f"{len(lines) - WARNINGS_SHOWN:,} more warnings are among the checks in Dagster's UI."]
    return [f"Warning: {line}" for line in lines[:WARNINGS_SHOWN]] + (more if len(lines) > WARNINGS_SHOWN else [])


def show_warnings(evaluations: Sequence[dg.AssetCheckEvaluation]) -> None:
    for line in warnings_of(evaluations):
        say(line, "yellow")


@contextmanager
def interruptible() -> Iterator[None]:
    """Dagster leaves SIGTERM with SIGINT's handler, and a script's background job starts with SIGINT ignored."""
    try:
        with signals_to(_interrupt):
            yield
    except (KeyboardInterrupt, dg.DagsterExecutionInterruptedError):
        raise Interrupted from None


def _interrupt() -> None:
    raise KeyboardInterrupt
