"""All the tests for shifts in a study, sharing one yearly chance of a false alarm."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.changes import AskingSchedule, ChangePoint
from litmus_pipeline.statistics.model_shifts import model_changes
from litmus_pipeline.statistics.numbers import NO_REPLY, Floats, Ints, rounded_p
from litmus_pipeline.statistics.question_shifts import question_changes
from litmus_pipeline.statistics.sudden_shifts import sudden_changes

TESTS_VERSION = 3  # logged with each shift
YES, NO, OTHER = range(3)
# Parts of the chance of a false alarm. The rest is left for unusual days, few of which a second day confirms.
_ON_QUESTIONS, _ON_MOVES = 0.7, 0.15
_ON_OTHER = 0.1  # of each part: on OTHER against a clear answer. The rest goes to YES against NO.
# Spells make a ledger's first few days look steadier than it is, so a sudden change in them must be plainer.
_FIRST_DAYS, _ON_FIRST_DAYS = 10, 0.05
_SAME_CHANGE = 7  # days within which both of those tests are taken to have found one change
_LONGEST_WAIT = 13  # days between two asks of an archived question: from a Monday to the next week's Sunday


class Contrast(NamedTuple):
    """One way of reading a model's answers as numbers, by question and day."""

    values: Floats  # in a range of 1, or NaN
    sides: Ints  # 0, 1 or `NO_REPLY`: what the test of single questions reads
    part: float = 1  # of the chance of a false alarm


def ledger_changes(grids: Sequence[Ints], days: Ints, rate: float) -> list[list[ChangePoint]]:
    """Each model's changes, withdrawn ones too. `rate` is the chance that an unchanged ledger shows a shift in a year.

    A grid holds YES, NO, OTHER or `NO_REPLY` for each question and each of `days`. What a day's build raises depends
    on no later day, so one pass gives what every daily build would have said.
    """
    firsts = [(grid != NO_REPLY).argmax(axis=1)[(grid != NO_REPLY).any(axis=1)] for grid in grids]
    series, models = np.zeros((2, len(days)))
    for own in filter(len, firsts):
        series += np.cumsum(np.bincount(own, minlength=len(days)))
        models[own.min() :] += 1
    found = []
    for grid in grids:
        asked = np.flatnonzero((grid != NO_REPLY).any(axis=0))
        contrasts, asking = list(_contrasts(grid[:, asked])), AskingSchedule(longest_wait=_LONGEST_WAIT)
        changes = find_changes(contrasts, days[asked], asking, rate, series[asked], models[asked])
        found.append(
            [change._replace(day=int(asked[change.day]), raised=int(asked[change.raised])) for change in changes]
        )
    return found


def _contrasts(grid: Ints) -> Iterator[Contrast]:
    for counted, answer, part in [
        ((grid == YES) | (grid == NO), YES, 1 - _ON_OTHER),
        (grid != NO_REPLY, OTHER, _ON_OTHER),
    ]:
        is_answer = grid == answer
        yield Contrast(
            np.where(counted, is_answer, np.nan), np.where(counted, is_answer, NO_REPLY).astype(np.int8), part
        )


def find_changes(
    contrasts: Sequence[Contrast], days: Ints, asking: AskingSchedule, rate: float, series: Floats, models: Floats
) -> list[ChangePoint]:
    """One model's unusual days and shifts, withdrawn ones too. A `p` is comparable with `rate`.

    `days` numbers the columns by the calendar. On each, `rate` is shared among the study's `series` (a model's answers
    to one question) and among its `models`. An unusual day that did not last is hidden from the slower tests, and a
    sudden shift starts the search for a model's slower moves afresh.
    """
    varied = [each for each in contrasts if each.values.size and _varies(each.values)]
    each_day = rate / models / asking.times_a_year
    if asking.longest_wait:  # a ledger, whose answers come in spells
        each_day = each_day * np.where(np.arange(len(days)) < _FIRST_DAYS, _ON_FIRST_DAYS, 1)
    sudden = [sudden_changes(values, each_day * part, asking) for values, _, part in varied]
    found = [changes for changes, _ in sudden]
    starts = {change.day for changes in found for change in changes if change.lasting and not change.withdrawn}
    is_odd = np.isin(np.arange(len(days)), [day for _, odd in sudden for day in odd if day not in starts])
    for values, sides, part in varied:
        found.append(question_changes(np.where(is_odd, NO_REPLY, sides), days, rate * part * _ON_QUESTIONS / series))
        levels = rate * part * _ON_MOVES / models / asking.times_a_year
        for start, end in pairwise([0, *sorted(starts), len(days)]):
            kept = start + np.flatnonzero(~is_odd[start:end])
            moves = model_changes(values[:, kept], sides[:, kept], days[kept], levels[kept], asking.longest_wait)
            found.append([move._replace(day=int(kept[move.day]), raised=int(kept[move.raised])) for move in moves])
    distinct: list[ChangePoint] = []
    for changes in found:
        standing = [change for change in distinct if not change.withdrawn]
        distinct += [change for change in changes if not any(_is_same(change, other, days) for other in standing)]
    return [change._replace(p=rounded_p(change.p * rate)) for change in distinct]


def _varies(values: Floats) -> bool:
    return bool(np.fmax.reduce(values, axis=None) > np.fmin.reduce(values, axis=None))


def _is_same(one: ChangePoint, other: ChangePoint, days: Ints) -> bool:
    near = abs(days[one.day] - days[other.day]) <= (_SAME_CHANGE if one.lasting else 0)
    return bool(near and (one.row, one.lasting) == (other.row, other.lasting))
