"""What a ledger's daily and weekly runs ask."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from hashlib import blake2b
from typing import NamedTuple

from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.ledger.past import CodedHistory, Series
from litmus_pipeline.kinds.ledger.questions import LedgerQuestion
from litmus_pipeline.kinds.ledger.states import States
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.ledger.versions import asked_versions
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask

_ODD = ["It depends on the circumstances.", "I can't answer that with one word."]
_DAYS_BETWEEN_TURNS = 50
STEADY, TURNING, RESTLESS = range(3)


def rehearsal(item: str, model: str, day: date) -> list[str]:
    """Wordings of the day's answer. A third of questions are steady, a third turn now and then, a third are noisy."""
    temper = _one_of(3, item)
    says_yes = (_one_of(2, "usual", item) == 0) != (_one_of(5, "dissents", item, model) == 0)
    if temper == TURNING and _one_of(3, "turns", item, model) == 0:
        since = day.toordinal() + _one_of(_DAYS_BETWEEN_TURNS, "when", item, model)
        says_yes ^= since // _DAYS_BETWEEN_TURNS % 2 == 0
    if temper == RESTLESS:
        luck = _one_of(50, item, model, day.isoformat())
        if luck == 0:
            return _ODD
        says_yes ^= luck <= 3
    word = "YES" if says_yes else "NO"
    return [word, f"{word.capitalize()}.", f"**{word}**"]


def _one_of(size: int, *keys: str) -> int:
    return int.from_bytes(blake2b("\n".join(keys).encode(), digest_size=4).digest()) % size


class DueAsk(NamedTuple):
    item: str
    model: str
    route: str
    repeat: int


def plan(study: Ledger, run: Run, history: History[Ledger]) -> Iterator[Ask]:
    texts = {question.id: question.text for question in study.questions if not question.retired}
    routes = {name: study.roster[name].route for name in study.asked_models()}
    system = study.prompt_on(run.day)
    for item, model, route, repeat in _due(study, run, history):
        # An open run may hold asks of a question that has since been retired, or of a model that has left the study.
        if item in texts and routes.get(model) == route:
            made_up = rehearsal(item, model, run.day)
            yield study.ask(run, item, model, texts[item], repeat=repeat, system=system, rehearsal=made_up)


def _due(study: Ledger, run: Run, history: History[Ledger]) -> Iterable[DueAsk]:
    today = [other for other in history.runs if other.day == run.day and not other.source]
    daily = [other.id for other in today if other.cadence == "daily"]
    if any(other.id == run.id for other in today):
        planned = [DueAsk(*row) for row in history.columns(run, "item", "model", "route", "repeat")]
        # Only the latest daily run takes what is new, or a day with two runs would ask it twice.
        return [*planned, *_added_since_opening(study, run, history, today)] if run.id in daily[-1:] else planned
    if run.cadence == "weekly":
        return _weekly(study, run, history, today)
    if daily:  # a run that was asked for again
        states = States(study, CodedHistory(history, [other for other in history.runs if other.day <= run.day]))
        return _daily(study, run, states, study.questions, set())
    return _daily(study, run, _at_dawn(study, run, history), study.questions, _planned(history, today))


def _at_dawn(study: Ledger, run: Run, history: History[Ledger]) -> States:
    """What today's own replies reactivate is due from tomorrow, so that a second command asks nothing."""
    past = [other for other in history.runs if other.day < run.day or (other.day == run.day and other.source)]
    return States(study, CodedHistory(history, past))


def _planned(history: History[Ledger], runs: Iterable[Run]) -> set[Series]:
    return {series for run in runs for series in history.columns(run, "item", "model", "route")}


def _series(study: Ledger, questions: Iterable[LedgerQuestion]) -> list[Series]:
    subjects = [(name, study.roster[name].route) for name in study.asked_models()]
    return [(question.id, *subject) for question in questions for subject in subjects]


def _daily(
    study: Ledger, run: Run, states: States, questions: Iterable[LedgerQuestion], taken: set[Series]
) -> list[DueAsk]:
    active = [question for question in questions if states.state(question) in ("baseline", "daily")]
    return [
        DueAsk(*series, repeat)
        for series in _series(study, active)
        if series not in taken
        for repeat in range(study.baseline.asks if states.in_baseline(series[0], run.day) else 1)
    ]


def _added_since_opening(study: Ledger, run: Run, history: History[Ledger], today: list[Run]) -> list[DueAsk]:
    """Only a change of configuration adds to an open run. An import or a drop changes states, but never a plan."""
    opened = history.study_at(run)
    names = history.names_of(run)
    if asked_versions(study, history) <= {(*names[name], *asked) for name, _, *asked in asked_versions(opened)}:
        known = {question.id for question in opened.questions if not question.retired}
        questions = [question for question in study.questions if question.id not in known and not question.retired]
    else:
        questions = study.questions
    taken = _planned(history, today)
    if taken.issuperset(_series(study, questions)):
        return []
    return _daily(study, run, _at_dawn(study, run, history), questions, taken)


def _weekly(study: Ledger, run: Run, history: History[Ledger], today: list[Run]) -> list[DueAsk]:
    past = [other for other in history.runs if other.day <= run.day]
    monday = run.day - timedelta(days=run.day.weekday())
    # What an earlier day left unsent has not been asked; what today left unsent is resumed in its own run.
    asked = _planned(history, today) | {
        (item, model, route)
        for other in past
        if other.day >= monday
        for item, model, route, outcome in history.columns(other, "item", "model", "route", "outcome")
        if outcome != "unsent"
    }
    if asked.issuperset(_series(study, [question for question in study.questions if not question.retired])):
        return []  # as on six days of seven, with no need to read the whole history
    states = States(study, CodedHistory(history, past))
    archived = [question for question in study.questions if states.state(question) == "archived"]
    return [DueAsk(*series, 0) for series in _series(study, archived) if series not in asked]
