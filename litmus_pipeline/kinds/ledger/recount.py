"""The ledger's published totals, counted again in pandas."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from litmus_pipeline.kinds.base import Recount
from litmus_pipeline.reading import OTHER

if TYPE_CHECKING:
    from pandas import DataFrame

_SERIES = ["item", "model", "route"]


def recount_tables(calls: "DataFrame") -> Iterator[Recount]:
    flags = calls[_SERIES].assign(
        date=calls["day"],
        month=calls["day"].map({day: day.replace(day=1) for day in calls["day"].unique()}),
        yes=calls["answer"].isin(["YES"]),
        no=calls["answer"].isin(["NO"]),
        other=calls["answer"].isin([OTHER]),
        errors=calls["outcome"].isin(["error"]),
        unsent=calls["outcome"].isin(["unsent"]),
    )
    counted = ["yes", "no", "other", "errors", "unsent"]
    grains = {"totals": _SERIES, "months": [*_SERIES, "month"], "timeline": ["date", "model", "route"]}
    for table, keys in grains.items():
        yield Recount(table, keys, flags.groupby(keys, as_index=False)[counted].sum())
    replies = flags.assign(model_id=calls["model_id"], served_model=calls["served_model"])[calls["outcome"] == "reply"]
    version = ["model", "route", "model_id", "served_model"]
    for table, keys in {"version_totals": ["item", *version], "version_overview": version}.items():
        yield Recount(table, keys, replies.groupby(keys, as_index=False, dropna=False)[counted[:3]].sum())
    yield Recount("drifts", ["call"], _drifts(calls))


def _drifts(calls: "DataFrame") -> "DataFrame":
    replies = calls.loc[calls["outcome"] == "reply", ["id", *_SERIES, "day", "run", "repeat", "answer"]]
    # A run's id ends in its number within the day.
    numbers = {run: int(run.rpartition("-")[2]) for run in replies["run"].unique()}
    replies = replies.assign(number=replies["run"].map(numbers)).sort_values(["day", "number", "repeat"])
    replies = replies.assign(before=replies.groupby(_SERIES)["answer"].shift())
    drifts = replies[replies["before"].notna() & (replies["before"] != replies["answer"])]
    return drifts.rename(columns={"id": "call", "answer": "after"})[["call", *_SERIES, "before", "after"]]
