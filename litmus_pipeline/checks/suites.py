"""The Great Expectations suites, one for each sort of table. Importing this module takes seconds.

A blocking expectation stops publishing, and an original cannot be edited. So it states only what Litmus itself
guarantees, and never what a provider is merely likely to send. Each has a description, which Data Docs show, and a
message, which is filled in from the first row at fault.
"""

import sys
from functools import cache
from typing import Any, get_args

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import DataContextConfig, InMemoryStoreBackendDefaults
from great_expectations.expectations.row_conditions import Column

from litmus_pipeline.record.events import Cadence
from litmus_pipeline.record.types import FORMAT, Outcome

USUAL_SHARE = 0.1
ROUNDING = 1e-9  # sums of floats differ in their last digits from one order of adding to another

gxe: Any = gx.expectations  # it declares no exports


def validate(suite: str, rows: pd.DataFrame) -> Any:
    """The library's result, with the position of each row at fault."""
    return _batches().get_batch({"dataframe": rows}).validate(_suites()[suite], result_format="COMPLETE")


def load() -> None:
    """Do ahead of time what the first validation would wait for."""
    _batches()
    _suites()


@cache
def _batches() -> Any:
    no_bars: Any = {"globally": False}
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(), analytics_enabled=False, progress_bars=no_bars
    )
    source = gx.get_context(project_config=config, mode="ephemeral").data_sources.add_pandas("litmus")
    return source.add_dataframe_asset("rows").add_batch_definition_whole_dataframe("whole")


def _expect(expectation: Any, rule: str, column: str, **options: Any) -> Any:
    message = f"{rule}, but {column} is {{{column}}}"
    return expectation(column=column, description=f"{rule.capitalize()}.", meta={"message": message}, **options)


def _present(column: str, rule: str, **options: Any) -> Any:
    """Other expectations pass over empty cells and NaN, so this goes with them."""
    return _expect(gxe.ExpectColumnValuesToNotBeNull, rule, column, **options)


def _one_of(column: str, values: Any, rule: str) -> Any:
    return _expect(gxe.ExpectColumnValuesToBeInSet, rule, column, value_set=list(values))


def _between(column: str, least: float, most: float | None, rule: str, **options: Any) -> Any:
    return _expect(gxe.ExpectColumnValuesToBeBetween, rule, column, min_value=least, max_value=most, **options)


def _equal(found: str, expected: str, what: str, **options: Any) -> Any:
    return gxe.ExpectColumnPairValuesToBeEqual(
        column_A=found,
        column_B=expected,
        ignore_row_if="neither",
        description=f"{what[0].upper()}{what[1:]}: {found} must equal {expected}.",
        meta={"message": f"{what} should be {{{expected}}}, but is {{{found}}}"},
        **options,
    )


@cache
def _suites() -> dict[str, Any]:
    was_sent = Column("outcome") != "unsent"
    files = [_equal("sha256", "logged_sha256", "its SHA-256"), _equal("records", "logged_records", "its record count")]
    expectations = {
        "originals": files,
        "records": [
            _between("format", 1, FORMAT, "a record must be of a format that this version reads"),
            _equal("run", "filed_under", "its run"),
            _between("attempts", 1, None, "a reply or an error must keep a response", row_condition=was_sent),
        ],
        "copies": [*files, _equal("finished", "logged_finished", "the number of replies and errors")],
        "redaction": [
            _between("private_names", 0, 0, "a copy must list none of the machine's paths and names"),
            _between("address_length", 0, 0, "a copy must hold no character of a route's address"),
        ],
        "outcomes": [
            _equal("calls", "planned", "replies + errors + unsent"),
            _equal("parsed_records", "records", "the number of records parsed"),
            _equal("parsed_finished", "finished", "the number of replies and errors parsed"),
        ],
        "calls": [
            _expect(gxe.ExpectColumnValuesToBeUnique, "a call must have one row", "call"),
            _one_of("outcome", get_args(Outcome), "a call must be a reply, an error or unsent"),
            _expect(
                gxe.ExpectColumnValuesToBeNull,
                "only a reply has an answer",
                "answer_length",
                row_condition=Column("outcome") != "reply",
            ),
            _present("line", "a reply or an error must point to its record", row_condition=was_sent),
        ],
        "scored_files": [_equal("sha256", "written_sha256", "its SHA-256")],
        "scores": [
            _equal("study", "run_study", "its study"),
            _present("largest_number", "no number in a scored row may be undefined"),
            _between("largest_number", 0, sys.float_info.max, "a scored row's numbers must be finite"),
        ],
        "facts": [
            _expect(gxe.ExpectColumnValuesToBeUnique, "a run must have one row", "run"),
            _one_of("cadence", get_args(Cadence), "a run must have a known cadence"),
            _between("edition", 1, None, "editions must count from 1"),
            _equal("calls", "planned", "its number of calls"),
        ],
        "totals": [
            _equal("published", "recounted", "the cell", row_condition=Column("difference").is_null()),
            gxe.ExpectColumnValuesToBeBetween(
                column="difference",
                min_value=-ROUNDING,
                max_value=ROUNDING,
                description="A published decimal may differ from its recount only by rounding.",
                meta={"message": "the cell should be {recounted}, but is {published}"},
            ),
        ],
        "shares": [
            gxe.ExpectColumnValuesToBeBetween(
                column="share",
                max_value=USUAL_SHARE,
                row_condition=Column("simulated") == 0,  # a simulated model's flaws are made on purpose
                description=f"At most {USUAL_SHARE:.0%} of a real model's replies in one run may have the flaw.",
                meta={"message": f"{{flawed}} of {{replies}} {{flaw}}. That is more than {USUAL_SHARE:.0%}"},
            )
        ],
    }
    return {name: gx.ExpectationSuite(name=name, expectations=listed) for name, listed in expectations.items()}
