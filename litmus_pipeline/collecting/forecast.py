"""What the next run would ask, and about what it would cost. Nothing is written or sent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from statistics import fmean
from typing import Any

from msgspec import Struct

from litmus_pipeline.collecting.costs import Cost, full_cost
from litmus_pipeline.collecting.planning import DueRun, Planner
from litmus_pipeline.collecting.preflight import GUESSED_TOKENS, follow_ups, preflight
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.kinds.turns import with_replies
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.types import Ask, Call
from litmus_pipeline.routes import prices

MARGIN = 1.1  # a day may cost somewhat more than the one before


class Forecast(Struct):
    study: str
    kind: str
    asks: int  # due now
    follow_ups: int  # the votes, turns and translations that their replies would bring
    executions: int  # of replies that are already there
    estimated_usd: float  # of the asks and follow-ups whose cost can be estimated
    unpriced: int  # how many cannot
    detectable: dict[str, Any] | None  # a `Detectable`, by name
    batch_saving_usd: float = 0.0

    @property
    def cost(self) -> Cost:
        return Cost(self.estimated_usd, self.unpriced, self.batch_saving_usd)


def forecast(lab: Lab, studies: Iterable[Study], *, again: bool = False) -> list[Forecast]:
    """Raises `BadInput` for whatever `litmus run` would refuse."""
    return [forecast_of(Planner(lab, study), again=again, refuses=True) for study in studies]


def forecast_of(planner: Planner, *, again: bool = False, refuses: bool = False) -> Forecast:
    answers = [*planner.answers("daily", again=again), *planner.answers("weekly")]
    found = [*answers, *planner.reviews(planner.history.runs)]
    if refuses:
        preflight(planner, found, None, executes=True)
    asks, following = _asks(planner, answers, found)
    cost = cost_of(planner, [*asks, *following]).rounded()
    detectable = planner.kind.detectable(planner.study)
    return Forecast(
        study=planner.study.name,
        kind=planner.study.kind,
        asks=len(asks),
        follow_ups=len(following),
        executions=len(planner.programs(planner.history.runs)),
        estimated_usd=cost.usd,
        unpriced=int(cost.unpriced),
        detectable=detectable._asdict() if detectable else None,
        batch_saving_usd=cost.batch_saving_usd,
    )


def money_needed(planner: Planner) -> tuple[float, bool]:
    """The room that a cap must leave for all that the study has due, and whether every call's cost went into that."""
    answers = [*planner.answers("daily"), *planner.answers("weekly")]
    asks = list(chain(*_asks(planner, answers, [*answers, *planner.reviews(planner.history.runs)])))
    cost = cost_of(planner, asks)
    price = prices.PriceList(planner.lab.root, planner.lab.settings).price
    paid = (ask for ask in asks if not prices.is_free(planner.study.roster[ask.slot.model].api))
    # The last call is sent only if its whole reservation fits.
    reservation = max((prices.most(_with_history(ask), price(ask.slot.model)) or 0.0 for ask in paid), default=0.0)
    return cost.usd * MARGIN + reservation, not cost.unpriced


def _asks(planner: Planner, answers: Sequence[DueRun], found: Sequence[DueRun]) -> tuple[list[Ask], list[Ask]]:
    """Those that are due, and those that the replies to `answers` would bring."""
    asks = [ask for due in found for ask in due.asks]
    known = {ask.slot for ask in asks}
    return asks, [ask for due in answers for ask in follow_ups(planner, due) if ask.slot not in known]


def cost_of(planner: Planner, asks: Sequence[Ask]) -> Cost:
    """What such calls cost in the study's last run; failing that, their input and whole output limit at list price."""
    settings, past = planner.lab.settings, defaultdict(list)
    for run in planner.history.runs[-1:] if asks else ():
        for call in planner.history.paid_calls(run):
            if (usd := full_cost(settings, call)) is not None:
                past[call.model, call.route, call.role, call.turn].append(usd)
    usual = {key: fmean(costs) for key, costs in past.items()}
    price_list = prices.PriceList(planner.lab.root, settings)

    def cost(ask: Ask) -> float | None:
        slot = ask.slot
        if prices.is_free(planner.study.roster[slot.model].api):
            return 0.0
        if (key := (slot.model, slot.route, slot.role, slot.turn)) in usual:
            return usual[key]
        return prices.estimate(_with_history(ask), price_list.price(slot.model), ask.max_tokens or GUESSED_TOKENS)

    alike = Counter((ask.slot.model, cost(ask)) for ask in asks)
    return sum((Cost.of_call(settings, model, usd) * calls for (model, usd), calls in alike.items()), Cost())


def _with_history(ask: Ask) -> Ask:
    """Each turn pays again for the replies before it. Those still to come are taken to fill the output limit."""
    if not (awaited := ask.awaits):
        return ask
    reply = Call.of(awaited[0], ask.day, text=_text_of(ask.max_tokens or GUESSED_TOKENS))
    return with_replies(ask, dict.fromkeys(awaited, reply))


@cache
def _text_of(tokens: int) -> str:
    return "word" * tokens
