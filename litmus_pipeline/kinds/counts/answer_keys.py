"""A question's right answer, from a column that may give it as a letter, a number or the option's own words."""

from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import Literal

from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.study import Item

Style = Literal["letter", "text", "from-0", "from-1"]
_HEADINGS = ("answer", "correct_answer", "answer_index", "correct_option")


class Question(Item):
    answer_key: str | None = None
    """The right answer: an option's letter, number or text, or free text. The heading `answer` does as well."""


def with_keys(questions: Sequence[Question], style: Style | None, *, may_guess_column: bool) -> list[Question]:
    """The questions with each key to a choice as its option's text. The column is read as a whole."""
    present = {name for question in questions for name in question.model_extra or ()}
    has_own = any(question.answer_key is not None for question in questions)
    heading = next((name for name in _HEADINGS if name in present), None) if may_guess_column and not has_own else None
    keys = [_text((each.model_extra or {}).get(heading) if heading else each.answer_key) for each in questions]
    readings = {n: _readings(key, questions[n].options) for n, key in enumerate(keys) if key and questions[n].options}
    if heading and readings and not any(readings.values()):
        return list(questions)  # the column holds something else
    # MMLU's `answer` is a number from 0.
    is_from_0 = heading == "answer_index" or (heading == "answer" and {"choices", "subject"} <= present)
    if style is None and is_from_0 and all("from-0" in found for found in readings.values()):
        style = "from-0"
    styles = [style] if style else _styles_that_fit(list(readings.values()))
    for index, found in readings.items():
        keys[index] = _option(questions[index], index, keys[index] or "", {s: found[s] for s in styles if s in found})
    return [question.model_copy(update={"answer_key": key}) for question, key in zip(questions, keys, strict=True)]


def _text(cell: object) -> str | None:
    return str(cell).strip() or None if isinstance(cell, str | int | float) else None


def _readings(key: str, options: Sequence[str]) -> dict[Style, str]:
    places: dict[Style, int] = {}
    label = key.strip("().").upper()
    if len(label) == 1 and label in LETTERS:
        places["letter"] = LETTERS.index(label)
    if (number := key.removesuffix(".0")).isdecimal() and len(number) < 3:
        places |= {"from-0": int(number), "from-1": int(number) - 1}
    found = {style: options[place] for style, place in places.items() if 0 <= place < len(options)}
    alike = {option for option in options if option.strip().casefold() == key.casefold()}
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
    raise BadInput(message, question.where) if question.where else BadSetting(message, index, "answer_key")
