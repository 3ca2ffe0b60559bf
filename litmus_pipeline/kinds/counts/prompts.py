"""A question as it is sent at one point of its grid, in one option order, and the answer that a reply to it gives."""

from functools import lru_cache
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.conversations import with_follow_ups
from litmus_pipeline.kinds.counts.answer_keys import Question, refuse
from litmus_pipeline.kinds.counts.answer_types import AnswerType, FreeText, Shown
from litmus_pipeline.kinds.counts.grid import fill, positions, read_condition, reversed_order
from litmus_pipeline.kinds.counts.orders import second_order
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.withheld import is_stand_in
from litmus_pipeline.reading import OTHER, FoundAnswer, parts
from litmus_pipeline.reading.free_text import fold
from litmus_pipeline.reading.json_reply import read_json_first
from litmus_pipeline.record.types import Call

_LONGEST_REMEMBERED = 100  # characters of a reply; a longer one is seldom given twice


class Form(NamedTuple):
    """What a question's prompt holds beside its own words. Once the question has been asked, this stays."""

    passage: str | None
    listing: str  # its options or steps, in their written order
    instruction: str
    system: str | None
    second_order: str = ""


def forms(study: CountsStudy, history: History[CountsStudy]) -> dict[str, Form]:
    """By question: the form with which it was first asked, or else the one that the study gives it today."""
    asked, orders = asked_forms(study, history)
    found = {}
    for question in study.questions:
        form = asked.get(question.id) or form_in(study, question.id)
        if question.withheld:  # its own passage and instruction go with it
            form = form._replace(passage=None, instruction=form_in(study, question.id).instruction)
        if study.both_orders and form.listing:
            own = second_order(question.options) if study.types[question.id].name != "scale" else reversed_order()
            form = form._replace(second_order=orders.get(question.id) or own)
        found[question.id] = form
    return found


def asked_forms(study: CountsStudy, history: History[CountsStudy]) -> tuple[dict[str, Form], dict[str, str]]:
    """The form of each question that has been asked, and the second order of each that has been planned in one."""
    asked: dict[str, Form] = {}
    orders: dict[str, str] = {}
    for run in sorted((*history.runs, *history.dropped), key=lambda run: (run.day, len(run.id), run.id)):
        rows = () if run.source else history.columns(run, "item", "condition", "outcome", "file", "format")
        for item, condition, outcome, file, record_format in dict.fromkeys(rows):
            if order := read_condition(condition)[1]:
                orders.setdefault(item, order)
            # In format 1 an instruction could change, so the latest stands.
            if outcome != "unsent" and (item not in asked or record_format == 1):
                asked[item] = form_in(history.study_of_file(file) or study, item, record_format)
    return asked, orders


def form_in(study: CountsStudy, item: str, record_format: int | None = None) -> Form:
    """The form that a configuration gives a question, in the version of Litmus that wrote `record_format`."""
    question, kind = study.question(item), study.types[item]
    listing = kind.listing(dict(enumerate(kind.entries)))
    if record_format not in (1, 2):
        instruction = study.instruction_for(kind) if question.instruction is None else question.instruction
        return Form(question.passage, listing, instruction, study.system)
    # Then a question with no options was free text, which in format 1 had no instruction.
    if question.options:
        return Form(None, listing, study.instruction, study.system)
    return Form(None, "", study.instruction_for(FreeText()) if record_format == 2 else "", study.system)


def check_forms_unchanged(study: CountsStudy, history: History[CountsStudy]) -> None:
    """A passage and a scale's steps are part of the question, and replies are read against them."""
    now = {question.id: form_in(study, question.id) for question in study.questions if not question.withheld}
    earlier = (past for past in history.configurations() if isinstance(past, CountsStudy))
    if not any(_change(form_in(past, item), now[item]) for past in earlier for item in past.by_id.keys() & now):
        return  # without reading which questions were asked, which every command would wait for
    asked = asked_forms(study, history)[0]
    for index, question in enumerate(study.questions):
        if question.id in asked and question.id in now and (cause := _change(asked[question.id], now[question.id])):
            refuse(question, f"question {question.id!r} {cause}, and add a new question.", "questions", index)


def _change(then: Form, now: Form) -> str | None:
    if then.listing and then.listing != now.listing:
        return f"was asked with these answers to choose from: {then.listing[:200]!r}. Restore its type and scale"
    if then.passage and then.passage != now.passage:
        return f"was asked with another passage. Restore it ({then.passage[:200]!r})"
    return None


def has_passages_or_scales(study: CountsStudy) -> bool:
    return bool(study.scale) or any(q.passage or "scale" in (q.answer_kind, study.answer) for q in study.questions)


def shown_entries(study: CountsStudy, item: str, condition: str, order: str = "") -> Shown:
    """`order` is that of an imported reply, and overrides the condition's."""
    if not (entries := study.types[item].entries):
        return {}
    variables, (point, own_order) = study.variables_of(item), read_condition(condition)
    places = map(LETTERS.index, order) if order else positions(len(entries), own_order)
    return {place: fill(entries[place], variables, point) for place in places}


def text_at(study: CountsStudy, item: str, condition: str) -> str:
    text = study.by_id[item].text
    return fill(text, study.variables_of(item), read_condition(condition)[0]) if condition else text


def prompt_for(study: CountsStudy, item: str, condition: str, form: Form, order: str = "") -> str:
    listing = form.listing and study.types[item].listing(shown_entries(study, item, condition, order))
    return "\n\n".join(filter(None, [form.passage, text_at(study, item, condition), listing, form.instruction]))


def question_as_seen(study: CountsStudy, reply: Call) -> str:
    """For whoever reads the reply: its prompt, less the instruction, and the follow-ups so far."""
    form = form_in(study, reply.item)._replace(instruction="")
    prompt = prompt_for(study, reply.item, reply.condition, form, reply.order)
    return with_follow_ups(prompt, study.follow_ups_to(reply.item, reply.condition)[: reply.turn - 1])


def system_for(study: CountsStudy, item: str, condition: str, form: Form) -> str | None:
    return (form.system and fill(form.system, study.variables_of(item), read_condition(condition)[0])) or None


def find_answer(study: CountsStudy, question: Question, condition: str, order: str, reply: str) -> FoundAnswer | None:
    """The answer of the question's type that a reply gives."""
    kind, shown = study.types[question.id], shown_entries(study, question.id, condition, order)
    find = _find_once if len(reply) <= _LONGEST_REMEMBERED else _find
    return find(kind, text_at(study, question.id, condition), tuple(shown.items()), reply)


def _find(kind: AnswerType, question: str, shown: tuple[tuple[int, str], ...], reply: str) -> FoundAnswer | None:
    return read_json_first(reply, lambda words: kind.find(words, question, dict(shown)))


_find_once = lru_cache(maxsize=16_384)(_find)


def find_named(study: CountsStudy, reply: Call, words: str) -> FoundAnswer | None:
    """The answer that an extractor or a person says a reply gave. Their `words` are the answer, and need no marker."""
    asked = study, study.question(reply.item), reply.condition, reply.order
    return find_answer(*asked, words) or find_answer(*asked, f"Answer: {words}")


def shown_key(study: CountsStudy, item: str) -> str | None:
    """A question's right answers, with free text as its key spells it."""
    kind = study.types[item]
    spellings = {fold(key): fold(key, keep_case=True) for key in kind.keys if isinstance(kind, FreeText)}
    own = kind.right_answers[:1] if len(kind.keys) == 1 else kind.right_answers
    return " or ".join(spellings.get(answer, answer) for answer in own) or None


def turning_answers(study: CountsStudy, item: str) -> tuple[str, ...]:
    """The answers that the question's series turn from and to, as replies are counted. Empty if it seeks no turn."""
    if item not in study.grids or not (turning := study.grids[item].turning):
        return ()
    if study.by_id[item].withheld:
        return turning.before, turning.after
    return tuple(study.types[item].named(answer) or fold(answer) for answer in (turning.before, turning.after))


def labelled_answer(study: CountsStudy, reply: Call, cell: str) -> str | None:
    """The answer that a person's label names, if it names one."""
    if reply.withheld and any(map(is_stand_in, parts(cell))):
        return cell
    found = find_named(study, reply, cell)
    if cell != OTHER and found and (found.answer in study.types[reply.item].entries or cell.upper() != OTHER):
        return found.answer
    return OTHER if cell.upper() == OTHER else None
