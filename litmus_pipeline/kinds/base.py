"""What a kind of study is: a configuration model and a few pure functions."""

import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from litmus_pipeline.config.models import Member
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.measures import Measure, measured
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.kinds.withheld import WithheldFields
from litmus_pipeline.reading import OTHER, ParsedAnswer
from litmus_pipeline.reading.decide import other
from litmus_pipeline.record.events import Cadence, Finding, Run, Sampled
from litmus_pipeline.record.types import Ask, Call, Slot
from litmus_pipeline.statistics.measures import FittedBoard
from litmus_pipeline.statistics.power import detectable_difference

if TYPE_CHECKING:
    from pandas import DataFrame

    from litmus_pipeline.kinds.coded import CodedRows

S = TypeVar("S", bound=Study)
S_co = TypeVar("S_co", bound=Study, covariant=True)


class History(Protocol[S_co]):
    """One study's past."""

    @property
    def runs(self) -> Sequence[Run]:
        """The undropped runs, by day and then in the order in which they opened."""

    @property
    def dropped(self) -> Sequence[Run]: ...

    def calls(self, run: Run) -> Sequence[Call]:
        """One for each slot planned so far, unsent ones and reviews too. Empty for a run that is not yet open."""

    def columns(self, run: Run, *names: str) -> Iterator[tuple[Any, ...]]:
        """Some fields of the run's calls, reviews left out. Over a long history this is far cheaper than `calls`."""

    def coded(self, runs: Sequence[Run], *names: str) -> "CodedRows":
        """`columns` of many runs, for fields that hold text or whole numbers. Past runs are not read again."""

    def study_at(self, run: Run) -> S_co:
        """The configuration with which the run opened."""

    def configurations(self) -> Sequence[S_co]:
        """Every one that was logged, oldest first. Judges can be asked under one with which no run opened."""

    def study_of_file(self, file: str | None) -> S_co | None:
        """The configuration under which a raw file's calls were made. None for a file that is not sealed yet."""

    def names_of(self, run: Run) -> dict[str, tuple[str, str]]:
        """Today's name and route of each model in the configuration with which the run opened."""

    def first_name(self, model: str, route: str) -> tuple[str, str]:
        """A subject's name and route before any renaming, for keys that must not change."""

    def member(self, model: str, route: str, model_id: str, before: Run | None = None) -> Member | None:
        """How the lab last described that id of a subject: before the run `before` opened, or ever."""


class Evidence(Protocol):
    """One study's undropped replies and scores, once they are all loaded."""

    @property
    def samples(self) -> Sequence[Sampled]: ...

    def answers(self) -> "DataFrame":
        """Each ask's `call`, `edition`, `item`, `model`, `route`, `condition`, `turn`, `order` and `answer`."""

    def facts(self, name: str, *columns: str) -> "DataFrame":
        """The rows that `score` or `summarise` gave. If `columns` are named, texts come as sorted categories."""

    def replies(self) -> tuple[dict[str, Call], dict[str, int]]:
        """Each reply by its id, and each run's edition."""


class Detectable(NamedTuple):
    """How small a difference a study would find four times in five."""

    of: str  # what differs
    unit: str
    best: float | None  # if it is the same on every question; None if no difference is that sure
    worst: float | None  # if repeats add nothing

    @classmethod
    def among(cls, questions: int, repeats: int, of: str, unit: str = "points", scale: float = 100) -> "Detectable":
        best, worst = (detectable_difference(questions, each) for each in (repeats, 1 if questions > 1 else repeats))
        return cls(of, unit, best and round(best * scale, 2), worst and round(worst * scale, 2))


@dataclass(frozen=True)
class Program:
    """Model code to run in a sandbox, against tests."""

    slot: Slot
    code: str
    tests: str
    cpu_s: int
    sandbox: str = "auto"
    must_pass: bool = True  # for a reference: False is a known wrong solution, which the tests must catch


class ImportedVote(NamedTuple):
    slot: Slot  # in the run of the reply that it judges
    text: str  # as a judge would have replied; `Kind.parse` reads it


class Recount(NamedTuple):
    """What a published table must say, counted without dbt. Every column outside `keys` is compared."""

    table: str
    keys: list[str]
    rows: "DataFrame"


class ReadingTable(NamedTuple):
    """A published table with one reading in each row that meets the SQL condition `where`."""

    name: str
    keys: tuple[str, ...]
    value: str
    where: str


class Kind(ABC, Generic[S]):
    study_type: type[S]

    recurs: ClassVar[bool] = False
    """True opens a run every day. Otherwise each slot is asked once an edition, and `plan` gives all of them."""
    cadences: ClassVar[tuple[Cadence, ...]] = ("daily",)
    bound_to_day: ClassVar[bool] = False
    """True when the date is part of the question: a stopped run is not resumed later, and imports need dates."""
    follows_names: ClassVar[bool] = False
    """True when a model's name is followed from one id to the next. Otherwise each id is a subject of its own."""
    in_rounds: ClassVar[bool] = False
    """True when asks depend on replies of the same run, so that `plan` is called again until it has nothing new."""
    tagline: ClassVar[str] = ""
    """A few words above a study's title on the front page. The default is the kind's name."""
    unit: ClassVar[tuple[str, str]] = ("question", "questions")
    """What a run's items are called, for one and for several."""
    facts: ClassVar[Mapping[str, type[Struct]]] = {}
    """The row types of the kind's own that `score`, `summarise` and `estimate` give, by their dbt source table.

    Fields are str, int, float, bool, date or datetime, or optional ones. A `study` column is added.
    """

    withheld_fields: ClassVar[type[WithheldFields[Any]]] = WithheldFields
    """Says what is published in place of a withheld reply or question."""

    reading_tables: ClassVar[Sequence[ReadingTable]] = (
        ReadingTable("answers", ("call",), "answer", "answer is not null"),
    )
    """Where the site shows what was read, so that an upgrade can count the readings that it changes."""

    @property
    def folder(self) -> Path:
        """The kind's package, which holds its `templates`, its `example` and, for a plug-in, its dbt `models`."""
        return Path(inspect.getfile(type(self))).parent

    @property
    def pages(self) -> ModuleType | None:
        """The package's `pages` module, if it has pages of its own. It is imported only when a site is written."""
        name = f"{sys.modules[type(self).__module__].__package__}.pages"
        return import_module(name) if find_spec(name) else None

    @property
    def has_reviews(self) -> bool:
        return type(self).review is not Kind.review

    def is_reviewed(self, study: S) -> bool:
        """Whether `review` can have anything to ask, so that planning must read the study's runs."""
        return self.has_reviews

    @property
    def has_programs(self) -> bool:
        return type(self).programs is not Kind.programs

    def check(self, study: S) -> None:
        """Raise `BadSetting` or `BadInput` for a fault that shows only with the roster filled in."""

    def check_history(self, study: S, history: History[S]) -> None:
        """Raise `BadSetting` or `BadInput` where the configuration contradicts what has been asked or answered."""

    def draw(self, study: S, run: Run, history: History[S]) -> Any:
        """Choices to settle once, from `run.seed`, as the run opens. They are logged as `run.draw`."""
        return None

    def rename_draw(self, draw: Any, names: Mapping[str, tuple[str, str]]) -> Any:
        """A logged draw with each model under the name and route that `names` gives it."""
        return draw

    @abstractmethod
    def plan(self, study: S, run: Run, history: History[S]) -> Iterable[Ask]:
        """The asks that `run` should hold. The caller leaves out settled slots and models that cannot be asked.

        An ask may await the replies to earlier ones: see `kinds.turns`.
        """

    @abstractmethod
    def parse(self, study: S, call: Call) -> str | None:
        """The `answer` of a reply of any role."""

    def read(self, study: S, call: Call) -> ParsedAnswer:
        """`parse`, with the reason for an OTHER and, if the kind can tell, the words that gave the answer."""
        answer = self.parse(study, call)
        return other(call) if answer == OTHER else ParsedAnswer(answer)

    def extracted(self, study: S, reply: Call, extraction: Call) -> ParsedAnswer | None:
        """What an extractor's call read in a reply, if that passes the check."""
        return None

    def review(self, study: S, run: Run, calls: Sequence[Call]) -> Iterable[Ask]:
        """The judges' and readers' asks about a run's calls. The caller leaves out settled slots."""
        return ()

    def was_shown(self, later: Slot, earlier: Slot) -> bool:
        """Whether one call's request holds the reply to another. Both are about the same item."""
        return later.about == earlier.id or later.follows(earlier)

    def questions_behind(self, run: Run) -> Mapping[str, str]:
        """For each item of the run that is no question of the study, but asks one: that question's id."""
        return {}

    def programs(self, study: S, run: Run, calls: Sequence[Call]) -> Iterable[Program]:
        """The executions that a run's calls need. The caller leaves out settled slots."""
        return ()

    def references(self, study: S) -> Iterable[Program]:
        """Programs that must pass before anything is sent."""
        return ()

    def measures(self, study: S) -> Sequence[Measure]:
        """What the kind measures. The first is the main measure, by which models are compared and ranked."""
        return ()

    def measure(self, study: S, reply: Call) -> Mapping[str, float | None]:
        """One reply's value of each measure. A measure that is None or left out has no value for this reply."""
        return {}

    def score(self, study: S, run: Run, calls: Sequence[Call]) -> Iterable[Struct]:
        """One run's measures, and its rows of `facts`. They are cached, and those of a dropped run are left out.

        A kind whose measures rest on other calls, such as votes, overrides this and calls `measured` itself.
        """
        for call in calls:
            if call.role == "answer" and call.outcome == "reply":
                yield from measured(call, self.measure(study, call), by_version=self.follows_names)

    def rules(self, study: S) -> object:
        """All that `parse`, `measure` and `score` read of the study. Their results are cached while it stands."""
        return study.model_dump(mode="json")

    def summarise(self, study: S, history: History[S]) -> Iterable[Struct | Finding]:
        """Rows of `facts` that take the whole history, and the findings that stand today."""
        return ()

    def estimate(self, study: S, history: History[S], evidence: Evidence) -> Iterable[Struct]:
        """Rows of `facts` with statistics that are not about a measure's mean, such as how far judges agree."""
        return ()

    def fits(self, study: S, evidence: Evidence, questions: Collection[str] | None) -> Sequence[FittedBoard] | None:
        """Boards fitted on `questions` (None for all), where models cannot be compared question by question."""
        return None

    def advice(self, study: S, calls: Sequence[Call]) -> Iterable[str]:
        """What a pilot's calls say should change before the study is asked."""
        return ()

    def detectable(self, study: S) -> Detectable | None:
        """For `litmus check` to state before any money is spent."""
        main = next(iter(self.measures(study)), None)
        if main is None or main.least is None or main.most is None:
            return None
        questions, repeats = sum(not item.retired for item in study.items), getattr(study, "repeats", 1)
        if main.is_share:
            return Detectable.among(questions, repeats, main.label)
        return Detectable.among(questions, repeats, main.label, f"points out of {main.most:g}", main.most - main.least)

    def pilot_draw(
        self, study: S, run: Run, questions: Sequence[str], size: int
    ) -> tuple[Run, dict[str, float]] | None:
        """Where a run's items are drawn by chance: a pilot's run, and how many of a day's items each stands for."""
        return None

    def pilot_facts(self, study: S, run: Run, history: History[S]) -> Iterable[Struct]:
        """The rows that a pilot's page shows. Its `history` holds that one run."""
        return self.score(study, run, history.calls(run))

    def monthly_totals(self, calls: "DataFrame") -> Mapping[str, "DataFrame"]:
        """One month's calls, cut down to what `recount` needs. It is kept, so that a past month is not read again.

        `recount` gets the months joined: the frame `calls` as its calls, and any other among its facts.
        """
        return {"calls": calls}

    def recount(self, study: S, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterable[Recount]:
        """The totals of the kind's own tables, from the undropped calls (no `text`; with `edition`) and its facts."""
        return ()

    def imported_votes(
        self, study: S, rows: Sequence[tuple[Where, Mapping[str, Any]]], replies: Sequence[Call]
    ) -> Iterable[ImportedVote]:
        """One vote for each row of a votes file, in order. `replies` are the study's undropped answers."""
        raise BadInput(f"a {study.kind} study has no votes. Leave out --votes.")
