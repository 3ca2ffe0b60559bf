"""The record of an ask that is under way: its attempts so far, and what they have cost."""

from dataclasses import dataclass, field
from typing import get_args

from msgspec.structs import replace

from litmus_pipeline.collecting.executor.spent import PICO, pico
from litmus_pipeline.record.types import Attempt, CostBasis, Outcome, Record
from litmus_pipeline.routes.base import Reading

SUREST_FIRST = get_args(CostBasis)


def may_be_charged(attempt: Attempt, reading: Reading) -> bool:
    """False for an attempt that never reached the provider, or that it turned away with an error."""
    if attempt.fault:
        return reading.failure != "unreachable"
    if reading.failure == "cut_off":  # it may come as an error, but its tokens were used
        return True
    succeeded = not attempt.status or 200 <= attempt.status < 300
    return succeeded and reading.verdict in ("reply", "retry")


@dataclass(slots=True)
class PendingRecord:
    blank: Record  # what every record of this ask has in common
    attempts: list[Attempt] = field(default_factory=list)
    cost: int | None = None  # in picodollars, as is `held`
    basis: CostBasis = "unknown"
    held: int = 0
    journalled: bool = False

    def charge(self, usd: float, basis: CostBasis) -> None:
        """A sum is only as sure as its least sure part."""
        self.basis = basis if self.cost is None else max(self.basis, basis, key=SUREST_FIRST.index)
        self.cost = (self.cost or 0) + pico(usd)

    def record(self, outcome: Outcome, cause: str) -> Record:
        return replace(
            self.blank,
            outcome=outcome,
            cause=cause,
            attempts=list(self.attempts),
            cost_usd=None if self.cost is None else self.cost / PICO,
            cost_basis=self.basis,
            held_usd=self.held / PICO or None,
        )

    def if_lost(self, attempt: Attempt, reserved: int) -> Record:
        """The record that stands if `attempt`, about to be sent, never comes back."""
        record = self.record("unsent", "the run ended with this call in flight")
        record.attempts.append(attempt)
        record.held_usd = (self.held + reserved) / PICO or None
        return record
