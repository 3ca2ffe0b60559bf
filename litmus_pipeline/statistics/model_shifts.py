"""Finds lasting changes in a model's answers to all of its questions together.

Each day, the last few days are compared with all days before, question by question, in a t-test. Its variance has two
parts: how much the questions' own moves differ, which takes in their spells, and the wobble that a day's answers
share. The yearly chance of a false alarm is divided among all the days and windows tested.

A day on which a question was not asked takes the question's next reply. Its last reply would not do: a question is
archived because of its last replies, and so they lean towards its usual answer.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.changes import ChangePoint, likeliest_cut
from litmus_pipeline.statistics.numbers import Floats, Ints, Numbers
from litmus_pipeline.statistics.spells import count_switches

FEWEST_QUESTIONS = 10
_WINDOWS = (3, 5, 7, 10, 14, 28, 70)
_FEWEST_DAYS_BEFORE = 5
# The wobbles that a series of daily means may have: the part of its variance, and how much of it a day carries over.
_WOBBLING, _CARRIED = np.array([(0, 0), *product((0.25, 0.5, 0.75, 0.9, 0.97), (0, 0.4, 0.6, 0.8, 0.9))]).T[..., None]
_PRIOR = np.where(_WOBBLING[:, 0], 1, 25)  # no wobble is as likely as any
_OVERLAP = 100  # tests, on neighbouring days and windows, that one slow swing passes together
_RARE_SWING = 5e-5  # a study that is seldom asked never has many editions to learn its wobble from
_REST_Z = 3  # standard errors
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
        cut = start + likeliest_cut(*(each.sum(axis=0) for each in grid.residuals(start, alarm.cut, alarm.end)))
        daily = grid.daily_moves(start, alarm.cut, last)[0][alarm.cut - start :]
        moves = (np.cumsum(daily) / np.arange(1, len(daily) + 1))[alarm.end - alarm.cut - 1 :]
        faded = np.flatnonzero(moves / moves[0] < 1 / 3)
        found.append(ChangePoint(None, cut, int(grid.known[alarm.end - 1]), alarm.p, withdrawn=bool(len(faded))))
        start, earliest = (start, alarm.end + int(faded[0])) if len(faded) else (max(cut, alarm.cut), alarm.end)
    return found


def _swing_p(before: Floats, after: Floats, sampling: float) -> float:
    """The chance that two stretches of daily means differ so much, over the wobbles that the first one allows.

    Each wobble is weighed by Whittle's likelihood, in which the series' cosine terms are independent, and by how
    well it explains what the series' variance has beyond that of `sampling`.
    """
    from scipy.fft import dct
    from scipy.special import softmax, stdtr

    def spectrum(days: int) -> Floats:
        cosines = np.cos(np.pi * np.arange(1, days) / days)
        variances: Floats = 1 - _WOBBLING + _WOBBLING * (1 - _CARRIED**2) / (1 - 2 * _CARRIED * cosines + _CARRIED**2)
        return variances

    freedom, expected = len(before) - 1, spectrum(len(before))
    scale = (dct(before, norm="ortho")[1:] ** 2 / expected).mean(axis=1) + 1e-12
    ratio = (before.var(ddof=1) + 1e-12) / (sampling + 1e-12) * (1 - _WOBBLING[:, 0])
    misfit = np.log(expected).sum(axis=1) + freedom * np.log(scale) + freedom / 2 * (ratio - 1 - np.log(ratio))
    weights = softmax(np.log(_PRIOR) - misfit / 2)
    step = np.repeat([-1 / len(before), 1 / len(after)], [len(before), len(after)])
    variance = scale * (spectrum(len(step)) @ dct(step, norm="ortho")[1:] ** 2)
    return float(2 * weights @ stdtr(freedom, -abs(after.mean() - before.mean()) / np.sqrt(variance)))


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
        """Whether the window moved by more than the slow swings of the days before it, and not through one day."""
        moves, errors = self.daily_moves(start, alarm.cut, alarm.end)
        before, after = np.split(moves, [alarm.cut - start])
        move, sampling = float(after.mean()), float(errors[: len(before)].mean())
        if np.median(after) * move <= move**2 / 2 or _swing_p(before, after, sampling) > min(
            level * _OVERLAP, _RARE_SWING
        ):
            return False
        # One weekly run fills seven days, so the replies really given must show the move without their best day.
        distances, asked = (each[:, alarm.cut - start :] for each in self.residuals(start, alarm.cut, alarm.end))
        rest = np.arange(asked.shape[1]) != np.argmax(distances.sum(axis=0) * move)
        total = np.sign(move) * distances[:, rest].sum()
        return bool(total > max(abs(move) / 2 * asked[:, rest].sum(), _REST_Z * np.linalg.norm(distances[:, rest])))

    def _usual(self, start: int, cut: int) -> tuple[Ints, Floats]:
        """The questions with replies from `start` up to `cut`, and their means there."""
        counts = self.counts[:, cut] - self.counts[:, start]
        rows = np.flatnonzero(counts)
        return rows, ((self.sums[rows, cut] - self.sums[rows, start]) / counts[rows])[:, None]

    def daily_moves(self, start: int, cut: int, end: int) -> tuple[Floats, Floats]:
        """For each day up to `end`, how far the questions stood from their means before `cut`, and its variance."""
        rows, usual = self._usual(start, cut)
        filled = self.filled[rows, start:end]
        distances, size = (self.values[rows, start:end] - usual) * filled, np.maximum(filled.sum(axis=0), 1)
        moves = distances.sum(axis=0) / size
        return moves, np.maximum(np.einsum("qd,qd->d", distances, distances) / size - moves**2, 0) / size

    def residuals(self, start: int, cut: int, end: int) -> tuple[Floats, Numbers]:
        """The same for each reply that was really given, and which those are."""
        rows, usual = self._usual(start, cut)
        days = slice(start, int(self.known[end - 1]) + 1)
        return (self.said[rows, days] - usual) * self.asked[rows, days], self.asked[rows, days]
