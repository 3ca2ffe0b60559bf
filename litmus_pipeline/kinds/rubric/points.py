"""From what is known about a reply to its points. Sums are decimal, so that 0.1 + 0.2 is 0.3."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from litmus_pipeline.kinds.rubric.extracts import FactValues
from litmus_pipeline.kinds.rubric.fields import label
from litmus_pipeline.kinds.rubric.rules import OnField, PointsCheck, When
from litmus_pipeline.kinds.rubric.study import RubricStudy

Knowledge = Mapping[str, FactValues]


class EarnedPoints(NamedTuple):
    found: str
    points: Decimal


class Total(NamedTuple):
    checks: list[EarnedPoints]
    before_caps: Decimal
    score: Decimal
    cap: str | None  # the cap that lowered it


def out_of(study: RubricStudy) -> float:
    return float(sum(best_points(study, check) for check in study.checks))


def score_range(study: RubricStudy) -> tuple[float, float]:
    """No score lies outside it. It always holds 0, which is what an error may score."""
    worst = sum(min(_worst_points(study, check), Decimal()) for check in study.checks)
    best = sum(max(best_points(study, check), Decimal()) for check in study.checks)
    return min([float(worst), *(cap.at_most for cap in study.caps)]), float(best)


def total(study: RubricStudy, known: Knowledge) -> Total:
    checks = [_earned(check, known) for check in study.checks]
    before_caps = sum((earned.points for earned in checks), Decimal())
    limits = [(_exact(cap.at_most), cap.name) for cap in study.caps if holds(cap.when, known)]
    if limits and min(limits)[0] < before_caps:
        return Total(checks, before_caps, *min(limits))
    return Total(checks, before_caps, before_caps, None)


def holds(when: When, known: Knowledge) -> bool:
    return any(value in when.equals for value in _values(when, known))


def best_points(study: RubricStudy, check: PointsCheck) -> Decimal:
    """The most that a check can give."""
    values = study.values_of(check.field)
    if study.is_list(check.field):
        return _points(check, tuple(value for value in values if check.points.get(value, check.each) > 0))
    return max(_points(check, (value,)) for value in values)


def _worst_points(study: RubricStudy, check: PointsCheck) -> Decimal:
    values = study.values_of(check.field)
    if study.is_list(check.field):
        return _points(check, tuple(value for value in values if check.points.get(value, check.each) < 0))
    return min(_points(check, (value,)) for value in values)


def _earned(check: PointsCheck, known: Knowledge) -> EarnedPoints:
    found = _shown(check, known)
    if check.zero_if and holds(check.zero_if, known):
        return EarnedPoints(f"{found}, but {check.zero_if.field}: {_shown(check.zero_if, known)}", Decimal())
    return EarnedPoints(found, _points(check, _values(check, known)))


def _points(check: PointsCheck, values: tuple[str, ...]) -> Decimal:
    points = sum((_exact(check.points.get(value, check.each)) for value in values), Decimal())
    return points if check.at_most is None else min(points, _exact(check.at_most))


def _values(rule: OnField, known: Knowledge) -> tuple[str, ...]:
    values = known[rule.field].values
    return values if rule.under is None else (label(int(values[0]) < rule.under),)


def _shown(rule: OnField, known: Knowledge) -> str:
    return ", ".join(known[rule.field].values) or "nothing"


@lru_cache(maxsize=1024)
def _exact(points: float) -> Decimal:
    return round(Decimal(str(points)), 6)
