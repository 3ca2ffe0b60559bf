"""The suites, by name. Each expectation's description finishes the sentence that reports its failure.

An expectation here blocks publishing, and the originals cannot be edited. So it states only what Litmus itself
guarantees, and never what a provider is merely likely to send.
"""

from typing import Any, get_args

import great_expectations as gx
from great_expectations.expectations.row_conditions import Column

from litmus_pipeline.record.events import Cadence
from litmus_pipeline.record.types import FORMAT, Outcome

USUAL_SHARE = 0.1

gxe: Any = gx.expectations  # it declares no exports


def _present(column: str, description: str, **options: Any) -> Any:
    """Other expectations pass over empty cells and NaN, so this goes with them."""
    return gxe.ExpectColumnValuesToNotBeNull(column=column, description=description, **options)


def _one_of(column: str, values: Any, description: str) -> Any:
    return gxe.ExpectColumnValuesToBeInSet(column=column, value_set=list(values), description=description)


def _between(column: str, least: float, most: float | None, description: str, **options: Any) -> Any:
    return gxe.ExpectColumnValuesToBeBetween(
        column=column, min_value=least, max_value=most, description=description, **options
    )


def _equal(first: str, second: str, description: str) -> Any:
    return gxe.ExpectColumnPairValuesToBeEqual(column_A=first, column_B=second, description=description)


def _unique(column: str, description: str) -> Any:
    return gxe.ExpectColumnValuesToBeUnique(column=column, description=description)


def suites() -> dict[str, Any]:
    settled = Column("outcome") != "unsent"
    expectations = {
        "agreement": [_present("found", "a figure must be there"), _equal("expected", "found", "figures must agree")],
        "originals": [
            _between("format", 1, FORMAT, "a record must be of a format that this version reads"),
            _equal("run", "slot_run", "a record must be filed under its own run"),
            _between("attempts", 1, None, "a settled record must keep a response", row_condition=settled),
        ],
        "copies": [
            _between("private", 0, 0, "a copy must list none of the machine's paths and names"),
            _between("address", 0, 0, "a copy must hold no character of a route's address"),
        ],
        "calls": [
            _unique("id", "a call must have one row"),
            _one_of("outcome", get_args(Outcome), "a call must be a reply, an error or unsent"),
            gxe.ExpectColumnValuesToBeNull(
                column="answer", row_condition=Column("outcome") != "reply", description="only a reply has an answer"
            ),
            _present("line", "a settled call must point to its record", row_condition=settled),
        ],
        "scores": [
            _equal("study", "run_study", "a scored row must belong to its run's study"),
            _one_of("numbers", ["finite"], "a scored row's numbers must be finite"),
        ],
        "facts": [
            _unique("run", "a run must have one row"),
            _one_of("cadence", get_args(Cadence), "a run must have a known cadence"),
            _between("edition", 1, None, "editions must count from 1"),
            _equal("calls", "planned", "a run must have one call for each planned slot"),
        ],
        "shares": [
            _present("share", "a share must be known"),
            _between("share", 0, USUAL_SHARE, f"more than {USUAL_SHARE:.0%}"),
        ],
    }
    return {name: gx.ExpectationSuite(name=name, expectations=listed) for name, listed in expectations.items()}
