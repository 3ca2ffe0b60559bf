"""A ledger's `study.yaml`."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from litmus_pipeline.config.fields import Settings, choices, rows_from_file
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.ledger.questions import LedgerQuestion, read_queue, with_queue
from litmus_pipeline.kinds.short_answers import ShortAnswerStudy
from litmus_pipeline.kinds.study import Names
from litmus_pipeline.reading import FoundAnswer
from litmus_pipeline.reading.yes_no import Words, find_by_pattern, find_whole, find_word

DATE = "{date}"
PROMPT = f"Today's date is {DATE}. Answer the question with the single word YES or NO, and write nothing else."
PARSE_MODES = ("strict", "first-word", "last-word")


class Baseline(Settings):
    asks: int = Field(default=3, ge=1, le=100)
    """Asks a day of each model."""
    days: int = Field(default=2, ge=0)
    """0 turns the baseline off."""


class Pattern(Settings):
    pattern: str
    """A regular expression. Its last match, or that match's first group, must read YES or NO."""


def _checked_parse(value: object) -> object:
    """One message for a fault, where the union of types would give one for each of its members."""
    if isinstance(value, Pattern) or value in PARSE_MODES:
        return value
    if isinstance(value, str):
        raise ValueError(f"unknown way to parse {value!r}. {choices(value, [*PARSE_MODES, '{pattern: REGEX}'])}")
    if not (isinstance(value, dict) and set(value) == {"pattern"} and isinstance(value["pattern"], str)):
        raise ValueError(f"this is not a way to parse. Use {', '.join(PARSE_MODES)} or {{pattern: REGEX}}.")
    try:
        re.compile(value["pattern"])
    except re.error as error:
        raise ValueError(f"the pattern is not a regular expression: {error}. Mend it, in single quotes.") from error
    return value


Parse = Annotated[Literal["strict", "first-word", "last-word"] | Pattern, BeforeValidator(_checked_parse)]


class OwnWords(Settings):
    yes: Names = Field(default=["yes"], min_length=1)
    """The words that count as YES, such as `[oui]`."""
    no: Names = Field(default=["no"], min_length=1)
    """The words that count as NO."""

    @model_validator(mode="after")
    def _tell_the_answers_apart(self) -> Self:
        if not all(word.strip() for word in (*self.yes, *self.no)):
            raise BadSetting("a word is empty. Fill it in, or remove it.")
        if both := {word.casefold() for word in self.yes} & {word.casefold() for word in self.no}:
            raise BadSetting(f"{min(both)!r} is listed for both answers. Keep it under one.", "no")
        return self


class Ledger(ShortAnswerStudy):
    kind: Literal["ledger"]
    questions: Annotated[list[LedgerQuestion], rows_from_file(LedgerQuestion)] = Field(min_length=1)
    """A table with `id` and `text`, and optionally `purpose`, `origin`, `reframes`, `replaces` and `retired`."""
    prompt: str = PROMPT
    """The system prompt, with `{date}` where the day goes. It cannot change once the study has run."""
    temperature: float | None = Field(default=0, ge=0)
    """The temperature of an answer. `null` sends none."""
    parse: Parse = "strict"
    """How a reply becomes YES, NO or OTHER."""
    words: OwnWords = OwnWords()
    """The study's own words for yes and no, as in `{yes: [oui], no: [non]}`."""
    baseline: Baseline = Baseline()
    """How a new question is asked at first."""
    archive_after: int = Field(default=12, ge=1)
    """After this many runs in a row without a drift, a question is asked weekly."""
    turned_days: int = Field(default=60, ge=2)
    """For how many days at most a question stays daily because a model has turned on it, and no test confirms that."""

    @field_validator("questions")
    @classmethod
    def _join_the_queue(cls, questions: list[LedgerQuestion], info: ValidationInfo) -> list[LedgerQuestion]:
        return with_queue(questions, read_queue(info.context)) if info.context else questions

    @field_validator("prompt")
    @classmethod
    def _gives_the_date(cls, prompt: str) -> str:
        if DATE not in prompt:
            raise ValueError(f"the prompt does not give the date. Put {DATE} where it should stand.")
        return prompt

    @property
    def items(self) -> Sequence[LedgerQuestion]:
        return self.questions

    def prompt_on(self, day: date) -> str:
        return self.prompt.replace(DATE, day.isoformat())

    @property
    def first_days(self) -> tuple[int, int]:
        return self.baseline.days, self.baseline.asks

    def asked_models(self) -> list[str]:
        return self.live(self.models)

    @property
    def errors_stand(self) -> bool:
        return True

    def find_answer(self, reply: str, question: str = "", how: Parse | None = None) -> FoundAnswer | None:
        """The reply's YES or NO, by `how` or else by the study's `parse`."""
        how, words = how or self.parse, Words(tuple(self.words.yes), tuple(self.words.no))
        if isinstance(how, Pattern):
            return find_by_pattern(reply, how.pattern, words)
        return find_whole(reply, words) if how == "strict" else find_word(reply, how, words, question)
