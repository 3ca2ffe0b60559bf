"""Finds lasting changes in a model's answers to all of its questions together.

Each day, the last few days are compared with all days before, question by question, in a t-test. Its variance has two
parts: how much the questions' own moves differ, which takes in their spells, and the wobble that a day's answers
share. The yearly chance of a false alarm is divided among all the days and windows tested.

A day on which a question was not asked takes the question's next reply. Its last reply would not do: a question is
archived because of its last replies, and so they lean towards its usual answer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.changes import ChangePoint, likeliest_cut
from litmus_pipeline.statistics.numbers import Floats, Ints, Numbers, t_quantile
from litmus_pipeline.statistics.spells import count_switches

FEWEST_QUESTIONS = 10
_WINDOWS = (3, 5, 7, 10, 14, 28, 70)
_FEWEST_DAYS_BEFORE = 5
_PROBATION = 28  # days in which a change is withdrawn if two thirds of it fade


class _Alarm(NamedTuple):
    end: int  # the day after its window
    p: float
    cut: int  # the first day of its window


def model_changes(values: Floats, sides: Ints, days: Ints, levels: Floats, longest_wait: int) -> list[ChangePoint]:
    """The changes in one model's values, which lie in a range of 1 or are NaN, withdrawn ones too.

    Spells are measured in `sides`, the same grid as 0, 1 and `NO_REPLY`. `days` numbers the columns by the calendar,
    and `levels` is each day's chance of a false alarm. A change's `p` is a multiple of that level.
    """
    if len(values) < FEWEST_QUESTIONS or len(days) <= _FEWEST_DAYS_BEFORE:
        return []
    grid = _Grid(values, sides, days, longest_wait)
    found: list[ChangePoint] = []
    start = earliest = 0
    while alarm := next(grid.alarms(start, earliest, levels / len(_WINDOWS)), None):
        last = min(alarm.end + _PROBATION, int(np.searchsorted(grid.known, len(days))))
        cut = start + likeliest_cut(*grid.residuals(start, alarm.cut, alarm.end))
        daily = grid.daily_moves(start, alarm.cut, last)[alarm.cut - start :]
        moves = (np.cumsum(daily) / np.arange(1, len(daily) + 1))[alarm.end - alarm.cut - 1 :]
        faded = np.flatnonzero(moves / moves[0] < 1 / 3)
        found.append(ChangePoint(None, cut, int(grid.known[alarm.end - 1]), alarm.p, withdrawn=bool(len(faded))))
        start, earliest = (start, alarm.end + int(faded[0])) if len(faded) else (max(cut, alarm.cut), alarm.end)
    return found


def _running(values: Numbers) -> Floats:
    """Totals along the last axis, so that days `a` up to `b` sum to `[..., b] - [..., a]`."""
    return np.concatenate([np.zeros((*values.shape[:-1], 1)), np.cumsum(values, axis=-1, dtype=np.float64)], axis=-1)


class _Grid:
    def __init__(self, values: Floats, sides: Ints, days: Ints, longest_wait: int) -> None:
        self.asked = ~np.isnan(values)
        self.said = said = np.where(self.asked, values, 0)
        self.size = size = len(days)
        columns = np.arange(size)
        following = np.minimum.accumulate(np.where(self.asked, columns, size)[:, ::-1], axis=1)[:, ::-1]
        latest = np.maximum.accumulate(np.where(self.asked, columns, -1), axis=1)
        deadline = np.searchsorted(days, days + longest_wait)[latest]
        self.filled = (latest >= 0) & (following <= np.minimum(deadline, size - 1))
        source = np.where(self.filled, following, 0)
        self.values = np.where(self.filled, np.take_along_axis(said, source, axis=1), 0)
        self.sums, self.counts = _running(self.values), _running(self.filled)
        # The day on which every question has either replied for a column or been given up on.
        waits = np.where(latest >= 0, np.minimum(following, deadline), 0).max(axis=0)
        self.known = np.maximum.accumulate(np.maximum(waits, columns))

        # A weekly run's wobble enters every day that its replies fill.
        each = self.filled / np.maximum(self.filled.sum(axis=0), 1)
        reach = np.bincount(source.ravel(), each.ravel(), size)
        self.exposure = _running((reach[source] * each).sum(axis=0))
        self.steps = _running(self._daily_steps())
        strength = count_switches(sides).cautious_strength()
        self.lingering = (1 + strength) / (1 - strength) ** 2  # from a day's step to its effect on a long mean

    def _daily_steps(self) -> Floats:
        """For each day: a weight, its square, and the weighted half squares of the step and of its sampling error.

        A step is the mean move since the day before. A question that a drift has just brought back is left out.
        """
        steady = self.asked[:, 2:] & self.asked[:, 1:-1] & self.asked[:, :-2]
        moves = np.where(steady, self.said[:, 2:] - self.said[:, 1:-1], 0)
        size = np.maximum(steady.sum(axis=0), 2)
        step = moves.sum(axis=0) / size
        error = ((moves**2).sum(axis=0) / size - step**2) / (size - 1)
        weight = np.where(steady.sum(axis=0) >= 2, size, 0).astype(float)
        return np.pad([weight, weight**2, weight * step**2 / 2, weight * error / 2], ((0, 0), (2, 0)))

    def alarms(self, start: int, earliest: int, levels: Floats) -> Iterator[_Alarm]:
        """In order of time, each window from `earliest` on that differs from the days between `start` and itself."""
        alarms = [alarm for window in _WINDOWS for alarm in self._tests(start, earliest, window, levels)]
        return (alarm for alarm in sorted(alarms) if self._is_lasting(start, alarm, levels[alarm.end - 1]))

    def _tests(self, start: int, earliest: int, window: int, levels: Floats) -> Iterator[_Alarm]:
        from scipy.special import stdtr

        first, last = max(start + _FEWEST_DAYS_BEFORE, earliest), int(np.searchsorted(self.known, self.size))
        if first + window > last:
            return
        cuts, ends = slice(first, last - window + 1), slice(first + window, last + 1)
        cut = np.arange(cuts.start, cuts.stop)
        before = self.counts[:, cuts] - self.counts[:, [start]]
        paired = (before > 0) & (self.counts[:, ends] - self.counts[:, cuts] == window)
        each = paired / np.maximum(before, 1)
        moves = (self.sums[:, ends] - self.sums[:, cuts]) * paired / window
        moves -= (self.sums[:, cuts] - self.sums[:, [start]]) * each
        questions = np.maximum(paired.sum(axis=0), 2)
        move = moves.sum(axis=0) / questions
        # With one stray reply added, so that questions which all move alike are not taken to have no noise.
        spread = np.einsum("qd,qd->d", moves, moves) - questions * move**2 + 1 / window
        sampling = spread / (questions * (questions - 1))

        # The step into the window would be the change itself, and is left out of the wobble.
        totals = self.steps[:, ends] - self.steps[:, [start + 1]] - (self.steps[:, cut + 1] - self.steps[:, cuts])
        weight, squares, stepped, expected = np.maximum(totals, 1e-12)
        exposure = (self.exposure[ends] - self.exposure[cuts]) / window**2
        exposure += (self.exposure[cuts] - self.exposure[start]) / (cut - start) * each.sum(axis=0) / questions
        scale = exposure * self.lingering[cut - 1] / weight
        variance = sampling + scale * np.maximum(stepped - expected, 0)
        # Satterthwaite's degrees of freedom. Neighbouring steps share a day, so three are worth two.
        doubt = (scale * np.maximum(stepped, expected)) ** 2 / (2 / 3 * weight**2 / squares)
        freedom = variance**2 / (sampling**2 / (questions - 1) + doubt)
        p = 2 * stdtr(freedom, -np.abs(move) / np.sqrt(variance)) / levels[cut + window - 1]
        for place in np.flatnonzero((p <= 1) & (questions >= FEWEST_QUESTIONS)).tolist():
            yield _Alarm(first + place + window, float(p[place]), first + place)

    def _is_lasting(self, start: int, alarm: _Alarm, level: float) -> bool:
        """Whether most days of the window moved, and by more than the slow swings of the days before it."""
        before, after = np.split(self.daily_moves(start, alarm.cut, alarm.end), [alarm.cut - start])
        before = before - before.mean()
        carried = np.clip(before[1:] @ before[:-1] / (before @ before + 1e-12), 0, 0.9)
        variance = before.var(ddof=1) * (1 + carried) / (1 - carried) * (1 / len(before) + 1 / len(after))
        stands_out = abs(after.mean()) >= t_quantile(np.inf, 1 - level / 2) * np.sqrt(variance)
        return bool(stands_out and np.median(after) * after.mean() > after.mean() ** 2 / 2)

    def _usual(self, start: int, cut: int) -> tuple[Ints, Floats]:
        """The questions with replies from `start` up to `cut`, and their means there."""
        counts = self.counts[:, cut] - self.counts[:, start]
        rows = np.flatnonzero(counts)
        return rows, ((self.sums[rows, cut] - self.sums[rows, start]) / counts[rows])[:, None]

    def daily_moves(self, start: int, cut: int, end: int) -> Floats:
        """For each day up to `end`, how far the questions stood from their means before `cut`."""
        rows, usual = self._usual(start, cut)
        filled = self.filled[rows, start:end]
        moves: Floats = ((self.values[rows, start:end] - usual) * filled).sum(axis=0)
        moves /= np.maximum(filled.sum(axis=0), 1)
        return moves

    def residuals(self, start: int, cut: int, end: int) -> tuple[Floats, Ints]:
        """The same as sums and counts, of the replies that were really given on each day."""
        rows, usual = self._usual(start, cut)
        days = slice(start, int(self.known[end - 1]) + 1)
        return ((self.said[rows, days] - usual) * self.asked[rows, days]).sum(axis=0), self.asked[rows, days].sum(
            axis=0
        )
