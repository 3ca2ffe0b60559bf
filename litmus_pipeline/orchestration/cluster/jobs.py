"""The jobs that a cluster runs. The leader and each worker build them alike, from the names of a lab and a desk."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg

from litmus_pipeline.assets import metadata
from litmus_pipeline.collecting.collector import Collector, Order
from litmus_pipeline.collecting.executor import Report
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster.asking import ask_share
from litmus_pipeline.orchestration.cluster.desk import Desk
from litmus_pipeline.orchestration.cluster.dispatch import Crew, Dispatcher
from litmus_pipeline.orchestration.cluster.presence import turn
from litmus_pipeline.orchestration.cluster.threads import outside_dagster
from litmus_pipeline.resources.stages import Stages

# These plan and log under the lab's lock. Each round of asks that they plan becomes a run of `asking`.
LEADERS_STEPS = ("raw_asks", "archived_asks", "raw_votes", "executions")

# By desk, in the leader's process only. Dagster rebuilds a job from plain values, which these are not.
LED: dict[str, tuple[Stages, Crew]] = {}


def asking(root: str, desk: str, *shares: str) -> dg.JobDefinition:
    def step(name: str) -> dg.OpDefinition:
        @dg.op(name=name, out=dg.Out(dg.Nothing))
        def ask(context: dg.OpExecutionContext) -> None:
            """One route's asks for one study, or for several."""
            with outside_dagster():
                report = ask_share(Desk(Path(root), desk), name)
            context.add_output_metadata(metadata.of_work(Report(), report))

        return ask

    graph = dg.GraphDefinition("asking", node_defs=[step(name) for name in shares])
    return graph.to_job(description="One round of asks, spread over the workers.", executor_def=_executor(desk))


def assets(root: str, desk: str, name: str) -> dg.JobDefinition:
    """A job of the lab's own definitions, with another executor and another way to the lab."""
    from litmus_pipeline.definitions import build_definitions

    shared = Desk(Path(root), desk)

    @dg.resource
    @contextmanager
    def lab() -> Iterator[Stages]:
        if desk in LED:
            LED[desk][0].lab.archive.refresh()
            yield LED[desk][0]
        else:
            with shared.assisting() as opened, turn(shared.folder / "assets.lock"):
                yield _stages(shared, opened)

    own = build_definitions(shared.root, shared.brief.kinds, _stages(shared, shared.lab()))
    return dg.Definitions(
        assets=own.assets,
        asset_checks=own.asset_checks,
        jobs=own.jobs,
        resources={**(own.resources or {}), "lab": lab},
        executor=_executor(desk, *LEADERS_STEPS),
    ).resolve_job_def(name)


def _stages(desk: Desk, lab: Lab) -> Stages:
    """The lab has no studies, so these stages can plan nothing."""
    collector = Collector(lab, Order(), None, ExitStack())
    collector.day = desk.brief.day
    return Stages(collector, full=False)


def _executor(desk: str, *here: str) -> dg.ExecutorDefinition:
    @dg.executor(name="celery", requirements=dg.multiple_process_executor_requirements())
    def celery(context: dg.InitExecutorContext) -> dg.Executor:
        return Dispatcher(LED[desk][1], here)

    return celery
