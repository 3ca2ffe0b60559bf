"""The process that runs the suites: reads a suite's name and a frame from its parent, and answers with what failed."""

import gc
import pickle
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import Any

from litmus_pipeline.checks.expectations import Unmet


def validator() -> Callable[[str, Any], list[Unmet]]:
    import great_expectations as gx
    from great_expectations.data_context.types import base

    from litmus_pipeline.checks.expectations.suites import suites

    no_bars: Any = {"globally": False}
    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(), analytics_enabled=False, progress_bars=no_bars
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    source = context.data_sources.add_pandas("litmus").add_dataframe_asset("stage")
    batches, named = source.add_batch_definition_whole_dataframe("whole"), suites()

    def validate(suite: str, frame: Any) -> list[Unmet]:
        batch = batches.get_batch({"dataframe": frame})
        # Listing the rows at fault costs several times as much as a verdict.
        if batch.validate(named[suite], result_format="BOOLEAN_ONLY").success:
            return []
        results = batch.validate(named[suite], result_format="COMPLETE").results
        return [_unmet(result) for result in results if not result.success]

    return validate


def _unmet(result: Any) -> Unmet:
    config = result.expectation_config
    columns = [config.kwargs[name] for name in ("column", "column_A", "column_B") if name in config.kwargs]
    return Unmet(config.type, config.description, columns, result.result.get("unexpected_index_list") or [])


def serve() -> None:
    answers = sys.stdout.buffer
    with redirect_stdout(sys.stderr), suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        gc.disable()
        validate = validator()
        gc.freeze()
        gc.enable()
        while True:
            pickle.dump(validate(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    serve()
