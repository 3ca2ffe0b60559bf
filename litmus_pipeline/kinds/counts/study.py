"""What the `study.yaml` of a counts study may say."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from string import ascii_uppercase as LETTERS
from typing import Annotated, Literal, NoReturn, Self

from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.fields import Files, Row, Settings, choices, rows_from_file
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.counts.grid import ORDER, PLACEHOLDER, Variables
from litmus_pipeline.kinds.study import Item, Keys, Study
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.free_text import fold

MAX_PROMPTS = 50_000
_Scalar = str | int | float


def refuse(row: Row, message: str, *keys: str | int) -> NoReturn:
    """Point at the row's own file and line if it has them, and otherwise at its place in `study.yaml`."""
    raise BadInput(message, row.where) if row.where else BadSetting(message, *keys)


class Value(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str = Field(pattern=r"^[^;=\n]+$")
    """Its name in tables. It holds no `;` or `=`."""
    words: str
    """What goes in the prompt."""


def _as_values(given: object) -> object:
    # Kept as a list, because the order of values matters and that of a mapping is lost when it is fingerprinted.
    if isinstance(given, dict):
        return [{"label": label, "words": words} for label, words in given.items()]
    if isinstance(given, list):
        return [value if isinstance(value, dict) else {"label": value, "words": value} for value in given]
    return given


Values = Annotated[
    list[Value],
    Field(min_length=1),
    BeforeValidator(_as_values, json_schema_input_type=list[_Scalar | Value] | dict[str, _Scalar]),
]


class Turning(Settings):
    over: str
    """The ordered variable. Its values run in the order in which they are listed."""
    before: str = "NO"
    after: str = "YES"
    """A series turns where its majority goes from `before` to this answer."""


class Grid(Settings):
    variables: dict[str, Values] = Field(min_length=1)
    """For each `{name}` in the question, a list of values, or a mapping from short labels to the words to send."""
    turning: Turning | None = None

    @cached_property
    def words(self) -> Variables:
        return {name: {value.label: value.words for value in values} for name, values in sorted(self.variables.items())}

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        for name, values in self.variables.items():
            if name == ORDER:
                raise BadSetting(f"{ORDER!r} stands for the option order. Rename the variable.", "variables", name)
            if len(self.words[name]) < len(values):
                raise BadSetting(f"{name!r} lists a value twice. Remove one, or raise `repeats`.", "variables", name)
        if self.turning and (over := self.turning.over) not in self.variables:
            raise BadSetting(f"unknown variable {over!r}. {choices(over, self.variables)}", "turning", "over")
        return self


class Alias(Row):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    alias: str = Field(min_length=1)
    answer: str = Field(min_length=1)
    """The answer as it is shown."""


class AliasTable(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: str = ""
    """A name for this version. The table's fingerprint is published beside it."""
    file: str | None = None
    rows: list[Alias] = Field(default=[])

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: object, info: ValidationInfo) -> object:
        files: Files | None = info.context
        value = {"file": value} if isinstance(value, str) else value
        if files and isinstance(value, dict) and isinstance(value.get("file"), str):
            return {**value, "rows": files.rows(value["file"], Alias)}
        return value

    @model_validator(mode="after")
    def _points_one_way(self) -> Self:
        answers: dict[str, str] = {}
        for index, row in enumerate(self.rows):
            for spelling in (row.answer, row.alias):
                if (earlier := answers.setdefault(fold(spelling), row.answer)) != row.answer:
                    message = f"{spelling!r} points both to {earlier!r} and to {row.answer!r}. Keep one of the two."
                    refuse(row, message, "rows", index)
        return self

    @cached_property
    def answers(self) -> dict[str, str]:
        """The answer to show, by folded spelling."""
        return {fold(spelling): row.answer for row in self.rows for spelling in (row.answer, row.alias)}

    @cached_property
    def sha256(self) -> str:
        return fingerprint(self.answers)


class EditorMark(Row):
    reply: str = Field(min_length=1)
    """The reply's id, as shown beside it on the site."""
    mark: Literal["yellow_line", "note"]
    quote: str = ""
    """For a yellow line: the words, exactly as in the reply."""
    why: str = Field(min_length=1)
    by: str = Field(min_length=1)
    """The person who made the mark."""

    @model_validator(mode="after")
    def _quotes_one_line(self) -> Self:
        if self.mark == "yellow_line" and len(self.quote.strip().splitlines()) != 1:
            raise BadSetting("a yellow line quotes one line of the reply. Put its exact words in `quote`.", "quote")
        return self


class CountsStudy(Study):
    kind: Literal["counts"]
    questions: Annotated[list[Item], Field(min_length=1), rows_from_file(Item)]
    """A question with `options` is parsed to one of them, and any other as free text."""
    repeats: int = Field(default=10, ge=1)
    """Asks of each model, for each point of a grid and each option order."""
    grids: dict[str, Grid] = Field(default={})
    """By question id. In a study with no grids, every question is sent as written."""
    literal_braces: bool = False
    """Send a `{name}` that is no variable as it stands. Otherwise, in a study with grids, it is refused."""
    both_orders: bool = False
    """Also ask each question that has options with the options reversed."""
    instruction: str = 'End your reply with "Answer:" and the letter of your choice.'
    """Follows the lettered options."""
    aliases: Annotated[AliasTable, BeforeValidator(lambda v: v, json_schema_input_type=str | AliasTable)] = AliasTable()
    """A table with the columns `alias` and `answer`, which joins spellings of free text."""
    max_words: int = Field(default=12, ge=1)
    """Longer free text is OTHER, unless it is an alias."""
    reader: str | None = None
    """A model that reads every clear reply and says whether it was a close call."""
    marks: Annotated[list[EditorMark], rows_from_file(EditorMark)] = Field(default=[])
    """Yellow lines and editor's notes."""

    @property
    def items(self) -> Sequence[Item]:
        return self.questions

    def named_models(self) -> Iterator[tuple[Keys, str]]:
        yield from super().named_models()
        if self.reader:
            yield ("reader",), self.reader

    def variables(self, item: str) -> Variables:
        return self.grids[item].words if item in self.grids else {}

    def orders(self, question: Item) -> tuple[bool, ...]:
        """For each order in which the question is asked, whether it is the reversed one."""
        return (False, True) if self.both_orders and question.options else (False,)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        for index, question in enumerate(self.questions):
            if fault := _fault_in_options(question.options):
                refuse(question, f"question {question.id!r} {fault}", "questions", index)
        for item in self.grids:
            if item not in self.by_id:
                raise BadSetting(f"unknown question {item!r}. {choices(item, self.by_id)}", "grids", item)
        for question in self.questions if self.grids and not self.literal_braces else ():
            _check_placeholders(question, self.grids.get(question.id))
        for item, grid in self.grids.items():
            _check_grid(self.by_id[item], grid)
        prompts = sum(
            prod(map(len, self.variables(question.id).values())) * len(self.orders(question))
            for question in self.questions
        )
        if prompts > MAX_PROMPTS:
            message = f"the grids make {prompts:,} different prompts, and the limit is {MAX_PROMPTS:,}. Shrink them."
            raise BadSetting(message, "grids")
        return self


def _fault_in_options(options: Sequence[str]) -> str | None:
    if len(options) == 1 or len(options) > len(LETTERS):
        return f"needs 2 to {len(LETTERS)} options, and has {len(options)}. Write them as `Yes|No`."
    if len({fold(option) for option in options}) < len(options):
        return "has two options that differ at most in case or punctuation. Reword one."
    if OTHER in options:
        return f"has the option {OTHER}, which stands for replies that cannot be parsed. Write it as `Other`."
    return None


def _placeholders(question: Item) -> set[str]:
    return {name for text in (question.text, *question.options) for name in PLACEHOLDER.findall(text)}


def _check_placeholders(question: Item, grid: Grid | None) -> None:
    or_else = "or set `literal_braces: true` to send it as it stands."
    for name in sorted(_placeholders(question)):
        uses = f"question {question.id!r} uses {{{name}}}"
        if grid is None:
            raise BadSetting(f"{uses}, and has no grid. Give it one, {or_else}", "grids")
        if name not in grid.variables:
            message = f"{uses}, which its grid lacks. Add it under `variables`, {or_else}"
            raise BadSetting(message, "grids", question.id, "variables")
        if any("{{" + name + "}}" in text for text in (question.text, *question.options)):
            message = f"{uses} in double braces, of which one pair would be sent. Write one pair, {or_else}"
            refuse(question, message, "grids", question.id)


def _check_grid(question: Item, grid: Grid) -> None:
    keys = ("grids", question.id)
    if unused := sorted(set(grid.variables) - _placeholders(question)):
        message = f"question {question.id!r} never uses {{{unused[0]}}}. Put it in the text, or remove the variable."
        raise BadSetting(message, *keys, "variables", unused[0])
    if not grid.turning:
        return
    ends = {"before": grid.turning.before, "after": grid.turning.after}
    if len({fold(answer) for answer in ends.values()}) == 1:
        raise BadSetting("`before` and `after` are the same answer. Name two.", *keys, "turning")
    for end, answer in ends.items():
        if question.options and fold(answer) not in map(fold, question.options):
            message = f"{answer!r} is not an option, so no series could turn. Set `{end}` to one of: "
            raise BadSetting(f"{message}{', '.join(question.options)}.", *keys, "turning", end)
