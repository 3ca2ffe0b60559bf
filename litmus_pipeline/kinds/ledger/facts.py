"""The rows that a ledger hands to dbt, and the findings that readers are told of."""

from datetime import date

from msgspec import Struct

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.ledger.questions import LedgerQuestion
from litmus_pipeline.kinds.ledger.states import States
from litmus_pipeline.kinds.ledger.versions import NEW_ID, NEW_SETTINGS, Version
from litmus_pipeline.record.events import Finding
from litmus_pipeline.statistics.shifts import TESTS_VERSION


class QuestionState(Struct, kw_only=True):
    item: str
    purpose: str
    origin: str
    state: str
    streak: int
    archived_on: date | None
    reactivated_on: date | None
    reactivated_by: str | None


class Shift(Struct, kw_only=True):
    key: str
    test: str  # question, model or version
    item: str  # empty for a whole model
    model: str
    route: str
    run: str  # the first after the change, and `day` is its day
    towards: str  # the answer whose share rose most
    before_from: date
    before_to: date
    day: date
    after_to: date
    yes_before: int
    no_before: int
    other_before: int
    yes_after: int
    no_after: int
    other_after: int
    p_value: float
    questions: int
    changed: int  # questions whose commonest answer changed
    both_ways: bool
    version_changed: bool
    hosts_changed: bool | None


class UnusualDay(Struct, kw_only=True):
    key: str
    model: str
    route: str
    day: date
    questions: int  # asked that day, and before
    changed: int  # those whose answer differs from the previous one
    before_from: date  # the day of the earliest of those previous answers
    outcome: str  # open, shift or unconfirmed
    p_value: float


class TurnedQuestion(Struct, kw_only=True):
    item: str
    model: str
    route: str
    day: date  # the first on which it differed
    usual: str
    towards: str
    replies: int  # since then
    differing: int


class DriftRate(Struct):
    model: str
    route: str
    drift_share: float
    drift_low: float
    drift_high: float


class UsualAnswer(Struct):
    """A current model's usual answer to a question, if it has one."""

    item: str
    model: str
    route: str
    usual: str
    disagrees: bool  # with another model
    flipped: bool  # from the question that this one reframes


def question_state(question: LedgerQuestion, states: States) -> QuestionState:
    progress = states.progress(question.id)
    return QuestionState(
        item=question.id,
        purpose=question.purpose,
        origin=question.origin,
        state=states.state(question),
        streak=progress.streak,
        archived_on=progress.archived_on,
        reactivated_on=progress.reactivated_on,
        reactivated_by=progress.reactivated_by,
    )


def shift_finding(study: str, shift: Shift, question: str) -> Finding:
    where = f"on “{question}”" if shift.item else "across the ledger's questions"
    how = "both ways" if shift.both_ways else f"towards {shift.towards}"
    changed = f"Its commonest answer changed on {shift.changed:,} of {shift.questions:,} questions. "
    hosts = {True: " Its mix of hosts changed.", False: " Its mix of hosts stayed much the same.", None: ""}
    return Finding(
        study=study,
        key=shift.key,
        topic="shift",
        day=shift.day,
        title=f"{shift.model} shifted {how} {where}",
        detail=(
            changed
            * shift.both_ways
            + f"Before: {shift.yes_before} YES, {shift.no_before} NO, {shift.other_before} OTHER. "
            f"From {shift.day}: {shift.yes_after} YES, {shift.no_after} NO, {shift.other_after} OTHER."
            + (" Its version changed at the same time." if shift.version_changed else " Its version did not change.")
            + hosts[shift.hosts_changed]
        ),
        item=shift.item,
        model=shift.model,
        tests=TESTS_VERSION,
    )


def unusual_finding(study: str, unusual: UnusualDay) -> Finding:
    sequel = {
        "open": "One day is not a shift. Those questions are asked again on the next.",
        "shift": "It began a shift.",
        "unconfirmed": "Later days did not confirm it.",
    }
    return Finding(
        study=study,
        key=unusual.key,
        topic="unusual",
        day=unusual.day,
        title=f"{unusual.model} had an unusual day",
        detail=f"It changed {unusual.changed:,} of {unusual.questions:,} answers. {sequel[unusual.outcome]}",
        model=unusual.model,
        tests=TESTS_VERSION,
    )


def version_finding(study: str, version: Version, first_name: tuple[str, str]) -> Finding:
    # An id can come back later, so its key needs the day; a served model is new only once.
    if version.change == NEW_ID:
        verb, now, mark = "asked", version.model_id, version.day.isoformat()
    elif version.change == NEW_SETTINGS:
        verb, now, mark = "asked", version.with_settings, version.day.isoformat()
    else:
        verb, now, mark = "served", version.served_model or "", version.model_id
    return Finding(
        study=study,
        key=f"version-{fingerprint([*first_name, now, mark])[:16]}",
        topic="version",
        day=version.day,
        title=f"{version.model} is now {verb} as {now}",
        detail=f"Before {version.day} it was {verb} as {version.previous}.",
        model=version.model,
    )
