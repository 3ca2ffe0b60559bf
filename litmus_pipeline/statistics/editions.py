"""Shifts and unusual editions in a recurring study, found by the same tests as a ledger's."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.changes import YEAR, AskingSchedule, ChangePoint
from litmus_pipeline.statistics.numbers import LEVEL, NO_REPLY, Floats
from litmus_pipeline.statistics.shifts import Contrast, find_changes
from litmus_pipeline.statistics.sudden_shifts import sudden_changes

_TURNED = 1 / 3  # of the range: how far from its median a question's value has turned
_SAME_CHANGE = 3  # editions
_STRAYING = 0.1  # of the replies, in the study that `detectable_change` supposes


class EditionSeries(NamedTuple):
    """One model's values of one measure."""

    values: Floats  # each question's mean in each edition, oldest first, or NaN
    breaks: Sequence[int] = ()  # the first editions under a new judge or rubric. Nothing is compared across one.
    span: float = 1  # of the measure's range; infinite for an unbounded number
    is_category: bool = False  # values are codes of answers, which are only the same or different
    repeats: int = 1  # replies behind each value


class EditionChange(NamedTuple):
    """Editions are columns of the values. Those before it are `start` up to `column`, and the rest up to `end`."""

    column: int
    start: int
    end: int
    row: int | None  # a question, or None for the model as a whole
    p: float
    lasting: bool  # a shift, and not an unusual edition. A shift's first edition may be listed as both.


def edition_changes(
    series: Sequence[EditionSeries], editions_a_year: int, rate: float = LEVEL, *, withdrawn_too: bool = False
) -> list[list[EditionChange]]:
    """For each of a study's series, the changes that stand. `rate` is the study's yearly chance of a false shift."""
    questions = 2 * sum(len(each.values) for each in series)  # counted twice: each is tested against its own median
    found: list[list[EditionChange]] = []
    for each in series:
        found.append([])
        size = each.values.shape[1]
        for start, end in pairwise(sorted({0, *each.breaks, size})):
            columns = start + np.flatnonzero(~np.isnan(each.values[:, start:end]).all(axis=0))
            if len(columns) > 1:
                days, ones = columns * YEAR // editions_a_year, np.ones(len(columns))
                contrast = _contrast(each._replace(values=each.values[:, columns]))
                asking = AskingSchedule(
                    editions_a_year, stray=_stray(contrast.values, 1 if each.is_category else each.repeats)
                )
                changes = find_changes([contrast], days, asking, rate, questions * ones, len(series) * ones)
                standing = [
                    one._replace(day=int(columns[one.day])) for one in changes if withdrawn_too or not one.withdrawn
                ]
                found[-1] += _with_sides(standing, start, end)
    return found


def _contrast(series: EditionSeries) -> Contrast:
    """Values as distances from their question's median, on a range of 1."""
    values, asked = series.values, ~np.isnan(series.values)
    median = np.take_along_axis(np.sort(values), (asked.sum(axis=1, keepdims=True) - 1) // 2, axis=1)
    distance = values - median
    if series.is_category:
        distance = np.sign(np.abs(distance))
    elif np.isinf(series.span):  # half of the median counts for half of the range, and no outlier for more than all
        distance /= np.abs(distance) + np.abs(median) / 2 + 1e-12
    else:
        distance /= series.span or 1
    return Contrast(distance, np.where(asked, np.abs(distance) > _TURNED, NO_REPLY).astype(np.int8))


def _stray(distances: Floats, repeats: int) -> float:
    """An odd reply crosses the whole range of a share, and is taken to cross half of a finer measure's."""
    steps = np.nan_to_num(distances * repeats)
    return (1 if np.allclose(steps, steps.round(), atol=1e-3) else 1 / 2) / repeats


def _with_sides(changes: Sequence[ChangePoint], start: int, end: int) -> Iterator[EditionChange]:
    """Each change's editions reach only as far as the shifts beside it.

    A question that turned with its whole model is no shift of its own.
    """
    whole = [change.day for change in changes if change.lasting and change.row is None]
    changes = [one for one in changes if one.row is None or all(abs(one.day - day) > _SAME_CHANGE for day in whole)]
    for change in sorted(changes, key=lambda change: (change.day, change.lasting)):
        cuts = [other.day for other in changes if other.lasting and other.row == change.row]
        first = max([start, *(cut for cut in cuts if cut < change.day)])
        last = min([end, *(cut for cut in cuts if cut > change.day)]) if change.lasting else change.day + 1
        yield EditionChange(change.day, first, last, change.row, change.p, change.lasting)


def detectable_change(
    questions: int, repeats: int, series: int, editions_a_year: int, rate: float = LEVEL
) -> tuple[float, int, int] | None:
    """The least share of questions whose turn is a shift, the editions needed before it, and those needed after.

    The test itself is run on a study in which one reply in ten strays from its question's usual answer. That leaves a
    margin for chance: where one in twenty does, a change of this size is found at least four times in five.
    """

    def is_found(turned: int, before: int) -> bool:
        scattered = np.arange(questions * repeats * (before + 2)) ** 2 * np.sqrt(2) % 1  # Weyl's sequence
        values = (scattered < _STRAYING).reshape(questions, repeats, -1).mean(axis=1)
        values[:turned, before:] = 1 - values[:turned, before:]
        values[::2] = 1 - values[::2]
        changes, _ = sudden_changes(
            values, np.full(before + 2, rate / series / editions_a_year), AskingSchedule(stray=1 / repeats)
        )
        return any(change.lasting for change in changes)

    for before in (4, 8, 16):
        turned = bisect_left(range(questions + 1), True, key=lambda turned: is_found(turned, before))
        if turned <= questions:
            return turned / questions, before, 2
    return None
