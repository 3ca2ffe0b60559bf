"""The ledger's published totals, counted again in pandas."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from litmus_pipeline.kinds.base import Recount
from litmus_pipeline.reading import OTHER

if TYPE_CHECKING:
    from pandas import DataFrame

_SERIES = ["item", "model", "route"]
_VERSION = ["model", "route", "model_id", "served_model", "settings"]
_DAY = ["date", "model", "route"]
_ANSWERS = ["yes", "no", "other"]
_COUNTED = [*_ANSWERS, "errors", "unsent"]


def month_totals(calls: "DataFrame") -> dict[str, "DataFrame"]:
    """A month's counts by series and by day, its drifts, and the replies that a drift could join to another month."""
    calls = calls[calls["role"] == "answer"]
    flags = calls[["item", "replaced", *_VERSION]].assign(
        date=calls["day"],
        yes=calls["answer"] == "YES",
        no=calls["answer"] == "NO",
        other=calls["answer"] == OTHER,
        errors=calls["outcome"] == "error",
        unsent=calls["outcome"] == "unsent",
        replies=calls["outcome"] == "reply",
    )
    series = _sums(flags, ["item", "replaced", *_VERSION], [*_COUNTED, "replies"])
    replies = _with_previous(calls.loc[flags["replies"], ["id", *_SERIES, "day", "run", "repeat", "answer"]])
    is_first, is_last = replies["before"].isna(), ~replies.duplicated(_SERIES, keep="last")
    return {
        "calls": replies.assign(is_first=is_first)[is_first | is_last],
        "drifts": _drifts(replies),
        "series": series.assign(month=calls["day"].iloc[0].replace(day=1) if len(calls) else None),
        "days": _sums(flags[~flags["replaced"]], _DAY, _COUNTED),
    }


def recount_tables(ends: "DataFrame", months: Mapping[str, "DataFrame"]) -> Iterator[Recount]:
    import pandas as pd

    series = months["series"]
    for table, keys in {"totals": _SERIES, "months": [*_SERIES, "month"]}.items():
        yield Recount(table, keys, _sums(series, keys, _COUNTED))
    yield Recount("timeline", _DAY, months["days"])
    replied = series[series["replies"] > 0]
    yield Recount("version_totals", ["item", *_VERSION], _sums(replied, ["item", *_VERSION], _ANSWERS))
    yield Recount("version_overview", _VERSION, _sums(replied[~replied["replaced"]], _VERSION, _ANSWERS))
    ends = _with_previous(ends)
    yield Recount("drifts", ["call"], pd.concat([months["drifts"], _drifts(ends[ends["is_first"]])]))


def _sums(rows: "DataFrame", keys: list[str], columns: list[str]) -> "DataFrame":
    return rows.groupby(keys, as_index=False, dropna=False, sort=False)[columns].sum()


def _with_previous(replies: "DataFrame") -> "DataFrame":
    """In the order asked, each with the answer `before` it in its series."""
    # A run's id ends in its number within the day.
    numbers = {run: int(run.rpartition("-")[2]) for run in replies["run"].unique()}
    replies = replies.assign(number=replies["run"].map(numbers)).sort_values(["day", "number", "repeat"])
    return replies.assign(before=replies.groupby(_SERIES)["answer"].shift())


def _drifts(replies: "DataFrame") -> "DataFrame":
    drifts = replies[replies["before"].notna() & (replies["before"] != replies["answer"])]
    return drifts.rename(columns={"id": "call", "answer": "after"})[["call", *_SERIES, "before", "after"]]
