"""The resources `lab`, which every asset reads, and `collector`, which only the assets that spend may open."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from pathlib import Path

import dagster as dg
from pydantic import Field

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.collecting.collector import Collector, RunOptions, collecting, settle
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations import alerts
from litmus_pipeline.publishing.site_folder import refuse_foreign_site
from litmus_pipeline.publishing.steps import store_of
from litmus_pipeline.resources.liveness import alive
from litmus_pipeline.resources.run_tags import note_error
from litmus_pipeline.studies.loading import load_lab, open_settings

OpenCollector = Callable[[], Collector]


@dataclass(frozen=True)
class LockedLab:
    """A lab whose lock is held, and what was asked of this run."""

    folder: Lab
    day: date  # on which the run began
    options: RunOptions = field(default_factory=RunOptions)
    full: bool = False  # take no page or download over from the last site
    damage: CheckFailed | None = None  # what kept the studies from being read; sound days can still be worked on

    @cached_property
    def store(self) -> RunStore:
        return store_of(self.folder)

    def require_studies(self) -> None:
        """Asking and publishing need them."""
        if self.damage:
            raise self.damage


class LabResource(dg.ConfigurableResource[LockedLab]):
    """Reads the lab's files as each run starts, and holds the lab's lock until the run ends."""

    root: str = Field(description="The lab's folder.")
    studies: list[str] = Field(default=[], description="The studies to ask. Empty means all.")
    max_usd: float | None = Field(
        default=None, ge=0, allow_inf_nan=False, description="The most that this run may spend, in US dollars."
    )
    catch_up: bool = Field(
        default=False, description="Judge and execute what the chosen past days left undone. Judging costs money."
    )
    may_open: bool = Field(default=True, description="False only goes on with open runs, as after a batch has ended.")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[LockedLab]:
        assert context.run
        assert context.instance
        root = Path(self.root)
        options = RunOptions(self.studies, max_usd=self.max_usd, catch_up=self.catch_up, may_open=self.may_open)
        with alive(root, context.run.run_id), ExitStack() as stack:
            try:
                lab = open_settings(root)
                stack.enter_context(lab.locked())
                lab, damage = _with_studies(lab)
                refuse_foreign_site(lab)
            except (BadInput, CheckFailed) as error:
                note_error(context.instance, context.run.run_id, error)
                raise
            alerts.post(lab, *alerts.conditions.invalid_studies(lab))
            for fault in lab.invalid.values():
                assert context.log
                context.log.error(str(fault))
            yield LockedLab(lab, lab.today(), options, damage=damage)


def _with_studies(bare: Lab) -> tuple[Lab, CheckFailed | None]:
    """Reading a study reads its history. If that is damaged, the checks must still run, to say where."""
    try:
        settle(lab := load_lab(bare.root, tolerant=True))
    except CheckFailed as damage:
        bare.archive.refresh()
        return bare, damage
    return lab, None


@dg.resource(required_resource_keys={"lab"})
@contextmanager
def collector(context: dg.InitResourceContext) -> Iterator[OpenCollector]:
    """One budget and one executor for all of a run's steps that spend. The first of them opens it."""
    lab: LockedLab = context.resources.lab
    with ExitStack() as stack:

        @cache
        def open_collector() -> Collector:
            lab.require_studies()
            return stack.enter_context(collecting(lab.folder, lab.options))

        yield open_collector
