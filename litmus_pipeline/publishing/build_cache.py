"""Reuse files of the last site while they and what they were made from are unchanged.

This runs for every file of a site on every day, so paths are plain strings, which cost a fraction of a `Path`.
"""
# ruff: noqa: PTH103, PTH108, PTH112, PTH116, PTH120

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

import msgspec

from litmus_pipeline.common.cache import Cache
from litmus_pipeline.publishing.manifest import fingerprints_of

Stat = tuple[int, int] | None  # a plain file's size and modification time


class _WrittenFiles(msgspec.Struct):
    files: dict[str, Stat]
    note: bytes


@dataclass(frozen=True)
class BuildCache:
    """Each group of files has a name, a key that stands for its inputs, and a note in JSON. The cache adds the code."""

    cache: Path
    previous: Path | None
    site: Path

    def reuse(self, name: str, key: str) -> bytes | None:
        """Put the group in the new site and return its note, unless it must be made again."""
        if self.previous is None or (written := Cache(self.cache).get(f"site/{name}", key, _WrittenFiles)) is None:
            return None
        if written.files != _stats(self.previous, written.files):
            return None
        for file in written.files:
            _link(f"{self.previous}/{file}", f"{self.site}/{file}")
        return written.note

    def remember(self, name: str, key: str, files: Iterable[str], note: object = None) -> None:
        """Note a group that has just been written. Its files must not be written to afterwards."""
        for file in (files := list(files)):
            self.keep_if_unchanged(file)
        Cache(self.cache).put(f"site/{name}", key, _WrittenFiles(_stats(self.site, files), msgspec.json.encode(note)))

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
        cache, stats = Cache(self.cache), _stats(self.site, files)
        known = (self.previous and cache.get("site fingerprints", None, dict[str, tuple[Stat, str]])) or {}
        changed = []
        for file, stat in stats.items():
            if stat != (before := known.get(file, (None, ""))[0]):
                self.keep_if_unchanged(file)
                stats[file] = _stat(f"{self.site}/{file}")
                changed += [file] * (stats[file] != before)
        new = fingerprints_of(self.site, changed)
        digests = {file: new.get(file) or known[file][1] for file in stats}
        cache.put("site fingerprints", None, {file: (stats[file], digest) for file, digest in digests.items()})
        return digests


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
        os.makedirs(folder, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:  # a disk without hard links
        shutil.copy2(source, target)
