"""What `litmus run` and `litmus publish` do: run Dagster's jobs, but load Dagster only if there is work for them."""

import gc
import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from litmus_pipeline.collecting.collector import Collector
from litmus_pipeline.collecting.executor.executor import signals_to
from litmus_pipeline.common.workers import worker_pool
from litmus_pipeline.errors import CheckFailed, Interrupted
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations.run_days import note_day_asked
from litmus_pipeline.orchestration import freshness
from litmus_pipeline.studies.loading import open_settings

# A worker saves some seconds, and costs 200 MB and a busy core. A larger run has more need of those.
_MOST_ASKS_WITH_WORKER = 10_000


def run(collector: Collector, *, second_process: bool = False) -> list[str]:
    """Collect all that is due, and publish. Returns the checks' warnings.

    With `second_process`, a worker loads the libraries for publishing while this process waits for the providers.
    """
    lab, day = collector.lab, collector.day
    collector.prepare()
    if not collector.has_work():
        note_day_asked(lab, day)
        return publish(lab, day)
    if not second_process or "dagster" in sys.modules or collector.asks_due() > _MOST_ASKS_WITH_WORKER:
        _collect(collector)
        return publish(lab, day)
    with _publishing_worker() as worker:
        _collect(collector)
        with interruptible():
            warnings = worker.submit(_publish_as_worker, lab.root, day).result()
    lab.archive.refresh()
    return warnings


def publish(lab: Lab, day: date, *, full: bool = False) -> list[str]:
    """Run the job `publish`, unless the last build still stands. Returns the checks' warnings."""
    if not full and (warnings := freshness.warnings_if_fresh(lab)) is not None:
        return warnings
    with interruptible():
        from litmus_pipeline.orchestration import pipeline
        from litmus_pipeline.publishing.steps import reset_for_full_build

        if full:
            reset_for_full_build(lab)
        with pipeline.instance_of(lab) as instance:
            warnings = pipeline.publish(lab, day, instance, full=full)
    freshness.note_built(lab, warnings)
    return warnings


@contextmanager
def interruptible() -> Iterator[None]:
    """Dagster leaves SIGTERM with SIGINT's handler, and a script's background job starts with SIGINT ignored."""
    try:
        with signals_to(_interrupt):
            yield
    except KeyboardInterrupt:
        raise Interrupted from None


def _interrupt() -> None:
    raise KeyboardInterrupt


def _collect(collector: Collector) -> None:
    with interruptible():
        from litmus_pipeline.orchestration import pipeline

        with pipeline.instance_of(collector.lab) as instance:
            pipeline.collect(collector, instance)


@contextmanager
def _publishing_worker() -> Iterator[Executor]:
    os.environ["PYTHONSAFEPATH"] = "1"  # or the worker would import a user's file in place of a module of that name
    # The worker is stopped without a clean-up, so Python frees dbt's locks for it, and would warn that it had.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    with worker_pool("spawn", _load_ahead) as pool:
        try:
            pool.submit(os.getpid)  # the first task starts the worker
            yield pool
        except BrokenExecutor:
            raise CheckFailed(
                "The publishing process stopped before it had finished, perhaps for lack of memory. "
                "Every reply is kept. Run again to publish."
            ) from None
        finally:
            for worker in multiprocessing.active_children():
                worker.terminate()  # a job that is under way takes this as an interruption, and logs it


def _load_ahead() -> None:
    gc.disable()
    with suppress(Exception):  # the job meets the same error, and reports it
        from litmus_pipeline.orchestration import pipeline

        pipeline.load_ahead()
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()


def _publish_as_worker(root: Path, day: date) -> list[str]:
    with (lab := open_settings(root)).as_worker():
        return publish(lab, day)
