"""The counts kind: what is asked, how it is read, and the facts that dbt counts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.base import History, Kind, Recount
from litmus_pipeline.kinds.counts import grey
from litmus_pipeline.kinds.counts.grid import REVERSED_SUFFIX, condition_of, points
from litmus_pipeline.kinds.counts.marks import Mark, check_editor_marks, is_clear, marks_of
from litmus_pipeline.kinds.counts.prompts import answer_of, prompt_for
from litmus_pipeline.kinds.counts.rehearsal import OPINIONS, rehearsal
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.free_text import fold
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call

if TYPE_CHECKING:
    from pandas import DataFrame


class Step(Struct):
    """A point of a grid that has an ordered variable."""

    item: str
    point: str
    series: str  # the point without that variable
    variable: str
    step: int
    value: str
    before_answer: str
    after_answer: str


class Ends(Struct):
    item: str
    first_option: str
    last_option: str


class Spelling(Struct):
    version: str
    sha256: str
    alias: str
    answer: str


class Counts(Kind[CountsStudy]):
    study_type = CountsStudy
    facts: ClassVar[Mapping[str, type[Struct]]] = {
        "counts_reply_marks": Mark,
        "counts_steps": Step,
        "counts_ends": Ends,
        "counts_spellings": Spelling,
    }

    def check_history(self, study: CountsStudy, history: History[CountsStudy]) -> None:
        for run in {run.config: run for run in history.runs}.values():
            _check_wording_stands(study, history.study_at(run))
        check_editor_marks(study, history)

    def plan(self, study: CountsStudy, run: Run, history: History[CountsStudy]) -> Iterator[Ask]:
        wordings = [
            (question.id, condition, prompt_for(study, question, condition), rehearsal(study, question, condition))
            for question in study.questions
            if not question.retired
            for point in points(study.variables(question.id))
            for condition in (condition_of(point, reverse) for reverse in study.orders(question))
        ]
        # Repeats come outermost, so a run that the budget stops has an even sample of everything.
        for repeat in range(study.repeats):
            for item, condition, prompt, made_up in wordings:
                for model in study.models:
                    yield study.ask(run, item, model, prompt, condition=condition, repeat=repeat, rehearsal=made_up)

    def parse(self, study: CountsStudy, call: Call) -> str:
        if call.role == "reader":
            opinion = grey.read_opinion(call.text)
            return OTHER if opinion is None else "doubt" if opinion.doubt else "sure"
        if call.refused or call.item not in study.by_id:
            return OTHER
        return answer_of(study, study.by_id[call.item], call.condition, call.text)

    def review(self, study: CountsStudy, run: Run, calls: Sequence[Call]) -> Iterator[Ask]:
        if study.reader is None:
            return
        for call in filter(is_clear, calls):
            yield study.ask(
                run,
                call.item,
                study.reader,
                grey.reader_prompt(prompt_for(study, study.by_id[call.item], call.condition), call.text),
                role="reader",
                about=call.id,
                system=grey.READER_SYSTEM,
                schema=grey.READER_SCHEMA,
                rehearsal=OPINIONS,
            )

    def score(self, study: CountsStudy, run: Run, calls: Sequence[Call]) -> Iterator[Mark]:
        return marks_of(study, calls)

    def rules(self, study: CountsStudy) -> object:
        return study.model_dump(mode="json", include={"questions", "grids", "aliases", "max_words", "marks"})

    def summarise(self, study: CountsStudy, history: History[CountsStudy]) -> Iterator[Step | Ends | Spelling]:
        for question in study.questions:
            if question.options:
                yield Ends(question.id, question.options[0], question.options[-1])
        for item in study.grids:
            yield from _steps(study, item)
        for alias, answer in study.aliases.answers.items():
            yield Spelling(study.aliases.version, study.aliases.sha256, alias, answer)

    def recount(self, study: CountsStudy, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterator[Recount]:
        cell = ["edition", "item", "point", "model", "route"]
        asks = calls[calls["role"] == "answer"]
        asks = asks.assign(
            point=asks["condition"].astype(str).str.replace(REVERSED_SUFFIX, "", regex=True),
            replies=asks["outcome"] == "reply",
            errors=asks["outcome"] == "error",
            unsent=asks["outcome"] == "unsent",
        )
        totals = asks.groupby(cell, as_index=False)[["replies", "errors", "unsent"]].sum()
        counts = asks[asks["replies"]].groupby([*cell, "answer"]).size().reset_index(name="count")
        yield Recount("totals", cell, totals)
        yield Recount("counts", [*cell, "answer"], counts.merge(totals[[*cell, "replies", "errors"]], on=cell))


def _steps(study: CountsStudy, item: str) -> Iterator[Step]:
    grid = study.grids[item]
    if not (turning := grid.turning):
        return
    as_parsed = {fold(option): option for option in study.by_id[item].options} or study.aliases.answers
    before, after = (as_parsed.get(fold(answer), fold(answer)) for answer in (turning.before, turning.after))
    places = {label: place for place, label in enumerate(grid.words[turning.over], 1)}
    for point in points(grid.words):
        series = condition_of({name: label for name, label in point.items() if name != turning.over})
        value = point[turning.over]
        yield Step(item, condition_of(point), series, turning.over, places[value], value, before, after)


def _check_wording_stands(study: CountsStudy, earlier: CountsStudy) -> None:
    """A grid's words are part of its question's text, which never changes once asked."""
    for item in sorted(earlier.by_id.keys() & study.by_id.keys()):
        then, now = earlier.variables(item), study.variables(item)
        if then.keys() != now.keys():
            message = f"question {item!r} was asked with other variables. Restore its grid, and add a new question."
            raise BadSetting(message, "grids", item)
        for name, values in then.items():
            # Replies are matched with their options' words, so those of a value that has gone are still needed.
            in_options = any(f"{{{name}}}" in option for option in earlier.by_id[item].options)
            for label, words in values.items():
                if now[name].get(label, label if in_options else words) != words:
                    message = f"{name}={label} was asked as {words!r}. Restore it; new words need a new label."
                    raise BadSetting(message, "grids", item, "variables", name)
