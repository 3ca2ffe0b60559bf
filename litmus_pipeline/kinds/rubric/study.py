"""`study.yaml` of a rubric study."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, ValidationInfo, model_validator

from litmus_pipeline.config.fields import Files, Settings, Text, choices, rows_from_file
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.conversations import ConversationStudy, MultiTurnItem
from litmus_pipeline.kinds.labels import Labels
from litmus_pipeline.kinds.rubric.fields import NO_OR_YES, Fact, JudgedField
from litmus_pipeline.kinds.rubric.rules import Badge, Cap, Headline, OnField, PointsCheck, When
from litmus_pipeline.kinds.study import Item, Keys, Names

NO_SKILL = ""
IMPORTED = "imported"  # stands where a live vote has its judge prompt's version
VOTE_ROW_KEYS = ("item", "model", "repeat", "condition", "judge", "text")

_FRONT_MATTER = re.compile(r"\A---[ \t\r]*\n(?:.*?\n)??---[ \t\r]*(?:\n|\Z)", re.DOTALL)
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class JudgePrompt(Text):
    version: str = Field(default="1", min_length=1, coerce_numbers_to_str=True)
    """Change it whenever the prompt or the fields change. The judges are then asked again."""


class Skill(Settings):
    """A SKILL.md whose body is sent as the system prompt."""

    file: str | None = None
    """Its path: beside the study, or inside the repository."""
    git: str | None = None
    """A repository's address or folder."""
    commit: str | None = None
    """The full hash of the commit to read."""
    text: str = ""
    """The system prompt itself. It is filled in from `file`."""

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: object, info: ValidationInfo) -> object:
        files: Files | None = info.context
        if not files or not isinstance(value, dict) or not isinstance(name := value.get("file"), str):
            return value
        repository, commit = value.get("git"), value.get("commit")
        if repository is None and commit is None:
            text = files.text(name)
        elif isinstance(repository, str) and isinstance(commit, str) and _COMMIT.fullmatch(commit):
            text = files.git_text(repository, commit, name)
        else:
            raise BadSetting("a skill from git must be pinned. Give `git`, and the full hash as `commit`.", "commit")
        return {**value, "text": _FRONT_MATTER.sub("", text).strip()}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.text:
            raise BadSetting("this skill is empty. Name a `file` that has text below its front matter.")
        return self


class RehearsalReply(Settings):
    """A made-up reply for the simulated route."""

    text: str
    """The made-up reply."""
    condition: str = NO_SKILL
    """The skill under which it is given. The default is none."""
    vote: dict[str, JsonValue] = {}
    """What simulated judges mostly say of it."""


def _name_as_file(value: object) -> object:
    return {"file": value} if isinstance(value, str) else value


def _data_from_file(value: object, info: ValidationInfo) -> object:
    files: Files | None = info.context
    return files.data(value) if files and isinstance(value, str) else value


class RubricStudy(ConversationStudy):
    reads_refusals = False

    kind: Literal["rubric"]
    questions: Annotated[list[MultiTurnItem], rows_from_file(MultiTurnItem)] = Field(min_length=1)
    """A table with `id` and `text`, or the rows themselves."""
    repeats: int = Field(default=5, ge=1, le=10_000)
    """Asks of each model, for each question and condition."""
    conditions: dict[str, Annotated[Skill, BeforeValidator(_name_as_file, json_schema_input_type=str | Skill)]] = {}
    """Skills by name. Every model is also asked with none."""
    judges: Names = []
    """Models and groups from `litmus.yaml`, at most one per maker. A study whose votes are all imported needs none."""
    judge_prompt: JudgePrompt = JudgePrompt()
    """The study's own words to the judges. Litmus adds its ground rules and the fields."""
    judge_max_tokens: int | None = Field(default=None, ge=1)
    """The output limit of a vote."""
    min_votes: int = Field(default=3, ge=1)
    """A reply with fewer valid votes is unscored."""
    fields: dict[str, JudgedField] = {}
    """What each judge reports of a reply, by name. A rubric that uses only `facts` has none, and needs no judge."""
    facts: dict[str, Fact] = {}
    """What code reads off a reply, by name."""
    checks: list[PointsCheck] = Field(min_length=1)
    """The points that fields and facts earn. A score is their sum."""
    caps: list[Cap] = []
    """Limits on the score, applied after all checks."""
    errors: Literal["zero", "exclude"] = "exclude"
    """An ask that the provider failed to answer is left out and asked again, or with `zero` it scores 0 for good."""
    headline: Headline | None = None
    """A count to show beside each score: the replies for which this holds."""
    badges: list[Badge] = []
    """Marks on the board. They change no score."""
    tied_within: float | None = Field(default=None, ge=0, le=1e6)
    """Models whose means are this close are tied, even where the data separate them."""
    flat_within: float | None = Field(default=None, ge=0, le=1e6)
    """A skill that moves a mean by no more than this is labelled flat. Without it, none is."""
    labels: Labels = []
    """A sheet from `litmus sample`, filled in, or a list of sheets. The labels and their makers are published."""
    rehearsal: Annotated[
        list[RehearsalReply], BeforeValidator(_data_from_file, json_schema_input_type=str | list[RehearsalReply])
    ] = []
    """Replies for models on a simulated route, best first, or the YAML file that lists them. Never sent."""

    @property
    def items(self) -> Sequence[Item]:
        return self.questions

    @property
    def criterion(self) -> str | None:
        return f"counted as “{self.headline.label}”" if self.headline else None

    @property
    def what_flips(self) -> str:
        return "verdict" if self.headline else "score"

    @property
    def live_judges(self) -> list[str]:
        return self.live(self.judges)

    @property
    def votes_needed(self) -> int:
        return self.min_votes if self.fields else 0

    @property
    def errors_stand(self) -> bool:
        return self.errors == "zero"

    @property
    def instrument(self) -> object:
        panel = sorted((judge, self.roster[judge].id, self.roster[judge].route) for judge in self.judges)
        return panel, self.judge_prompt.version, self.min_votes, self._fields_asked()

    def judged_as(self, then: Self, names: Mapping[str, tuple[str, str]]) -> Self:
        """Today's points apply to the past too, unless its judges were asked for other fields."""
        has_other_fields = then._fields_asked() != self._fields_asked()
        if not (then.judges or has_other_fields):
            return self
        points = ("fields", "facts", "checks", "caps", "headline", "badges") if has_other_fields else ()
        panel = {names[name][0]: then.roster[name].model_copy(update={"route": names[name][1]}) for name in then.judges}
        settings = {name: getattr(then, name) for name in ("judge_prompt", "min_votes", *points)}
        past = self.model_copy(update=settings | {"judges": list(panel), "roster": self.roster | panel})
        return self if past.instrument == self.instrument else past

    def _fields_asked(self) -> dict[str, object]:
        return {name: field.model_dump(mode="json", exclude={"label"}) for name, field in self.fields.items()}

    def maker_of(self, judge: str) -> str:
        """A panel has one seat for each."""
        return self.roster[judge].maker or self.roster[judge].id

    def named_models(self) -> Iterator[tuple[Keys, str]]:
        yield from super().named_models()
        yield from ((("judges", index), name) for index, name in enumerate(self.judges))

    def values_of(self, name: str) -> list[str]:
        return self.fields[name].values if name in self.fields else NO_OR_YES

    def is_list(self, name: str) -> bool:
        return name in self.fields and self.fields[name].list_of is not None

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        for name in self.fields:
            if name in VOTE_ROW_KEYS or name in self.facts:
                owner = "a fact" if name in self.facts else "a column of imported votes"
                raise BadSetting(f"{name!r} already names {owner}. Rename the field.", "fields", name)
        for name in self.conditions:
            if name.strip().casefold() in (NO_SKILL, "none"):
                raise BadSetting("every model is already asked with no skill. Rename this one.", "conditions", name)
        if self.judge_prompt.version == IMPORTED:
            raise BadSetting(f"{IMPORTED!r} is kept for imported votes. Pick another.", "judge_prompt", "version")
        for index, badge in enumerate(self.badges):
            if any(badge.label == earlier.label for earlier in self.badges[:index]):
                raise BadSetting(f"two badges are called {badge.label!r}. Rename one.", "badges", index, "label")
        return self

    @model_validator(mode="after")
    def _references_exist(self) -> Self:
        extracts = [name for name, fact in self.facts.items() if fact.is_text]
        for name, field in self.fields.items():
            if field.judged_on is not None and field.judged_on not in extracts:
                message = f"{field.judged_on!r} is not a first sentence or a pattern under `facts`."
                raise BadSetting(f"{message} {choices(field.judged_on, extracts)}", "fields", name, "judged_on")
        for index, check in enumerate(self.checks):
            self._check_reference(check, list(check.points), ("checks", index), "points")
            if check.each and not self.is_list(check.field):
                message = f"`each` needs a `list_of` field, and {check.field!r} is not one. Use `points`."
                raise BadSetting(message, "checks", index, "each")
        for keys, when in self._whens():
            if when:
                self._check_reference(when, when.equals, keys, "equals")
        return self

    def _whens(self) -> Iterator[tuple[Keys, When | None]]:
        yield from ((("checks", index, "zero_if"), check.zero_if) for index, check in enumerate(self.checks))
        yield from ((("caps", index, "when"), cap.when) for index, cap in enumerate(self.caps))
        yield from ((("badges", index, "when"), badge.when) for index, badge in enumerate(self.badges))
        yield ("headline",), self.headline

    def _check_reference(self, rule: OnField, values: list[str], keys: Keys, values_key: str) -> None:
        known = [*self.fields, *self.facts]
        if rule.field not in known:
            raise BadSetting(f"unknown field {rule.field!r}. {choices(rule.field, known)}", *keys, "field")
        is_number = rule.field in self.facts and self.facts[rule.field].is_number
        if is_number and rule.under is None:
            raise BadSetting(f"{rule.field!r} is a number. Add `under` to make it a yes or no.", *keys, "field")
        if rule.under is not None and not is_number:
            raise BadSetting(f"{rule.field!r} is not a word count. Remove `under`.", *keys, "under")
        for value in values:
            if value not in (possible := self.values_of(rule.field)):
                raise BadSetting(
                    f"{rule.field!r} has no value {value!r}. {choices(value, possible)}", *keys, values_key
                )
