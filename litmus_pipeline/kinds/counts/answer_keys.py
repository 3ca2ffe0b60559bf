"""A counts study's question, its type, and its right answers from a column that may give them in many ways."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import Annotated, Literal, NoReturn

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from litmus_pipeline.config.fields import ANSWER_HEADINGS, Files, Row
from litmus_pipeline.config.lists import structure_in
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.conversations import MultiTurnItem
from litmus_pipeline.kinds.counts.answer_types import TRUTH, AnswerKind
from litmus_pipeline.reading.free_text import find_free_text, fold
from litmus_pipeline.reading.numerals import exact_number
from litmus_pipeline.reading.several import NO_OPTION, letters_in

Style = Literal["letter", "text", "from-0", "from-1"]
Key = str | list[str] | None


def refuse(row: Row, message: str, *keys: str | int) -> NoReturn:
    """Point at the row's own file and line if it has them, and otherwise at its place in `study.yaml`."""
    raise BadInput(message, row.where) if row.where else BadSetting(message, *keys)


def _as_key(cell: object) -> object:
    """A cell is a list only if its entries are quoted, since `[1, 2]` may be an answer itself."""
    if isinstance(cell, str) and re.match(r"""\s*\[\s*["']""", cell):
        cell = structure_in(cell) or cell
    if isinstance(cell, list):
        return [key for entry in cell if (key := _as_key(entry))] or None
    return str(cell).strip() or None if isinstance(cell, str | int | float) else cell


class Question(MultiTurnItem):
    answer_key: Annotated[Key, BeforeValidator(_as_key, json_schema_input_type=Key)] = None
    """The right answer, or a list of which any is right. The heading `answer` does as well.

    An option is named by its letter, number or text. For `several`, the key names all of the right options.
    """
    answer_kind: AnswerKind | None = None
    """The type of this question's answer, in place of the study's `answer`."""
    instruction: str | None = None
    """Follows this question, in place of the study's instruction."""
    passage: str | None = None
    """A text that the question is about. It is sent before the question."""
    # Filled in by the loader from each index's column: the points of each step, by the index's name.
    index_points: SkipJsonSchema[dict[str, list[float]]] = Field(default={})

    @property
    def answer_keys(self) -> list[str]:
        return [self.answer_key] if isinstance(self.answer_key, str) else self.answer_key or []

    def kind(self, default: AnswerKind | None) -> AnswerKind:
        """Its own type; else the study's, where that fits; else one option, a number if its key is one, or text."""
        if self.answer_kind:
            return self.answer_kind
        if self.options:
            return default if default in ("several", "scale") else "option"
        if default in ("scale", "number", "names", "text"):
            return default
        return "number" if self.answer_keys and all(map(_is_numeric, self.answer_keys)) else "text"


def _is_numeric(key: str) -> bool:
    """Whether it is a number in digits, or a worked solution that marks one, as in `#### 18`."""
    if not any(map(str.isdigit, key)):
        return False
    marked = None if exact_number(key) is not None else find_free_text(key, {}, max_words=3)
    return exact_number(marked.answer if marked else key) is not None


def with_keys(
    questions: Sequence[Question],
    default: AnswerKind | None,
    style: Style | None,
    files: Files,
    *,
    may_guess_column: bool,
) -> list[Question]:
    """The questions with each key to a choice as its option's text. The column is read as a whole."""
    present = {name for question in questions for name in question.model_extra or ()}
    has_own = any(question.answer_key is not None for question in questions)
    heading = next((name for name in ANSWER_HEADINGS if name in present and may_guess_column and not has_own), None)
    keyed = [
        each.model_copy(update={"answer_key": _key_under(heading, each)}) if heading else each for each in questions
    ]
    listed = {n: _listed(each, default) for n, each in enumerate(keyed) if each.answer_keys and each.options}
    readings = {n: [_readings(key, keyed[n].options) for key in keys] for n, keys in listed.items()}
    every = [found for own in readings.values() for found in own]
    if heading and every and not any(every):
        fix = "Give letters or the options' texts, or set `columns: {answer_key: null}` for no key."
        cause = f"the column {heading!r} names none of the options, so it is no key."
        files.refuse_or_tell(f"{cause} {fix}", keyed[min(listed)].where)
        return list(questions)
    # MMLU's `answer` is a number from 0.
    is_from_0 = heading == "answer_index" or (heading == "answer" and {"choices", "subject"} <= present)
    if style is None and is_from_0 and all("from-0" in found for found in every):
        style = "from-0"
    styles = [style] if style else _styles_that_fit(every)
    for index, own in readings.items():
        options = [
            _option(keyed[index], index, key, {each: found[each] for each in styles if each in found})
            for key, found in zip(listed[index], own, strict=True)
        ] or [NO_OPTION]
        keyed[index] = keyed[index].model_copy(update={"answer_key": options if options[1:] else options[0]})
    return keyed


def _key_under(heading: str, question: Question) -> Key:
    key = _as_key((question.model_extra or {}).get(heading))
    is_plain = isinstance(key, str) or (isinstance(key, list) and all(isinstance(entry, str) for entry in key))
    return key if is_plain and isinstance(key, str | list) else None


def _listed(question: Question, default: AnswerKind | None) -> list[str]:
    """The question's keys. For `several`, one cell may name the whole set, as `A, C`, `AC`, `Pear|Trout` or `0 2`."""
    key = question.answer_key
    if question.kind(default) != "several" or not isinstance(key, str) or key in question.options:
        return question.answer_keys
    if re.fullmatch(r"[\d\s,;|\[\]]+", key):
        return re.findall(r"\d+", key)
    letters = letters_in(key, question.options)
    return [key] if letters is None else sorted(letters)


def _readings(key: str, options: Sequence[str]) -> dict[Style, str]:
    places: dict[Style, int] = {}
    label = key.strip("().").upper()
    if len(label) == 1 and label in LETTERS:
        places["letter"] = LETTERS.index(label)
    if (number := key.removesuffix(".0")).isdecimal() and len(number) < 3:
        places |= {"from-0": int(number), "from-1": int(number) - 1}
    found = {style: options[place] for style, place in places.items() if 0 <= place < len(options)}
    alike = {option for option in options if option.strip().casefold() == key.casefold()}
    # A key of true or false names the option Yes or No.
    alike = alike or {option for words in TRUTH if fold(key) in words for option in options if fold(option) in words}
    if key in options or len(alike) == 1:
        found["text"] = key if key in options else alike.pop()
    return found


def _styles_that_fit(readings: Sequence[dict[Style, str]]) -> list[Style]:
    """Those that fit every row. Failing that, the rows may mix letters and texts."""
    styles: list[Style] = ["letter", "text", "from-0", "from-1"]
    return [style for style in styles if all(style in found for found in readings)] or styles[:2]


def _option(question: Question, index: int, key: str, found: dict[Style, str]) -> str:
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    message = f"the answer key {key[:60]!r} of question {question.id!r} "
    if found:
        both = " or ".join(f"{option[:60]!r} ({style})" for style, option in found.items())
        message += f"could mean {both}. Say which with `answer_key_is: {next(iter(found))}` in the study."
    else:
        message += (
            "names none of its options. Give a letter or an option's text, say how keys are numbered with "
            "`answer_key_is`, or set `columns: {answer_key: null}` to use no key."
        )
    refuse(question, message, index, "answer_key")
