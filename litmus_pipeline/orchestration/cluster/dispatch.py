"""dagster-celery's executor, with each step sent to a live worker, and sent again if that worker dies.

Redis would redeliver a task only after a fixed time, and then whether or not its worker was still at it.
"""

import time
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg
from celery.states import PENDING, READY_STATES
from dagster._core.events import EngineEventData
from dagster._core.execution.api import create_execution_plan, execute_plan_iterator
from dagster._core.execution.retries import RetryMode
from dagster_celery.core_execution_loop import core_celery_execution_loop
from dagster_celery.executor import CeleryExecutor, _submit_task

from litmus_pipeline.common.terminal import say
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.orchestration.cluster import presence

PATIENCE_S = 120  # for a worker to appear, and for one to take up a step
TRIES = 3  # a step that kills its worker must not be fed all of the others
INTERRUPTED = "The run was interrupted. Run again to finish it."
CELERY_SETTINGS = {"task_track_started": True, "broker_connection_retry_on_startup": True}

# dagster-celery declares its task again for every step that it sends.
warnings.filterwarnings("ignore", message="Task name 'execute_plan' is already registered")


class Crew:
    """The lab's workers, as one leader sees them."""

    def __init__(self, root: Path, broker: str) -> None:
        self.root = root
        self.broker = broker
        self.busy = Counter[str]()
        self.deaf: set[str] = set()
        self.interrupted = False

    def live(self) -> list[str]:
        found = presence.workers(self.root)
        if other := next((worker for worker in found if worker.version != VERSION), None):
            raise BadInput(
                f"worker {other.name} has Litmus {other.version}, and this command has {VERSION}. "
                "Install the same version on every machine, and restart the workers."
            )
        return [worker.name for worker in found if worker.name not in self.deaf]

    def least_busy(self) -> str | None:
        """Ties go the same way each time, so that only one worker has to load dbt and Great Expectations."""
        return min(self.live(), key=self.busy.__getitem__, default=None)


class Dispatcher(CeleryExecutor):
    """The steps named in `here` run in this process."""

    def __init__(self, crew: Crew, here: Collection[str] = ()) -> None:
        super().__init__(RetryMode.DISABLED, crew.broker, crew.broker, config_source=CELERY_SETTINGS)  # type: ignore[no-untyped-call]
        self._crew = crew
        self._here = here

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        yield from core_celery_execution_loop(plan_context, execution_plan, self._start)  # type: ignore[no-untyped-call]

    def _start(self, app: Any, context: Any, step: Any, queue: str, priority: int, known: Any) -> "_Done | _Delivery":
        if step.key not in self._here:
            submit = partial(_submit_task, app, context, step, priority=priority, known_state=known)
            return _Delivery(self._crew, context.for_step(step), submit)
        job, run = context.reconstructable_job, context.dagster_run
        plan = create_execution_plan(job, run.run_config, step_keys_to_execute=[step.key], known_state=known)
        events = execute_plan_iterator(plan, job, run, context.instance, run_config=run.run_config)
        return _Done([dg.serialize_value(event) for event in events])


class _Done:
    """This and `_Delivery` stand in for Celery's result of a task."""

    def __init__(self, events: list[str]) -> None:
        self._events = events

    def ready(self) -> bool:
        return True

    def get(self) -> list[str]:
        return self._events

    def revoke(self) -> None:
        """Nothing is left to stop."""


class _Delivery:
    def __init__(self, crew: Crew, context: Any, submit: "partial[Any]") -> None:
        self._crew = crew
        self._context = context
        self._submit = submit
        self._tries = 0
        self._worker: str | None = None
        self._result: Any = None
        self._heard = time.monotonic()
        self._send()

    def ready(self) -> bool:
        if self._worker is None:
            self._send()
            return False
        state = self._result.state
        if state != PENDING:
            self._heard = time.monotonic()
        # Looked at after the state: a worker that is told to stop ends its share early, and seems to have succeeded.
        if not presence.is_held(presence.badge(self._crew.root, self._worker)):
            self._take_back("has stopped")
        elif self._is_overdue():
            self._crew.deaf.add(self._worker)
            self._take_back("does not answer over Redis")
        elif state in READY_STATES:
            self._crew.busy[self._worker] -= 1
            return True
        return False

    def get(self) -> Any:
        return self._result.get()

    def revoke(self) -> None:
        """An interrupted run waits for the steps that are under way, but not for a worker to appear."""
        self._crew.interrupted = True

    def _send(self) -> None:
        if worker := self._crew.least_busy():
            self._result = self._submit(queue=worker)
            self._worker, self._heard = worker, time.monotonic()
            self._crew.busy[worker] += 1
            self._tries += 1
        elif self._crew.interrupted:
            raise CheckFailed(INTERRUPTED)
        elif self._is_overdue():
            raise CheckFailed(f"no worker has been alive for {PATIENCE_S} s. Start one, then run again to finish.")

    def _take_back(self, why: str) -> None:
        step = self._context.step.key
        if self._tries >= TRIES:
            raise CheckFailed(f"{TRIES} workers were lost at step {step}. Read their logs, then run again to finish.")
        message = f"Worker {self._worker} {why}. Step {step} goes to another."
        say(message, "yellow")
        dg.DagsterEvent.engine_event(self._context, message, EngineEventData())
        self._result.forget()
        self._worker, self._heard = None, time.monotonic()
        self._send()

    def _is_overdue(self) -> bool:
        return time.monotonic() - self._heard > PATIENCE_S
