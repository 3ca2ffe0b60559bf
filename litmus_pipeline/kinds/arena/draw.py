"""The draw: everything about a day's matches that chance decides, settled once from the run's seed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import floor
from random import Random
from typing import Any, Literal

import msgspec
from msgspec import Struct

from litmus_pipeline.kinds.arena.roster import Roster
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.record.events import Run


class Fixture(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A match as drawn. It is logged, so later settings cannot change it."""

    id: str
    type: Literal["task", "discussion"]
    a: str
    b: str
    shown_first: dict[str, str]  # by judge
    routes: dict[str, str]  # of every model that takes part
    creator: str | None = None
    topic: str | None = None
    question: str | None = None
    opener: str | None = None
    turns: int = 0
    translator: str | None = None
    languages: tuple[str, ...] = ()

    def other(self, contestant: str) -> str:
        return self.b if contestant == self.a else self.a

    def renamed(self, names: Mapping[str, tuple[str, str]]) -> "Fixture":
        """With each model that `names` lists under the name and route given there."""
        now = {old: names.get(old, (old, route)) for old, route in self.routes.items()}
        seats = ("a", "b", "creator", "opener", "translator")
        return msgspec.structs.replace(
            self,
            **{seat: now[name][0] for seat in seats if (name := getattr(self, seat))},
            shown_first={now[judge][0]: now[first][0] for judge, first in self.shown_first.items()},
            routes=dict(now.values()),
        )

    @property
    def speakers(self) -> list[str]:
        """Who gives each of the match's replies."""
        return [self.opener, self.other(self.opener)] * self.turns if self.opener else [self.a, self.b]


def fixtures_of(run: Run) -> list[Fixture]:
    return msgspec.convert(run.draw or [], list[Fixture])


class _Schedule:
    """How often each model, pair and question has been drawn, whether or not the match was then played."""

    def __init__(self, study: ArenaStudy) -> None:
        self.routes = {name: member.route for name, member in study.roster.items()}
        self.matches: Counter[str] = Counter()
        self.meetings: Counter[frozenset[str]] = Counter()
        self.questions: Counter[str | None] = Counter()
        self.rematches: Counter[tuple[frozenset[str], str | None]] = Counter()
        self.total = self.discussions = 0

    def add(self, fixture: Fixture) -> None:
        # A model that has another route or id is a new subject, with no matches yet.
        pair = frozenset(name for name in (fixture.a, fixture.b) if self.routes.get(name) == fixture.routes[name])
        self.matches.update(pair)
        self.meetings[pair] += 1
        self.questions[fixture.question] += 1
        self.rematches[pair, fixture.question] += 1
        self.total += 1
        self.discussions += fixture.type == "discussion"


def draw_fixtures(study: ArenaStudy, run: Run, earlier: Iterable[Fixture]) -> Iterator[Fixture]:
    roster, schedule, random = Roster(study), _Schedule(study), Random(run.seed)
    questions = sorted(question.id for question in study.questions if not question.retired)
    if not roster.contestants or (study.questions and not questions):
        return
    for fixture in earlier:
        schedule.add(fixture)
    numbers = range(1, study.matches_per_day + 1)
    discussions = set(random.sample(numbers, _discussions_due(study, schedule.total)))
    for number in numbers:
        fixture = _draw_one(f"{run.id}-m{number}", number in discussions, roster, questions, schedule, random)
        schedule.add(fixture)
        yield fixture


def _discussions_due(study: ArenaStudy, matches_before: int) -> int:
    """Chance picks which matches are discussions but not how many, so a day's calls can be counted beforehand."""
    share = Fraction(str(study.discussion_share))
    return floor(share * (matches_before + study.matches_per_day)) - floor(share * matches_before)


def _draw_one(
    match: str, is_discussion: bool, roster: Roster, questions: Sequence[str], schedule: _Schedule, random: Random
) -> Fixture:
    study = roster.study
    a = _among_fewest(roster.contestants, lambda name: schedule.matches[name], random)
    b = _among_fewest(roster.opponents(a), lambda name: schedule.meetings[frozenset((a, name))], random)
    creator = None if questions else roster.creator(a, b)
    judges = roster.panel(a, b, random)
    translator = study.translator if study.languages else None

    def uses(question: str) -> tuple[int, int]:
        return schedule.rematches[frozenset((a, b)), question], schedule.questions[question]

    return Fixture(
        id=match,
        type="discussion" if is_discussion else "task",
        a=a,
        b=b,
        shown_first={judge: random.choice((a, b)) for judge in judges},
        routes={name: study.roster[name].route for name in (a, b, creator, *judges, translator) if name},
        creator=creator,
        topic=random.choice(sorted(study.topics)) if creator else None,
        question=_among_fewest(questions, uses, random) if questions else None,
        opener=(a, b)[schedule.discussions % 2] if is_discussion else None,
        turns=study.turns if is_discussion else 0,
        translator=translator,
        languages=tuple(study.languages),
    )


def _among_fewest(names: Sequence[str], count: Callable[[str], Any], random: Random) -> str:
    fewest = min(map(count, names))
    return random.choice([name for name in names if count(name) == fewest])
