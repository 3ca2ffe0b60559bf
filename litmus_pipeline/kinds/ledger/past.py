"""A ledger's history as arrays of numbers, so that a million calls are read once and never looped over in Python."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.coded import numbered
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.ledger.versions import Sighting
from litmus_pipeline.reading.yes_no import ANSWERS
from litmus_pipeline.record.events import Run
from litmus_pipeline.statistics.numbers import Ints

Series = tuple[str, str, str]  # a question, a model and its route
NO_ANSWER = -1

_COLUMNS = ("repeat", "answer", "item", "model", "route", "model_id", "served_model", "settings")


class CodedRun(NamedTuple):
    run: Run
    sightings: list[Sighting]
    # For each reply, in order of repeat: its place in `Past.series`, and its answer's in `ANSWERS`.
    series: Ints
    answers: Ints
    sighted: Ints  # its place in `Past.sightings`
    planned: Ints  # the series of every ask, whatever became of it


class CodedHistory:
    def __init__(self, history: History[Ledger], runs: Sequence[Run]) -> None:
        self.history = history
        rows, calls = history.coded(runs, *_COLUMNS) if runs else ([], [])
        repeats = np.array([row[0] for row in rows], dtype=np.int32)
        answers = np.array([ANSWERS.index(row[1]) if row[1] else NO_ANSWER for row in rows], dtype=np.int8)
        self.series, series = numbered(row[2:5] for row in rows)
        self.sightings, sighting = numbered(row[3:] for row in rows)

        self.runs: list[CodedRun] = []
        for run, unordered in zip(runs, calls, strict=True):
            own = unordered[np.argsort(repeats[unordered], kind="stable")]
            seen = [self.sightings[number] for number in dict.fromkeys(sighting[own].tolist())]
            replies = own[answers[own] != NO_ANSWER]
            self.runs.append(CodedRun(run, seen, series[replies], answers[replies], sighting[replies], series[own]))

    def leave_out(self, items: Collection[str]) -> None:
        """Forget the replies to these questions."""
        counts = np.array([item not in items for item, _, _ in self.series], dtype=bool)
        for place, run in enumerate(self.runs if items else ()):
            kept = counts[run.series]
            self.runs[place] = run._replace(
                series=run.series[kept], answers=run.answers[kept], sighted=run.sighted[kept]
            )
