"""A rubric's intervals, ranks and comparisons of conditions."""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from msgspec import Struct

from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.estimates import Comparison, Gap, Scores, groups, mean_intervals, on_boards, ranked_by_mean
from litmus_pipeline.kinds.rubric.points import out_of
from litmus_pipeline.kinds.rubric.study import RubricStudy

if TYPE_CHECKING:
    from pandas import DataFrame

_ROW = ("edition", "route", "condition", "model")


def estimates_of(study: RubricStudy, evidence: Evidence) -> Iterator[Struct]:
    asks = evidence.answers().merge(evidence.facts("rubric_asks"), on="call")
    scored = asks[asks["score"].notna()]
    if scored.empty:
        return
    scale = min(0.0, float(scored["score"].min())), max(out_of(study), float(scored["score"].max()))
    span = scale[1] - scale[0] or 1
    yield from mean_intervals("mean", scored, _ROW, "score", scale)
    yield from mean_intervals("headline", scored, _ROW, "headline")
    for (edition, _, condition), rows in groups(on_boards(study, scored), "edition", "board", "condition"):
        yield from ranked_by_mean(rows, "score", span, int(edition), condition, study.tied_within)
    yield from _conditions(study, scored, span)
    yield from _panel(asks, evidence)


def change_of(gap: Gap, flat_within: float | None) -> str:
    return "flat" if flat_within is not None and abs(gap.difference) <= flat_within else gap.verdict("up", "down")


def _conditions(study: RubricStudy, scored: "DataFrame", span: float) -> Iterator[Comparison]:
    for (edition, model, route), rows in groups(scored, "edition", "model", "route"):
        scores = {condition: Scores(own, "score") for (condition,), own in groups(rows, "condition")}
        for base, condition in combinations(sorted(scores), 2):  # no skill sorts first
            gap = scores[condition].less(scores[base], span)
            yield Comparison(
                edition=int(edition),
                between="conditions",
                model=model,
                route=route,
                condition=condition,
                other_model=model,
                other_route=route,
                other_condition=base,
                verdict=change_of(gap, study.flat_within),
                **gap.columns(),
            )


def _panel(asks: "DataFrame", evidence: Evidence) -> Iterator[Struct]:
    """The intervals of each figure about how far the judges agree."""
    asks = asks[["call", "item", "panel", *_ROW]]
    verdicts = evidence.facts("rubric_decisions").merge(asks, on="call")
    verdicts = verdicts[verdicts["decided_by"] != "code"]
    unanimous = verdicts.assign(hit=verdicts["agreed"] == verdicts["votes"])
    yield from mean_intervals("unanimous", unanimous, ("edition", "panel", "field"), "hit")

    votes = evidence.facts("rubric_cast_votes")[["vote", "judge", "own"]]
    said = evidence.facts("rubric_field_votes").merge(votes, on="vote").merge(asks, on="call")
    decided = said.merge(verdicts[["call", "field", "value"]], on=["call", "field"], suffixes=("", "_decided"))
    yield from mean_intervals("agreed", decided.assign(hit=decided["value"] == decided["value_decided"]), _ROW, "hit")

    judge = ("edition", "panel", "judge")
    yield from mean_intervals("with_rest", said, judge, "with_rest")
    yield from mean_intervals("own_with_rest", said[said["own"]], judge, "with_rest")

    for _, rows in groups(said, "field"):
        pairs = rows.merge(rows[["call", "judge", "value"]], on="call", suffixes=("", "_other"))
        pairs = pairs[pairs["judge"] < pairs["judge_other"]]
        pairs = pairs.assign(hit=pairs["value"] == pairs["value_other"])
        yield from mean_intervals("pair", pairs, ("edition", "panel", "field", "judge", "judge_other"), "hit")

    for _, rows in groups(said[~said["is_list"]], *judge, "field"):
        for value in rows["value"].unique() if rows["own"].any() else ():
            given = rows.assign(hit=rows["value"] == value, value=value)
            yield from mean_intervals("own_given", given[given["own"]], (*judge, "field", "value"), "hit")
            yield from mean_intervals("board_given", given, (*judge, "field", "value"), "hit")
