"""Carries an unchanged run's pages over from the last site, so that a daily build does not grow with the history."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from litmus_pipeline import __version__
from litmus_pipeline.files import fingerprint, sha256_of_file, write_whole
from litmus_pipeline.site.kit import links
from litmus_pipeline.site.kit.environment import PACKAGE, Writer
from litmus_pipeline.site.kit.reply_index import ReplyIndex, Shelf
from litmus_pipeline.site.pages.replies import heading_of, write_run

if TYPE_CHECKING:
    from litmus_pipeline.build.published import Published

Stat = tuple[int, int] | None  # a file's size and modification time


class Receipt(msgspec.Struct):
    """What a run's pages were made from, and how they were left."""

    key: str
    shelves: list[Shelf]
    stats: list[Stat]


def write_runs(published: "Published", writer: Writer, previous: Path | None) -> ReplyIndex:
    frame = [__version__, _sources(), published.profile.model_dump(mode="json")]
    shelves = {}
    for run in published.archive.runs.values():
        if run.study not in published.studies:  # a run of probes
            continue
        heading = heading_of(published, run)
        key = fingerprint([frame, heading, published.stamp(run)])
        path = published.cache / "pages" / f"{links.slug(run.id)}.json"
        receipt = _read(path) if previous else None
        if previous and receipt and receipt.key == key and receipt.stats == _stats(previous, receipt.shelves):
            for shelf in receipt.shelves:
                _carry(previous / shelf.path.lstrip("/"), writer.claim(shelf.path))
        else:
            written = write_run(published, writer, heading)
            receipt = Receipt(key, written, _stats(writer.out, written))
            write_whole(path, msgspec.json.encode(receipt), durable=False)
        shelves[run.id] = receipt.shelves
    return ReplyIndex(shelves)


def _sources() -> list[str]:
    paths = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".html"))
    return [sha256_of_file(path) for path in paths]


def _read(path: Path) -> Receipt | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Receipt)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _stats(site: Path, shelves: list[Shelf]) -> list[Stat]:
    paths = [site / shelf.path.lstrip("/") for shelf in shelves]
    return [(path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None for path in paths]


def _carry(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # a disk without hard links
        shutil.copy2(source, target)
