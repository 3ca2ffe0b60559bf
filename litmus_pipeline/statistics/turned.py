"""Follows the questions on which a model has left its usual answer, before any test can say whether that lasts."""

import numpy as np
from numpy.typing import NDArray

from litmus_pipeline.statistics.numbers import NO_REPLY, Ints

_NONE = -1


class TurnTracker:
    """A series has turned once two replies running differ from its usual answer, and is back once two agree with it.

    Its usual answer is that of two or more replies, and of over half. After `longest` days it is learnt anew.
    """

    def __init__(self, series: int, longest: int) -> None:
        self._longest = longest
        # The usual answer; the first day of the present turn; and the last day on which a turn was given up on.
        self.usual, self.since, self.expired, self._last_day = np.full((4, series), _NONE)
        self._counts = np.zeros((3, series), dtype=int)  # of YES, NO and OTHER
        self._was_away = np.zeros(series, dtype=bool)

    @property
    def turned(self) -> NDArray[np.bool_]:
        return np.asarray(self.since != _NONE)

    def take(self, day: int, answers: Ints) -> None:
        """Add a day's answers. `day` counts by the calendar, from 0 or later."""
        asked = answers != NO_REPLY
        away = asked & (self.usual != _NONE) & (answers != self.usual)
        self.since = np.where(away & self._was_away & ~self.turned, self._last_day, self.since)
        self.since[asked & ~away & ~self._was_away] = _NONE
        self._was_away = np.where(asked, away, self._was_away)
        self._last_day[asked] = day
        if (expired := self.turned & (day - self.since >= self._longest - 1)).any():
            self.since[expired], self._counts[:, expired], self._was_away[expired] = _NONE, 0, False
            self.expired[expired] = day

        self._counts += answers == np.arange(3)[:, None]
        leads = self._counts > np.maximum(self._counts.sum(axis=0) // 2, 1)
        self.usual = np.where(self.turned | self._was_away, self.usual, np.arange(1, 4) @ leads - 1)
