"""The ledger kind: what is asked, how it is read, and the facts that dbt counts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.base import Detectable, History, Recount
from litmus_pipeline.kinds.ledger import planning
from litmus_pipeline.kinds.ledger.facts import (
    DriftRate,
    QuestionState,
    Shift,
    TurnedQuestion,
    UnusualDay,
    UsualAnswer,
    question_state,
    shift_finding,
    unusual_finding,
    version_finding,
)
from litmus_pipeline.kinds.ledger.past import CodedHistory
from litmus_pipeline.kinds.ledger.recount import month_totals, recount_tables
from litmus_pipeline.kinds.ledger.shifts import find_shifts, version_tests
from litmus_pipeline.kinds.ledger.states import States
from litmus_pipeline.kinds.ledger.steadiness import steadiness_of
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.ledger.trend import trend_of
from litmus_pipeline.kinds.ledger.unconfirmed import turned_questions, unusual_days
from litmus_pipeline.kinds.ledger.versions import CHANGES, Version, described
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.kinds.short_answers import ExtractorQuestion, ShortAnswerKind
from litmus_pipeline.reading import FoundAnswer
from litmus_pipeline.record.events import Finding, Run
from litmus_pipeline.record.types import Ask, Call

if TYPE_CHECKING:
    from pandas import DataFrame


class LedgerKind(ShortAnswerKind[Ledger]):
    study_type = Ledger
    tagline = "The same questions, every day"
    recurs = True
    cadences = ("daily", "weekly")
    bound_to_day = True
    follows_names = True
    facts: ClassVar[Mapping[str, type[Struct]]] = {
        "ledger_states": QuestionState,
        "ledger_version_log": Version,
        "ledger_discoveries": Shift,
        "ledger_unusual_log": UnusualDay,
        "ledger_turn_log": TurnedQuestion,
        "ledger_drift_rates": DriftRate,
        "ledger_usual_answers": UsualAnswer,
    }

    def check_history(self, study: Ledger, history: History[Ledger]) -> None:
        first = next((run for run in history.runs if not run.source), None)
        if first and (fixed := history.study_at(first).prompt) != study.prompt:
            raise BadSetting(
                f"the prompt has changed since {first.day}, and answers to two prompts cannot be compared. "
                f"Start a new study with the new prompt, or put back {fixed!r}.",
                "prompt",
            )

    def plan(self, study: Ledger, run: Run, history: History[Ledger]) -> Iterable[Ask]:
        return planning.plan(study, run, history)

    def find(self, study: Ledger, reply: Call) -> FoundAnswer | None:
        return study.find_answer(reply.text, study.by_id[reply.item].text)

    def for_extractor(self, study: Ledger, reply: Call) -> ExtractorQuestion:
        return ExtractorQuestion(
            study.by_id[reply.item].text, ("YES", "NO"), partial(study.find_answer, how="last-word")
        )

    def measures(self, study: Ledger) -> list[Measure]:
        return [Measure("yes", "share of YES")]

    def measure(self, study: Ledger, reply: Call) -> dict[str, float]:
        return {"yes": reply.answer == "YES"}

    def rules(self, study: Ledger) -> object:
        # A question's text bears on its replies too, but it cannot change once it has any.
        return study.model_dump(mode="json", include={"parse", "words"})

    def summarise(self, study: Ledger, history: History[Ledger]) -> Iterator[Struct | Finding]:
        states = States(study, CodedHistory(history, history.runs))
        yield from (question_state(question, states) for question in study.questions)
        changes = states.changes
        if not changes.has_replies:
            yield from described(states.log.versions, history)
            return
        replies = changes.replies
        tests = version_tests(replies, states.log.versions)
        for version in described(states.log.versions, history):
            test = tests.get(version.position)
            yield replace(version, paired=len(test.before), p_value=test.p) if test else version
            if version.change in CHANGES:
                yield version_finding(study.name, version, history.first_name(version.model, version.route))
        shifts = find_shifts(changes, states.log.versions, list(tests.values()), study.false_discovery_rate)
        for shift in shifts:
            yield shift
            yield shift_finding(
                study.name, shift, study.by_id[shift.item].text if shift.item in study.by_id else shift.item
            )
        for day in unusual_days(changes, shifts):
            yield day
            yield unusual_finding(study.name, day)
        yield from turned_questions(study, changes)
        yield from steadiness_of(study, replies, shifts)
        yield from trend_of(study, changes, states.log.versions)

    def detectable(self, study: Ledger) -> Detectable:
        questions = sum(not question.retired for question in study.questions)
        return Detectable.among(questions, 1, "the share of YES at a change of version")

    def monthly_totals(self, calls: "DataFrame") -> Mapping[str, "DataFrame"]:
        return month_totals(calls)

    def recount(self, study: Ledger, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterable[Recount]:
        return recount_tables(calls, facts)


KIND = LedgerKind()
