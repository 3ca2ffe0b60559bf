"""Write a whole site into a folder: raw files, downloads, pages, and the list of their fingerprints."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec

from litmus_pipeline import __version__
from litmus_pipeline.build.downloads import write_downloads
from litmus_pipeline.build.published import Published
from litmus_pipeline.files import sha256_of_file
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Planned
from litmus_pipeline.record.types import FORMAT
from litmus_pipeline.site.render import render_site

MANIFEST = "manifest.json"


class Manifest(msgspec.Struct):
    format: int
    litmus: str  # the version that built the site
    head: str
    files: dict[str, str]  # every other file's SHA-256


def write_site(published: Published, site: Path, previous: Path | None) -> Manifest:
    known = _copy_raw(published.archive, site, previous)
    write_derived(published, site, previous)
    files = {name: known.get(name) or sha256_of_file(site / name) for name in files_below(site)}
    manifest = Manifest(FORMAT, __version__, published.archive.log.head, files)
    (site / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")
    return manifest


def write_derived(published: Published, site: Path, previous: Path | None) -> None:
    """All that `verify` must be able to make again."""
    write_downloads(published, site)
    render_site(published, site, previous)


def files_below(folder: Path) -> list[str]:
    start = len(str(folder)) + 1
    return sorted(f"{parent}/{name}"[start:] for parent, _, names in os.walk(folder) for name in names)


def raw_files(archive: Archive) -> Iterator[tuple[str, Path, str]]:
    """Each file that is published beside the log: its name in the log, where it is, and its SHA-256."""
    for entry in archive.log.entries:
        if isinstance(event := entry.what, Configured | Planned):
            yield event.file, archive.root / event.file, event.sha256
    for copy in archive.redactions.values():
        yield copy.file, archive.copies / copy.file, copy.sha256


def _copy_raw(archive: Archive, site: Path, previous: Path | None) -> dict[str, str]:
    known = {}
    for file, source, digest in raw_files(archive):
        name = f"raw/{file}"
        if name not in known:
            known[name] = digest
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            # Never a link to the lab's own file: an edit to the site must not reach the record.
            if previous and _same_stat(previous / name, source):
                (site / name).hardlink_to(previous / name)
            else:
                shutil.copy2(source, site / name)
    shutil.copyfile(archive.log.path, site / "raw" / "log.jsonl")
    return known


def _same_stat(one: Path, other: Path) -> bool:
    if not one.is_file():
        return False
    first, second = one.stat(), other.stat()
    return (first.st_size, first.st_mtime_ns) == (second.st_size, second.st_mtime_ns)
