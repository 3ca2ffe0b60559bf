"""Write a whole site into a folder: raw files, downloads, pages, and the list of their fingerprints."""

import os
import shutil
from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from litmus_pipeline.common.files import sha256_of_file
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.publishing.build_cache import link, stat_of
from litmus_pipeline.publishing.downloads import write_downloads
from litmus_pipeline.publishing.manifest import FORMAT, HOST_FILES, write_manifest
from litmus_pipeline.publishing.manifest import Manifest as Manifest
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.publishing.render import render_site
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Planned

LOG = "raw/log.jsonl"


def write_site(published: Published, site: Path, previous: Path | None) -> Manifest:
    known = _copy_raw(published.archive, site, previous)
    write_derived(published, site, previous)
    files = {name: known.get(name) or sha256_of_file(site / name) for name in files_below(site)}
    manifest = Manifest(FORMAT, VERSION, libraries(), published.archive.log.head, files)
    write_manifest(site, manifest)
    for name, data in HOST_FILES.items():
        (site / name).write_bytes(data)
    return manifest


def libraries() -> dict[str, str]:
    """DuckDB signs each Parquet file, Plotly's script is copied in, and the others compute ratings and p-values."""
    return {name: version(name) for name in ("duckdb", "numpy", "plotly", "scipy")}


def write_derived(published: Published, site: Path, previous: Path | None) -> None:
    """All that `verify` must be able to make again."""
    write_downloads(published, site, previous)
    render_site(published, site, previous)


def files_below(folder: Path) -> list[str]:
    start = len(str(folder)) + 1
    return sorted(f"{parent}/{name}"[start:] for parent, _, names in os.walk(folder) for name in names)


def raw_files(archive: Archive) -> Iterator[tuple[str, Path, str]]:
    """Each file that is published beside the log: its name in the log, where it is, and its SHA-256."""
    for entry in archive.log.entries:
        if isinstance(event := entry.what, Configured | Planned) and event.file not in archive.redactions:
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
            if previous and stat_of(previous / name) == stat_of(source):
                link(previous / name, site / name)
            else:
                shutil.copy2(source, site / name)
    # A crash can leave a torn line after the entries, or the last of them without its line break.
    with archive.log.path.open("rb") as log, (site / LOG).open("wb") as copy:
        copy.writelines(line.removesuffix(b"\n") + b"\n" for line in islice(log, len(archive.log.entries)))
    return known
