"""A question as it is sent at one point of its grid, in one option order, and the answer that a reply to it gives."""

from litmus_pipeline.kinds.counts.grid import fill, read_condition
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.study import Item
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.choices import lettered, parse_choice
from litmus_pipeline.reading.free_text import parse_free_text


def shown_options(study: CountsStudy, question: Item, condition: str) -> list[str]:
    point, reverse = read_condition(condition)
    options = [fill(option, study.variables(question.id), point) for option in question.options]
    return options[::-1] if reverse else options


def prompt_for(study: CountsStudy, question: Item, condition: str) -> str:
    text = fill(question.text, study.variables(question.id), read_condition(condition)[0])
    if not question.options:
        return text
    return "\n\n".join(filter(None, [text, lettered(shown_options(study, question, condition)), study.instruction]))


def answer_of(study: CountsStudy, question: Item, condition: str, reply: str) -> str:
    """An option as the question lists it, whatever its position and variables were; or folded free text; or OTHER."""
    if not question.options:
        return parse_free_text(reply, study.aliases.answers, study.max_words)
    position = parse_choice(reply, shown_options(study, question, condition))
    if position is None:
        return OTHER
    return question.options[-1 - position if read_condition(condition)[1] else position]
