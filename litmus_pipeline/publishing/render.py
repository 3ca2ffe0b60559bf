"""Writes a site's downloads, packs and pages."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from litmus_pipeline.common.workers import shared_with_worker
from litmus_pipeline.kinds.pagekit import Page, StudyView, theme
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.downloads import write_downloads
from litmus_pipeline.publishing.environment import PACKAGE, Writer, environment
from litmus_pipeline.publishing.pages.findings import latest_news
from litmus_pipeline.publishing.pages.lab import write_lab
from litmus_pipeline.publishing.pages.replies import write_replies
from litmus_pipeline.publishing.pages.search import write_search_index
from litmus_pipeline.publishing.pages.study import study_pages
from litmus_pipeline.publishing.viewer.assets import write_assets
from litmus_pipeline.publishing.viewer.writing import StudyPacker
from litmus_pipeline.warehouse.database import release_buffers

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published


_MOST_CALLS_SHARED = 50_000  # a larger run takes too much memory to be packed beside other work
_PAGES_A_JOB = 10
_CALLS_A_PAGE = 50  # take about as long


def render_site(published: "Published", cache: BuildCache, other_jobs: Sequence[Callable[[], None]] = ()) -> None:
    """The downloads and packs come first, since the pages list them. `other_jobs` are done beside those."""
    env = environment(published.profile, published.archive.log.head, has_articles=bool(published.articles))
    env.globals["released"] = published.released
    writer = Writer(env, cache.site)
    views = [StudyView(published, study) for _, study in sorted(published.studies.items())]
    packers = [StudyPacker(published, view, writer, cache) for view in views]
    _write_data(published, cache, packers, other_jobs)
    # Each step links to pages of the one before, and must know which of them there are.
    jobs = _page_jobs(writer, chain.from_iterable(map(study_pages, views)))
    release_buffers(published.warehouse)
    with shared_with_worker(jobs, calls=len(jobs) * _PAGES_A_JOB * _CALLS_A_PAGE, prepare=published.reconnect):
        versions = {packer.view.name: write_replies(packer) for packer in packers}
        news = latest_news(published, views, writer.paths)
        write_search_index(published, writer, views, news, versions)
        write_assets(writer)
        _write_static(writer, published.archive.log.head)
        write_lab(published, writer, views, news)


def _write_data(
    published: "Published", cache: BuildCache, packers: Sequence[StudyPacker], other_jobs: Sequence[Callable[[], None]]
) -> None:
    """A worker starts on the runs' packs, and then on `other_jobs`, while this process writes the downloads."""
    calls_in = published.archive.planned_calls
    unpacked = [(packer, run) for packer in packers for run in packer.reuse()]
    shared = [(packer, run) for packer, run in unpacked if calls_in([run]) <= _MOST_CALLS_SHARED]
    jobs: list[Callable[[], Any]] = [*(partial(packer.write, run) for packer, run in shared), *other_jobs]
    with shared_with_worker(jobs, calls=calls_in(run for _, run in unpacked), prepare=published.reconnect) as results:
        write_downloads(published, cache)
    for (packer, run), packs in zip(shared, results, strict=False):
        packer.packs[run.id] = packs
    for packer, run in unpacked:
        if run.id not in packer.packs:
            release_buffers(published.warehouse)
            packer.packs[run.id] = packer.write(run)


def _page_jobs(writer: Writer, pages: Iterable[Page]) -> list[Callable[[], None]]:
    """The pages' paths are claimed at once. The first of each sort is written too, as it reads the others' tables."""
    rest, seen = list[tuple[Page, Path]](), set[object]()
    for page in pages:
        if (sort := (page.template, page.context.get("view"))) in seen:
            rest.append((page, writer.claim(page.path)))
        else:
            seen.add(sort)
            writer.page(page)

    def write(start: int) -> None:
        for page, path in rest[start : start + _PAGES_A_JOB]:
            path.write_bytes(writer.rendered(page))

    return [partial(write, start) for start in range(0, len(rest), _PAGES_A_JOB)]


def _write_static(writer: Writer, head: str) -> None:
    for path in (PACKAGE / "static").iterdir():
        writer.file(f"/static/{path.name}", path.read_bytes())
    shared = {"head": head, "colours": theme.COLOURS, "template": theme.template().to_plotly_json()}
    writer.file("/static/build.js", f"const BUILD = {json.dumps(shared, sort_keys=True)};\n".encode())
    plotly = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    writer.file("/static/plotly.min.js", plotly.read_bytes())
