"""A question as it is sent at one point of its grid, in one option order, and the answer that a reply to it gives."""

from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.counts.grid import fill, positions, read_condition
from litmus_pipeline.kinds.counts.orders import second_order
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.study import Item
from litmus_pipeline.reading import Found
from litmus_pipeline.reading.choices import find_choice, lettered
from litmus_pipeline.reading.free_text import find_free_text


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


def _in_order(question: Item, condition: str, order: str) -> Sequence[str]:
    places = map(LETTERS.index, order) if order else positions(len(question.options), read_condition(condition)[1])
    return [question.options[place] for place in places]
