"""Intervals, comparisons and ranks as rows of facts, which dbt joins to its counts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from litmus_pipeline.kinds.study import Study
from litmus_pipeline.statistics.intervals import (
    DIGITS,
    Difference,
    Interval,
    clustered_mean,
    paired_difference,
    unpaired_difference,
)
from litmus_pipeline.statistics.ranks import shared_ranks

if TYPE_CHECKING:
    from pandas import DataFrame


class Bounds(Struct):
    """A 95% interval, which the dbt macro `join_interval` finds by its figure and key."""

    figure: str
    key: str
    low: float
    high: float


class Subject(NamedTuple):
    model: str
    route: str


class Comparison(Struct, kw_only=True):
    edition: int
    between: str  # models or conditions
    model: str
    route: str
    condition: str
    other_model: str
    other_route: str
    other_condition: str
    difference: float
    low: float | None
    high: float | None
    p_value: float | None
    verdict: str
    separated: bool | None = None


class Standing(Struct, kw_only=True):
    edition: int
    condition: str
    model: str
    route: str
    rank: int
    tied_with: str  # names, joined by `|`


FACTS: dict[str, type[Struct]] = {"intervals": Bounds, "compared": Comparison, "standings": Standing}


def bounds(figure: str, key: Sequence[object], interval: Interval | None) -> Iterator[Bounds]:
    if interval:
        yield Bounds(figure, "\x1f".join("" if part is None else str(part) for part in key), *interval)


def groups(rows: "DataFrame", *keys: str) -> Iterator[tuple[tuple[Any, ...], "DataFrame"]]:
    return iter(rows.groupby(list(keys)))


def mean_intervals(
    figure: str, rows: "DataFrame", keys: Sequence[str], column: str, scale: tuple[float, float] = (0, 1)
) -> Iterator[Bounds]:
    """For the mean of `column` in each group of `rows`, which name their question as `item` and their reply as `call`.

    It is clustered by question. A group with one question says nothing of others, so its replies are the clusters.
    """
    rows = rows[rows[column].notna()]
    for key, own in groups(rows.assign(**{column: rows[column].astype(float)}), *keys):
        totals = own.groupby("item" if own["item"].nunique() > 1 else "call")[column].agg(["sum", "size"])
        sums, counts = totals.to_numpy(float).T
        yield from bounds(figure, key, clustered_mean(sums, counts, *scale))


class Scores:
    """One side of a comparison: the values of `column` in some rows, with their totals by question."""

    def __init__(self, rows: "DataFrame", column: str) -> None:
        self.values = rows[column].to_numpy(float)
        self.totals = rows[column].astype(float).groupby(rows["item"]).agg(["sum", "size"])

    def less(self, other: "Scores", span: float) -> "Gap":
        mine, theirs = self.totals.align(other.totals, axis=0, fill_value=0)
        if len(mine) == 1:
            test = unpaired_difference(self.values, other.values, span)
        else:
            (sums, counts), (other_sums, other_counts) = mine.to_numpy(float).T, theirs.to_numpy(float).T
            test = paired_difference(sums, counts, other_sums, other_counts, span)
        return Gap(round(float(self.values.mean() - other.values.mean()), DIGITS) + 0.0, test)


class Gap(NamedTuple):
    difference: float
    test: Difference | None  # None with too few replies

    def verdict(self, above: str, below: str) -> str:
        if self.test is None or self.test.low <= 0 <= self.test.high:
            return "unclear"
        return above if self.difference > 0 else below

    def columns(self) -> dict[str, Any]:
        _, low, high, p = self.test or (None,) * 4
        return {"difference": self.difference, "low": low, "high": high, "p_value": p}


def board_of(study: Study, route: str) -> str:
    """The name under which a route's models are ranked: the `board` that the lab declares, or else its own."""
    return next((member.board for member in study.roster.values() if member.route == route and member.board), route)


def ranked(
    means: Mapping[Subject, float],
    gap: Callable[[Subject, Subject], Gap],
    edition: int = 1,
    condition: str = "",
    tied_within: float | None = None,
) -> Iterator[Comparison | Standing]:
    """Each pair of one board's current models, the one with the higher mean first, and each model's rank."""
    order = sorted(means, key=lambda subject: (-round(means[subject], DIGITS), subject))
    gaps = {pair: gap(*pair) for pair in combinations(order, 2)}
    places = shared_ranks(order, {pair: found.test for pair, found in gaps.items()}, tied_within)
    for (one, other), found in gaps.items():
        yield Comparison(
            edition=edition,
            between="models",
            model=one.model,
            route=one.route,
            condition=condition,
            other_model=other.model,
            other_route=other.route,
            other_condition=condition,
            verdict=found.verdict("ahead", "behind"),
            separated=other not in places[one].tied_with,
            **found.columns(),
        )
    for (model, route), (rank, tied) in places.items():
        tied_with = "|".join(other.model for other in tied)
        yield Standing(edition=edition, condition=condition, model=model, route=route, rank=rank, tied_with=tied_with)


def ranked_by_mean(
    rows: "DataFrame", column: str, span: float, edition: int, condition: str = "", tied_within: float | None = None
) -> Iterator[Comparison | Standing]:
    """`ranked`, for the replies of one board's current models."""
    scores = {Subject(*key): Scores(own, column) for key, own in groups(rows, "model", "route")}
    means = {subject: float(own.values.mean()) for subject, own in scores.items()}
    return ranked(means, lambda one, other: scores[one].less(scores[other], span), edition, condition, tied_within)


def on_boards(study: Study, rows: "DataFrame") -> "DataFrame":
    """The rows of the models that still answer, each with its `board`."""
    routes = {model: study.roster[model].route for model in study.models if not study.roster[model].retired}
    current = rows[rows["route"] == rows["model"].map(routes)]
    return current.assign(board=current["route"].map({route: board_of(study, route) for route in routes.values()}))
