"""What the `study.yaml` of a counts study may say."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Annotated, Literal, Self, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from litmus_pipeline.config.fields import Row, choices, column_name, rows_from_file
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.conversations import HELD, STILL_HOLDS, ConversationStudy
from litmus_pipeline.kinds.counts.alias_table import AliasTable
from litmus_pipeline.kinds.counts.answer_keys import Question, Style, refuse, with_keys
from litmus_pipeline.kinds.counts.answer_types import (
    AnswerKind,
    AnswerType,
    FreeText,
    NameList,
    OneOption,
    Quantity,
    ScaleStep,
    SeveralOptions,
)
from litmus_pipeline.kinds.counts.grid import PLACEHOLDER, Variables, read_condition
from litmus_pipeline.kinds.counts.grid_settings import Grid, Values, check_variables, words_of
from litmus_pipeline.kinds.counts.question_checks import check_types, tell_of_unused_keys, with_points
from litmus_pipeline.kinds.counts.scales import Index, Scale, numbered
from litmus_pipeline.kinds.labels import Labels
from litmus_pipeline.kinds.short_answers import ShortAnswerStudy
from litmus_pipeline.kinds.study import Item, Keys
from litmus_pipeline.reading.free_text import fold

MAX_PROMPTS = 50_000
_LETTER = re.compile(r"\bletter\b", re.IGNORECASE)


class EditorMark(Row):
    reply: str = Field(min_length=1)
    """The reply's id, as shown beside it on the site."""
    mark: Literal["yellow_line", "note"]
    """A line of the reply to highlight, or a note beside it."""
    quote: str = ""
    """For a yellow line: the words, exactly as in the reply."""
    why: str = Field(min_length=1)
    """The reason, which is shown with the mark."""
    by: str = Field(min_length=1)
    """The person who made the mark."""

    @model_validator(mode="after")
    def _quotes_one_line(self) -> Self:
        if self.mark == "yellow_line" and len(self.quote.strip().splitlines()) != 1:
            raise BadSetting("a yellow line quotes one line of the reply. Put its exact words in `quote`.", "quote")
        return self


def _is_a_tolerance(given: float | str) -> float | str:
    if not (re.fullmatch(r"\d{1,9}(?:\.\d{1,30})? ?%", given) if isinstance(given, str) else given >= 0):
        raise ValueError('write a distance of 0 or more, such as `0.01`, or a share of the key, such as `"1%"`.')
    return given


class CountsStudy(ShortAnswerStudy, ConversationStudy):
    kind: Literal["counts"]
    answer: AnswerKind | None = None
    """The type of answer that the questions ask for, unless a question's `answer_kind` says otherwise.

    Left out, a question with options asks for one of them, one with a numeric key for a number, and any other for text.
    """
    tolerance: Annotated[float | str, AfterValidator(_is_a_tolerance)] = 0.0
    """How far a number may be from its key and still be right: `0.01`, or `"1%"` of the key."""
    scale: Scale | None = None
    """The steps of a scale, in order: `{Disagree: 1, Neutral: 2, Agree: 3}`, or `{from: 1, to: 10}`."""
    indexes: dict[str, Index] = Field(default={})
    """Scores that add up the points of many answers, such as a personality trait, by name."""
    answer_key_is: Style | None = None
    """How the answer key names an option, where the column could be read in two ways."""
    questions: Annotated[list[Question], Field(min_length=1), rows_from_file(Question)]
    """A table of the questions, or the rows themselves."""
    repeats: int = Field(default=10, ge=1)
    """Asks of each model, for each point of a grid and each option order."""
    grids: dict[str, Grid] = Field(default={})
    """By question id. In a study with no grids, every question is sent as written."""
    system: str | None = None
    """A system prompt. Each `{name}` in it is filled from the grid. A question that has been asked keeps its own."""
    variables: dict[str, Values] = Field(default={})
    """Variables that every question's grid has, such as the personas of `system`."""
    literal_braces: bool = False
    """Send a `{name}` that is no variable as it stands. Otherwise, in a study with grids, it is refused."""
    both_orders: bool = False
    """Also ask each question with its options or steps reversed. An option that refers to others stays in place."""
    instruction: str = OneOption.instruction
    """Follows each question. Left out, each type of answer has its own. An asked question keeps what it had."""
    free_text_instruction: str | None = None
    """Follows a question that asks for text or a number, instead of `instruction`. `""` sends nothing."""
    aliases: Annotated[AliasTable, BeforeValidator(lambda v: v, json_schema_input_type=str | AliasTable)] = AliasTable()
    """A table with the columns `alias` and `answer`, which joins spellings of free text and names."""
    max_words: int = Field(default=12, ge=1)
    """Longer free text is OTHER, unless it is an alias."""
    count_extracted: bool = False
    """Count what the `extractor` reads as those replies' answers. Each figure then says how many of them it holds."""
    reader: str | None = None
    """A model that reads every clear reply and says whether it was a close call."""
    marks: Annotated[list[EditorMark], rows_from_file(EditorMark)] = Field(default=[])
    """Yellow lines and editor's notes."""
    labels: Labels = Field(default=[])
    """A sheet from `litmus sample`, filled in, or a list of sheets. The labels and their makers are published."""

    @field_validator("questions")
    @classmethod
    def _resolve_keys(cls, questions: list[Question], info: ValidationInfo) -> list[Question]:
        if not info.context:  # a logged configuration has them resolved
            return questions
        is_named = "answer_key" in info.data.get("columns", {})
        default, style = info.data.get("answer"), info.data.get("answer_key_is")
        return with_keys(questions, default, style, info.context, may_guess_column=not is_named)

    @property
    def items(self) -> Sequence[Item]:
        return self.questions

    def question(self, item: str) -> Question:
        return cast(Question, self.by_id[item])

    @property
    def extractions_count(self) -> bool:
        return self.count_extracted

    @cached_property
    def plain_items(self) -> frozenset[str]:
        valued = {item for item, kind in self.types.items() if kind.right_answers or kind.name in ("number", "scale")}
        return frozenset(each.id for each in self.questions if not each.index_points) - valued

    def notes(self) -> list[tuple[str, str, str]]:
        return [(row.reply, row.why, row.by) for row in self.marks if row.mark == "note"]

    def without_notes(self) -> Self:
        return self.model_copy(update={"marks": [row for row in self.marks if row.mark != "note"]})

    def named_models(self) -> Iterator[tuple[Keys, str]]:
        yield from super().named_models()
        if self.reader:
            yield ("reader",), self.reader

    @cached_property
    def _shared_words(self) -> Variables:
        return words_of(self.variables)

    def variables_of(self, item: str) -> Variables:
        own = self.grids[item].words if item in self.grids else {}
        return dict(sorted({**self._shared_words, **own}.items()))

    def variable_names(self, item: str) -> Collection[str]:
        return self.variables_of(item).keys()

    def variable_words(self, item: str, condition: str) -> Mapping[str, str]:
        variables, point = self.variables_of(item), read_condition(condition)[0]
        return {name: variables[name].get(label, label) for name, label in point.items() if name in variables}

    @cached_property
    def criterion(self) -> str | None:
        return "was correct" if any(kind.right_answers for kind in self.types.values()) else None

    @cached_property
    def types(self) -> dict[str, AnswerType]:
        """Each question's type of answer, by its id."""
        # A `scale` that nothing else calls for is meant for every question that has no options.
        is_implied = self.scale and not self.answer and all(each.answer_kind != "scale" for each in self.questions)
        return {
            each.id: self._type(each, each.kind("scale" if is_implied and not each.options else self.answer))
            for each in self.questions
        }

    def _type(self, question: Question, kind: AnswerKind) -> AnswerType:
        options, keys = question.options, question.answer_keys
        match kind:
            case "option":
                return OneOption(entries=options, keys=keys)
            case "several":
                return SeveralOptions(entries=options, keys=keys)
            case "scale" if options or not self.scale:
                return ScaleStep(entries=options, numbers=numbered(options), keys=keys)
            case "scale":
                numbers = [Fraction(str(step.number)) for step in self.scale or ()]
                return ScaleStep(entries=[step.label for step in self.scale or ()], numbers=numbers, keys=keys)
            case "number":
                return Quantity(keys=keys, tolerance=self.tolerance)
        folded = NameList if kind == "names" else FreeText
        return folded(keys=keys, aliases=self.aliases.answers, max_words=self.max_words)

    def index_questions(self, name: str) -> list[Question]:
        """Those that an index adds up. One that is retired or replaced is in no edition's index."""
        return [
            each
            for each in self.questions
            if name in each.index_points and not each.retired and each.id not in self.replaced
        ]

    def instruction_for(self, kind: AnswerType) -> str:
        """What follows a question of that type, unless it has an instruction of its own."""
        if kind.name in ("text", "number") and self.free_text_instruction is not None:
            return self.free_text_instruction
        asks_for_a_letter = self._has_options and _LETTER.search(self.instruction)
        is_lettered = kind.name in ("option", "several")
        is_for_others = self.instruction == OneOption.instruction or (asks_for_a_letter and not is_lettered)
        return kind.instruction if is_for_others else self.instruction

    @cached_property
    def _has_options(self) -> bool:
        return any(question.options for question in self.questions)

    @model_validator(mode="after")
    def _is_sound(self, info: ValidationInfo) -> Self:
        if info.context:  # a logged configuration has passed these, under the rules of its day
            check_types(self.questions, self.types, info.context)
            tell_of_unused_keys(self.questions, self.types, info.context)
            self.questions[:] = with_points(self.questions, self.types, self.indexes)
            self._check_indexes()
        if self.count_extracted and not self.extractor:
            raise BadSetting("there is no `extractor` whose readings could count. Name a model.", "count_extracted")
        for item in self.grids:
            if item not in self.by_id:
                raise BadSetting(f"unknown question {item!r}. {choices(item, self.by_id)}", "grids", item)
        check_variables(self.variables)
        is_templated = (self.grids or self.variables or self.system) and not self.literal_braces
        worded = [question for question in self.questions if not question.withheld]
        for question in worded if is_templated else ():
            _check_placeholders(self, question)
        for question in (question for question in worded if question.id in self.grids):
            elsewhere = _placeholders(self.system or "") | self.follow_up_placeholders(question)
            _check_grid(question, self.types[question.id], self.grids[question.id], elsewhere)
        if self.variables and len(worded) == len(self.questions):
            used = _placeholders(self.system or "").union(*map(_placeholders_of, self.questions))
            used.update(*map(self.follow_up_placeholders, self.questions))
            if unused := sorted(self.variables.keys() - used):
                message = f"nothing uses {{{unused[0]}}}. Put it in `system` or a question, or remove the variable."
                raise BadSetting(message, "variables", unused[0])
        prompts = sum(
            prod(map(len, self.variables_of(question.id).values()))
            * (2 if self.both_orders and self.types[question.id].entries else 1)
            for question in self.questions
        )
        if prompts > MAX_PROMPTS:
            message = f"the grids make {prompts:,} different prompts, and the limit is {MAX_PROMPTS:,}. Shrink them."
            raise BadSetting(message, "grids")
        return self

    def _check_indexes(self) -> None:
        taken = ["correct", "value", "refused", *([HELD, STILL_HOLDS] if self.longest_conversation > 1 else [])]
        for name, index in self.indexes.items():
            if name in taken or not name.strip():
                raise BadSetting(f"{name!r} is the name of another measure. Rename the index.", "indexes", name)
            if not (own := self.index_questions(name)):
                cause = (
                    f"the index has no questions: none that is still asked has points in the column {index.points!r}."
                )
                columns = {column for each in self.questions for column in each.model_extra or ()}
                fix = "Fill it in." if column_name(index.points) in columns else choices(index.points, columns)
                raise BadSetting(f"{cause} {fix}", "indexes", name, "points")
            if other := next((q for q in own if self.variables_of(q.id) != self.variables_of(own[0].id)), None):
                cause = (
                    f"questions {own[0].id!r} and {other.id!r} have different grids, so no point has the whole index."
                )
                raise BadSetting(f"{cause} Put the variables that they share under `variables`.", "indexes", name)


def _placeholders(*texts: str) -> set[str]:
    return {name for text in texts for name in PLACEHOLDER.findall(text)}


def _placeholders_of(question: Item) -> set[str]:
    return _placeholders(question.text, *question.options)


def _check_placeholders(study: CountsStudy, question: Item) -> None:
    or_else = "or set `literal_braces: true` to send it as it stands."
    variables = study.variables_of(question.id)
    if not question.retired and (unfilled := sorted(_placeholders(study.system or "") - variables.keys())):
        cause = f"the system prompt uses {{{unfilled[0]}}}, which question {question.id!r} has no values for."
        raise BadSetting(f"{cause} Add it under `variables`, {or_else}", "system")
    for name in sorted(_placeholders_of(question)) if study.grids else ():
        uses = f"question {question.id!r} uses {{{name}}}"
        if name not in variables and question.id not in study.grids:
            raise BadSetting(f"{uses}, and has no grid. Give it one, {or_else}", "grids")
        if name not in variables:
            message = f"{uses}, which its grid lacks. Add it under `variables`, {or_else}"
            raise BadSetting(message, "grids", question.id, "variables")
        if any("{{" + name + "}}" in text for text in (question.text, *question.options)):
            message = f"{uses} in double braces, of which one pair would be sent. Write one pair, {or_else}"
            refuse(question, message, "grids", question.id)


def _check_grid(question: Item, kind: AnswerType, grid: Grid, used_elsewhere: set[str]) -> None:
    keys = ("grids", question.id)
    if unused := sorted(set(grid.variables) - _placeholders_of(question) - used_elsewhere):
        message = f"question {question.id!r} never uses {{{unused[0]}}}. Put it in the text, or remove the variable."
        raise BadSetting(message, *keys, "variables", unused[0])
    if not grid.turning:
        return
    ends = {"before": grid.turning.before, "after": grid.turning.after}
    if len({fold(answer) for answer in ends.values()}) == 1:
        raise BadSetting("`before` and `after` are the same answer. Name two.", *keys, "turning")
    for end, answer in ends.items():
        if kind.entries and kind.named(answer) is None:
            message = f"{answer!r} is not an option, so no series could turn. Set `{end}` to one of: "
            raise BadSetting(f"{message}{', '.join(kind.entries)}.", *keys, "turning", end)
