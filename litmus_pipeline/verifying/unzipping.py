"""Unpacking a release. It is someone else's file, so each member's name and size are checked first."""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.publishing.manifest import MANIFEST, is_compressed, is_published, site_in, stays_inside
from litmus_pipeline.record.packing import DAMAGED

MOST_BYTES = 256 * 1024 * 1024  # for one file's content, and for all of a small zip's
MOST_GROWTH = 100  # a larger zip may unpack to this many times its size


@contextmanager
def site_folder(path: Path) -> Iterator[Path]:
    """The folder to verify: a lab's site, a copy of one, or a release unpacked for the time being."""
    if not path.is_file():
        yield site_in(path).resolve()
        return
    with tempfile.TemporaryDirectory(prefix="litmus-verify-") as scratch:
        _unzip(path, Path(scratch))
        yield Path(scratch)


def _unzip(release: Path, folder: Path) -> None:
    """Write the release's files into an empty folder. A link becomes a plain file, which no manifest lists."""
    try:
        with ZipFile(release) as zipped:
            if MANIFEST not in zipped.namelist():
                raise BadInput(f"this zip has no {MANIFEST} at its top, so it is not a release.", Where(release))
            members = [each for each in zipped.infolist() if not each.is_dir() and is_published(each.filename)]
            _check_members(members, release, folder)
            for member in members:
                _extract(zipped, member, folder)
    except (BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise BadInput(f"this is not a whole zip file ({error}). Name a release or a folder.", Where(release)) from None


def _check_members(members: list[ZipInfo], release: Path, folder: Path) -> None:
    for member in members:
        if not stays_inside(member.filename):
            raise CheckFailed(f"{Where(release)}: {member.filename!r} is not a path inside the release.")
        # With these two methods `zipfile` never unpacks more than the size that a member states.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise CheckFailed(f"{member.filename}: this file is compressed by a method that no release uses.")
    total = sum(member.file_size for member in members)
    if total > max(MOST_BYTES, MOST_GROWTH * release.stat().st_size):
        raise CheckFailed(f"{Where(release)}: this zip would unpack to {total:,} bytes, far more than a release does.")
    if total > shutil.disk_usage(folder).free:
        raise BadInput(f"this needs {total:,} bytes of temporary room. Set TMPDIR to a larger disk.", Where(release))


def _extract(zipped: ZipFile, member: ZipInfo, folder: Path) -> None:
    name, path = member.filename, folder / member.filename
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipped.open(member) as source, path.open("xb") as target:
            shutil.copyfileobj(source, target)
    except (FileExistsError, NotADirectoryError):
        raise CheckFailed(f"{name}: the zip has two members of this name.") from None
    if member.file_size > MOST_BYTES or (is_compressed(name) and _holds_too_much(path)):
        raise CheckFailed(f"{name}: this file unpacks to over {MOST_BYTES:,} bytes, which no file of a release does.")


def _holds_too_much(path: Path) -> bool:
    try:
        with gzip.open(path) as content:
            content.seek(MOST_BYTES)
            return bool(content.read(1))
    except DAMAGED:
        return False  # the check of its fingerprint names it
