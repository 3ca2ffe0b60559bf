"""Reading a ballot, and turning ballots into a result."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from litmus_pipeline.reading.votes import field_of, vote_in
from litmus_pipeline.record.types import Call, Json

VERDICTS = ("first", "second", "tie")
_SCORES = list(range(1, 11))
_SCORE = {"type": "integer", "enum": _SCORES}
BALLOT_SCHEMA: Json = {
    "type": "object",
    "properties": {
        "reason": {"type": "string"},
        "first_score": _SCORE,
        "second_score": _SCORE,
        "verdict": {"type": "string", "enum": list(VERDICTS)},
    },
    "required": ["reason", "first_score", "second_score", "verdict"],
    "additionalProperties": False,
}


class Ballot(NamedTuple):
    verdict: str
    first_score: float | None
    second_score: float | None
    reason: str


class SideTotals(NamedTuple):
    """One side's figures over a match's valid ballots."""

    rank: Fraction
    borda: Fraction


def read_ballot(vote: Call) -> Ballot | None:
    """None for an invalid ballot. Only an imported one may lack scores."""
    if vote.withheld_facts:
        scores = vote.facts.get("scores")
        return Ballot(vote.answer or "", scores[0], scores[1], vote.facts["reason"]) if scores else None
    said = vote_in(vote)
    verdict = str(field_of(said, "verdict")).strip().casefold()
    first, second = _score(field_of(said, "first_score")), _score(field_of(said, "second_score"))
    if verdict not in VERDICTS or (not vote.source and None in (first, second)):
        return None
    return Ballot(verdict, first, second, reason if isinstance(reason := field_of(said, "reason"), str) else "")


def _score(given: object) -> float | None:
    if isinstance(given, str) and re.fullmatch(r"\d\d?(?:\.\d+)?", given.strip()):
        given = float(given)
    if isinstance(given, bool) or not isinstance(given, int | float):
        return None
    return float(given) if _SCORES[0] <= given <= _SCORES[-1] else None


def points_for_first(verdict: str) -> float:
    """Borda points: one for each contestant ranked below, and a tie shares them."""
    return {"first": 1.0, "tie": 0.5, "second": 0.0}[verdict]


def side_totals(points: Sequence[float]) -> SideTotals:
    borda = Fraction(sum(points))
    return SideTotals(rank=2 - borda / len(points), borda=borda)


def result(points_for_a: Sequence[float]) -> Literal["a", "b", "draw"]:
    """By average rank, then Borda points. Scores play no part."""
    a, b = side_totals(points_for_a), side_totals([1 - points for points in points_for_a])
    if a == b:
        return "draw"
    return "a" if (a.rank, -a.borda) < (b.rank, -b.borda) else "b"
