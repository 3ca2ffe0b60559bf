"""A ledger's shifts, with the replies on each side: of one question, of a whole model, or at a change of version."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.host_mix import mix_changed
from litmus_pipeline.kinds.ledger.changes import LedgerChanges
from litmus_pipeline.kinds.ledger.facts import Shift
from litmus_pipeline.kinds.ledger.replies import Replies
from litmus_pipeline.kinds.ledger.versions import CHANGES, NEW_SERVED, Version
from litmus_pipeline.reading.yes_no import ANSWERS
from litmus_pipeline.statistics.changes import ChangePoint
from litmus_pipeline.statistics.numbers import Ints
from litmus_pipeline.statistics.versions import version_p, version_pairs

_SAME_CHANGE = 14  # days within which a whole model's shift is taken to be its change of version
_BOTH_WAYS = 0.25  # of the questions that changed: how many must have left the answer that gained most


DailyHosts = dict[tuple[str, str, date], Counter[str]]


class ShiftTest(NamedTuple):
    name: str  # question, model or version
    subject: int
    item: str  # empty for a whole model
    before: Ints  # places in `Replies`
    after: Ints
    p: float
    is_sudden: bool = False  # it began with an unusual day


def version_tests(replies: Replies, versions: Sequence[Version]) -> dict[int, ShiftTest]:
    """By position in the version log: the paired test of each change that has replies on both sides."""
    runs = {run.id: place for place, run in enumerate(replies.runs)}
    since: dict[int, int] = {}
    tests = {}
    for version in versions:
        subject, run = replies.subjects.index((version.model, version.route)), runs[version.run]
        if version.change in CHANGES:
            sighted = [
                (model_id, settings) == (version.model_id, version.settings)
                and (version.change != NEW_SERVED or served == version.served_model)
                for _, _, model_id, served, settings in replies.past.sightings
            ]
            own, is_new = replies.subject == subject, np.array(sighted)[replies.sightings]
            old = np.flatnonzero(own & ~is_new & (since[subject] <= replies.run) & (replies.run <= run))
            new = np.flatnonzero(own & is_new & (replies.run >= run))
            olds, news = replies.places(subject, old), replies.places(subject, new)
            rows, then, now = version_pairs(olds, news, replies.days, int(replies.day_of_run[run]))
            if len(rows):
                before, after = olds[rows, then], news[rows, now]
                p = version_p(replies.answers[before], replies.answers[after], replies.grid(subject, old))
                tests[version.position] = ShiftTest("version", subject, "", before, after, p)
        since[subject] = run
    return tests


def find_shifts(
    found: LedgerChanges, versions: Sequence[Version], at_versions: Sequence[ShiftTest], rate: float
) -> list[Shift]:
    """Those that stand today."""
    replies = found.replies
    tests = [test for test in at_versions if test.p <= rate]
    known = [(test.subject, replies.days[replies.day[test.after].min()]) for test in tests]
    for subject, changes in enumerate(found.standing):
        standing = [
            change
            for change in changes
            if change.lasting
            and not any(
                change.row is None and other == subject and abs(day - replies.days[change.day]) <= _SAME_CHANGE
                for other, day in known
            )
        ]
        tests += _with_replies(replies, subject, standing, {change.day for change in changes if not change.lasting})
    earlier: Counter[tuple[str, ...]] = Counter()
    hosts = _daily_hosts(replies) if tests else {}
    return [_shift(replies, test, versions, hosts, earlier) for test in tests]


def _daily_hosts(replies: Replies) -> DailyHosts:
    """The replies that each host served, by model, route and day."""
    rows, calls = replies.past.history.coded(replies.runs, "model", "route", "host", "outcome")
    hosts: DailyHosts = defaultdict(Counter)
    served = [(place, row) for place, row in enumerate(rows) if row[2] and row[3] == "reply"]
    for run, own in zip(replies.runs, calls, strict=True) if served else ():
        counts = np.bincount(own, minlength=len(rows)).tolist()
        for place, (model, route, host, _) in served:
            hosts[model, route, run.day][host] += counts[place]
    return hosts


def _with_replies(
    replies: Replies, subject: int, changes: Sequence[ChangePoint], unusual: set[int]
) -> Iterator[ShiftTest]:
    """Where a series shifted more than once, each shift's counts reach only as far as the shifts beside it."""
    by_row: dict[int | None, dict[int, float]] = defaultdict(dict)
    for change in changes:
        by_row[change.row][change.day] = change.p
    rows = replies.series_of(subject)
    for row, found in by_row.items():
        own = np.flatnonzero(replies.subject == subject) if row is None else replies.of_series(rows[row])
        cuts, days = [0, *sorted(found), len(replies.days)], replies.day[own]
        for start, cut, end in zip(cuts, cuts[1:], cuts[2:], strict=False):
            before, after = own[(start <= days) & (days < cut)], own[(cut <= days) & (days < end)]
            if row is not None:
                yield ShiftTest("question", subject, replies.past.series[rows[row]][0], before, after, found[cut])
            else:
                shared = np.intersect1d(replies.series[before], replies.series[after])
                before, after = (
                    _weekly(replies, side[np.isin(replies.series[side], shared)]) for side in (before, after)
                )
                yield ShiftTest("model", subject, "", before, after, found[cut], cut in unusual)


def _weekly(replies: Replies, which: Ints) -> Ints:
    """Each question's first reply of each week, so that restless ones do not outweigh the rest."""
    weeks = (replies.days[replies.day[which]] - 1) // 7
    firsts: Ints = which[(np.diff(weeks, prepend=-1) != 0) | (np.diff(replies.series[which], prepend=-1) != 0)]
    return firsts


def _commonest(replies: Replies, which: Ints) -> Ints:
    """Each question's commonest answer among these replies."""
    series, rows = np.unique(replies.series[which], return_inverse=True)
    counts = np.bincount(rows * len(ANSWERS) + replies.answers[which], minlength=len(series) * len(ANSWERS))
    commonest: Ints = counts.reshape(-1, len(ANSWERS)).argmax(axis=1)
    return commonest


def _shift(
    replies: Replies, test: ShiftTest, versions: Sequence[Version], hosts: DailyHosts, earlier: Counter[tuple[str, ...]]
) -> Shift:
    before, after = replies.tally(test.before), replies.tally(test.after)
    towards = ANSWERS[int(np.argmax(np.multiply(after, sum(before)) - np.multiply(before, sum(after))))]
    model, route = replies.subjects[test.subject]
    run = replies.runs[replies.run[test.after].min()]
    then, now = _commonest(replies, test.before), _commonest(replies, test.after)
    left = then[then != now]
    last_before = replies.runs[replies.run[test.before].max()].day
    week_before, week_after = (
        sum((hosts.get((model, route, day + timedelta(way * n)), Counter()) for n in range(7)), Counter[str]())
        for day, way in ((last_before, -1), (run.day, 1))
    )
    # A question's change point may move as days arrive, so its key holds the direction and not the date.
    identity = (test.item, *replies.past.history.first_name(model, route), towards if test.item else run.id)
    earlier[identity] += 1
    return Shift(
        key=f"shift-{fingerprint([*identity, earlier[identity]])[:16]}",
        test=test.name,
        item=test.item,
        model=model,
        route=route,
        run=run.id,
        towards=towards,
        before_from=replies.runs[replies.run[test.before].min()].day,
        before_to=last_before,
        day=run.day,
        after_to=replies.runs[replies.run[test.after].max()].day,
        yes_before=before[0],
        no_before=before[1],
        other_before=before[2],
        yes_after=after[0],
        no_after=after[1],
        other_after=after[2],
        p_value=test.p,
        questions=len(now),
        changed=len(left),
        both_ways=test.is_sudden and int((left == ANSWERS.index(towards)).sum()) > _BOTH_WAYS * len(left),
        version_changed=test.name == "version"
        or any(
            (each.model, each.route) == (model, route) and each.change in CHANGES and last_before <= each.day <= run.day
            for each in versions
        ),
        hosts_changed=mix_changed(week_before, week_after),
    )
