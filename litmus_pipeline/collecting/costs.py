"""An estimate of what some calls will cost, and of what batches would save."""

from msgspec import Struct

from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.record.types import Call
from litmus_pipeline.routes import prices


class Cost(Struct, frozen=True):
    usd: float = 0.0  # of the calls whose cost can be estimated, as the lab is configured
    unpriced: float = 0  # how many cannot
    batch_saving_usd: float = 0.0  # with `batch: true` on each further route that takes batches

    @classmethod
    def of_call(cls, settings: LabSettings, model: str, full_usd: float | None) -> "Cost":
        """`full_usd` is the call's cost with no discount, or None if that is unknown."""
        if full_usd is None:
            return cls(unpriced=1)
        share = prices.share(settings, model)
        return cls(full_usd * share, 0, full_usd * max(0, share - (prices.batch_share(settings, model) or share)))

    def __add__(self, other: "Cost") -> "Cost":
        saving = self.batch_saving_usd + other.batch_saving_usd
        return Cost(self.usd + other.usd, self.unpriced + other.unpriced, saving)

    def __mul__(self, times: float) -> "Cost":
        return Cost(self.usd * times, self.unpriced * times, self.batch_saving_usd * times)

    def rounded(self) -> "Cost":
        """A share of an unknown call is still an unknown call."""
        unpriced = max(round(self.unpriced), int(self.unpriced > 0))
        return Cost(round(self.usd, 6), unpriced, round(self.batch_saving_usd, 6))

    def __str__(self) -> str:
        if calls := self.rounded().unpriced:
            return f"${self.usd:,.4f} + {calls:,} call{'s' * (calls != 1)} of unknown cost" if self.usd else "unknown"
        return "under $0.0001" if 0 < self.usd < 0.00005 else f"${self.usd:,.4f}"


def full_cost(settings: LabSettings, call: Call) -> float | None:
    """What a call would have cost outside a batch and the flex tier."""
    if call.cost_usd is None or not call.service:
        return call.cost_usd
    is_known = call.service == "batch" and call.model in settings.models
    return call.cost_usd / ((is_known and prices.batch_share(settings, call.model)) or prices.HALF)
