"""The interval of a counts study's accuracy, as a row that dbt joins to its counts."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from litmus_pipeline.kinds.shares import groups as groups
from litmus_pipeline.kinds.shares import share_intervals

if TYPE_CHECKING:
    from pandas import DataFrame


class Bounds(Struct):
    figure: str
    key: str
    low: float
    high: float


def mean_intervals(figure: str, rows: "DataFrame", keys: Sequence[str], column: str) -> Iterator[Bounds]:
    for row in share_intervals(rows, keys, column):
        yield Bounds(figure, "\x1f".join(str(row[key]) for key in keys), row["low"], row["high"])
