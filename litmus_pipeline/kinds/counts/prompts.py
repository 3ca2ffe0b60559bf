"""A question as it is sent at one point of its grid, in one option order, and the answer that a reply to it gives."""

from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.counts.answer_keys import Question
from litmus_pipeline.kinds.counts.grid import fill, positions, read_condition
from litmus_pipeline.kinds.counts.orders import second_order
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.study import Item
from litmus_pipeline.kinds.withheld import is_stand_in
from litmus_pipeline.reading import OTHER, Found
from litmus_pipeline.reading.choices import find_choice, lettered
from litmus_pipeline.reading.free_text import find_free_text, fold
from litmus_pipeline.record.types import Call


class Form(NamedTuple):
    """What a question's prompt holds beside its own words. Once the question has been asked, this stays."""

    instruction: str
    system: str | None
    second_order: str


def forms(study: CountsStudy, history: History[CountsStudy]) -> dict[str, Form]:
    """By question: the form with which it was first asked, or else the one that the study gives it today."""
    asked: dict[str, tuple[str, str | None]] = {}
    orders: dict[str, str] = {}
    for run in sorted((*history.runs, *history.dropped), key=lambda run: (run.day, len(run.id), run.id)):
        rows = () if run.source else history.columns(run, "item", "condition", "outcome", "file", "format")
        for item, condition, outcome, file, record_format in dict.fromkeys(rows):
            if order := read_condition(condition)[1]:
                orders.setdefault(item, order)
            # In format 1 an instruction could change, so the latest stands. It went only with options.
            if outcome != "unsent" and (item not in asked or record_format == 1):
                then = history.study_of_file(file) or study
                has_none = record_format == 1 and not then.by_id[item].options
                asked[item] = "" if has_none else then.instruction_for(then.by_id[item]), then.system
    return {
        question.id: Form(
            *asked.get(question.id, (study.instruction_for(question), study.system)),
            (orders.get(question.id) or second_order(question.options)) if study.both_orders else "",
        )
        for question in study.questions
    }


def shown_options(study: CountsStudy, question: Item, condition: str, order: str = "") -> list[str]:
    """`order` is that of an imported reply, and overrides the condition's."""
    point = read_condition(condition)[0]
    return [fill(option, study.variables_of(question.id), point) for option in _in_order(question, condition, order)]


def prompt_for(study: CountsStudy, question: Item, condition: str, instruction: str = "", order: str = "") -> str:
    text = fill(question.text, study.variables_of(question.id), read_condition(condition)[0])
    return "\n\n".join(filter(None, [text, lettered(shown_options(study, question, condition, order)), instruction]))


def system_for(study: CountsStudy, question: Item, condition: str, form: Form) -> str | None:
    return (form.system and fill(form.system, study.variables_of(question.id), read_condition(condition)[0])) or None


def find_answer(study: CountsStudy, question: Item, condition: str, order: str, reply: str) -> Found | None:
    """An option as the question lists it, whatever its position and variables were; or folded free text."""
    text = fill(question.text, study.variables_of(question.id), read_condition(condition)[0])
    if not question.options:
        return find_free_text(reply, study.aliases.answers, study.max_words, text)
    found = find_choice(reply, shown_options(study, question, condition, order), text)
    return found and found._replace(answer=_in_order(question, condition, order)[LETTERS.index(found.answer)])


def counted_key(study: CountsStudy, question: Question) -> str | None:
    """The answer that counts as right. A key in free text is read as a reply would be."""
    if question.answer_key is None or question.withheld:
        return question.answer_key
    if question.options:
        return question.answer_key if question.answer_key in question.options else None
    found = find_free_text(question.answer_key, study.aliases.answers, study.max_words, question.text)
    return found.answer if found else None


def turning_answers(study: CountsStudy, item: str) -> tuple[str, ...]:
    """The answers that the question's series turn from and to, as replies are counted. Empty if it seeks no turn."""
    if item not in study.grids or not (turning := study.grids[item].turning):
        return ()
    if study.by_id[item].withheld:
        return turning.before, turning.after
    as_parsed = {fold(option): option for option in study.by_id[item].options} or study.aliases.answers
    return tuple(as_parsed.get(fold(answer), fold(answer)) for answer in (turning.before, turning.after))


def labelled_answer(study: CountsStudy, reply: Call, cell: str) -> str | None:
    """The answer that a person's label names, if it names one."""
    if reply.kept and is_stand_in(cell):
        return cell
    question = study.by_id[reply.item]
    found = find_answer(study, question, reply.condition, reply.order, cell)
    if cell != OTHER and found and (found.answer in question.options or cell.upper() != OTHER):
        return found.answer
    return OTHER if cell.upper() == OTHER else None


def _in_order(question: Item, condition: str, order: str) -> Sequence[str]:
    places = map(LETTERS.index, order) if order else positions(len(question.options), read_condition(condition)[1])
    return [question.options[place] for place in places]
