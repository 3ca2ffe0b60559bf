"""The arena kind: the draw, the asks of each round, and the facts that dbt counts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec
from msgspec import Struct

from litmus_pipeline.errors import BadSetting, Where
from litmus_pipeline.kinds.arena.ballots import VERDICTS, read_ballot
from litmus_pipeline.kinds.arena.draw import Fixture, draw_fixtures, fixtures_of
from litmus_pipeline.kinds.arena.imports import votes_from
from litmus_pipeline.kinds.arena.leanings import BallotShare, MakerLeaning, ballot_shares, maker_leanings
from litmus_pipeline.kinds.arena.matches import Match, MatchText, Vote, all_matches
from litmus_pipeline.kinds.arena.pilot import draw_matches
from litmus_pipeline.kinds.arena.play import plays_of
from litmus_pipeline.kinds.arena.ratings import Rating, daily_wins, fitted_boards, ratings_of, wins_of
from litmus_pipeline.kinds.arena.roster import Roster
from litmus_pipeline.kinds.arena.rule_log import RuleChange, rule_changes
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.arena.withheld import ArenaWithheldFields
from litmus_pipeline.kinds.base import Detectable, Evidence, History, ImportedVote, Kind, ReadingTable, Recount
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call, Slot
from litmus_pipeline.statistics.measures import FittedBoard

if TYPE_CHECKING:
    from pandas import DataFrame


class Arena(Kind[ArenaStudy]):
    study_type = ArenaStudy
    tagline = "Models head to head"
    withheld_fields = ArenaWithheldFields
    recurs = True
    in_rounds = True
    unit = ("match", "matches")
    reading_tables = (ReadingTable("ballots", ("call",), "verdict", "outcome = 'reply'"),)
    facts: ClassVar[Mapping[str, type[Struct]]] = {
        "arena_played": Match,
        "arena_votes": Vote,
        "arena_said": MatchText,
        "arena_ratings": Rating,
        "arena_rule_changes": RuleChange,
        "arena_ballot_shares": BallotShare,
        "arena_maker_leanings": MakerLeaning,
    }

    def check(self, study: ArenaStudy) -> None:
        Roster(study).check()

    def check_history(self, study: ArenaStudy, history: History[ArenaStudy]) -> None:
        # A drawn match's calls name the match, so only the draw knows which question they were about.
        asked = {(run.config, f.question): run for run in history.runs for f in fixtures_of(run) if f.question}
        for (_, item), run in asked.items():
            if item not in study.by_id or study.by_id[item].text != history.study_at(run).by_id[item].text:
                raise BadSetting(
                    f"question {item!r} was asked on {run.day}, so it cannot be edited or removed. "
                    "Restore it; then retire it, or add a new question that `reframes` or `replaces` it.",
                    "questions",
                )

    def draw(self, study: ArenaStudy, run: Run, history: History[ArenaStudy]) -> Any:
        if run.source:
            return None
        earlier = (play.fixture for past in history.runs for play in plays_of(study, past, history.calls(past)))
        return msgspec.json.decode(msgspec.json.encode(list(draw_fixtures(study, run, earlier))))

    def rename_draw(self, draw: Any, names: Mapping[str, tuple[str, str]]) -> Any:
        return msgspec.to_builtins([fixture.renamed(names) for fixture in msgspec.convert(draw, list[Fixture])])

    def plan(self, study: ArenaStudy, run: Run, history: History[ArenaStudy]) -> Iterator[Ask]:
        for play in plays_of(study, run, history.calls(run)):
            yield from play.asks()

    def parse(self, study: ArenaStudy, call: Call) -> str | None:
        if call.role != "judge":
            return None
        ballot = read_ballot(call)
        return ballot.verdict if ballot else OTHER

    def review(self, study: ArenaStudy, run: Run, calls: Sequence[Call]) -> Iterator[Ask]:
        for play in plays_of(study, run, calls):
            yield from play.ballot_asks()

    def was_shown(self, later: Slot, earlier: Slot) -> bool:
        # An imported ballot names its second reply as its condition.
        if later.role == "translation" or later.condition:
            return earlier.id in (later.about, later.condition)
        if later.role == "judge":
            return earlier.role in ("creator", "answer", "turn")
        if earlier.role == "creator":
            return later.role != "creator"
        return later.role == earlier.role == "turn" and earlier.repeat < later.repeat

    def questions_behind(self, run: Run) -> Mapping[str, str]:
        return {fixture.id: fixture.question for fixture in fixtures_of(run) if fixture.question}

    def rules(self, study: ArenaStudy) -> object:
        return None

    def measures(self, study: ArenaStudy) -> list[Measure]:
        return [Measure("won", "share of matches won", ranked=True)]

    def summarise(self, study: ArenaStudy, history: History[ArenaStudy]) -> Iterator[Struct]:
        # Not `score`: an imported match may join replies that were filed under different runs.
        matches: list[Match] = []
        ballots: list[tuple[Match, Vote]] = []
        for played in all_matches(study, history):
            matches.append(played.match)
            ballots += ((played.match, vote) for vote in played.votes)
            yield from (played.match, *played.votes, *played.said)
        yield from (wins := list(wins_of(matches)))
        yield from daily_wins(study, wins)
        yield from ratings_of(matches)
        yield from ballot_shares(ballots)
        yield from maker_leanings(ballots, history)
        yield from rule_changes(history)

    def fits(self, study: ArenaStudy, evidence: Evidence, questions: Collection[str] | None) -> list[FittedBoard]:
        played = evidence.facts("arena_played")
        played = played if questions is None else played[played["question"].isin(questions)]
        rows = played.astype(object).where(played.notna(), None).to_dict("records")
        return fitted_boards(msgspec.convert(rows, list[Match]))

    def detectable(self, study: ArenaStudy) -> Detectable | None:
        if not (playing := study.live(study.models)):
            return None
        matches = 2 * 30 * study.matches_per_day // len(playing)
        tasks = min(matches, len(study.questions) or matches)
        return Detectable.among(tasks, matches // max(tasks, 1), "the share of matches won after 30 days")

    def pilot_draw(
        self, study: ArenaStudy, run: Run, questions: Sequence[str], size: int
    ) -> tuple[Run, dict[str, float]]:
        return draw_matches(study, run, questions, size)

    def pilot_facts(self, study: ArenaStudy, run: Run, history: History[ArenaStudy]) -> Iterator[Struct]:
        for played in all_matches(study, history):
            yield from (played.match, *played.votes)

    def recount(self, study: ArenaStudy, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterator[Recount]:
        yield Recount("board", ["model", "route"], _recount_board(facts["arena_played"]))
        yield Recount("judges", ["judge", "route"], _recount_judges(calls))

    def imported_votes(
        self, study: ArenaStudy, rows: Sequence[tuple[Where, Mapping[str, Any]]], replies: Sequence[Call]
    ) -> Iterator[ImportedVote]:
        return votes_from(study, rows, replies)


def _recount_board(matches: "DataFrame") -> "DataFrame":
    import pandas as pd

    sides = pd.concat(matches.assign(model=matches[side], route=matches[f"{side}_route"]) for side in "ab")
    won, is_winner = sides["status"] == "won", sides["winner"] == sides["model"]
    sides = sides.assign(
        wins=won & is_winner, losses=won & ~is_winner, draws=sides["status"] == "draw", void=sides["status"] == "void"
    )
    return sides.groupby(["model", "route"], as_index=False)[["wins", "draws", "losses", "void"]].sum()


def _recount_judges(calls: "DataFrame") -> "DataFrame":
    ballots = calls[calls["role"] == "judge"]
    # An imported ballot stops counting when the run of its second reply is dropped.
    ballots = ballots[(ballots["condition"] == "") | ballots["condition"].isin(calls["id"])]
    ballots = ballots.assign(judge=ballots["model"], asked=1, **{v: ballots["answer"] == v for v in VERDICTS})
    return ballots.groupby(["judge", "route"], as_index=False)[["asked", *VERDICTS]].sum()
