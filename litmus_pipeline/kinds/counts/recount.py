"""A counts study's published totals, counted again without dbt."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from litmus_pipeline.kinds.base import Recount
from litmus_pipeline.kinds.counts.grid import REVERSED_SUFFIX
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.reading import OTHER

if TYPE_CHECKING:
    from pandas import DataFrame

_SUBJECT = ["edition", "point", "model", "route"]
_CELL = [*_SUBJECT, "item"]


def recounts(study: CountsStudy, calls: "DataFrame") -> Iterator[Recount]:
    asks = calls[(calls["role"] == "answer") & (calls["turn"] == 1)]
    asks = asks.assign(
        point=asks["condition"].astype(str).str.replace(REVERSED_SUFFIX, "", regex=True),
        folded=asks["answer"],
        replies=asks["outcome"] == "reply",
        errors=asks["outcome"] == "error",
        unsent=asks["outcome"] == "unsent",
    )
    totals = asks.groupby(_CELL, as_index=False)[["replies", "errors", "unsent"]].sum()
    yield Recount("totals", _CELL, totals)
    counts = asks[asks["replies"]].groupby([*_CELL, "folded"]).size().reset_index(name="count")
    yield Recount("counts", [*_CELL, "folded"], counts.merge(totals[[*_CELL, "replies", "errors"]], on=_CELL))
    others = asks[asks["answer"] == OTHER].rename(columns={"other_reason": "reason"})
    yield Recount("reasons", [*_CELL, "reason"], others.groupby([*_CELL, "reason"]).size().reset_index(name="count"))

    answered = counts[counts["folded"] != OTHER]
    valued = answered[answered["item"].isin(_questions(study, "number", "scale"))]
    yield Recount("distributions", _CELL, valued.groupby(_CELL)["count"].sum().reset_index(name="answered"))
    lists = answered[answered["item"].isin(_questions(study, "names", "several"))]
    entries = lists.assign(entry=[answer.split(" | ") for answer in lists["folded"]]).explode("entry")
    yield Recount("mentions", [*_CELL, "entry"], entries.groupby([*_CELL, "entry"])["count"].sum().reset_index())

    with_a_key = {item for item, kind in study.types.items() if kind.right_answers} - set(study.replaced)
    keyed = counts[counts["item"].isin(with_a_key)].rename(columns={"count": "replies"})
    given = keyed[["item", "folded", "replies"]].to_numpy()
    keyed = keyed.assign(
        correct=[count if study.types[item].is_correct(answer) else 0 for item, answer, count in given]
    )
    yield Recount("correct", _SUBJECT, keyed.groupby(_SUBJECT, as_index=False)[["correct", "replies"]].sum())


def _questions(study: CountsStudy, *kinds: str) -> list[str]:
    return [item for item, kind in study.types.items() if kind.name in kinds]
