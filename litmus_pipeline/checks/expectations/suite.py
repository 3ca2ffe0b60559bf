"""The suite's process: reads pickled frames from its parent, and answers each with 1 or 0."""

import gc
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import Any


def validator() -> Callable[[Any], bool]:
    import great_expectations as gx
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(),
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    source = context.data_sources.add_pandas("litmus").add_dataframe_asset("reconciliation")
    batches = source.add_batch_definition_whole_dataframe("whole")
    library: Any = gx.expectations  # it declares no exports
    suite = gx.ExpectationSuite(
        name="agreement",
        expectations=[
            # The pair expectation skips rows that are empty on both sides.
            library.ExpectColumnValuesToNotBeNull(column="found"),
            library.ExpectColumnPairValuesToBeEqual(column_A="expected", column_B="found"),
        ],
    )
    return lambda frame: bool(batches.get_batch({"dataframe": frame}).validate(suite).success)


def serve() -> None:
    with redirect_stdout(sys.stderr), suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        gc.disable()
        passes = validator()
        gc.freeze()
        gc.enable()
        while True:
            os.write(1, b"1" if passes(pickle.load(sys.stdin.buffer)) else b"0")


if __name__ == "__main__":
    serve()
