"""Write a whole site into a folder: raw files, downloads, pages, and the list of their fingerprints."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from litmus_pipeline.common.version import VERSION
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.manifest import FORMAT, HOST_FILES, MANIFEST, Manifest, libraries, write_manifest
from litmus_pipeline.publishing.own_files import write_own_files
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.publishing.raw_files import raw_file_jobs
from litmus_pipeline.publishing.release_files import write_release_files
from litmus_pipeline.publishing.render import render_site


def write_site(published: Published, site: Path, previous: Path | None) -> Manifest:
    """A file that is as it was in `previous` is that same file, with its time of modification."""
    cache = BuildCache(published.cache, previous, site)
    write_derived(published, cache, raw_file_jobs(published.archive, cache))
    return list_files(cache, published.archive.log.head)


def list_files(cache: BuildCache, head: str, study: str = "") -> Manifest:
    """Finish a site, or the release of `study`, with its manifest."""
    site = cache.site
    manifest = Manifest(FORMAT, VERSION, libraries(), head, cache.fingerprints(files_below(site)), study)
    write_manifest(site, manifest)
    for name, data in HOST_FILES.items():
        (site / name).write_bytes(data)
    for name in (MANIFEST, *HOST_FILES):
        cache.keep_if_unchanged(name)
    return manifest


def write_derived(published: Published, cache: BuildCache, other_jobs: Sequence[Callable[[], None]] = ()) -> None:
    """All that `verify` must be able to make again."""
    render_site(published, cache, other_jobs)
    write_own_files(published, cache.site)
    if published.released:
        write_release_files(published, published.released, cache.site)


def files_below(folder: Path) -> list[str]:
    start = len(str(folder)) + 1
    return sorted(f"{parent}/{name}"[start:] for parent, _, names in os.walk(folder) for name in names)
