"""The rows of the checks on the originals and on their redacted copies. Files are counted without the readers."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
import pandas as pd
from msgspec import Struct

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.checks.evaluation import CheckedPart
from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import Where
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, PictureStored, Run, Sealed
from litmus_pipeline.record.types import RecordOutline

T = TypeVar("T")
# By file: its SHA-256 in the log and, for a file of records, the event that sealed it.
LoggedFiles = Mapping[str, tuple[str, Sealed | None]]


class _RecordOutcome(Struct, gc=False):
    outcome: str


class _PrivateFields(Struct, gc=False):
    address: str = ""
    private: tuple[str, ...] = ()


def originals(store: RunStore) -> Iterator[CheckedPart]:
    """One row for each configuration, picture, plan and file of records."""
    archive = store.archive
    yield _files(None, archive.root, {each.file: (each.sha256, None) for each in _outside_runs(archive)})
    for run in archive.runs.values():
        plans: LoggedFiles = {plan.file: (plan.sha256, None) for plan in archive.plans[run.id]}
        records = {sealed.file: (sealed.sha256, sealed) for sealed in archive.segments[run.id]}
        yield _files(run, archive.root, {**plans, **records})


def copies(store: RunStore) -> Iterator[CheckedPart]:
    """One row for each redacted copy."""
    archive = store.archive
    files = (each.file for each in _outside_runs(archive) if _is_copied(archive, each.file))
    yield _files(
        None, archive.copies, {file: (archive.redactions[file].sha256, None) for file in files}, are_copies=True
    )
    for run in archive.runs.values():
        logged = {sealed.file: (archive.redactions[sealed.file].sha256, sealed) for sealed in _copied(archive, run)}
        yield _files(run, archive.copies, logged, are_copies=True)


def original_records(store: RunStore) -> Iterator[CheckedPart]:
    """One row for each record. A dropped run is left out, since an original that can never pass cannot be edited."""
    archive = store.archive
    for run in counted_runs(store):
        segments = archive.segments[run.id]
        yield CheckedPart(run.id, [run.day], [each.sha256 for each in segments], partial(_originals, archive, segments))


def copied_records(store: RunStore) -> Iterator[CheckedPart]:
    """One row for each record of a copy. A dropped run's copies are published too."""
    archive = store.archive
    for run in archive.runs.values():
        segments = _copied(archive, run)
        digests = [archive.redactions[each.file].sha256 for each in segments]
        yield CheckedPart(run.id, [run.day], digests, partial(_copies, archive, segments))


def counted_runs(store: RunStore) -> list[Run]:
    return [run for run in store.archive.runs.values() if run.id not in store.archive.dropped]


def size_and_time(path: Path) -> tuple[int, int] | None:
    """While these are the same, a file that has passed is not read again."""
    try:
        stat = path.stat()
    except FileNotFoundError:
        return None
    return stat.st_size, stat.st_mtime_ns


def _outside_runs(archive: Archive) -> list[Configured | PictureStored]:
    return [*archive.log.events(Configured), *archive.log.events(PictureStored)]


def _is_copied(archive: Archive, file: str) -> bool:
    """A copy that is missing is no fault: it is made again before anything is published."""
    return file in archive.redactions and (archive.copies / file).is_file()


def _copied(archive: Archive, run: Run) -> list[Sealed]:
    return [sealed for sealed in archive.segments[run.id] if _is_copied(archive, sealed.file)]


def _files(run: Run | None, folder: Path, logged: LoggedFiles, *, are_copies: bool = False) -> CheckedPart:
    def read() -> pd.DataFrame:
        return pd.DataFrame(_file(folder / file, *own, are_copies) for file, own in logged.items())

    inputs = [(digest, size_and_time(folder / file)) for file, (digest, _) in logged.items()]
    return CheckedPart(run.id, [run.day], inputs, read) if run else CheckedPart("configurations", [], inputs, read)


def _file(path: Path, digest: str, sealed: Sealed | None, is_copy: bool) -> dict[str, object]:
    data = path.read_bytes() if path.is_file() else None
    found = "missing" if data is None else sha256(data)
    row = {
        "where": str(Where(path)),
        "sha256": found,
        "logged_sha256": digest,
        "records": data.count(b"\n") if data and sealed else 0,
        "logged_records": sealed.records if sealed else 0,
    }
    if is_copy:
        lines = msgspec.json.Decoder(_RecordOutcome).decode_lines(data) if data and sealed and found == digest else []
        row["finished"] = sum(line.outcome != "unsent" for line in lines)
        row["logged_finished"] = sealed.settled if sealed else 0
    return row


def _originals(archive: Archive, segments: Sequence[Sealed]) -> pd.DataFrame:
    rows = [
        (where, record.format, record.slot.run, sealed.run, record.outcome, len(record.attempts))
        for sealed in segments
        for where, record in _located(archive.root / sealed.file, archive.read_original(sealed, RecordOutline))
    ]
    return pd.DataFrame(rows, columns=["where", "format", "run", "filed_under", "outcome", "attempts"])


def _copies(archive: Archive, segments: Sequence[Sealed]) -> pd.DataFrame:
    """Of the private fields only the sizes, so that no message repeats them."""
    rows = [
        (where, len(record.private), len(record.address))
        for sealed in segments
        for where, record in _located(archive.copies / sealed.file, archive.read_copy(sealed, _PrivateFields))
    ]
    return pd.DataFrame(rows, columns=["where", "private_names", "address_length"])


def _located(path: Path, records: Iterable[T]) -> Iterator[tuple[str, T]]:
    file = str(Where(path))
    return ((f"{file}:{line}", record) for line, record in enumerate(records, start=1))
