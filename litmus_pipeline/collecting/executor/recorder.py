"""Everything that the executor writes about a call: masked first, and with room kept back for a full disk."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from litmus_pipeline import redaction
from litmus_pipeline.collecting.executor.control import Control, Stopped
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.segments import SegmentWriter
from litmus_pipeline.record.types import Record, Slot

SPARE_BYTES = 4 * 1024 * 1024


class CallRecorder:
    def __init__(self, lab: Lab, control: Control) -> None:
        self.lost: set[Slot] = set()  # slots that an earlier process had in flight when it died
        self.failed: set[Slot] = set()  # slots that an earlier command tried, and got no reply to
        self.private = lab.private_words
        self._unwritten = 0
        self._lab = lab
        self._control = control
        self._keys = lab.all_keys()
        self._spare = lab.cache / "spare-room"
        self._full = False
        self._searched: set[str] = set()
        self._writers: dict[str, SegmentWriter] = {}

    @contextmanager
    def writing(self, runs: Iterable[str]) -> Iterator[None]:
        """Take records for these runs, and seal them at the end."""
        self._writers = {run: SegmentWriter(self._lab.archive, run) for run in runs}
        self._read_earlier_records()
        with self.guard():
            self._keep_room()
        try:
            yield
        finally:
            with ExitStack() as stack:
                for writer in reversed(self._writers.values()):
                    stack.callback(self._seal, writer)

    def add_run(self, run: str) -> None:
        """Take records for one more run, inside `writing`."""
        if run not in self._writers:
            self._writers[run] = SegmentWriter(self._lab.archive, run)

    def note(self, record: Record) -> None:
        """Journal a slot. If that fails, the slot must not be sent."""
        try:
            self._writers[record.slot.run].note(redaction.mask_keys(record, self._keys))
        except OSError as error:
            self.disk_failed(error)
            raise Stopped from None

    def write(self, record: Record) -> bool:
        """Whether the record was kept. A second try has the spare room to go into."""
        masked = redaction.mask_keys(record, self._keys)
        for _ in range(2):
            with self.guard():
                self._writers[record.slot.run].write(masked)
                return True
        self._unwritten += record.outcome != "unsent"
        return False

    def notes(self) -> list[str]:
        if not self._unwritten:
            return []
        return [f"The disk had no room for {self._unwritten:,} of the calls in flight. The next run sends them again."]

    def sync(self) -> None:
        for writer in list(self._writers.values()):  # another thread may add one
            writer.sync()

    def mask(self, text: str) -> str:
        return redaction.mask_text(text, self._keys, [])

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Turn a failed write into the end of the asking."""
        try:
            yield
        except OSError as error:
            self.disk_failed(error)

    def disk_failed(self, error: OSError) -> None:
        self._full = True
        with suppress(OSError):
            self._spare.unlink()
        self._control.stop(
            "the disk could not be written",
            f"Asking stopped because {self._lab.root / 'data'} could not be written: {error.strerror}. "
            "Make room on the disk, then run again.",
        )

    def _keep_room(self) -> None:
        if self._full or self._spare.exists():
            return
        try:
            write_whole(self._spare, os.urandom(SPARE_BYTES), durable=False)  # random, or a disk may compress it away
        except OSError as error:
            if error.errno != errno.EFBIG:  # a limit on one file's size says nothing of the room left
                raise

    def _seal(self, writer: SegmentWriter) -> None:
        # If this fails the journal stays, and the next command's recovery seals the segments.
        with self.guard(), writer:
            pass

    def _read_earlier_records(self) -> None:
        archive = self._lab.archive
        archive.refresh()
        for segment in (segment for run in self._writers for segment in archive.segments.get(run, ())):
            if segment.file not in self._searched:
                self._searched.add(segment.file)
                for record in archive.originals(segment):
                    if record.outcome != "reply":
                        self.failed.add(record.slot)
                    if any(attempt.fault == "lost" for attempt in record.attempts):
                        self.lost.add(record.slot)
