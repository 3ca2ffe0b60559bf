"""Writes every page of a site."""

from importlib.metadata import distribution
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from litmus_pipeline.kinds.pagekit import StudyView, links
from litmus_pipeline.publishing.environment import PACKAGE, Writer, environment
from litmus_pipeline.publishing.pages import search
from litmus_pipeline.publishing.pages.feed import feed
from litmus_pipeline.publishing.pages.findings import findings_pages, latest_news
from litmus_pipeline.publishing.pages.lab import lab_pages, model_pages
from litmus_pipeline.publishing.pages.reuse import write_runs
from litmus_pipeline.publishing.pages.study import study_pages

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published


def render_site(published: "Published", out: Path, previous: Path | None) -> None:
    """Add the pages to `out`, beside its `raw` and `data`. `previous` is the last site, whose run pages may serve."""
    profile, log = published.profile, published.archive.log
    writer = Writer(environment(profile, log.head), out)
    # Each step links to pages of the one before, and must know which of them there are.
    write_runs(published, writer, previous)
    views = [StudyView(published, study) for _, study in sorted(published.studies.items())]
    for page in chain.from_iterable(map(study_pages, views)):
        writer.page(page)
    news = latest_news(published, views, writer.paths)
    for page in chain(lab_pages(profile, views, news), model_pages(views, news), findings_pages(news)):
        writer.page(page)
    writer.file(links.FEED, feed(profile, log, news))
    writer.file(search.PATH, search.search_index(views, writer.paths))
    _write_static(writer)


def _write_static(writer: Writer) -> None:
    for path in (PACKAGE / "static").iterdir():
        writer.file(f"/static/{path.name}", path.read_bytes())
    plotly = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    writer.file("/static/plotly.min.js", plotly.read_bytes())
