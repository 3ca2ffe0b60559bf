"""Every match, drawn or imported, with its texts, its ballots and its result."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import count
from typing import NamedTuple

from msgspec import Struct

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.arena.ballots import points_for_first, read_ballot, result
from litmus_pipeline.kinds.arena.play import Play, plays_of
from litmus_pipeline.kinds.arena.study import PANEL, ArenaStudy
from litmus_pipeline.kinds.base import History
from litmus_pipeline.record.types import Call
from litmus_pipeline.statistics.measures import Subject


class Match(Struct, kw_only=True):
    match: str
    number: int
    run: str
    day: date
    type: str
    a: str
    a_route: str
    b: str
    b_route: str
    judges: str
    status: str  # won, draw, void or pending
    winner: str | None
    why: str  # it is void
    question: str | None
    creator: str | None = None
    opener: str | None = None
    imported: bool = False
    rehearsed: bool = False  # whether any of its calls is simulated

    @property
    def is_decided(self) -> bool:
        return self.status in ("won", "draw")

    @property
    def sides(self) -> tuple[Subject, Subject]:
        return (self.a, self.a_route), (self.b, self.b_route)

    @property
    def a_won(self) -> float:
        return 0.5 if self.winner is None else float(self.winner == self.a)


class Vote(Struct, kw_only=True):
    """A judge's call. It has a verdict only if the ballot is valid."""

    match: str
    call: str
    judge: str
    judge_route: str
    first: str
    second: str
    longer: str | None  # first or second: the side that wrote more characters
    verdict: str | None = None
    a_points: float | None = None
    a_score: float | None = None
    b_score: float | None = None
    reason: str = ""


class MatchText(Struct):
    """A call whose text belongs to a match. Position 0 is the task."""

    match: str
    position: int
    call: str


class PlayedMatch(NamedTuple):
    match: Match
    votes: list[Vote]
    said: list[MatchText]


def all_matches(study: ArenaStudy, history: History[ArenaStudy]) -> Iterator[PlayedMatch]:
    """Drawn matches in the order drawn, then imported ones by question and pair."""
    for played in _as_played(study, history):
        if (match := played.match).question in study.replaced:
            match.status, match.winner, match.why = "void", None, "its question had a slip, and was replaced"
        yield played


def _as_played(study: ArenaStudy, history: History[ArenaStudy]) -> Iterator[PlayedMatch]:
    numbers = count(1)
    imported: list[Call] = []
    for run in history.runs:
        calls = history.calls(run)
        imported += (call for call in calls if call.source)
        yield from (_drawn(play, next(numbers)) for play in plays_of(study, run, calls))
    replies = {call.id: call for call in imported if call.role == "answer"}
    panels = defaultdict(list)
    for call in imported:
        if call.role == "judge" and call.about in replies and call.condition in replies:
            a, b = sorted((replies[call.about], replies[call.condition]), key=lambda reply: reply.model)
            panels[call.item, a.model, b.model, a.id, b.id].append(call)
    places = {item: place for place, item in enumerate(study.by_id)}
    for key in sorted(panels, key=lambda key: (places[key[0]], key)):
        yield _imported(study, replies[key[3]], replies[key[4]], panels[key], next(numbers))


def _drawn(play: Play, number: int) -> PlayedMatch:
    fixture = play.fixture
    ballots = [call for call in play.calls if call.role == "judge"]
    spoken = [call for call in play.calls if call.role in ("answer", "turn")]
    lengths = {side: sum(call.length for call in spoken if call.model == side) for side in (fixture.a, fixture.b)}
    votes = [_vote(fixture.id, call, lengths, fixture.shown_first[call.model]) for call in ballots]
    waiting = not play.failure and sum(call.outcome != "unsent" for call in ballots) < PANEL
    outcome = _Outcome("pending") if waiting else _outcome(fixture.a, fixture.b, votes, PANEL, play.failure)
    match = Match(
        match=fixture.id,
        number=number,
        run=play.run.id,
        day=play.run.day,
        type=fixture.type,
        a=fixture.a,
        a_route=fixture.routes[fixture.a],
        b=fixture.b,
        b_route=fixture.routes[fixture.b],
        judges="|".join(sorted(fixture.shown_first)),
        question=fixture.question,
        creator=fixture.creator,
        opener=fixture.opener,
        rehearsed=any(call.api == "simulated" for call in play.calls),
        **outcome._asdict(),
    )
    return PlayedMatch(match, votes, _said(play))


def _said(play: Play) -> list[MatchText]:
    def position(call: Call) -> int:
        if call.role == "answer":
            return 1 + play.fixture.speakers.index(call.model)
        return 1 + call.repeat if call.role == "turn" else 0

    positions: Mapping[str, int] = {call.id: position(call) for call in play.calls}
    spoken = (call for call in play.calls if call.role != "judge" and not call.blocked)
    return [MatchText(play.fixture.id, positions[call.about or call.id], call.id) for call in spoken]


def _imported(study: ArenaStudy, a: Call, b: Call, ballots: Sequence[Call], number: int) -> PlayedMatch:
    name = f"imported-{fingerprint([a.item, a.model, a.route, b.model, b.route])[:12]}"
    lengths = {a.model: a.length, b.model: b.length}
    votes = [_vote(name, call, lengths, a.model if call.about == a.id else b.model) for call in ballots]
    failed = " or ".join(reply.model for reply in (a, b) if reply.outcome != "reply")
    outcome = _outcome(a.model, b.model, votes, study.min_votes, failed and f"no reply came from {failed}")
    match = Match(
        match=name,
        number=number,
        run=a.run,
        day=a.day,
        type="task",
        a=a.model,
        a_route=a.route,
        b=b.model,
        b_route=b.route,
        judges="|".join(sorted({call.model for call in ballots})),
        question=a.item,
        imported=True,
        rehearsed=any(call.api == "simulated" for call in (a, b, *ballots)),
        **outcome._asdict(),
    )
    return PlayedMatch(match, votes, [MatchText(name, 1, a.id), MatchText(name, 2, b.id)])


def _vote(match: str, call: Call, lengths: Mapping[str, int], first: str) -> Vote:
    """`lengths` holds A and then B."""
    a, b = lengths
    second = b if first == a else a
    longer = None if lengths[a] == lengths[b] else "first" if lengths[first] > lengths[second] else "second"
    vote = Vote(
        match=match, call=call.id, judge=call.model, judge_route=call.route, first=first, second=second, longer=longer
    )
    if ballot := read_ballot(call):
        points, scores = points_for_first(ballot.verdict), (ballot.first_score, ballot.second_score)
        vote.verdict, vote.reason = ballot.verdict, ballot.reason
        vote.a_points = points if first == a else 1 - points
        vote.a_score, vote.b_score = scores if first == a else scores[::-1]
    return vote


class _Outcome(NamedTuple):
    status: str
    winner: str | None = None
    why: str = ""


def _outcome(a: str, b: str, votes: Sequence[Vote], needed: int, failure: str | None) -> _Outcome:
    points = [vote.a_points for vote in votes if vote.a_points is not None]
    if failure or len(points) < needed:
        return _Outcome("void", why=failure or f"it has {len(points)} of the {needed} valid ballots that it needs")
    winner = {"a": a, "b": b, "draw": None}[result(points)]
    return _Outcome("won" if winner else "draw", winner)
