"""Carries an unchanged run's pages over from the last site, so that a daily build does not grow with the history."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from litmus_pipeline import __version__
from litmus_pipeline.carrying import Carrier
from litmus_pipeline.files import fingerprint, sha256_of_file
from litmus_pipeline.site.kit.environment import PACKAGE, Writer
from litmus_pipeline.site.kit.reply_index import ReplyIndex, Shelf
from litmus_pipeline.site.pages.replies import heading_of, write_run

if TYPE_CHECKING:
    from litmus_pipeline.build.published import Published


def write_runs(published: "Published", writer: Writer, previous: Path | None) -> ReplyIndex:
    frame = [__version__, _sources(), published.profile.model_dump(mode="json")]
    carrier, shelves = Carrier(published.cache, previous, writer.out), {}
    for run in published.archive.runs.values():
        if run.study not in published.studies:  # a run of probes
            continue
        heading = heading_of(published, run)
        key = fingerprint([frame, heading, published.stamp(run)])
        if note := carrier.carry(run.id, key):
            shelves[run.id] = msgspec.json.decode(note, type=list[Shelf])
            writer.paths.update(shelf.path for shelf in shelves[run.id])
        else:
            shelves[run.id] = write_run(published, writer, heading)
            carrier.made(run.id, key, (shelf.path.lstrip("/") for shelf in shelves[run.id]), shelves[run.id])
    return ReplyIndex(shelves)


def _sources() -> list[str]:
    paths = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".html"))
    return [sha256_of_file(path) for path in paths]
