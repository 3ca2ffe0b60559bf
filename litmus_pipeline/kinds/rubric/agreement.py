"""The interval of each figure about how far a rubric's judges agree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.rubric.rows import AgreementInterval
from litmus_pipeline.kinds.shares import groups, share_intervals

if TYPE_CHECKING:
    from pandas import DataFrame

_BOARD = ("edition", "route", "condition", "model")
_JUDGE = ("edition", "panel", "judge")


def agreement_intervals(evidence: Evidence) -> Iterator[AgreementInterval]:
    asks = evidence.answers().merge(evidence.facts("rubric_asks"), on="call")[
        ["call", "item", "turn", "panel", *_BOARD]
    ]
    verdicts = evidence.facts("rubric_decisions").merge(asks, on="call").dropna(subset="agreed")
    unanimous = verdicts.assign(hit=verdicts["agreed"] == verdicts["votes"])
    yield from _intervals("unanimous", unanimous, "edition", "panel", "field")

    votes = evidence.facts("rubric_cast_votes")[["vote", "judge", "own"]]
    said = evidence.facts("rubric_field_votes").merge(votes, on="vote").merge(asks, on="call")
    decided = said.merge(verdicts[["call", "field", "value"]], on=["call", "field"], suffixes=("", "_decided"))
    decided = decided[decided["turn"] == 1]  # as on the board
    yield from _intervals("agreed", decided.assign(hit=decided["value"] == decided["value_decided"]), *_BOARD)

    with_rest = said.assign(hit=said["with_rest"])
    yield from _intervals("with_rest", with_rest, *_JUDGE)
    yield from _intervals("own_with_rest", with_rest[with_rest["own"]], *_JUDGE)

    for _, rows in groups(said, "field"):
        others = rows[["call", "judge", "value"]].rename(columns={"judge": "other_judge", "value": "other_value"})
        pairs = rows.merge(others, on="call")
        pairs = pairs[pairs["judge"] < pairs["other_judge"]]
        pairs = pairs.assign(hit=pairs["value"] == pairs["other_value"])
        yield from _intervals("pair", pairs, *_JUDGE, "other_judge", "field")

    for _, rows in groups(said[~said["is_list"]], *_JUDGE, "field"):
        for value in rows["value"].unique() if rows["own"].any() else ():
            given = rows.assign(hit=rows["value"] == value, value=value)
            yield from _intervals("own_given", given[given["own"]], *_JUDGE, "field", "value")
            yield from _intervals("board_given", given, *_JUDGE, "field", "value")


def _intervals(figure: str, rows: "DataFrame", *keys: str) -> Iterator[AgreementInterval]:
    return (AgreementInterval(figure=figure, **row) for row in share_intervals(rows, keys, "hit"))
