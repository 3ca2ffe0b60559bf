"""Carries an unchanged run's pages over from the last site, so that a daily build does not grow with the history."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.kinds import source_fingerprint
from litmus_pipeline.kinds.pagekit.reply_index import RunPage
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.environment import Writer
from litmus_pipeline.publishing.pages.replies import heading_of, write_run

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published


def write_runs(published: "Published", writer: Writer, previous: Path | None) -> None:
    frame = [VERSION, source_fingerprint(), published.profile.model_dump(mode="json")]
    cache, run_pages = BuildCache(published.cache, previous, writer.out), {}
    for run in published.archive.runs.values():
        if run.study not in published.studies:  # a run of probes
            continue
        heading = heading_of(published, run)
        key = fingerprint([frame, heading, published.stamp(run)])
        if note := cache.reuse(run.id, key):
            run_pages[run.id] = msgspec.json.decode(note, type=list[RunPage])
            writer.paths.update(run_page.path for run_page in run_pages[run.id])
        else:
            run_pages[run.id] = write_run(published, writer, heading)
            cache.remember(run.id, key, (page.path.lstrip("/") for page in run_pages[run.id]), run_pages[run.id])
