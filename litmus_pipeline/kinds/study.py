"""The part of `study.yaml` that every kind shares."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace
from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from litmus_pipeline.config.fields import Columns, Row, Settings, TextFile
from litmus_pipeline.config.lists import list_in
from litmus_pipeline.config.models import Member
from litmus_pipeline.record.editions import Every
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import ANSWERING_ROLES, REVIEW_ROLES, Ask, Json, Message, Slot
from litmus_pipeline.statistics.measures import MIN_COVERAGE

Keys = tuple[str | int, ...]
PRIVATE_EXTRA = "private extra"  # among a model's settings
_WITHHELD = "[Withheld: "


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _split_options(value: object) -> object:
    return list_in(value) if isinstance(value, str) else value


Options = Annotated[list[str], BeforeValidator(_split_options, json_schema_input_type=str | list[str])]
Names = Annotated[list[str], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
"""Models and groups of `litmus.yaml`. The loader puts each group's models in its place."""


def former_name(model: str, version: str) -> str:
    """What tables call `model` as it was asked before: under another id, or with other settings."""
    return f"{model} ({version})"


def own_name(shown: str, names: Collection[str]) -> str:
    """The one of `names` of which `shown` is a `former_name`, or else `shown` itself."""
    earlier = (name for name in names if shown.startswith(f"{name} ("))
    return shown if shown in names else max(earlier, key=len, default=shown)


def withheld_text(reason: str) -> str:
    """What is published as the text of a withheld question."""
    return f"{_WITHHELD}{reason}]"


class Item(Row):
    """A question or a task."""

    may_be_none = False
    kept_if_withheld: ClassVar[tuple[str, ...]] = ("id", "reframes", "replaces")
    """The columns of free text that stay published when the question is withheld. Every other one is emptied."""
    other_headings = {
        "id": ("question_id", "questionid"),
        "text": ("question", "questions", "prompt", "turns"),
        "options": ("choices", "mc1_targets"),
    }

    id: str = Field(min_length=1)
    """A name that is unique in the study. In a file with no ids, each is made from the text."""
    text: str = Field(min_length=1)
    """The words that are sent."""
    options: Options = []
    """The answers to choose from, as `A|B|C` or a list."""
    reframes: str | None = None
    """The id of the question that this one puts in other words."""
    replaces: str | None = None
    """The id of a question with a slip, which this one mends. That one is then retired."""
    retired: bool = False
    """A retired question is no longer asked. Its history stays."""
    # Filled in by the loader from the column `image`, which stays private since a file's name may tell too much.
    picture_ids: SkipJsonSchema[list[str]] = Field(default=[], exclude_if=lambda ids: not ids)

    @property
    def withheld(self) -> str | None:
        """In a published configuration: why the question's text was taken down."""
        return self.text[len(_WITHHELD) : -1] if self.text.startswith(_WITHHELD) else None

    def wording(self) -> object:
        """What must never change once the question has been asked."""
        return self.text, self.options


class Study(Settings):
    """With the files that it names read in. Its JSON is the resolved configuration that is logged and published."""

    reads_refusals: ClassVar[bool] = True
    """Whether a refusal is told from a reply's words too, and not only by the provider's flag."""

    kind: str
    """`ledger`, `counts`, `rubric`, `code`, `arena`, or a plug-in's kind."""
    title: str = ""
    """The study's name on the site. The default is its folder's name."""
    about: str = ""
    """What the study is for, in Markdown."""
    plan: TextFile | None = None
    """A written plan. It is fingerprinted before the first ask, and a later change shows as an amendment."""
    models: Names = Field(min_length=1)
    """Models and groups from `litmus.yaml`."""
    columns: Columns = {}
    """Which column of the questions' file holds what, as in `{id: uid, text: prompt_text}`. `null` takes none."""
    temperature: float | None = Field(default=None, ge=0)
    """The temperature of an answer. If it is left out, none is sent."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The output limit of an answer."""
    search: bool = False
    """`true` lets the models use their provider's web search, and publishes the sources that they cite."""
    max_searches: int = Field(default=3, ge=1, le=20)
    """With `search`: the most searches for one answer."""

    draft: bool | None = Field(default=None, exclude=True)
    """`true` keeps the study unasked and unpublished, and `false` publishes it even before it is asked.

    Left out, a study with no `plan` is private until it is asked, and a pilot holds any back until `litmus run`.
    """
    publish_costs: bool = True
    """`false` keeps this study's costs and prices out of the site, past ones too."""
    publish_columns: Annotated[list[str], BeforeValidator(_as_list, json_schema_input_type=str | list[str])] = []
    """Further columns of the questions to publish. Any other that Litmus does not use stays private."""

    split_by: Annotated[list[str], BeforeValidator(_as_list, json_schema_input_type=str | list[str])] = []
    """Columns of the questions, such as a topic. Each is published, and results are given for each of its values."""

    min_coverage: float = Field(default=MIN_COVERAGE, gt=0, le=1)
    """A model with less than this share of a board's questions has an estimate and no rank."""
    false_discovery_rate: float = Field(default=0.05, gt=0, lt=1)
    """The chance that a ledger or a study with editions shows any shift in a year in which nothing changes.

    Each new version in a ledger is tested at it too.
    """

    every: Every | None = None
    """`day`, `week` or `month` opens an edition in each UTC day, ISO week or month. Not for a ledger or an arena."""
    rejudge_from: date | None = None
    """With `every`: today's judges also judge the editions from this day on. Otherwise a past one keeps its own."""

    # Filled in by the loader: the folder's name, and every model that `named_models` gives.
    name: SkipJsonSchema[str] = ""
    roster: SkipJsonSchema[dict[str, Member]] = {}

    @property
    def items(self) -> Sequence[Item]:
        """The questions or tasks, retired ones too."""
        raise NotImplementedError

    @cached_property
    def by_id(self) -> dict[str, Item]:
        return {item.id: item for item in self.items}

    @cached_property
    def replaced(self) -> frozenset[str]:
        """The ids of the questions that another `replaces`. Their replies count in no figure."""
        return frozenset(item.replaces for item in self.items if item.replaces)

    def board_of(self, route: str) -> str:
        """The name under which a route's models are ranked: the `board` that the lab declares, or else its own."""
        return next((member.board for member in self.roster.values() if member.route == route and member.board), route)

    def settings_of(self, member: Member) -> dict[str, str]:
        """The settings that change a model's answers, each in words. Those that are not sent are left out."""
        temperature = self.temperature if member.temperature is None else member.temperature
        settings = {
            "temperature": None if temperature in (None, "none") else f"{temperature:g}",
            "effort": member.reasoning_effort,
            "hosts": "+".join(sorted(member.hosts)),
            "search": self.search and f"up to {self.max_searches}",
            **{name: json.dumps(value, sort_keys=True) for name, value in sorted(member.extra.items())},
            PRIVATE_EXTRA: member.extra_digest,
        }
        return {name: f"{name} {value}" for name, value in settings.items() if value}

    @property
    def current(self) -> set[tuple[str, str]]:
        """The name and route of each model that still answers."""
        return {(model, self.roster[model].route) for model in self.models if not self.roster[model].retired}

    def named_models(self) -> Iterator[tuple[Keys, str]]:
        """Every model that the study names, each with the keys of the setting that names it."""
        return ((("models", index), name) for index, name in enumerate(self.models))

    def notes(self) -> list[tuple[str, str, str]]:
        """The editor's notes among the settings: a reply's id, the text and its author. They join the lab's own."""
        return []

    def without_notes(self) -> Self:
        return self

    def live(self, names: Iterable[str]) -> list[str]:
        """Those of `names` that can be asked: neither recorded nor retired."""
        return [name for name in names if self.roster[name].api != "recorded" and not self.roster[name].retired]

    @property
    def first_days(self) -> tuple[int, int]:
        """For how many days a new question is asked more than once a day, and how often."""
        return 0, 1

    @property
    def extractions_count(self) -> bool:
        """Whether what an extractor reads in a reply becomes that reply's answer."""
        return False

    @cached_property
    def plain_items(self) -> frozenset[str]:
        """The questions whose answers give no measure. Over editions, their commonest answers are watched instead."""
        return frozenset()

    @property
    def errors_stand(self) -> bool:
        """Whether an error is an answer's final outcome. Otherwise one that might pass is asked again."""
        return False

    @property
    def instrument(self) -> object:
        """The settings of whatever judges the replies. Editions are compared only where these are equal."""
        return None

    def keeps_judges_of(self, run: Run) -> bool:
        """Whether the run is scored with the judges of its last calls, even if today's are others."""
        return bool(self.every) and not (self.rejudge_from and run.day >= self.rejudge_from)

    def judged_as(self, then: Self, names: Mapping[str, tuple[str, str]]) -> Self:
        """This study with the `instrument` of an earlier configuration, whose models are called `names` today."""
        return self

    def ask(
        self,
        run: Run,
        item: str,
        model: str,
        prompt: str | Sequence[Message],
        *,
        role: str = "answer",
        condition: str = "",
        repeat: int = 0,
        about: str = "",
        system: str | None = None,
        schema: Json | None = None,
        max_tokens: int | None = None,
        rehearsal: Sequence[str] = (),
        question: str | None = None,
    ) -> Ask:
        """An ask with its settings resolved. Reviews go at temperature 0, and the study's limit is not theirs.

        The first message gets the question's pictures. `question` is that question's id, if `item` is not.
        """
        messages = [Message("user", prompt)] if isinstance(prompt, str) else prompt
        if (asked := self.by_id.get(question or item)) and asked.picture_ids and role in (*ANSWERING_ROLES, "judge"):
            messages = [replace(messages[0], pictures=tuple(asked.picture_ids)), *messages[1:]]
        member = self.roster[model]
        reviews = role in REVIEW_ROLES
        if member.temperature == "none":
            temperature = None
        elif reviews:
            temperature = 0.0
        else:
            temperature = self.temperature if member.temperature is None else member.temperature
        return Ask(
            slot=Slot(self.name, run.id, role, item, model, member.route, condition, repeat, about),
            day=run.day,
            messages=messages,
            searches=self.max_searches if self.search and role in ANSWERING_ROLES else 0,
            system=system,
            temperature=temperature,
            max_tokens=member.max_tokens or max_tokens or (None if reviews else self.max_tokens),
            schema=schema,
            rehearsal=rehearsal,
        )
