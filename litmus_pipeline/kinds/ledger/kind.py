"""The ledger kind: what is asked, how it is read, and the facts that dbt counts."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.base import History, Recount
from litmus_pipeline.kinds.ledger import planning
from litmus_pipeline.kinds.ledger.facts import QuestionState, Shift, question_state, shift_finding, version_finding
from litmus_pipeline.kinds.ledger.past import Past
from litmus_pipeline.kinds.ledger.recount import recount_tables
from litmus_pipeline.kinds.ledger.shifts import find_shifts
from litmus_pipeline.kinds.ledger.states import States
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.ledger.versions import NEW_ID, NEW_SERVED, Version, described
from litmus_pipeline.kinds.short_answers import Posed, ShortAnswerKind
from litmus_pipeline.reading import Found
from litmus_pipeline.record.events import Finding, Run
from litmus_pipeline.record.types import Ask, Call

if TYPE_CHECKING:
    from pandas import DataFrame


class LedgerKind(ShortAnswerKind[Ledger]):
    study_type = Ledger
    recurs = True
    cadences = ("daily", "weekly")
    bound_to_day = True
    follows_names = True
    facts: ClassVar[Mapping[str, type[Struct]]] = {
        "ledger_states": QuestionState,
        "ledger_version_log": Version,
        "ledger_discoveries": Shift,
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

    def find(self, study: Ledger, reply: Call) -> Found | None:
        return study.find_answer(reply.text, study.by_id[reply.item].text)

    def posed(self, study: Ledger, reply: Call) -> Posed:
        return Posed(study.by_id[reply.item].text, ("YES", "NO"), partial(study.find_answer, how="last-word"))

    def rules(self, study: Ledger) -> object:
        # A question's text bears on its replies too, but it cannot change once it has any.
        return study.model_dump(mode="json", include={"parse", "words"})

    def summarise(self, study: Ledger, history: History[Ledger]) -> Iterator[Struct | Finding]:
        past = Past(history, history.runs)
        states = States(study, past)
        yield from (question_state(question, states) for question in study.questions)
        for version in described(states.log.versions, history):
            yield version
            if version.change in (NEW_ID, NEW_SERVED):
                yield version_finding(study.name, version, history.first_name(version.model, version.route))
        texts = {question.id: question.text for question in study.questions}
        for shift in find_shifts(past, study.false_discovery_rate):
            yield shift
            yield shift_finding(study.name, shift, texts.get(shift.item, shift.item))

    def recount(self, study: Ledger, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterable[Recount]:
        return recount_tables(calls[calls["role"] == "answer"])


KIND = LedgerKind()
