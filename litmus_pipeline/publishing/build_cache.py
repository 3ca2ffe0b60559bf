"""Reuse files of the last site while they and what they were made from are unchanged.

This runs for every file of a site on every day, so paths are plain strings, which cost a fraction of a `Path`.
"""
# ruff: noqa: PTH103, PTH108, PTH112, PTH116, PTH120, PTH123

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG
from typing import TypeVar

import msgspec

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.publishing.manifest import fingerprint_of

T = TypeVar("T")
Stat = tuple[int, int] | None  # a plain file's size and modification time


class _Receipt(msgspec.Struct):
    key: str
    files: dict[str, Stat]
    note: msgspec.Raw


@dataclass(frozen=True)
class BuildCache:
    """Each group of files has a name, a key that stands for all of its inputs, and a note in JSON."""

    cache: Path
    previous: Path | None
    site: Path

    def reuse(self, name: str, key: str) -> bytes | None:
        """Put the group in the new site and return its note, unless it must be made again."""
        if self.previous is None or (receipt := _read(self._path(name), _Receipt)) is None:
            return None
        if receipt.key != key or receipt.files != _stats(self.previous, receipt.files):
            return None
        for file in receipt.files:
            _link(f"{self.previous}/{file}", f"{self.site}/{file}")
        return bytes(receipt.note)

    def remember(self, name: str, key: str, files: Iterable[str], note: object = None) -> None:
        """Note a group that has just been written. Its files must not be written to afterwards."""
        for file in (files := list(files)):
            self.keep_if_unchanged(file)
        receipt = _Receipt(key, _stats(self.site, files), msgspec.Raw(msgspec.json.encode(note)))
        write_whole(Path(self._path(name)), msgspec.json.encode(receipt), durable=False)

    def keep_if_unchanged(self, file: str) -> None:
        """Replace a new file by the last site's, if their bytes are the same, so that an upload passes over it."""
        old, new = f"{self.previous}/{file}", f"{self.site}/{file}"
        if self.previous is None or (stat := _stat(old)) is None or stat[0] != os.stat(new).st_size:
            return
        if Path(old).read_bytes() == Path(new).read_bytes():
            os.unlink(new)
            _link(old, new)

    def fingerprints(self, files: Iterable[str]) -> dict[str, str]:
        """Of the new site's files. One that was taken over from the last site is not read."""
        path, seen = self._path("fingerprints of the site"), {}
        known = (self.previous and _read(path, dict[str, tuple[Stat, str]])) or {}
        for file in files:
            stat, digest = known.get(file, (None, ""))
            if stat != (now := _stat(f"{self.site}/{file}")):
                self.keep_if_unchanged(file)
                if stat != (now := _stat(f"{self.site}/{file}")):
                    digest = fingerprint_of(self.site, file)
            seen[file] = now, digest
        write_whole(Path(path), msgspec.json.encode(seen), durable=False)
        return {file: digest for file, (_, digest) in seen.items()}

    def _path(self, name: str) -> str:
        return f"{self.cache}/receipts/{sha256(name.encode())[:24]}.json"


def _read(path: str, shape: type[T]) -> T | None:
    try:
        with open(path, "rb") as file:
            return msgspec.json.decode(file.read(), type=shape)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return None


def _stat(path: str) -> Stat:
    try:
        found = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return (found.st_size, found.st_mtime_ns) if S_ISREG(found.st_mode) else None


def _stats(site: Path, files: Iterable[str]) -> dict[str, Stat]:
    return {file: _stat(f"{site}/{file}") for file in files}


def _link(source: str, target: str) -> None:
    if not os.path.isdir(folder := os.path.dirname(target)):
        os.makedirs(folder)
    try:
        os.link(source, target)
    except OSError:  # a disk without hard links
        shutil.copy2(source, target)
