"""The lab, as the resource that every asset works through."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from dagster._config.pythonic_config.resource import ConfigurableResourceFactory
from pydantic import Field

from litmus_pipeline.collecting.collector import Order
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.resources.liveness import alive
from litmus_pipeline.resources.stages import Stages, open_stages


class LabResource(ConfigurableResourceFactory[Stages]):
    """Reads the lab's files as each run starts, and holds the lab's lock until the run ends."""

    root: str = Field(description="The lab's folder.")
    studies: list[str] = Field(default=[], description="The studies to ask. Empty means all.")
    max_usd: float | None = Field(default=None, description="The most that this run may spend, in US dollars.")
    catch_up: bool = Field(
        default=False, description="Judge and execute what the chosen past days left undone. Judging costs money."
    )

    def create_resource(self, context: dg.InitResourceContext) -> Stages:
        raise NotImplementedError("the lab is only open inside a run")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Stages]:
        order = Order(self.studies, max_usd=self.max_usd, catch_up=self.catch_up)
        root = Path(self.root)
        assert context.run
        with alive(root, context.run.run_id), open_stages(open_lab(root), order) as stages:
            yield stages
