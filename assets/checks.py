"""Great Expectations suites over the reconciliation frames, as blocking asset checks."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import dagster as dg
from pandas import DataFrame

from litmus_pipeline.build import reconcile
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.stages import Check, Stages

Events = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]


def expect(lab: Stages, name: str, check: Check) -> Iterator[dg.AssetCheckResult]:
    """Report the suite's verdict, and stop the run with the first disagreement if it failed."""
    frame = lab.compare(check)
    passed = frame.empty or validate(frame)
    message = "" if passed else reconcile.mismatch(frame) or f"{name}: a figure is missing."
    yield dg.AssetCheckResult(check_name=name, passed=passed, description=message, metadata={"compared": len(frame)})
    if not passed:
        raise CheckFailed(message)


def validate(frame: DataFrame) -> bool:
    batches, suite = _suite()
    return bool(batches.get_batch({"dataframe": frame[["expected", "found"]]}).validate(suite).success)


@cache
def _suite() -> tuple[Any, Any]:
    # Imported here because it takes seconds, and the asking should not wait for it.
    import great_expectations as gx
    from great_expectations.data_context.types.base import (
        DataContextConfig,
        InMemoryStoreBackendDefaults,
        ProgressBarsConfig,
    )

    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    source = context.data_sources.add_pandas("litmus").add_dataframe_asset("reconciliation")
    library: Any = gx.expectations  # it declares no exports
    suite = gx.ExpectationSuite(
        name="agreement",
        expectations=[
            # The pair expectation skips rows that are empty on both sides.
            library.ExpectColumnValuesToNotBeNull(column="found"),
            library.ExpectColumnPairValuesToBeEqual(column_A="expected", column_B="found"),
        ],
    )
    return source.add_batch_definition_whole_dataframe("whole"), suite
