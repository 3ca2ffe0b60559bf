"""What the asking came to."""

from collections.abc import Callable

from msgspec import Struct


class Report(Struct, kw_only=True):
    replies: int = 0
    errors: int = 0
    unsent: int = 0
    batched: int = 0  # how many of the unsent wait in open batches
    programs: int = 0  # how many of those three are executions, and not asks
    programs_run: int = 0
    requests: int = 0  # attempts, retries and probes included
    rate_limits: int = 0  # attempts that met one
    spent_usd: float = 0.0  # the costs that are known
    unknown_costs: int = 0  # attempts that may have been charged, for an amount that never came back
    asking_s: float = 0.0
    stops: list[str] = []  # why asks were left unsent, each with its fix
    notes: list[str] = []
    paused: list[str] = []  # the models that are down, and being waited for
    budget_reached: bool = False
    interrupted: bool = False
    bad_input: bool = False  # a study was left out, for a fault that the user must mend
    outage: bool = False  # asks were left unsent for a cause that may pass by itself: an outage, or a rate limit

    def __add__(self, other: "Report") -> "Report":
        return Report(
            replies=self.replies + other.replies,
            errors=self.errors + other.errors,
            unsent=self.unsent + other.unsent,
            batched=self.batched + other.batched,
            programs=self.programs + other.programs,
            programs_run=self.programs_run + other.programs_run,
            requests=self.requests + other.requests,
            rate_limits=self.rate_limits + other.rate_limits,
            spent_usd=round(self.spent_usd + other.spent_usd, 12),
            unknown_costs=self.unknown_costs + other.unknown_costs,
            asking_s=self.asking_s + other.asking_s,
            stops=list(dict.fromkeys(self.stops + other.stops)),
            notes=list(dict.fromkeys(self.notes + other.notes)),
            paused=list(dict.fromkeys(self.paused + other.paused)),
            budget_reached=self.budget_reached or other.budget_reached,
            interrupted=self.interrupted or other.interrupted,
            bad_input=self.bad_input or other.bad_input,
            outage=self.outage or other.outage,
        )


Watcher = Callable[[Report], None]
"""Shown the report about ten times a second, on the caller's thread. Asks still to come count as unsent."""
