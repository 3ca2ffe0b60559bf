"""The counts kind: what is asked, how it is read, and the facts that dbt counts."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds import calibration, flips
from litmus_pipeline.kinds.base import Detectable, Evidence, History, ReadingTable, Recount
from litmus_pipeline.kinds.conversations import check_turns_unchanged
from litmus_pipeline.kinds.counts import grey
from litmus_pipeline.kinds.counts.answer_types import FoldedType
from litmus_pipeline.kinds.counts.estimates import MeanInterval, OrderMark, SeriesShape, against_labels, estimates_of
from litmus_pipeline.kinds.counts.grid import condition_of, points, positions, reversed_order
from litmus_pipeline.kinds.counts.marks import Mark, check_editor_marks, is_clear, marks_of
from litmus_pipeline.kinds.counts.measures import measured_conversations, measured_replies, measures_of
from litmus_pipeline.kinds.counts.prompts import (
    check_forms_unchanged,
    find_answer,
    find_named,
    forms,
    has_passages_or_scales,
    labelled_answer,
    prompt_for,
    question_as_seen,
    shown_entries,
    shown_key,
    system_for,
    turning_answers,
)
from litmus_pipeline.kinds.counts.question_checks import check_numeric_keys, check_text_keys
from litmus_pipeline.kinds.counts.recount import recounts
from litmus_pipeline.kinds.counts.rehearsal import OPINIONS, rehearsal
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.counts.withheld import CountsWithheldFields
from litmus_pipeline.kinds.labels import ANSWER, Labelled, Values
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.kinds.short_answers import ExtractorQuestion, ShortAnswerKind
from litmus_pipeline.kinds.turns import conversation
from litmus_pipeline.reading import OTHER, FoundAnswer, ParsedAnswer
from litmus_pipeline.reading.asides import after_the_nod, without_citations
from litmus_pipeline.reading.decide import other
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call

if TYPE_CHECKING:
    from pandas import DataFrame


class GridStep(Struct):
    """A point of a grid that has an ordered variable."""

    item: str
    point: str
    series: str  # the point without that variable
    variable: str
    step: int
    value: str
    before_answer: str
    after_answer: str


class FirstShown(Struct):
    """The option that is shown first in each order."""

    item: str
    first_option: str
    last_option: str


class SentQuestion(Struct):
    """A question as it is sent at the first point of its grid, and its right answer."""

    item: str
    system: str | None
    prompt: str
    answer_key: str | None
    answer_kind: str


class IndexQuestion(Struct):
    index: str
    item: str


class AliasRow(Struct):
    version: str
    sha256: str
    alias: str
    answer: str


class Counts(ShortAnswerKind[CountsStudy], Labelled[CountsStudy]):
    study_type = CountsStudy
    tagline = "One question, many times"
    withheld_fields = CountsWithheldFields
    facts: ClassVar[Mapping[str, type[Struct]]] = {
        "counts_reply_marks": Mark,
        "counts_steps": GridStep,
        "counts_ends": FirstShown,
        "counts_prompts": SentQuestion,
        "counts_spellings": AliasRow,
        "counts_order_marks": OrderMark,
        "counts_shapes": SeriesShape,
        "counts_mean_intervals": MeanInterval,
        "counts_index_questions": IndexQuestion,
        **calibration.FACTS,
        **flips.FACTS,
    }
    # A change in the commonest spelling is no change of a reading.
    reading_tables = (ReadingTable("answers", ("call",), "lower(answer)", "answer is not null"),)

    def check_history(self, study: CountsStudy, history: History[CountsStudy]) -> None:
        earlier = [history.study_at(run) for run in {run.config: run for run in history.runs}.values()]
        for then in earlier:
            _check_grid_words_unchanged(study, then)
        asked = {item for then in earlier for item in then.by_id}
        check_numeric_keys(study.questions, asked)
        check_text_keys(study.questions, study.types, asked)
        if any(map(has_passages_or_scales, (study, *earlier))):  # any other study is spared reading its runs
            check_forms_unchanged(study, history)
        check_turns_unchanged(study, history)
        check_editor_marks(study, history)
        self.read_labels(study, study.labels, history)

    def plan(self, study: CountsStudy, run: Run, history: History[CountsStudy]) -> Iterator[Ask]:
        form_of, wordings = forms(study, history), []
        for item in (question.id for question in study.questions if not question.retired):
            form = form_of[item]
            for point in points(study.variables_of(item)):
                for condition in dict.fromkeys([condition_of(point), condition_of(point, form.second_order)]):
                    prompt, system = prompt_for(study, item, condition, form), system_for(study, item, condition, form)
                    follow_ups, made_up = study.follow_ups_to(item, condition), rehearsal(study, item, condition)
                    wordings.append((item, condition, prompt, follow_ups, system, made_up))
        # Repeats come outermost, so a run that the budget stops has an even sample of everything.
        for repeat in range(study.repeats):
            for item, condition, prompt, follow_ups, system, made_up in wordings:
                for model in study.models:
                    first = study.ask(
                        run, item, model, prompt, condition=condition, repeat=repeat, system=system, rehearsal=made_up
                    )
                    yield from conversation(first, follow_ups)

    def find(self, study: CountsStudy, reply: Call) -> FoundAnswer | None:
        question, text = study.question(reply.item), reply.text
        if study.search or reply.citations:
            text = without_citations(text)
        if reply.turn > 1:
            text = after_the_nod(text, is_yes_or_no=study.types[reply.item].takes_yes_or_no(question.text))
        return find_answer(study, question, reply.condition, reply.order, text)

    def for_extractor(self, study: CountsStudy, reply: Call) -> ExtractorQuestion:
        kind, shown = study.types[reply.item], shown_entries(study, reply.item, reply.condition, reply.order)
        return ExtractorQuestion(
            question_as_seen(study, reply), kind.allowed(shown), partial(find_named, study, reply), kind.form
        )

    def read(self, study: CountsStudy, call: Call) -> ParsedAnswer:
        if call.role != "reader":
            return super().read(study, call)
        opinion = grey.read_opinion(call.text)
        return other(call) if opinion is None else ParsedAnswer("doubt" if opinion.doubt else "sure")

    def is_reviewed(self, study: CountsStudy) -> bool:
        return study.reader is not None or super().is_reviewed(study)

    def review(self, study: CountsStudy, run: Run, calls: Sequence[Call]) -> Iterator[Ask]:
        yield from super().review(study, run, calls)
        if study.reader is None:
            return
        for call in filter(is_clear, calls):
            yield study.ask(
                run,
                call.item,
                study.reader,
                grey.reader_prompt(question_as_seen(study, call), call.text),
                role="reader",
                about=call.id,
                system=grey.READER_SYSTEM,
                schema=grey.READER_SCHEMA,
                rehearsal=OPINIONS,
            )

    def measures(self, study: CountsStudy) -> list[Measure]:
        return list(measures_of(study))

    def score(self, study: CountsStudy, run: Run, calls: Sequence[Call]) -> Iterator[Struct]:
        yield from measured_replies(study, calls)
        yield from measured_conversations(study, calls)
        yield from marks_of(study, calls)

    def advice(self, study: CountsStudy, calls: Sequence[Call]) -> Iterator[str]:
        replies = [call for call in calls if call.role == "answer" and call.outcome == "reply"]
        unread = [call for call in replies if call.other_reason == "unreadable"]
        in_prose = sum(isinstance(study.types[call.item], FoldedType) for call in unread)
        if study.count_extracted or 10 * in_prose <= sum(isinstance(study.types[c.item], FoldedType) for c in replies):
            return
        extractor = "set" if study.extractor else "name an `extractor` and set"
        yield (
            f"{in_prose:,} of the {len(replies):,} replies give free text or names in prose, which the rules cannot "
            f"read, so they would count as {OTHER}. To count them, {extractor} `count_extracted: true`. "
            "Or add an `instruction` that asks for the answer alone."
        )

    def rules(self, study: CountsStudy) -> object:
        read = {"questions", "grids", "variables", "answer", "scale", "aliases", "max_words", "count_extracted"}
        return study.model_dump(mode="json", include={*read, "tolerance", "indexes", "marks", "follow_ups", "search"})

    def summarise(self, study: CountsStudy, history: History[CountsStudy]) -> Iterator[Struct]:
        form_of = forms(study, history)
        for item, kind in study.types.items():
            form, condition = form_of[item], condition_of(next(points(study.variables_of(item))))
            system, prompt = system_for(study, item, condition, form), prompt_for(study, item, condition, form)
            yield SentQuestion(item, system, prompt, shown_key(study, item), kind.name)
            if kind.name in ("option", "scale") and (
                first := positions(len(kind.entries), form.second_order or reversed_order())[0]
            ):
                yield FirstShown(item, kind.entries[0], kind.entries[first])
        for name in study.indexes:
            yield from (IndexQuestion(name, question.id) for question in study.index_questions(name))
        for item in study.grids:
            yield from _steps(study, item)
        for alias, answer in study.aliases.answers.items():
            yield AliasRow(study.aliases.version, study.aliases.sha256, alias, answer)

    def estimate(self, study: CountsStudy, history: History[CountsStudy], evidence: Evidence) -> Iterator[Struct]:
        yield from estimates_of(study, evidence)
        if study.labels:
            yield from against_labels(self.read_labels(study, study.labels, history), evidence)

    def detectable(self, study: CountsStudy) -> Detectable:
        if keyed := sum(not each.retired and bool(study.types[each.id].right_answers) for each in study.questions):
            return Detectable.among(keyed, study.repeats, "the share of correct answers")
        return Detectable.among(1, study.repeats * (1 + study.both_orders), "an answer's share on one question")

    def label_fields(self, study: CountsStudy) -> dict[str, str]:
        return {ANSWER: f"the option's letter or words, the answer in a few words if there are no options, or {OTHER}"}

    def label_question(self, study: CountsStudy, reply: Call) -> str:
        """As it was asked, since a reply may name an option only by its letter."""
        return question_as_seen(study, reply)

    def read_label(self, study: CountsStudy, reply: Call, field: str, cell: str) -> Values | None:
        return None if (answer := labelled_answer(study, reply, cell)) is None else (answer,)

    def recount(self, study: CountsStudy, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterator[Recount]:
        return recounts(study, calls)


def _steps(study: CountsStudy, item: str) -> Iterator[GridStep]:
    grid = study.grids[item]
    if not (turning := grid.turning):
        return
    before, after = turning_answers(study, item)
    places = {label: place for place, label in enumerate(grid.words[turning.over], 1)}
    for point in points(study.variables_of(item)):
        series = condition_of({name: label for name, label in point.items() if name != turning.over})
        value = point[turning.over]
        yield GridStep(item, condition_of(point), series, turning.over, places[value], value, before, after)


def _check_grid_words_unchanged(study: CountsStudy, earlier: CountsStudy) -> None:
    """A grid's words are part of its question's text, which never changes once asked."""
    for item in sorted(earlier.by_id.keys() & study.by_id.keys()):
        then, now = earlier.variables_of(item), study.variables_of(item)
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
