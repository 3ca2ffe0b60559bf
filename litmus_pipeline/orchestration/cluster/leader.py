"""The command's side of a run on a cluster. It sends each task to a live worker, and again if that worker is lost.

Redis would redeliver a task only after a fixed time, and then whether or not its worker was still at it.
"""

import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import date
from typing import Any

import dagster as dg
import msgspec
from celery import Celery, signals
from dagster_celery import celery_executor

from litmus_pipeline.collecting.collector import Collector
from litmus_pipeline.collecting.executor import Report, Watcher, check_cap
from litmus_pipeline.collecting.executor.budget import NOTHING_ASIDE, Budget, BudgetReserve
from litmus_pipeline.collecting.executor.executor import STOPPING, signals_to
from litmus_pipeline.common.terminal import say
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.definitions import definitions_of
from litmus_pipeline.errors import BadInput, CheckFailed, Interrupted
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration import pipeline
from litmus_pipeline.orchestration.cluster import folder_of
from litmus_pipeline.orchestration.cluster.asking import AskingTask, hand_out
from litmus_pipeline.orchestration.cluster.lease import Lease, lend
from litmus_pipeline.orchestration.cluster.services import ASK, BROKER, services_of, workers
from litmus_pipeline.orchestration.cluster.shares import divide
from litmus_pipeline.orchestration.commands import interruptible
from litmus_pipeline.record import segments
from litmus_pipeline.record.types import Ask
from litmus_pipeline.resources import run_tags
from litmus_pipeline.resources.lab import LockedLab

LOST_S = 10  # a worker that has not answered for this long is taken for lost; if it is only slow, no harm is done
PATIENCE_S = 120  # for a worker to appear
TRIES = 3  # a task that kills its worker must not be fed all of the others
SHARES_A_WORKER = 4  # of one route, in one round

# dagster-celery declares its task again for every step that it sends.
warnings.filterwarnings("ignore", message="AskingTask name 'execute_plan' is already registered")


@contextmanager
def leading(collector: Collector) -> Iterator["Leader"]:
    """Until the block ends, what `collector` asks is asked by the workers."""
    services = services_of(lab := collector.lab)
    with services.celery() as app, services.instance(lab.root) as instance, lend(lab) as lease, interruptible():
        leader = Leader(app, lease, collector, instance)
        collector.open_executor = leader.open_executor
        try:
            yield leader
        except Exception as error:
            # A lost server shows as any of many errors, from any depth.
            if fault := services.fault():
                raise CheckFailed(f"{fault} Then run again to finish.") from error
            raise


class Leader:
    """Stands in for `Executor`: each round is divided into shares, which the workers ask under one cap."""

    budget: Budget

    def __init__(self, app: Celery, lease: Lease, collector: Collector, instance: dg.DagsterInstance) -> None:
        self.report = Report()
        self._app, self._lease, self._instance = app, lease, instance
        self._collector, self._lab = collector, collector.lab
        self._heard: dict[str, float] = {}  # by worker: when it last answered
        self._max_usd: float | None = None
        self._watcher: Watcher | None = None
        if not any(self._live() for _ in range(3)):
            raise BadInput("this lab has no worker. Start one on each machine with `litmus cluster worker`.")

    def run_jobs(self) -> list[str]:
        """Collecting needs the lab's lock, so it runs here. Publishing runs on a worker, and gives the warnings."""
        pipeline.collect(self._collector, self._instance)
        with signals_to(self._lease.interrupt):
            result = self._publish()
        self._lab.archive.refresh()
        return pipeline.warnings_of(result)

    @contextmanager
    def open_executor(self, lab: Lab, *, max_usd: float | None, watcher: Watcher | None) -> Iterator["Leader"]:
        """Batches need no worker, so the command sends them itself, under the cap that the workers share."""
        self._max_usd, self._watcher = max_usd, watcher
        with closing(Budget(lab, max_usd, self._lease.name)) as self.budget:
            yield self

    def run(self, asks: Sequence[Ask], aside: BudgetReserve = NOTHING_ASIDE) -> None:
        check_cap(self._lab, asks, self._max_usd)
        logged, before, started = len(self._lab.archive.log.entries), self.report, time.monotonic()
        shares = divide(asks, self._lab.settings.routes, SHARES_A_WORKER * len(self._await_workers()))
        reports = {
            hand_out(self._lease, AskingTask(share, self._max_usd, aside, logged)): Report(unsent=len(share.asks))
            for share in shares
        }
        with signals_to(self._lease.interrupt):
            for _ in self._ask(reports):
                if (interrupted := self._lease.interrupts() > 0) and not self.report.interrupted:
                    say(STOPPING)
                total = sum(reports.values(), Report())
                total.asking_s, total.interrupted = time.monotonic() - started, interrupted
                self.report = before + total
                if self._watcher:
                    self._watcher(self.report)
        segments.recover(self._lab.archive)
        self._lab.archive.refresh()

    def _ask(self, reports: dict[str, Report]) -> Iterator[None]:
        """Have each share asked, and keep its report current. Yields after each look at the workers."""
        waiting, tries, sent = list(reports), Counter[str](), dict[str, tuple[str, Any]]()
        while sent or (waiting and not self._lease.interrupts()):
            for share in waiting if not self._lease.interrupts() else ():
                busy = Counter(worker for worker, _ in sent.values())
                worker = min(self._await_workers(), key=busy.__getitem__)
                sent[share] = worker, self._app.send_task(ASK, [self._lease, share], queue=worker)
            waiting, live = [], self._live()
            for share, (worker, result) in list(sent.items()):
                ready = result.ready()
                if isinstance(info := result.get() if ready else result.info, dict):
                    reports[share] = msgspec.convert(info, Report)
                # A worker that is told to stop ends its share early.
                left = ready and reports[share].interrupted and not self._lease.interrupts()
                if left or not (ready or worker in live):
                    tries[share] += 1
                    self._give_up_on(worker, f"share {share}", tries[share])
                    waiting.append(share)
                if ready or worker not in live:
                    del sent[share]
            yield

    def _publish(self) -> dg.JobExecutionResult:
        tries = 0
        while True:
            # Always the first, so that only one worker has to load dbt and Great Expectations.
            result = self._publish_on(worker := self._await_workers()[0])
            if result.success:
                return result
            if self._lease.interrupts():
                raise Interrupted
            if worker in self._live():
                run = self._instance.get_run_by_id(result.run_id) or result.dagster_run
                cause = run_tags.cause_of_failure(self._instance, run)
                raise run_tags.refusal(run) or CheckFailed(f"publishing failed on worker {worker}: {cause}")
            self._give_up_on(worker, "the publishing", tries := tries + 1)

    def _publish_on(self, worker: str) -> dg.JobExecutionResult:
        """dagster-celery would wait for ever for a lost worker's step, so such a step is marked as failed."""
        steps = list[str]()
        arguments: Any = (*self._lease, day := str(self._collector.day))
        # Dagster imports from that folder, so it must not be one that holds the user's Python files.
        job = dg.build_reconstructable_job(__name__, "publish_job", arguments, None, str(folder_of(self._lab.root)))
        celery = {
            "broker": {"env": BROKER},
            "backend": {"env": BROKER},
            "config_source": {"task_default_queue": worker},
        }
        config = pipeline.QUIET | {"execution": {"config": celery}}
        tags = {run_tags.STARTED_BY: run_tags.COMMAND_LINE, run_tags.PARTITION: day}

        def note_step(headers: dict[str, str], **details: Any) -> None:
            steps.append(headers["id"])

        signals.after_task_publish.connect(note_step)  # weakly, so until this returns
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(dg.execute_job, job, self._instance, config, tags)
            while not running.done():
                if worker not in self._live() and steps:
                    self._app.backend.mark_as_failure(steps[-1], CheckFailed(f"worker {worker} was lost."))
        return running.result()

    def _live(self) -> list[str]:
        """Asks every worker, which takes a second."""
        for worker in workers(self._app, self._lab.root):
            if worker.version != VERSION:
                raise BadInput(
                    f"worker {worker.name} has Litmus {worker.version}, and this command has {VERSION}. "
                    "Install the same version on every machine, and restart the workers."
                )
            self._heard[worker.name] = time.monotonic()
        return self._recently_heard()

    def _recently_heard(self) -> list[str]:
        return sorted(name for name, at in self._heard.items() if time.monotonic() - at < LOST_S)

    def _await_workers(self) -> list[str]:
        deadline = time.monotonic() + PATIENCE_S
        while not (live := self._recently_heard() or self._live()):
            if self._lease.interrupts():
                raise Interrupted
            if time.monotonic() > deadline:
                raise CheckFailed(f"no worker has been alive for {PATIENCE_S} s. Start one, then run again to finish.")
        return live

    def _give_up_on(self, worker: str, task: str, tries: int) -> None:
        self._heard.pop(worker, None)
        if tries >= TRIES:
            raise CheckFailed(f"{TRIES} workers were lost at {task}. Read their logs, then run again to finish.")
        say(f"Worker {worker} has stopped, so {task} goes to another.", "yellow")


def publish_job(root: str, name: str, day: str) -> dg.JobDefinition:
    """The lab's `publish` job on dagster-celery's executor. The command and the worker each build it from these."""
    lease, today = Lease(root, name), date.fromisoformat(day)

    @dg.resource
    @contextmanager
    def lab() -> Iterator[LockedLab]:
        with lease.assisting("publish") as folder:
            if lease.interrupts():
                raise Interrupted
            yield LockedLab(folder, today)

    return definitions_of(lease.lab(), today, {"lab": lab}, celery_executor).resolve_job_def("publish")
