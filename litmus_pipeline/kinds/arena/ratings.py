"""An arena's results as measures, and its Bradley-Terry ratings on the Elo scale."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log

import numpy as np
from msgspec import Struct

from litmus_pipeline.kinds.arena.matches import Match
from litmus_pipeline.kinds.coded import numbered
from litmus_pipeline.kinds.daily import daily_shares
from litmus_pipeline.kinds.measures import DailyEstimate, Measured
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.statistics import bradley_terry
from litmus_pipeline.statistics.intervals import Difference
from litmus_pipeline.statistics.measures import FittedBoard, Subject
from litmus_pipeline.statistics.numbers import Ints

MIDDLE = 1000
POINTS = 400 / log(10)  # a lead of 400 is odds of ten to one
PRIOR_POINTS = round(bradley_terry.PRIOR * POINTS)


class Rating(Struct):
    model: str
    route: str
    rating: float
    rating_low: float | None
    rating_high: float | None
    pool: int  # models that a chain of matches connects share one


def wins_of(matches: Sequence[Match]) -> Iterator[Measured]:
    """The measure `won` for each side of each match with a result. Its `call` is the match, and its `item` the task."""
    for match in (match for match in matches if match.is_decided):
        for (model, route), won in zip(match.sides, (match.a_won, 1 - match.a_won), strict=True):
            yield Measured(
                day=match.day,
                call=match.match,
                model=model,
                route=route,
                item=match.question or match.match,
                measure="won",
                value=won,
                simulated=match.rehearsed,
            )


def daily_wins(study: Study, wins: Sequence[Measured]) -> Iterator[DailyEstimate]:
    """Each model's share of each day's matches, whoever its opponents were."""
    by_subject = defaultdict(list)
    for row in wins:
        by_subject[row.model, row.route].append(row)
    for subject, own in by_subject.items():
        (items, rows), (days, columns) = numbered(row.item for row in own), numbered(row.day for row in own)
        counts = np.zeros((2, len(items), len(days)))
        np.add.at(counts[0], (rows, columns), [row.value for row in own])
        np.add.at(counts[1], (rows, columns), 1)
        yield from daily_shares(study, "won", subject, items, days, counts)


def ratings_of(matches: Sequence[Match]) -> Iterator[Rating]:
    for number, pool in enumerate(_pools(matches), start=1):
        for subject, place in pool.places.items():
            found = pool.fit.against_mean(place)
            low, high = (_points(found.low, MIDDLE), _points(found.high, MIDDLE)) if found else (None, None)
            yield Rating(*subject, pool.ratings[subject], low, high, number)


def fitted_boards(matches: Sequence[Match]) -> list[FittedBoard]:
    pools = enumerate(_pools(matches), start=1)
    return [FittedBoard("rating", f"pool {number}", pool.ratings, pool.difference) for number, pool in pools]


def task_numbers(matches: Sequence[Match]) -> Ints:
    """Each match's task as a number. A created task is used once; with one task in all, each match stands alone."""
    tasks = [f"question {match.question}" if match.question else match.match for match in matches]
    return np.unique(tasks if len(set(tasks)) > 1 else [match.match for match in matches], return_inverse=True)[1]


class _Pool:
    """The fit to matches that connect all of their models. Their order cannot matter."""

    def __init__(self, matches: Sequence[Match]) -> None:
        self.places, first, second = _numbered_sides(matches)
        won = np.array([match.a_won for match in matches])
        self.fit = bradley_terry.fit(first, second, won, task_numbers(matches))
        self.ratings = {subject: _points(self.fit.strengths[place], MIDDLE) for subject, place in self.places.items()}

    def difference(self, one: Subject, other: Subject) -> Difference | None:
        found = self.fit.against(self.places[one], self.places[other])
        return found and Difference(_points(found.difference), _points(found.low), _points(found.high), found.p)


def _pools(matches: Sequence[Match]) -> Iterator[_Pool]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not (decided := [match for match in matches if match.is_decided]):
        return
    places, first, second = _numbered_sides(decided)
    graph = coo_array((np.ones(len(decided)), (first, second)), shape=(len(places),) * 2)
    count, pools = connected_components(graph, directed=False)
    for pool in range(count):
        yield _Pool([match for match, side in zip(decided, first, strict=True) if pools[side] == pool])


def _numbered_sides(matches: Sequence[Match]) -> tuple[dict[Subject, int], Ints, Ints]:
    places = {side: place for place, side in enumerate(sorted({side for match in matches for side in match.sides}))}
    first, second = np.array([[places[side] for side in match.sides] for match in matches]).T
    return places, first, second


def _points(strength: float, middle: float = 0) -> float:
    # Later digits differ between linear algebra libraries, and a reader must get the published table.
    return round(middle + POINTS * float(strength), 4) + 0.0
