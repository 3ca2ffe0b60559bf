"""The last step of a build: write the site aside, and swap it in."""

import shutil
from pathlib import Path

from litmus_pipeline.lab.finding_titles import for_the_log
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.store import RunStore
from litmus_pipeline.lab.writing import read_writing
from litmus_pipeline.publishing.assemble import write_site
from litmus_pipeline.publishing.findings import unlogged_findings
from litmus_pipeline.publishing.manifest import CHECKOUT_FILES, Manifest
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.publishing.rereading import unlogged_rereadings
from litmus_pipeline.record.events import Announced
from litmus_pipeline.warehouse import database


def publish_site(lab: Lab, store: RunStore, *, afresh: bool = False) -> Manifest:
    """`afresh` takes nothing over from the last site."""
    read_writing(lab)  # a fault in it kept it out of the log, and stops the publish here
    site = lab.site.resolve()  # it may be a link into a web server's folder
    aside = site.with_name(f".{site.name}.new")
    shutil.rmtree(aside, ignore_errors=True)
    aside.mkdir()
    try:
        with database.connect(lab.cache) as connection:
            published = Published(store, connection)
            lab.archive.append(*unlogged_rereadings(published, store, site))
            findings = [for_the_log(finding, store.studies) for finding in unlogged_findings(published)]
            lab.archive.append(*findings, *_announcements(lab, store))
            manifest = write_site(published, aside, site if site.is_dir() and not afresh else None)
        _swap(aside, site)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
    database.hand_over(lab.cache, lab.root / "data" / "warehouse.duckdb")
    return manifest


def _announcements(lab: Lab, store: RunStore) -> list[Announced]:
    """For each configuration that goes out before its study's first ask."""
    archive = lab.archive
    waiting = (name for name in store.studies if not archive.runs_of(name))
    events = (Announced(study=name, sha256=archive.configs[name][-1].sha256) for name in waiting)
    logged = set(archive.log.events(Announced))
    return [event for event in events if event not in logged]


def _swap(new: Path, site: Path) -> None:
    old = site.with_name(f".{site.name}.old")
    if site.exists():
        _retire(old, site)  # left by a swap that was killed
        site.rename(old)
    new.rename(site)
    _retire(old, site)


def _retire(old: Path, site: Path) -> None:
    for kept in CHECKOUT_FILES:
        if (old / kept).exists() and not (site / kept).exists():
            (old / kept).rename(site / kept)
    shutil.rmtree(old, ignore_errors=True)
