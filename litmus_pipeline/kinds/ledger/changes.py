"""What the tests find in a ledger's replies. Each part is worked out when first needed, as a plan may need none."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property

import numpy as np

from litmus_pipeline.kinds.ledger.past import CodedHistory
from litmus_pipeline.kinds.ledger.replies import Replies
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.statistics.changes import ChangePoint
from litmus_pipeline.statistics.numbers import NO_REPLY, Ints
from litmus_pipeline.statistics.shifts import ledger_changes
from litmus_pipeline.statistics.turned import TurnTracker


class LedgerChanges:
    def __init__(self, study: Ledger, past: CodedHistory) -> None:
        self._study, self._past = study, past
        self.has_replies = any(len(run.series) for run in past.runs)

    @cached_property
    def replies(self) -> Replies:
        return Replies(self._past)

    @cached_property
    def grids(self) -> list[Ints]:
        return [self.replies.grid(subject) for subject in range(len(self.replies.subjects))]

    @cached_property
    def standing(self) -> list[list[ChangePoint]]:
        """Each subject's shifts and unusual days, without those withdrawn."""
        found = ledger_changes(self.grids, self.replies.days, self._study.false_discovery_rate)
        return [[change for change in changes if not change.withdrawn] for changes in found]

    @cached_property
    def turns(self) -> TurnTracker:
        """For each series of a current model, since its latest shift."""
        replies = self.replies
        answers = np.full((len(replies.days), len(self._past.series)), NO_REPLY, dtype=np.int8)
        for subject, grid in enumerate(self.grids):
            if replies.subjects[subject] in self._study.current:
                answers[:, replies.series_of(subject)] = grid.T
        for series, change in self._question_shifts():
            answers[: change.day, series] = NO_REPLY
        tracker = TurnTracker(len(self._past.series), self._study.turned_days)
        for day, said in zip(replies.days.tolist(), answers, strict=True):
            tracker.take(day, said)
        return tracker

    @cached_property
    def turned_items(self) -> set[str]:
        """The questions on which a model has turned, and no test has confirmed it yet."""
        return {self._past.series[series][0] for series in np.flatnonzero(self.turns.turned)}

    @cached_property
    def turns_ended(self) -> dict[str, date]:
        """For each question that has had one, the last day on which a turn became a shift or was given up on."""
        ends = [(int(self.replies.days[change.raised]), series) for series, change in self._question_shifts()]
        ends += [(day, series) for series, day in enumerate(self.turns.expired.tolist()) if day > 0]
        return {self._past.series[series][0]: date.fromordinal(day) for day, series in sorted(ends)}

    def _question_shifts(self) -> Iterator[tuple[int, ChangePoint]]:
        for subject, changes in enumerate(self.standing):
            rows = self.replies.series_of(subject)
            yield from ((int(rows[change.row]), change) for change in changes if change.row is not None)
