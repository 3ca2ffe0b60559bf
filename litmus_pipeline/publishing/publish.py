"""The last step of a build: write the site aside, search it for what must stay private, and swap it in."""

import gzip
import shutil
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.common.terminal import say
from litmus_pipeline.gate.finding_titles import for_the_log
from litmus_pipeline.gate.search import search_site
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.timestamping import timestamp_head
from litmus_pipeline.publishing import packs
from litmus_pipeline.publishing.announcements import unlogged_announcements
from litmus_pipeline.publishing.assemble import write_site
from litmus_pipeline.publishing.findings import unlogged_findings
from litmus_pipeline.publishing.manifest import CHECKOUT_FILES, Manifest, is_compressed
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.publishing.rereading import unlogged_rereadings
from litmus_pipeline.warehouse import database
from litmus_pipeline.writing import with_sound_writing


def publish_site(lab: Lab, store: RunStore, *, afresh: bool = False) -> Manifest:
    """`afresh` takes nothing over from the last site."""
    return with_sound_writing(lab, partial(_publish_site, lab, store, afresh))


def _publish_site(lab: Lab, store: RunStore, afresh: bool) -> Manifest:
    site = lab.site.resolve()  # it may be a link into a web server's folder
    aside = site.with_name(f".{site.name}.new")
    shutil.rmtree(aside, ignore_errors=True)
    aside.mkdir()
    try:
        with database.reader(lab.cache) as connection:
            published = Published(store, connection)
            lab.archive.append(*unlogged_rereadings(published, store, site))
            findings = [for_the_log(finding, store.studies) for finding in unlogged_findings(published)]
            lab.archive.append(*findings, *unlogged_announcements(lab.archive, store.studies))
            timestamp_head(lab)
            manifest = write_site(published, aside, site if site.is_dir() and not afresh else None)
        for note in search_site(lab, manifest.files, partial(text_of, aside)):
            say(note)
        _swap(aside, site)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
    database.copy_for_users(lab.cache, lab.root / "data" / "warehouse.duckdb")
    return manifest


def text_of(site: Path, name: str) -> str:
    """All the text that a reader can get out of a file of the site."""
    if name.startswith("data/") and name.endswith(".parquet"):
        columns = pq.ParquetFile(site / name).read(use_threads=False).columns
        texts = (column.unique().drop_null().to_pylist() for column in columns if pa.types.is_string(column.type))
        return "\0".join(text for column in texts for text in column)
    data = (site / name).read_bytes()
    if packs.is_pack(name):
        data = packs.content_of(data)
    return (gzip.decompress(data) if is_compressed(name) else data).decode(errors="replace")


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
