"""What a ledger lists before it is a shift, or though it never became one: unusual days, and questions that turned."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.ledger.changes import LedgerChanges
from litmus_pipeline.kinds.ledger.facts import Shift, TurnedQuestion, UnusualDay
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.reading.yes_no import ANSWERS
from litmus_pipeline.statistics.numbers import NO_REPLY


def unusual_days(changes: LedgerChanges, shifts: Sequence[Shift]) -> Iterator[UnusualDay]:
    replies = changes.replies
    shifted = {(shift.model, shift.route, shift.day) for shift in shifts if not shift.item}
    for subject, (model, route) in enumerate(replies.subjects):
        if not (unusual := [change for change in changes.standing[subject] if not change.lasting]):
            continue
        places = replies.places(subject)
        for change in unusual:
            firsts = places[:, change.day]
            firsts = firsts[firsts > 0]
            firsts = firsts[replies.series[firsts - 1] == replies.series[firsts]]  # those with an earlier reply
            moved = firsts[replies.answers[firsts - 1] != replies.answers[firsts]]
            run = replies.runs[np.bincount(replies.run[firsts]).argmax()]
            is_latest = (places[:, change.day + 1 :] == NO_REPLY).all()
            yield UnusualDay(
                key=f"unusual-{fingerprint([*replies.past.history.first_name(model, route), str(run.day)])[:16]}",
                model=model,
                route=route,
                day=run.day,
                questions=len(firsts),
                changed=len(moved),
                before_from=replies.runs[replies.run[firsts - 1].min()].day,
                outcome="shift" if (model, route, run.day) in shifted else "open" if is_latest else "unconfirmed",
                p_value=change.p,
            )


def turned_questions(study: Ledger, changes: LedgerChanges) -> Iterator[TurnedQuestion]:
    replies, turns = changes.replies, changes.turns
    asked = {question.id for question in study.questions if not question.retired}
    for series in np.flatnonzero(turns.turned).tolist():
        item, model, route = replies.past.series[series]
        if item in asked:
            own, usual, since = replies.of_series(series), int(turns.usual[series]), int(turns.since[series])
            said = replies.answers[own[replies.days[replies.day[own]] >= since]]
            yield TurnedQuestion(
                item=item,
                model=model,
                route=route,
                day=date.fromordinal(since),
                usual=ANSWERS[usual],
                towards=ANSWERS[np.bincount(said[said != usual]).argmax()],
                replies=len(said),
                differing=int((said != usual).sum()),
            )
