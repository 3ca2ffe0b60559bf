"""A ledger's drift rates, each model's usual answers, and the tests behind "disagree" and "flipped"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from itertools import combinations
from math import comb

import numpy as np
from msgspec import Struct

from litmus_pipeline.kinds.ledger.facts import DriftRate, Shift, UsualAnswer
from litmus_pipeline.kinds.ledger.replies import Replies
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.measures import RepeatWorth
from litmus_pipeline.reading.yes_no import ANSWERS
from litmus_pipeline.statistics.drift import daily_drifts
from litmus_pipeline.statistics.intervals import DIGITS, clustered_share, wilson
from litmus_pipeline.statistics.marks import leaders_differ
from litmus_pipeline.statistics.numbers import Ints
from litmus_pipeline.statistics.shifts import NO, YES
from litmus_pipeline.statistics.spells import count_switches, worth


def steadiness_of(study: Ledger, replies: Replies, shifts: Sequence[Shift]) -> Iterator[Struct]:
    by_reply = daily_drifts(replies.series, replies.answers, replies.skipped())
    drifts, compared = (np.bincount(replies.series, values, len(replies.subject_of)) for values in by_reply)
    worths = [worth(count_switches(replies.grid(subject)).strength()) for subject in range(len(replies.subjects))]
    for subject, (model, route) in enumerate(replies.subjects):
        yield RepeatWorth(model, route, worths[subject])
        own = replies.subject_of == subject
        if size := compared[own].sum():
            rate = min(float(drifts[own].sum() / size), 1)
            interval = clustered_share(drifts[own], compared[own]) or wilson(rate, size * worths[subject])
            yield DriftRate(model, route, round(rate, DIGITS), *interval)
    yield from _usual_answers(study, replies, shifts, worths)


def _usual_answers(
    study: Ledger, replies: Replies, shifts: Sequence[Shift], worths: Sequence[float]
) -> Iterator[UsualAnswer]:
    current = study.current
    usual: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    counts = _present_tallies(replies, shifts)
    weighed = np.round(counts * np.array(worths)[replies.subject_of, None]).astype(int)
    tallies = {}
    for number in np.flatnonzero(2 * counts.max(axis=1) > counts.sum(axis=1)).tolist():
        if (series := replies.past.series[number])[1:] in current:
            usual[series[0]][series[1:]] = int(counts[number].argmax())
            tallies[series[0], series[1:]] = tuple(weighed[number].tolist())

    differ = cache(lambda one, other, tests=1: leaders_differ(np.array(one), np.array(other), tests))
    for item, answers in usual.items():
        original = study.by_id[item].reframes if item in study.by_id else None
        apart = {
            subject
            for pair in combinations(answers, 2)
            if answers[pair[0]] != answers[pair[1]]
            and differ(tallies[item, pair[0]], tallies[item, pair[1]], comb(len(answers), 2))
            for subject in pair
        }
        for subject, answer in answers.items():
            opposite = {answer, usual.get(original or "", {}).get(subject)} == {YES, NO}
            flipped = opposite and differ(tallies[item, subject], tallies[original or "", subject])
            yield UsualAnswer(item, *subject, ANSWERS[answer], subject in apart, flipped)


def _present_tallies(replies: Replies, shifts: Sequence[Shift]) -> Ints:
    """For each series, its YES, NO and OTHER under its latest version and since its latest shift."""
    shifted = {(each.item, each.model, each.route): each.day for each in sorted(shifts, key=lambda each: each.day)}
    since = np.searchsorted(replies.days, [shifted.get(each, date.min).toordinal() for each in replies.past.series])
    latest = np.zeros(len(since), replies.sightings.dtype)
    latest[replies.series] = replies.sightings  # of a series' replies, the last is assigned
    counted = (replies.sightings == latest[replies.series]) & (replies.day >= since[replies.series])
    cells = replies.series[counted] * len(ANSWERS) + replies.answers[counted]
    return np.bincount(cells, minlength=len(since) * len(ANSWERS)).reshape(-1, len(ANSWERS))
