"""Great Expectations suites over the reconciliation frames, as blocking asset checks."""

from collections.abc import Iterator

import dagster as dg

from litmus_pipeline.checks import expectations, reconcile
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.resources.stages import Check, Stages

Events = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]


def expect(lab: Stages, name: str, check: Check) -> Iterator[dg.AssetCheckResult]:
    """Report the suite's verdict, and stop the run with the first disagreement if it failed."""
    frame = lab.compare(check)
    passed = frame.empty or expectations.agree(frame)
    message = "" if passed else reconcile.mismatch(frame) or f"{name}: a figure is missing."
    yield dg.AssetCheckResult(check_name=name, passed=passed, description=message, metadata={"compared": len(frame)})
    if not passed:
        raise CheckFailed(message)
