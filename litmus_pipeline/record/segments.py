"""Writing records to segments, and sealing what a dead writer left.

A writer keeps a journal, `journals/RUN.WRITER.journal`, and fills `runs/RUN/WRITER-N.jsonl`. Each line of the journal
is the record that its slot gets if the writer dies now. Only files that a journal speaks for are ever adopted.
"""

import os
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import msgspec

from litmus_pipeline.common.files import sha256, sync_folder, write_whole
from litmus_pipeline.record.appending import AppendFile, abandoned
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Planned, Sealed
from litmus_pipeline.record.types import Outcome, Record, Slot

SEGMENT_BYTES = 16 * 1024 * 1024


class _Head(msgspec.Struct, gc=False):
    """As much of a record as sealing needs."""

    slot: Slot
    outcome: Outcome


_HEAD = msgspec.json.Decoder(_Head)


class SegmentWriter:
    """Takes at most one record for each slot of one run, and seals and logs its segments on exit."""

    def __init__(self, archive: Archive, run: str) -> None:
        self._archive = archive
        self._run = run
        self._name = uuid.uuid4().hex[:12]
        self._journal: AppendFile | None = None
        self._segments: list[AppendFile] = []
        self._rotate = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._journal is None:
            return
        try:
            _finish(self._archive, self._journal.path)
        finally:
            for file in (*self._segments, self._journal):
                file.close()

    def note(self, record: Record) -> None:
        """Journal the record that its slot gets if this process dies. A later note or record replaces it."""
        self._open_journal().append(line_of(record))

    def write(self, record: Record) -> None:
        """Append the record, so that killing the process cannot lose it. If this raises, it may be tried again."""
        if self._rotate:
            self._open_journal()
            path = _folder(self._archive, self._run) / f"{self._name}-{len(self._segments) + 1:04}.jsonl"
            self._segments.append(AppendFile(path))
        self._rotate = True  # stays so if the write fails: a new file may take what this one could not
        self._segments[-1].append(line_of(record))
        self._rotate = self._segments[-1].written >= SEGMENT_BYTES

    def sync(self) -> None:
        """Make everything so far survive a power cut. Safe to call while another thread writes."""
        if self._journal:
            for file in (self._journal, *self._segments):
                file.sync()

    def _open_journal(self) -> AppendFile:
        if self._journal is None:
            self._journal = AppendFile.held(self._archive.root / "journals" / f"{self._run}.{self._name}.journal")
        return self._journal


def store(archive: Archive, run: str, records: Iterable[Record]) -> list[Sealed]:
    """Write whole segments. They count once the returned events are appended, and are never adopted otherwise."""
    return [_stored(archive, run, lines, number)[0] for number, lines in enumerate(_batches(map(line_of, records)), 1)]


def store_with_plan(archive: Archive, run: str, lines: Iterable[bytes]) -> list[Planned | Sealed]:
    """As `store`, for the lines of one segment. A plan of just their slots is written too."""
    sealed, heads = _stored(archive, run, lines, 1)
    return [*archive.store_plan(run, [head.slot for head in heads]), sealed]


def _stored(archive: Archive, run: str, lines: Iterable[bytes], number: int) -> tuple[Sealed, list[_Head]]:
    data = b"".join(lines)
    path, heads = _folder(archive, run) / f"{sha256(data)[:12]}-{number:04}.jsonl", _HEAD.decode_lines(data)
    write_whole(path, data)
    return _sealed(run, path, data, heads), heads


def recover(archive: Archive) -> None:
    """Seal what dead writers left. It can be killed at any point, and run again."""
    for journal in _journals(archive):
        with abandoned(journal) as ours:
            if ours:
                _finish(archive, journal)


def unsealed(archive: Archive, run: str) -> Iterator[Record]:
    """The records that a run's writers, dead or alive, have written but not sealed."""
    logged = {segment.file for segment in archive.segments.get(run, ())}
    for journal in _journals(archive):
        if _run_of(journal) != run:
            continue
        for path in _segments_of(archive, journal):
            if _logged_name(run, path) not in logged:
                yield from (msgspec.json.decode(line, type=Record) for _, line in _whole_lines(path))


def pending(archive: Archive) -> Iterator[Record]:
    """Every record that sealing would add now: those written, and the notes of the calls in flight."""
    for journal in _journals(archive):
        run = _run_of(journal)
        logged = {segment.file for segment in archive.segments.get(run, ())}
        lines = {head.slot: line for head, line in _whole_lines(journal)}
        for path in _segments_of(archive, journal):
            is_sealed = _logged_name(run, path) in logged
            lines |= {head.slot: b"" if is_sealed else line for head, line in _whole_lines(path)}
        yield from (msgspec.json.decode(line, type=Record) for line in lines.values() if line)


def _finish(archive: Archive, journal: Path) -> None:
    """Seal a writer's segments, with a record for every slot in its journal. The caller holds the journal's lock."""
    run = _run_of(journal)
    events, recorded = [], set[Slot]()
    for path in _segments_of(archive, journal):
        data, heads = _trim(path)
        recorded.update(head.slot for head in heads)
        if heads:
            events.append(_sealed(run, path, data, heads))
    notes = {head.slot: line for head, line in _whole_lines(journal) if head.slot not in recorded}
    for lines in _batches(notes.values()):
        data = b"".join(lines)
        path = _folder(archive, run) / f"{_writer_of(journal)}-unsent-{sha256(data)[:8]}.jsonl"
        write_whole(path, data)
        events.append(_sealed(run, path, data, _HEAD.decode_lines(data)))
    if events:
        sync_folder(_folder(archive, run))
        sync_folder(_folder(archive, run).parent)
    archive.refresh()
    logged = {segment.file for segment in archive.segments.get(run, ())}
    archive.append(*(event for event in events if event.file not in logged))
    journal.unlink()


def _trim(path: Path) -> tuple[bytes, list[_Head]]:
    """Set a torn end aside and make the rest durable; a segment with nothing left is removed."""
    lines = list(_whole_lines(path))
    data = b"".join(line for _, line in lines)
    with path.open("r+b") as file:
        file.seek(len(data))
        if torn := file.read():
            write_whole(path.with_suffix(".torn"), torn)
            file.truncate(len(data))
        os.fsync(file.fileno())
    if not data:
        path.unlink()
    return data, [head for head, _ in lines]


def _whole_lines(path: Path) -> Iterator[tuple[_Head, bytes]]:
    """A file's lines, up to the first that a crash left incomplete."""
    with path.open("rb", buffering=1 << 20) as file:
        for line in file:
            try:
                head = _HEAD.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError):
                return
            if line.endswith(b"\n"):
                yield head, line


def _batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if size >= SEGMENT_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _sealed(run: str, path: Path, data: bytes, heads: list[_Head]) -> Sealed:
    settled = sum(head.outcome != "unsent" for head in heads)
    return Sealed(run=run, file=_logged_name(run, path), sha256=sha256(data), records=len(heads), settled=settled)


def line_of(record: Record) -> bytes:
    return msgspec.json.encode(record) + b"\n"


def _folder(archive: Archive, run: str) -> Path:
    return archive.root / "runs" / run


def _logged_name(run: str, path: Path) -> str:
    return f"runs/{run}/{path.name}"


def _journals(archive: Archive) -> list[Path]:
    return sorted(archive.root.glob("journals/*.journal"))


def _run_of(journal: Path) -> str:
    return journal.stem.rpartition(".")[0]


def _writer_of(journal: Path) -> str:
    return journal.stem.rpartition(".")[2]


def _segments_of(archive: Archive, journal: Path) -> list[Path]:
    return sorted(_folder(archive, _run_of(journal)).glob(f"{_writer_of(journal)}-*.jsonl"))
