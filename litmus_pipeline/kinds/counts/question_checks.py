"""What each question must hold for its type of answer: options or steps, a key of that type, and points."""

import re
from collections.abc import Container, Mapping, Sequence
from string import ascii_uppercase as LETTERS

from litmus_pipeline.config.fields import Files, column_name
from litmus_pipeline.kinds.counts.answer_keys import Question, refuse
from litmus_pipeline.kinds.counts.answer_types import AnswerType
from litmus_pipeline.kinds.counts.scales import Index, points_in
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.free_text import fold
from litmus_pipeline.reading.numerals import has_decimal_comma, reads_two_ways

_NO_KEY = "`columns: {answer_key: null}`"
_AMOUNT = r"[$€£¥₹]? ?\d[\d.,' ]*+[$€£¥₹%]?"
_NO_PLAIN_NUMBER = rf"{_AMOUNT}-|(?:about|approx\.?|[~≈<>]) ?{_AMOUNT}|nan|#?n/?a|null|-?inf(?:inity)?|#[a-z/0]+[!?]"


def check_types(questions: Sequence[Question], types: Mapping[str, AnswerType], files: Files) -> None:
    numeric = (key for each in questions if types[each.id].name == "number" for key in each.answer_keys)
    with_a_comma = next((key for key in numeric if len(key) < 40 and has_decimal_comma(key)), None)
    for index, question in enumerate(questions):
        kind = types[question.id]
        if fault := _fault_in_options(question, kind) or _fault_in_keys(question, kind, with_a_comma, files):
            refuse(question, f"question {question.id!r} {fault}", "questions", index)


def check_text_keys(questions: Sequence[Question], types: Mapping[str, AnswerType], asked: Container[str]) -> None:
    """A free-text key must be a short answer. A question that was `asked` with another stays as it was, with no key."""
    for index, question in enumerate(questions):
        if question.id not in asked and (fault := _fault_in_text_key(question, types[question.id])):
            refuse(question, fault, "questions", index)


def tell_of_unused_keys(questions: Sequence[Question], types: Mapping[str, AnswerType], files: Files) -> None:
    """Those that `check_text_keys` lets pass because their questions have been asked."""
    if faults := [(fault, each) for each in questions if (fault := _fault_in_text_key(each, types[each.id]))]:
        files.tell(f"{faults[0][0]} Questions left unscored for this reason: {len(faults):,}.", faults[0][1].where)


def _fault_in_text_key(question: Question, kind: AnswerType) -> str | None:
    if kind.name != "text" or not kind.keys or kind.right_answers:
        return None
    cause = f"the answer key of question {question.id!r} is no short answer: {kind.keys[0][:60]!r}."
    return f"{cause} Shorten it, raise `max_words`, or set {_NO_KEY}."


def check_numeric_keys(questions: Sequence[Question], asked: Container[str]) -> None:
    """In a column of plain numbers, `(7)` and `7-` may be negative, and `NaN` or `#DIV/0!` is a missing value."""
    keys = [key for question in questions if not question.options for key in question.answer_keys]
    plain = [key for key in keys if re.fullmatch(f"-?{_AMOUNT}", key)]
    if 2 * len(plain) <= len(keys):
        return
    # Where another key has a minus sign, brackets are not how this file writes one.
    odd = _NO_PLAIN_NUMBER if any(key.startswith("-") for key in plain) else rf"{_NO_PLAIN_NUMBER}|\({_AMOUNT}\)"
    for index, question in enumerate(questions):
        is_open = not (question.options or question.answer_kind == "text" or question.id in asked)
        if is_open and (key := next((key for key in question.answer_keys if re.fullmatch(odd, key, re.I)), None)):
            cause = f"question {question.id!r} has the answer key {key[:60]!r}, which is unclear among plain numbers."
            fix = "Write it as a number, such as 7 or -7, empty it, or set the question's `answer_kind` to `text`."
            refuse(question, f"{cause} {fix}", "questions", index)


def with_points(
    questions: Sequence[Question], types: Mapping[str, AnswerType], indexes: Mapping[str, Index]
) -> list[Question]:
    """The questions with the points that each index's column gives them."""
    found = []
    for place, question in enumerate(questions):
        kind, points = types[question.id], {}
        for name, index in indexes.items():
            if (cell := (question.model_extra or {}).get(column_name(index.points))) in (None, "", []):
                continue
            try:
                if kind.name not in ("scale", "option"):
                    raise ValueError("gives points, which only a scale or one option can earn. Set `answer: scale`.")
                points[name] = points_in(cell, len(kind.entries))
            except ValueError as fault:
                refuse(question, f"the column {index.points!r} of question {question.id!r} {fault}", "questions", place)
        found.append(question.model_copy(update={"index_points": points}) if points else question)
    return found


def _fault_in_options(question: Question, kind: AnswerType) -> str | None:
    options = question.options
    if options and not kind.entries:
        return f"has options, and its `answer_kind` is {kind.name}, which has none. Remove one or the other."
    if kind.name == "scale" and not kind.entries:
        return "asks for a step of a scale, and has no steps. Set `scale` in the study, or give them as its options."
    if kind.name in ("option", "several") and not options:
        return f"has no options, which an `answer_kind` of {kind.name} needs. Write them as `Pear|Oak|Trout`."
    if len(options) == 1 or len(options) > len(LETTERS):
        return f'needs 2 to {len(LETTERS)} options, and has {len(options)}. Write them as `Yes|No` or ["Yes", "No"].'
    # Benchmarks do repeat an option. Its letters then count as one answer.
    if question.answer_key is None and len({fold(option, keep_case=True) for option in options}) < len(options):
        return "has two options that differ at most in punctuation. Reword one."
    if question.answer_key is None and "" in options:
        return "has an empty option. Fill it in, or move the later ones up."
    if OTHER in options:
        return f"has the option {OTHER}, which stands for replies that cannot be parsed. Write it as `Other`."
    return None


def _fault_in_keys(question: Question, kind: AnswerType, with_a_comma: str | None, files: Files) -> str | None:
    """`with_a_comma` is a key of the study that has a decimal comma."""
    if question.answer_keys and kind.name == "names":
        return f"asks for a list of names, which has no key. Empty its key, or set {_NO_KEY}."
    for key in question.answer_keys if kind.name in ("number", "scale") else ():
        has = f"has the answer key {key[:60]!r}, which"
        if kind.named(key) is None and kind.name == "scale":
            return f"{has} is no step of its scale. Give a step's label or number, or set {_NO_KEY}."
        if kind.named(key) is None:
            return f"{has} is not one number. Mend it, or set the question's `answer_kind` to `text`."
        if len(key) < 40 and reads_two_ways(key) and (with_a_comma or _may_have_a_decimal_comma(question, key, files)):
            why = f"another key is {with_a_comma!r}" if with_a_comma else "the file's cells are not parted by commas"
            cause = f"{has} could have thousands or decimals, as {why}."
            return f"{cause} Write every key with a decimal point, and with nothing between its thousands."
    return None


def _may_have_a_decimal_comma(question: Question, key: str, files: Files) -> bool:
    """Spreadsheets part their cells with semicolons or tabs where numbers have a decimal comma."""
    if "," not in key or not question.where or question.where.path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        return False
    cell = f'"? *{re.escape(key)} *"?'
    return re.search(rf"[;\t]{cell}|{cell}[;\t]", files.source(question.where)) is not None
