"""The command's side of a run on a cluster."""

import re
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from typing import Self

import dagster as dg
from dagster._core.definitions.reconstruct import ReconstructableJob
from dagster._core.execution.api import execute_run
from dagster_shared.error import SerializableErrorInfo
from msgspec.structs import replace

from litmus_pipeline.assets.partitions import monday_of
from litmus_pipeline.collecting.executor import Report, Watcher, check_cap
from litmus_pipeline.collecting.executor.executor import STOPPING, signals_to
from litmus_pipeline.common.terminal import say
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster import jobs
from litmus_pipeline.orchestration.cluster.asking import Task, hand_out, report_of
from litmus_pipeline.orchestration.cluster.desk import Desk, leading
from litmus_pipeline.orchestration.cluster.dispatch import INTERRUPTED, Crew
from litmus_pipeline.orchestration.cluster.presence import folder_of
from litmus_pipeline.orchestration.cluster.services import Services, services_of
from litmus_pipeline.orchestration.cluster.shares import Share, divide
from litmus_pipeline.record import segments
from litmus_pipeline.record.types import Ask
from litmus_pipeline.resources.liveness import COMMAND_LINE, STARTED_BY, alive, fail_dead_runs
from litmus_pipeline.resources.stages import Stages

SHARES_A_WORKER = 4  # of one route, in one round
POLL_S = 0.25
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@contextmanager
def lead(stages: Stages) -> Iterator["Leader"]:
    """Until the block ends, what `stages` asks is asked by the workers."""
    lab = stages.lab
    services = services_of(lab)
    crew = Crew(lab.root, services.redis)
    if not crew.live():
        raise BadInput("this lab has no worker. Start one on each machine with `litmus cluster worker`.")
    kinds = sorted({study.kind for study in stages.store.studies.values()})
    with services.instance(lab.root) as instance, leading(lab, stages.collector.day, kinds) as desk:
        fail_dead_runs(lab, instance)
        leader = Leader(desk, crew, services, instance)
        stages.collector.open_executor = partial(Spread, leader)
        jobs.LED[desk.name] = stages, crew
        try:
            yield leader
        finally:
            del jobs.LED[desk.name]


class Leader:
    def __init__(self, desk: Desk, crew: Crew, services: Services, instance: dg.DagsterInstance) -> None:
        self.desk = desk
        self.crew = crew
        self._services = services
        self._instance = instance

    def execute(self, name: str, only: Sequence[str] = (), without: Sequence[str] = ()) -> None:
        """Materialize the assets of one of the lab's jobs."""
        job = self._job(jobs.assets, name)
        keys = job.get_definition().asset_layer.executable_asset_keys
        if only or without:
            chosen = {key for key in keys if key.path[-1] not in without and key.path[-1] in (only or key.path)}
            job = job.get_subset(asset_selection=chosen)
        day = self.desk.brief.day
        self._run(job, {"dagster/partition": str(monday_of(day) if name == "weekly" else day)})

    def ask(self, shares: Sequence[str]) -> None:
        self._run(self._job(jobs.asking, *shares), {})

    def _job(self, build: Callable[..., dg.JobDefinition], *arguments: str) -> ReconstructableJob:
        return dg.build_reconstructable_job(
            jobs.__name__,
            build.__name__,
            (str(self.desk.root), self.desk.name, *arguments),  # type: ignore[arg-type]
            # Dagster imports from here, so it must not be a folder that holds the user's Python files.
            reconstructor_working_directory=str(folder_of(self.desk.root)),
        )

    def _run(self, job: ReconstructableJob, tags: dict[str, str]) -> None:
        try:
            with alive(self.desk.root, run_id := str(uuid.uuid4())):
                run = self._instance.create_run_for_job(
                    job.get_definition(),
                    run_id=run_id,
                    run_config=_QUIET,
                    tags={STARTED_BY: COMMAND_LINE, **tags},
                    asset_selection=job.asset_selection and frozenset(job.asset_selection),
                )
                result = execute_run(job, run, self._instance)
            if not result.success:
                raise _failure(result.all_events)
        except Exception as error:
            # A lost server shows as any of many errors, from any depth.
            if fault := self._services.fault():
                raise CheckFailed(f"{fault} Then run again to finish.") from error
            raise


class Spread:
    """Stands in for `Executor`: each round is divided into shares, which the workers ask out of one purse."""

    def __init__(self, leader: Leader, lab: Lab, *, max_usd: float | None, watcher: Watcher | None) -> None:
        self.report = Report()
        self._leader = leader
        self._lab = lab
        self._max_usd = max_usd
        self._watcher = watcher
        self._handed_out = 0
        self._interrupts = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """The connections are the workers'."""

    def run(self, asks: Sequence[Ask], set_aside_usd: float = 0.0) -> None:
        check_cap(self._lab, asks, self._max_usd)
        most = SHARES_A_WORKER * max(1, len(self._leader.crew.live()))
        shares = {
            self._hand_out(share, set_aside_usd): share for share in divide(asks, self._lab.settings.routes, most)
        }
        before, started = self.report, time.monotonic()
        # In a thread, where Dagster leaves the signals alone.
        with signals_to(self._interrupt), ThreadPoolExecutor(1) as pool:
            asking = pool.submit(self._leader.ask, list(shares))
            while True:
                done = wait([asking], POLL_S).done
                if self._interrupts and not self.report.interrupted:
                    say(STOPPING)
                self.report = before + self._progress(shares, time.monotonic() - started)
                if self._watcher:
                    self._watcher(self.report)
                if done:
                    break
        segments.recover(self._lab.archive)
        self._lab.archive.refresh()
        asking.result()

    def _hand_out(self, share: Share, set_aside_usd: float) -> str:
        self._handed_out += 1
        name = re.sub(r"\W", "_", f"{share.route}__{'_'.join(share.studies)}", flags=re.ASCII)[:80]
        name = f"ask_{self._handed_out}__{name}"
        task = Task(share, self._max_usd, set_aside_usd, len(self._lab.archive.log.entries))
        hand_out(self._leader.desk, name, task)
        return name

    def _progress(self, shares: dict[str, Share], seconds: float) -> Report:
        desk = self._leader.desk
        reports = (report_of(desk, name) or Report(unsent=len(share.asks)) for name, share in shares.items())
        return replace(sum(reports, Report()), asking_s=seconds, interrupted=self._interrupts > 0)

    def _interrupt(self) -> None:
        self._interrupts += 1
        self._leader.crew.interrupted = True
        self._leader.desk.interrupt(self._interrupts)


def _failure(events: Sequence[dg.DagsterEvent]) -> Exception:
    """The first error of a run, as the command would have raised it on one machine."""
    for event in events:
        error: SerializableErrorInfo | None = getattr(event.event_specific_data, "error", None)
        while error and error.cause and (error.cls_name or "").startswith("Dagster"):
            error = error.cause
        if not error or "Interrupt" in (error.cls_name or ""):
            continue
        for kind in (BadInput, CheckFailed):
            if error.cls_name == kind.__name__:
                return kind(error.message.partition(": ")[2].strip())
        return CheckFailed(f"{event.step_key or 'the run'} failed on the cluster:\n{error.to_string()}")
    return CheckFailed(INTERRUPTED)
