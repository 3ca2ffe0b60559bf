"""What the whole study would cost, from the tokens that its pilot used."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from msgspec import Struct

from litmus_pipeline.collecting.costs import Cost
from litmus_pipeline.collecting.piloting.pilot import Pilot, PilotCall
from litmus_pipeline.collecting.piloting.results import by_role
from litmus_pipeline.config.models import Price
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.types import REVIEW_ROLES
from litmus_pipeline.routes import api_named, prices


class CostLine(Struct):
    """One model in one role."""

    model: str
    role: str
    calls: int  # in the whole study
    input_tokens: float | None  # of one call, on average; None where the route counts none
    output_tokens: float | None
    cost: Cost


class Projection(Struct):
    per: str  # `study`, or `day` for a kind that recurs
    calls: int
    answering: Cost
    judging: Cost
    total: Cost
    lines: list[CostLine]


def project(lab: Lab, pilot: Pilot) -> Projection | None:
    """None for a pilot that is unfinished, since its missing calls would pass for free."""
    if pilot.unsent:
        return None
    groups: dict[tuple[str, str], list[PilotCall]] = defaultdict(list)
    for each in pilot.tried:
        if each.ask:
            groups[each.call.model, each.call.role].append(each)
    # An ask that failed here brought no review, but one that is answered in the study will.
    answers = [call for call in pilot.calls if call.role not in REVIEW_ROLES]
    reviews_scale = len(answers) / max(sum(call.outcome == "reply" for call in answers), 1)
    price, lines = prices.PriceList(lab.root, lab.settings).price, []
    for (model, role), tried in groups.items():
        weights = [pilot.sample.weights.get(each.call.item, 1.0) for each in tried]
        calls = sum(weights) * (reviews_scale if role in REVIEW_ROLES else 1)
        is_free = prices.is_free(pilot.study.roster[model].api)
        usd = 0.0 if is_free else _mean([_full_cost(each, price(model)) for each in tried], weights)
        given = _mean([each.call.input_tokens for each in tried], weights)
        written = _mean([each.call.output_tokens for each in tried], weights)
        lines.append(
            CostLine(model, role, round(calls), given, written, Cost.of_call(lab.settings, model, usd) * calls)
        )
    lines.sort(key=lambda line: by_role((line.model, line.role)))
    return Projection(
        per="day" if kind_named(pilot.study.kind).recurs else "study",
        calls=sum(line.calls for line in lines),
        answering=_sum(line for line in lines if line.role not in REVIEW_ROLES),
        judging=_sum(line for line in lines if line.role in REVIEW_ROLES),
        total=_sum(lines),
        lines=lines,
    )


def _full_cost(tried: PilotCall, price: Price | None) -> float | None:
    """The provider's bill, or else the reply's tokens at today's price; with no discount."""
    if tried.call.outcome != "reply" or not tried.record or not tried.ask:
        return None
    reading = api_named(tried.record.api).read(tried.record.attempts[-1])
    usd, basis = prices.cost_of(reading, tried.ask, price, tried.record.api)
    return usd / prices.HALF if usd and basis == "billed" and tried.record.service == "flex" else usd


def _mean(values: Sequence[float | None], weights: Sequence[float]) -> float | None:
    known = [(value, weight) for value, weight in zip(values, weights, strict=True) if value is not None]
    return fmean(*zip(*known, strict=True)) if known else None


def _sum(lines: Iterable[CostLine]) -> Cost:
    return sum((line.cost for line in lines), Cost()).rounded()
