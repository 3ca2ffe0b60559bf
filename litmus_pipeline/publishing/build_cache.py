"""Reuse files of the last site while they and what they were made from are unchanged."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from litmus_pipeline.common.files import sha256, write_whole

Stat = tuple[int, int] | None  # a file's size and modification time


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
        if self.previous is None:
            return None
        try:
            receipt = msgspec.json.decode(self._path(name).read_bytes(), type=_Receipt)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        if receipt.key != key or receipt.files != _stats(self.previous, receipt.files):
            return None
        for file in receipt.files:
            link(self.previous / file, self.site / file)
        return bytes(receipt.note)

    def remember(self, name: str, key: str, files: Iterable[str], note: object = None) -> None:
        receipt = _Receipt(key, _stats(self.site, files), msgspec.Raw(msgspec.json.encode(note)))
        write_whole(self._path(name), msgspec.json.encode(receipt), durable=False)

    def _path(self, name: str) -> Path:
        return self.cache / "receipts" / f"{sha256(name.encode())[:24]}.json"


def stat_of(path: Path) -> Stat:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:  # a disk without hard links
        shutil.copy2(source, target)


def _stats(site: Path, files: Iterable[str]) -> dict[str, Stat]:
    return {file: stat_of(site / file) for file in files}
