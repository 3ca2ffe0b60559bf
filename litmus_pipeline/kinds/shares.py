"""Intervals for a kind's own shares that are no measure of a reply, such as how often judges agree."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from litmus_pipeline.statistics.intervals import clustered_share

if TYPE_CHECKING:
    from pandas import DataFrame


def groups(rows: "DataFrame", *keys: str) -> Iterator[tuple[tuple[Any, ...], "DataFrame"]]:
    return iter(rows.groupby(list(keys)))


def share_intervals(rows: "DataFrame", keys: Sequence[str], column: str) -> Iterator[dict[str, Any]]:
    """The `keys`, `low` and `high` for the share of `column` in each group of rows, which have an `item` and a `call`.

    It is clustered by question. A group with one question says nothing of others, so its replies are the clusters.
    """
    rows = rows[rows[column].notna()]
    for key, own in groups(rows.assign(**{column: rows[column].astype(float)}), *keys):
        totals = own.groupby("item" if own["item"].nunique() > 1 else "call")[column].agg(["sum", "size"])
        if interval := clustered_share(*totals.to_numpy(float).T):
            yield dict(zip(keys, key, strict=True)) | interval._asdict()
