"""What a run's sealed records say of the asks that a batch is about to send or settle."""

from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.batches import Batch
from litmus_pipeline.record.types import Slot

SECOND_TRY = "(the model was working, so this ask gets one more try)"
"""Ends the cause in an ask's unsent record, so that a later command knows that the failure counted."""


class EarlierRecords:
    def __init__(self, archive: Archive) -> None:
        self.lost: set[Slot] = set()  # a try may have been charged, and never came back
        self.failed: set[Slot] = set()  # a try failed while the model was shown to work
        self.replying: set[tuple[str, str]] = set()  # a run, and a model that has replied in it
        self._archive = archive
        self._filled: dict[str, set[Slot]] = {}  # by segment: the slots that it settles or has a batch's record for

    def read(self, run: str) -> None:
        self._archive.refresh()
        for segment in self._archive.segments[run]:
            if segment.file in self._filled:
                continue
            records = self._archive.originals(segment)
            self._filled[segment.file] = {r.slot for r in records if r.service == "batch" or r.outcome != "unsent"}
            for record in records:
                if record.outcome == "reply":
                    self.replying.add((run, record.slot.model))
                elif any(attempt.fault == "lost" for attempt in record.attempts):
                    self.lost.add(record.slot)
                elif record.cause.endswith(SECOND_TRY):
                    self.failed.add(record.slot)

    def recorded_since(self, batch: Batch) -> set[Slot]:
        """The run's slots that got a record after the batch was sent. Its own do if a kill kept it from closing."""
        self.read(batch.run)
        later = self._archive.segments[batch.run][batch.segments_before :]
        return {slot for segment in later for slot in self._filled[segment.file]}
