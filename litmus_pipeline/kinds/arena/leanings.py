"""An arena's shares of ballots, and each judge's leaning to its own maker, with intervals clustered by task."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from litmus_pipeline.kinds.arena.matches import Match, Vote
from litmus_pipeline.kinds.arena.ratings import task_numbers
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.study import own_name
from litmus_pipeline.statistics.differences import paired_differences
from litmus_pipeline.statistics.intervals import Interval, clustered_share
from litmus_pipeline.statistics.measures import Subject

Ballots = Sequence[tuple[Match, Vote]]


class BallotShare(Struct):
    figure: str  # a contestant's `ballot`, or a judge's `first` or `longer`
    model: str
    route: str
    low: float
    high: float


class MakerLeaning(Struct):
    """A judge's decisive ballots in matches where just one side is of its own maker."""

    judge: str
    route: str
    chose_own_maker: int
    own_maker_ballots: int
    own_maker_low: float | None
    own_maker_high: float | None
    # That side may simply be the better one, so the test is against what other makers' judges gave it.
    own_maker_lead: float | None
    own_maker_lead_low: float | None
    own_maker_lead_high: float | None


class _Points(NamedTuple):
    match: Match
    points: float


def ballot_shares(ballots: Ballots) -> Iterator[BallotShare]:
    shares: dict[tuple[str, str, str], list[_Points]] = defaultdict(list)
    for match, vote in ballots:
        if vote.a_points is not None and match.is_decided:
            for side, points in zip(match.sides, (vote.a_points, 1 - vote.a_points), strict=True):
                shares["ballot", *side].append(_Points(match, points))
        if vote.verdict in ("first", "second"):
            shares["first", vote.judge, vote.judge_route].append(_Points(match, vote.verdict == "first"))
            if vote.longer:
                shares["longer", vote.judge, vote.judge_route].append(_Points(match, vote.verdict == vote.longer))
    for key, own in shares.items():
        if interval := _interval(own):
            yield BallotShare(*key, *interval)


def maker_leanings(ballots: Ballots, history: History[ArenaStudy]) -> Iterator[MakerLeaning]:
    rosters = (study.roster for study in history.configurations())
    makers = {name: (member.maker or "").strip().casefold() for roster in rosters for name, member in roster.items()}
    panels: dict[str, list[tuple[str | None, float]]] = defaultdict(list)
    valid = [(match, vote, vote.a_points) for match, vote in ballots if vote.a_points is not None]
    for match, vote, a_points in valid:
        panels[match.match].append((makers.get(own_name(vote.judge, makers)), a_points))

    given: dict[Subject, list[_Points]] = defaultdict(list)
    leads: dict[Subject, list[_Points]] = defaultdict(list)
    for match, vote, a_points in valid:
        maker, of_a, of_b = (makers.get(own_name(name, makers)) for name in (vote.judge, match.a, match.b))
        if not maker or (of_a == maker) == (of_b == maker):
            continue
        judge, sign = (vote.judge, vote.judge_route), 1 if of_a == maker else -1
        if a_points != 0.5:
            given[judge].append(_Points(match, 0.5 + sign * (a_points - 0.5)))
        if others := [points for other, points in panels[match.match] if other not in (of_a, of_b)]:
            leads[judge].append(_Points(match, sign * (a_points - fmean(others))))
    for judge, own in given.items():
        low, high = _interval(own) or (None, None)
        yield MakerLeaning(*judge, int(sum(each.points for each in own)), len(own), low, high, *_lead(leads[judge]))


def _interval(own: Sequence[_Points]) -> Interval | None:
    tasks = task_numbers([each.match for each in own])
    return clustered_share(np.bincount(tasks, [each.points for each in own]), np.bincount(tasks))


def _lead(leads: Sequence[_Points]) -> tuple[float | None, float | None, float | None]:
    if not leads:
        return None, None, None
    tasks = task_numbers([each.match for each in leads])
    by_task = np.bincount(tasks, [each.points for each in leads]) / np.bincount(tasks)
    lead, low, high, _ = paired_differences(by_task[None], span=1)[0].tolist()
    return (lead, low, high) if len(by_task) > 1 else (lead, None, None)
