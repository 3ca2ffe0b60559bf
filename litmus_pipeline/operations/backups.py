"""A lab in one .tar.gz file, without its keys and without what can be rebuilt."""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

# The standard tarfile has no extraction filters before Python 3.11.4.
from backports import tarfile  # type: ignore[attr-defined]

from litmus_pipeline.common.files import sha256_of_file, sync_folder, write_whole
from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import batches, segments
from litmus_pipeline.record.archive import Archive, read_checked
from litmus_pipeline.record.events import Configured, Planned, Sealed

SUFFIX = ".tar.gz"
_REBUILT = {"site", ".site.new", ".site.old", "data/cache", "data/dagster", "data/redacted", "data/warehouse.duckdb"}


def back_up(lab: Lab, target: Path) -> int:
    """Refuses a lab whose originals are damaged, so that a bad backup never replaces a good one. Returns the files."""
    if not target.name.endswith(SUFFIX):
        raise BadInput(f"a backup's name must end in {SUFFIX}.", Where(target))
    target.parent.mkdir(parents=True, exist_ok=True)
    with lab.locked(), tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        segments.recover(lab.archive)
        for name, digest in _logged_files(lab.archive):
            read_checked(lab.archive.root / name, digest)
        files = [path for path in _files_to_back_up(lab.root, lab.root) if path.parent != Path(scratch)]
        aside = Path(scratch) / target.name
        aside.touch(mode=0o600)
        with tarfile.open(aside, "w:gz", compresslevel=6, dereference=True) as backup:
            for path in files:
                backup.add(path, path.relative_to(lab.root))
        sync_folder(aside)
        aside.replace(target)
    sync_folder(target.parent)
    return len(files)


def restore(backup: Path, root: Path) -> Archive:
    """Into a new or empty folder, which gets the whole lab or nothing."""
    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root if root.is_dir() else root.parent, prefix=".restore-") as scratch:
        _unpack(backup, Path(scratch))
        for path in Path(scratch).rglob("*"):
            sync_folder(path)  # a file too: tarfile does not wait for the disk
        root.mkdir(exist_ok=True)
        for path in Path(scratch).iterdir():
            shutil.move(path, root / path.name)
    return Archive.of_lab(root)


def mend(backup: Path, lab: Lab) -> list[str]:
    """Put back the logged files that are missing or changed, and the end of a log that stops short of the backup's.

    So too a batch that is open in the backup, unless the lab has closed it. Nothing else is touched.
    Returns the names of the files.
    """
    with lab.locked(), tempfile.TemporaryDirectory(dir=lab.root / "data", prefix=".restore-") as scratch:
        saved, mended = _unpack(backup, Path(scratch)), []
        heads = lab.archive.log.heads
        is_behind = len(heads) < len(saved.log.heads) and saved.log.heads[: len(heads)] == heads
        for name, digest in _logged_files(saved if is_behind else lab.archive):
            path = lab.archive.root / name
            if not _is_intact(path, digest) and _is_intact(saved.root / name, digest):
                if path.is_file():
                    path.replace(path.with_suffix(".damaged"))
                write_whole(path, (saved.root / name).read_bytes())
                mended.append(name)
        mended += batches.copy_lost(saved, lab.archive)
        if is_behind:
            write_whole(lab.archive.log.path, saved.log.path.read_bytes())
            lab.archive.refresh()
            mended.append(lab.archive.log.path.name)
    return mended


def damaged(archive: Archive) -> list[str]:
    """The logged files that are missing or changed."""
    return [name for name, digest in _logged_files(archive) if not _is_intact(archive.root / name, digest)]


def _unpack(backup: Path, folder: Path) -> Archive:
    """Extract the backup's ordinary files into `folder`, and check every original against the log."""
    try:
        with gzip.open(backup) as stream, tarfile.open(fileobj=stream, mode="r|") as contents:
            contents.extractall(folder, (member for member in contents if member.isfile()), filter="data")
            stream.read()  # gzip's checksum is at the very end
    except (tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"this backup cannot be read ({error}). Use another one.", Where(backup)) from None
    if not (folder / "litmus.yaml").is_file():
        raise BadInput("this file holds no lab. Name one that `litmus backup` wrote.", Where(backup))
    try:
        archive = Archive.of_lab(folder)
    except CheckFailed:
        message = "the log in this backup is damaged, or from a newer Litmus. Use another backup, or upgrade."
        raise BadInput(message, Where(backup)) from None
    if lost := damaged(archive):
        raise BadInput(f"data/raw/{lost[0]} is damaged in this backup. Use another one.", Where(backup))
    return archive


def _logged_files(archive: Archive) -> Iterator[tuple[str, str]]:
    events = (entry.what for entry in archive.log.entries)
    return ((event.file, event.sha256) for event in events if isinstance(event, Configured | Planned | Sealed))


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
