"""An arena's Bradley-Terry ratings on the Elo scale, its ranks, and the intervals of its shares of ballots."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import log

import numpy as np
from msgspec import Struct

from litmus_pipeline.kinds.arena.matches import Match, Vote
from litmus_pipeline.kinds.estimates import Bounds, Gap, Subject, bounds, ranked
from litmus_pipeline.statistics import bradley_terry
from litmus_pipeline.statistics.intervals import Difference, clustered_mean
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


def ratings_of(matches: Sequence[Match], current: Collection[Subject]) -> Iterator[Struct]:
    """Each model's rating, and the comparisons and ranks of the `current` ones. The matches' order cannot matter."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    decided = [match for match in matches if match.status in ("won", "draw")]
    subjects = sorted({side for match in decided for side in _sides(match)})
    if not subjects:
        return
    index = {subject: place for place, subject in enumerate(subjects)}
    first, second = np.array([[index[side] for side in _sides(match)] for match in decided]).T
    graph = coo_array((np.ones(len(decided)), (first, second)), shape=(len(subjects),) * 2)
    pools = connected_components(graph, directed=False)[1]
    for pool in np.unique(pools).tolist():
        members = [subject for subject in subjects if pools[index[subject]] == pool]
        own = [match for match, side in zip(decided, first, strict=True) if pools[side] == pool]
        yield from _pool(pool + 1, members, own, current)


def _pool(
    pool: int, members: Sequence[Subject], matches: Sequence[Match], current: Collection[Subject]
) -> Iterator[Struct]:
    index = {subject: place for place, subject in enumerate(members)}
    first, second = np.array([[index[side] for side in _sides(match)] for match in matches]).T
    won = np.array([0.5 if match.winner is None else float(match.winner == match.a) for match in matches])
    fit = bradley_terry.fit(first, second, won, _tasks(matches))
    ratings = {subject: _points(fit.strengths[place], MIDDLE) for subject, place in index.items()}
    for subject, place in index.items():
        found = fit.against_mean(place)
        low, high = (_points(found.low, MIDDLE), _points(found.high, MIDDLE)) if found else (None, None)
        yield Rating(*subject, ratings[subject], low, high, pool)

    def gap(one: Subject, other: Subject) -> Gap:
        found = fit.against(index[one], index[other])
        test = found and Difference(_points(found.difference), _points(found.low), _points(found.high), found.p)
        return Gap(round(ratings[one] - ratings[other], 4), test)

    yield from ranked({subject: ratings[subject] for subject in members if subject in current}, gap)


def _points(strength: float, middle: float = 0) -> float:
    # Later digits differ between linear algebra libraries, and a reader must get the published table.
    return round(middle + POINTS * float(strength), 4) + 0.0


def _sides(match: Match) -> tuple[Subject, Subject]:
    return Subject(match.a, match.a_route), Subject(match.b, match.b_route)


def _tasks(matches: Sequence[Match]) -> Ints:
    """Each match's task as a number. A created task is used once; with one task in all, each match stands alone."""
    tasks = [f"question {match.question}" if match.question else match.match for match in matches]
    return np.unique(tasks if len(set(tasks)) > 1 else [match.match for match in matches], return_inverse=True)[1]


def ballot_intervals(ballots: Sequence[tuple[Match, Vote]]) -> Iterator[Bounds]:
    """For each contestant's share of ballots, and each judge's leanings. All are clustered by task."""
    shares: dict[tuple[str, str, str], list[tuple[Match, float]]] = defaultdict(list)
    for match, vote in ballots:
        if vote.a_points is not None and match.status in ("won", "draw"):
            for side, points in zip(_sides(match), (vote.a_points, 1 - vote.a_points), strict=True):
                shares["ballot", *side].append((match, points))
        if vote.verdict in ("first", "second"):
            shares["first", vote.judge, vote.judge_route].append((match, vote.verdict == "first"))
            if vote.longer:
                shares["longer", vote.judge, vote.judge_route].append((match, vote.verdict == vote.longer))
    for (figure, *key), own in shares.items():
        tasks = _tasks([match for match, _ in own])
        sums = np.bincount(tasks, [points for _, points in own])
        yield from bounds(figure, key, clustered_mean(sums, np.bincount(tasks)))
