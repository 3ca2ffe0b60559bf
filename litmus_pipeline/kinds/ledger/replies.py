"""Every reply of a ledger in flat arrays, and each model's replies as a grid of questions and days."""

from collections.abc import Sequence

import numpy as np

from litmus_pipeline.kinds.coded import numbered
from litmus_pipeline.kinds.ledger.past import CodedHistory
from litmus_pipeline.statistics.numbers import NO_REPLY, Ints

LONGEST_GAP = 13  # days that archiving can skip. A longer gap is a question that was retired for a while.


class Replies:
    """Reply by reply, in the order of their series and then in the order asked."""

    def __init__(self, past: CodedHistory) -> None:
        self.past = past
        self.runs = [each.run for each in past.runs]
        self.days, self.day_of_run = np.unique([run.day.toordinal() for run in self.runs], return_inverse=True)
        self.subjects, self.subject_of = numbered(series[1:] for series in past.series)
        series = np.concatenate([run.series for run in past.runs])
        order = np.argsort(series.astype(np.min_scalar_type(len(past.series))), kind="stable")  # far quicker if short
        self.series = series[order]
        self.answers = np.concatenate([run.answers for run in past.runs])[order]
        self.sightings = np.concatenate([run.sighted for run in past.runs])[order]
        self.run = np.repeat(np.arange(len(past.runs), dtype=np.int32), [len(run.series) for run in past.runs])[order]
        self.day = self.day_of_run.astype(np.int32)[self.run]
        self.subject = self.subject_of[self.series]
        self._starts = np.searchsorted(self.series, np.arange(len(past.series) + 1))

    def of_series(self, series: int) -> Ints:
        return np.arange(self._starts[series], self._starts[series + 1])

    def series_of(self, subject: int) -> Ints:
        """The rows of its grid."""
        return np.flatnonzero(self.subject_of == subject)

    def grid(self, subject: int, which: Ints | None = None) -> Ints:
        """The day's first answer to each question, among all of the subject's replies or among `which`."""
        places = self.places(subject, which)
        return np.where(places == NO_REPLY, NO_REPLY, self.answers[places]).astype(np.int8)

    def places(self, subject: int, which: Ints | None = None) -> Ints:
        """As `grid`, with each reply's place in the arrays for its answer."""
        rows = self.series_of(subject)
        own = (np.flatnonzero(self.subject == subject) if which is None else which)[::-1]
        places = np.full((len(rows), len(self.days)), NO_REPLY, dtype=np.int32)
        places[np.searchsorted(rows, self.series[own]), self.day[own]] = own  # of a day's repeats, the last is assigned
        return places

    def skipped(self) -> Ints:
        """For each reply, the days since the one before on which its model was asked, but not this question."""
        planned = np.zeros((len(self.past.series), len(self.days)), dtype=bool)
        for day, run in zip(self.day_of_run, self.past.runs, strict=True):
            planned[run.planned, day] = True
        active = np.array([planned[self.series_of(subject)].any(axis=0) for subject in range(len(self.subjects))])
        left_out = np.cumsum(active[self.subject_of] & ~planned, axis=1, dtype=np.int32)[self.series, self.day]
        skipped: Ints = np.clip(np.diff(left_out, prepend=0), 0, LONGEST_GAP)
        return skipped

    def tally(self, which: Ints) -> Sequence[int]:
        """How many said YES, NO and OTHER."""
        counts: list[int] = np.bincount(self.answers[which], minlength=3).tolist()
        return counts
