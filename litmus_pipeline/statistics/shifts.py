"""All of a ledger's tests for shifts, sharing one yearly chance of a false alarm."""

from collections.abc import Iterator, Sequence

import numpy as np

from litmus_pipeline.statistics.changes import ChangePoint
from litmus_pipeline.statistics.model_shifts import model_changes
from litmus_pipeline.statistics.numbers import NO_REPLY, Ints, rounded_p
from litmus_pipeline.statistics.question_shifts import question_changes

TESTS_VERSION = 2  # logged with each shift
YES, NO, OTHER = range(3)
_ON_QUESTIONS = 0.7  # of the chance of a false alarm. The rest goes to whole models.
_ON_OTHER = 0.1  # of each part: on OTHER against a clear answer. The rest goes to YES against NO.
_SAME_CHANGE = 7  # days within which both of those tests are taken to have found one change


def ledger_changes(grids: Sequence[Ints], days: Ints, rate: float) -> list[list[ChangePoint]]:
    """Each model's changes, withdrawn ones too. `rate` is the chance that an unchanged ledger shows any in a year.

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
        changes: list[ChangePoint] = []
        for said, part in _contrasts(grid[:, asked]):
            level = rate * part
            new = question_changes(said, days[asked], level * _ON_QUESTIONS / series[asked])
            new += model_changes(said, days[asked], level * (1 - _ON_QUESTIONS) / models[asked])
            standing = [change for change in changes if not change.withdrawn]
            changes += [
                change._replace(
                    day=int(asked[change.day]), raised=int(asked[change.raised]), p=rounded_p(change.p * rate)
                )
                for change in new
                if not any(
                    other.row == change.row and abs(days[other.day] - days[asked[change.day]]) <= _SAME_CHANGE
                    for other in standing
                )
            ]
        found.append(changes)
    return found


def _contrasts(grid: Ints) -> Iterator[tuple[Ints, float]]:
    yield np.where((grid == YES) | (grid == NO), grid == YES, NO_REPLY).astype(np.int8), 1 - _ON_OTHER
    yield np.where(grid != NO_REPLY, grid == OTHER, NO_REPLY).astype(np.int8), _ON_OTHER
