"""What the partitioned assets have in common."""

from collections.abc import Callable, Sequence

import dagster as dg

from litmus_pipeline.assets.checks import Events
from litmus_pipeline.assets.partitions import ONE_RUN
from litmus_pipeline.resources.stages import Check


def stage(
    partitions: dg.PartitionsDefinition[str], group: str, deps: Sequence[str] = (), **checks: Check
) -> Callable[[Callable[..., Events]], dg.AssetsDefinition]:
    """Make an asset of a function. Its `checks` are blocking, and the function reports them by name."""

    def decorate(function: Callable[..., Events]) -> dg.AssetsDefinition:
        specs = [
            dg.AssetCheckSpec(name, asset=function.__name__, description=check.__doc__, blocking=True)
            for name, check in checks.items()
        ]
        return dg.asset(
            partitions_def=partitions,
            backfill_policy=ONE_RUN,
            group_name=group,
            kinds={"python"},
            deps=deps,
            check_specs=specs,
        )(function)

    return decorate
