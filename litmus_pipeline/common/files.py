"""Fingerprints, and writes that are never seen half done."""

import hashlib
import os
import uuid
from pathlib import Path

import msgspec

# A `.gitattributes` file. Git on Windows would otherwise rewrite line ends, and every fingerprint with them.
NO_CONVERSION = b"* -text\n"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sha256_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(value: object) -> str:
    """The SHA-256 of a value's JSON, whatever the order of its keys."""
    return sha256(msgspec.json.encode(value, order="sorted"))


def write_whole(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Put `data` at `path` in one step. Caches pass `durable=False` and skip the wait for the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with aside.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)
    if durable:
        sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a new name in `folder` survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
