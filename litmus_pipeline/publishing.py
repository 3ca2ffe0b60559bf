"""The last step of a build: write the site aside, and swap it in."""

import shutil
from pathlib import Path

from litmus_pipeline.build import warehouse
from litmus_pipeline.build.assemble import Manifest, write_site
from litmus_pipeline.build.findings import unlogged_findings
from litmus_pipeline.build.published import Published
from litmus_pipeline.build.store import RunStore
from litmus_pipeline.lab import Lab
from litmus_pipeline.record.events import Announced


def publish_site(lab: Lab, store: RunStore, *, afresh: bool = False) -> Manifest:
    """`afresh` takes nothing over from the last site."""
    aside = lab.root / ".site.new"
    shutil.rmtree(aside, ignore_errors=True)
    aside.mkdir()
    try:
        with warehouse.connect(lab.cache) as connection:
            published = Published(store, connection)
            lab.archive.append(*unlogged_findings(published), *_announcements(lab, store))
            manifest = write_site(published, aside, lab.site if lab.site.is_dir() and not afresh else None)
        _swap(aside, lab.site)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
    warehouse.hand_over(lab.cache, lab.root / "data" / "warehouse.duckdb")
    return manifest


def _announcements(lab: Lab, store: RunStore) -> list[Announced]:
    """For each configuration that goes out before its study's first ask."""
    archive = lab.archive
    waiting = (name for name in store.studies if not archive.runs_of(name))
    events = (Announced(study=name, sha256=archive.configs[name][-1].sha256) for name in waiting)
    logged = set(archive.log.events(Announced))
    return [event for event in events if event not in logged]


def _swap(new: Path, site: Path) -> None:
    old = site.with_name(".site.old")
    if site.exists():
        shutil.rmtree(old, ignore_errors=True)
        site.rename(old)
    new.rename(site)
    # A site that is its own git checkout, as for GitHub Pages, keeps its history and its domain.
    for kept in (".git", "CNAME"):
        if (old / kept).exists():
            (old / kept).rename(site / kept)
    shutil.rmtree(old, ignore_errors=True)
