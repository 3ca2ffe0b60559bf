"""Finds a ledger's shifts: changes in a question's or a model's answers that are statistically significant."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.ledger.facts import Shift
from litmus_pipeline.kinds.ledger.past import Past, Series
from litmus_pipeline.kinds.ledger.significance import Ints, change_points, discoveries, paired
from litmus_pipeline.reading.yes_no import ANSWERS
from litmus_pipeline.record.events import Run


class Replies(NamedTuple):
    """In the order asked: each reply's run, as a position in the history, and its answer's code."""

    runs: Ints
    answers: Ints

    def part(self, which: slice | Ints) -> "Replies":
        return Replies(self.runs[which], self.answers[which])


class Test(NamedTuple):
    item: str  # empty for a whole model
    model: str
    route: str
    before: Replies
    after: Replies
    p: float


def find_shifts(past: Past, rate: float) -> list[Shift]:
    runs = [each.run for each in past.runs]
    days = np.array([run.day.toordinal() for run in runs], dtype=np.int64)
    series = _series(past)
    tests = [*_question_tests(series, days, rate), *_model_tests(series)]
    standing = [test for test, stands in zip(tests, discoveries([t.p for t in tests], rate), strict=True) if stands]
    earlier: Counter[tuple[str, ...]] = Counter()
    return [
        _shift(test, past.history.first_name(test.model, test.route), runs, earlier)
        for test in _trim_to_neighbours(standing)
    ]


def _series(past: Past) -> dict[Series, Replies]:
    if not past.series:
        return {}
    series = np.concatenate([run.series for run in past.runs])
    runs = np.repeat(np.arange(len(past.runs)), [len(run.series) for run in past.runs])
    replies = Replies(runs, np.concatenate([run.answers for run in past.runs]))
    ends = np.cumsum(np.bincount(series, minlength=len(past.series)))
    places = dict(zip(past.series, np.split(np.argsort(series, kind="stable"), ends[:-1]), strict=True))
    return {key: replies.part(places[key]) for key in sorted(places) if len(places[key])}


def _question_tests(series: dict[Series, Replies], days: Ints, rate: float) -> Iterator[Test]:
    for key, replies in series.items():
        for start, at, end, p in change_points(replies.answers, days[replies.runs], rate):
            yield Test(*key, replies.part(slice(start, at)), replies.part(slice(at, end)), p)


def _model_tests(series: dict[Series, Replies]) -> Iterator[Test]:
    """For each model and run: every question's first reply in the run, against its last reply before the run."""
    steps: dict[tuple[str, str], list[Ints]] = defaultdict(list)
    for (_, model, route), (runs, answers) in series.items():
        last = np.flatnonzero(runs[1:] != runs[:-1])
        steps[model, route].append(np.stack([runs[last], answers[last], runs[last + 1], answers[last + 1]]))
    for (model, route), parts in sorted(steps.items()):
        pairs = np.concatenate(parts, axis=1)
        pairs = pairs[:, np.argsort(pairs[2], kind="stable")]
        for of_run in np.split(pairs, np.flatnonzero(np.diff(pairs[2])) + 1, axis=1):
            before, after = Replies(*of_run[:2]), Replies(*of_run[2:])
            if (p := paired(before.answers, after.answers)) is not None:
                yield Test("", model, route, before, after, p)


def _trim_to_neighbours(tests: list[Test]) -> Iterator[Test]:
    """Where a series shifted more than once, each shift's counts reach only as far as the shifts beside it."""
    for index, test in enumerate(tests):
        before, after = test.before, test.after
        if test.item and index > 0 and tests[index - 1][:3] == test[:3]:
            before = before.part(np.flatnonzero(before.runs >= tests[index - 1].after.runs[0]))
        if test.item and index + 1 < len(tests) and tests[index + 1][:3] == test[:3]:
            after = after.part(np.flatnonzero(after.runs < tests[index + 1].after.runs[0]))
        yield test._replace(before=before, after=after)


def _shift(test: Test, first_name: tuple[str, str], runs: Sequence[Run], earlier: Counter[tuple[str, ...]]) -> Shift:
    before, after = (np.bincount(side.answers, minlength=len(ANSWERS)) for side in (test.before, test.after))
    towards = ANSWERS[int(np.argmax(after * before.sum() - before * after.sum()))]
    run = runs[test.after.runs[0]]
    # A question's change point may move as days arrive, so its key holds the direction and not the date.
    identity = (test.item, *first_name, towards if test.item else run.id)
    earlier[identity] += 1
    first_before, last_before = _span(test.before, runs)
    return Shift(
        key=f"shift-{fingerprint([*identity, earlier[identity]])[:16]}",
        item=test.item,
        model=test.model,
        route=test.route,
        run=run.id,
        towards=towards,
        before_from=first_before,
        before_to=last_before,
        day=run.day,
        after_to=_span(test.after, runs)[1],
        yes_before=int(before[0]),
        no_before=int(before[1]),
        other_before=int(before[2]),
        yes_after=int(after[0]),
        no_after=int(after[1]),
        other_after=int(after[2]),
        p_value=test.p,
    )


def _span(replies: Replies, runs: Sequence[Run]) -> tuple[date, date]:
    return runs[replies.runs.min()].day, runs[replies.runs.max()].day
