"""A lab in one .tar.gz file, without its keys and without what can be rebuilt."""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

# The standard tarfile has no extraction filters before Python 3.11.4.
from backports import tarfile  # type: ignore[attr-defined]

from litmus_pipeline.common.files import sha256_of_file, sync_folder, write_whole
from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.lab.continuity import require_whole_record
from litmus_pipeline.lab.folder import Lab, pilots_archive, pilots_of
from litmus_pipeline.operations.later_withholdings import RepeatedWithholdings, repeat_withholdings
from litmus_pipeline.record import batches, segments
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, PictureStored, Planned, Sealed
from litmus_pipeline.studies.drafts import holds
from litmus_pipeline.studies.loading import open_settings

SUFFIX = ".tar.gz"
_ORIGIN = "comment"  # the header of the tar file that names the folder which was backed up
_REBUILT = {"site", ".site.new", ".site.old", "data/cache", "data/dagster", "data/redacted", "data/warehouse.duckdb"}


def back_up(lab: Lab, target: Path) -> int:
    """Refuses a lab whose record is damaged, so that a bad backup never replaces a good one. Returns the files."""
    if not target.name.endswith(SUFFIX):
        raise BadInput(f"a backup's name must end in {SUFFIX}.", Where(target))
    require_whole_record(lab)
    target.parent.mkdir(parents=True, exist_ok=True)
    with lab.locked(), tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        for archive in lab.archives:
            segments.recover(archive)
        if lost := damaged(lab.archives):
            fault = "has changed since it was logged" if lost[0].exists() else "is missing"
            raise CheckFailed(f"{Where(lost[0])}: this file {fault}. Restore it from an earlier backup.")
        files = [path for path in _files_to_back_up(lab.root, lab.root) if path.parent != Path(scratch)]
        aside = Path(scratch) / target.name
        aside.touch(mode=0o600)
        headers = {_ORIGIN: str(lab.root)}
        with tarfile.open(aside, "w:gz", compresslevel=6, dereference=True, pax_headers=headers) as backup:
            for path in files:
                backup.add(path, path.relative_to(lab.root))
        sync_folder(aside)
        aside.replace(target)
    sync_folder(target.parent)
    return len(files)


def restore(backup: Path, root: Path, site: str | None = None) -> RepeatedWithholdings:
    """Into a new or empty folder, which gets the whole lab or nothing.

    What was withheld after the backup is withheld again, as far as `site` or the lab's former places tell of it.
    """
    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root if root.is_dir() else root.parent, prefix=".restore-") as scratch:
        _unpack(backup, Path(scratch))
        with tarfile.open(backup) as contents:
            origin = contents.pax_headers.get(_ORIGIN)
        repeated = repeat_withholdings(open_settings(Path(scratch)), origin, site)
        for path in Path(scratch).rglob("*"):
            sync_folder(path)  # a file too: tarfile does not wait for the disk
        root.mkdir(exist_ok=True)
        for path in Path(scratch).iterdir():
            shutil.move(path, root / path.name)
    return repeated


class RestoreResult(NamedTuple):
    files: list[Path]  # that were put back
    parted: list[Path]  # the lab's logs that hold other entries than the backup's, from some line on


def mend(backup: Path, lab: Lab) -> RestoreResult:
    """Put back what the lab's record has lost or damaged: originals, pilots, drafts' holds, batches, a log's end.

    Later work is never touched. Where a log has parted from the backup's, only the files that it lists are mended.
    """
    with lab.locked(), tempfile.TemporaryDirectory(dir=lab.root / "data", prefix=".restore-") as scratch:
        saved = _unpack(backup, Path(scratch))
        _set_damaged_pilots_log_aside(lab, saved[1])
        mended = RestoreResult(_mend_holds(Path(scratch), saved[0], lab), [])
        for theirs, ours in zip(saved, lab.archives, strict=True):
            shared = min(len(theirs.log.heads), len(ours.log.heads))
            if theirs.log.heads[:shared] != ours.log.heads[:shared]:
                mended.parted.append(ours.log.path)
            is_behind = ours.log.path not in mended.parted and shared < len(theirs.log.heads)
            for name, digest in _logged_files(theirs if is_behind else ours):
                if not _is_intact(ours.root / name, digest) and _is_intact(theirs.root / name, digest):
                    mended.files.append(_put_back(theirs.root / name, ours.root / name))
            if is_behind:
                write_whole(ours.log.path, theirs.log.path.read_bytes())
                ours.refresh()
                mended.files.append(ours.log.path)
            if ours.log.path not in mended.parted:
                mended.files.extend(batches.copy_lost(theirs, ours))
    return mended


def damaged(archives: Iterable[Archive]) -> list[Path]:
    """The logged files that are missing or changed, and the files of batches that cannot be read."""
    found: list[Path] = []
    for archive in archives:
        logged = ((archive.root / name, digest) for name, digest in _logged_files(archive))
        found += [path for path, digest in logged if not _is_intact(path, digest)]
        found += batches.damaged_files(archive)
    return found


def _mend_holds(folder: Path, saved: Archive, lab: Lab) -> list[Path]:
    """A draft of the backup in `folder` is a draft again, unless the lab has run it since."""
    run_since = {run.study for run in lab.archive.runs.values() if saved.runs.get(run.id) != run}
    settled = run_since | holds(lab.root).keys()
    lost = (path for study, path in holds(folder).items() if study not in settled)
    return [_put_back(path, lab.root / path.relative_to(folder)) for path in lost]


def _set_damaged_pilots_log_aside(lab: Lab, saved: Archive) -> None:
    """It would stop every run, and nothing published rests on it. So the backup's takes its place."""
    try:
        pilots_archive(lab.root)
    except CheckFailed:
        log = pilots_of(lab.root) / saved.log.path.name
        log.replace(log.with_suffix(".damaged"))


def _put_back(saved: Path, path: Path) -> Path:
    if path.is_file():
        path.replace(path.with_suffix(".damaged"))
    write_whole(path, saved.read_bytes())
    return path


def _unpack(backup: Path, folder: Path) -> tuple[Archive, Archive]:
    """Extract the backup's ordinary files into `folder`. Returns its record and its pilots' record, both checked."""
    try:
        with gzip.open(backup) as stream, tarfile.open(fileobj=stream, mode="r|") as contents:
            contents.extractall(folder, (member for member in contents if member.isfile()), filter="data")
            stream.read()  # gzip's checksum is at the very end
    except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"this backup cannot be read ({error}). Use another one.", Where(backup)) from None
    if not (folder / "litmus.yaml").is_file():
        raise BadInput("this file holds no lab. Name one that `litmus backup` wrote.", Where(backup))
    try:
        archives = Archive.of_lab(folder), pilots_archive(folder)
    except CheckFailed:
        message = "the log in this backup is damaged, or from a newer Litmus. Use another backup, or upgrade."
        raise BadInput(message, Where(backup)) from None
    if lost := damaged(archives):
        raise BadInput(f"{lost[0].relative_to(folder)} is damaged in this backup. Use another one.", Where(backup))
    return archives


def _logged_files(archive: Archive) -> Iterator[tuple[str, str]]:
    events = (entry.what for entry in archive.log.entries)
    files = (event for event in events if isinstance(event, Configured | PictureStored | Planned | Sealed))
    return ((event.file, event.sha256) for event in files)


def _is_intact(path: Path, digest: str) -> bool:
    return path.is_file() and sha256_of_file(path) == digest


def _files_to_back_up(root: Path, folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        name = path.name
        if name.startswith(".env") or name == ".git" or name.endswith((SUFFIX, ".lock", ".alive", ".part")):
            continue
        if path.relative_to(root).as_posix() in _REBUILT or (path / "pyvenv.cfg").is_file():
            continue
        if path.is_dir():
            yield from _files_to_back_up(root, path)
        elif path.is_file():
            yield path
