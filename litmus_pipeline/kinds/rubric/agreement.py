"""The interval of each figure about how far a rubric's judges agree."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.rubric.rows import AgreementInterval
from litmus_pipeline.statistics.intervals import clustered_share

if TYPE_CHECKING:
    from pandas import DataFrame

_BOARD = ("edition", "route", "condition", "model")
_JUDGE = ("edition", "panel", "judge")


def agreement_intervals(evidence: Evidence) -> Iterator[AgreementInterval]:
    asks, verdicts, said = _coded(evidence)
    verdicts = verdicts.dropna(subset="agreed")
    unanimous = verdicts.assign(hit=verdicts["agreed"] == verdicts["votes"]).merge(asks, on="call")
    yield from _intervals("unanimous", unanimous, "edition", "panel", "field")

    decided = said.merge(verdicts[["call", "field", "value"]], on=["call", "field"], suffixes=("", "_decided"))
    decided = decided[decided["turn"] == 1]  # as on the board
    yield from _intervals("agreed", decided.assign(hit=decided["value"] == decided["value_decided"]), *_BOARD)

    with_rest = said.assign(hit=said["with_rest"])
    yield from _intervals("with_rest", with_rest, *_JUDGE)
    yield from _intervals("own_with_rest", with_rest[with_rest["own"]], *_JUDGE)

    for _, rows in said[["call", "item", "field", "value", *_JUDGE]].groupby("field"):
        others = rows[["call", "judge", "value"]].rename(columns={"judge": "other_judge", "value": "other_value"})
        pairs = rows.merge(others, on="call")
        pairs = pairs[pairs["judge"].cat.codes < pairs["other_judge"].cat.codes]  # categories are sorted
        pairs = pairs.assign(hit=pairs["value"] == pairs["other_value"])
        yield from _intervals("pair", pairs, *_JUDGE, "other_judge", "field")

    for _, rows in said[~said["is_list"]].groupby([*_JUDGE, "field"]):
        for value in rows["value"].unique() if rows["own"].any() else ():
            given = rows.assign(hit=rows["value"] == value, value=value)
            yield from _intervals("own_given", given[given["own"]], *_JUDGE, "field", "value")
            yield from _intervals("board_given", given, *_JUDGE, "field", "value")


def _coded(evidence: Evidence) -> tuple["DataFrame", "DataFrame", "DataFrame"]:
    """The asks, the panel's verdicts, and what each judge said of each field of an ask.

    Their texts are categories, which take a small part of the memory and time to join and group.
    """
    said = evidence.facts("rubric_field_votes", "call", "vote", "field", "value", "is_list", "with_rest")
    votes = evidence.facts("rubric_cast_votes", "vote", "judge", "own")
    verdicts = evidence.facts("rubric_decisions", "call", "field", "value", "agreed", "votes")
    asks = _columns(
        evidence.answers().merge(evidence.facts("rubric_asks"), on="call"), "call", "item", "turn", "panel", *_BOARD
    )
    said = _like(_like(said, votes, "vote"), asks, "call").merge(votes, on="vote").merge(asks, on="call")
    return asks, _like(verdicts, said, "call", "field", "value"), said.drop(columns="vote")


def _columns(rows: "DataFrame", *names: str) -> "DataFrame":
    rows = rows[list(names)]
    return rows.astype({name: "category" for name in names if rows[name].dtype == "str"})


def _like(rows: "DataFrame", other: "DataFrame", *names: str) -> "DataFrame":
    """With the categories that `other` has in these columns, so that the two can be joined and compared."""
    return rows.assign(**{name: rows[name].cat.set_categories(other[name].cat.categories) for name in names})


def _intervals(figure: str, rows: "DataFrame", *keys: str) -> Iterator[AgreementInterval]:
    """For the share of `hit` in each group of rows, clustered by question.

    A group with one question says nothing of others, so its replies are the clusters.
    """
    rows = rows.loc[rows["hit"].notna(), [*keys, "item", "call", "hit"]].astype({"hit": float})
    for key, own in rows.groupby(list(keys)):
        clusters = own.groupby("item" if own["item"].nunique() > 1 else "call")
        if interval := clustered_share(*clusters["hit"].agg(["sum", "size"]).to_numpy(float).T):
            named: dict[str, Any] = dict(zip(keys, key, strict=True))
            yield AgreementInterval(figure=figure, **named, low=interval.low, high=interval.high)
