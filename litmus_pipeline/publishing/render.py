"""Writes every page of a site."""

import json
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from litmus_pipeline.kinds.pagekit import StudyView, theme
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.environment import PACKAGE, Writer, environment
from litmus_pipeline.publishing.pages.findings import latest_news
from litmus_pipeline.publishing.pages.lab import write_lab
from litmus_pipeline.publishing.pages.replies import write_replies
from litmus_pipeline.publishing.pages.search import write_search_index
from litmus_pipeline.publishing.pages.study import study_pages
from litmus_pipeline.publishing.two_cores import pages_written
from litmus_pipeline.publishing.viewer.assets import write_assets

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published


def render_site(published: "Published", out: Path, previous: Path | None) -> None:
    """Add the pages to `out`, beside its `raw` and `data`. `previous` is the last site, whose packs may serve."""
    env = environment(published.profile, published.archive.log.head, has_articles=bool(published.articles))
    env.globals["released"] = published.released
    writer, cache = Writer(env, out), BuildCache(published.cache, previous, out)
    views = [StudyView(published, study) for _, study in sorted(published.studies.items())]
    # Each step links to pages of the one before, and must know which of them there are.
    with pages_written(writer, chain.from_iterable(map(study_pages, views)), published.detach):
        versions = {view.name: write_replies(published, view, writer, cache) for view in views}
        news = latest_news(published, views, writer.paths)
        write_search_index(published, writer, views, news, versions)
        write_assets(writer)
        _write_static(writer, published.archive.log.head)
        write_lab(published, writer, views, news)


def _write_static(writer: Writer, head: str) -> None:
    for path in (PACKAGE / "static").iterdir():
        writer.file(f"/static/{path.name}", path.read_bytes())
    shared = {"head": head, "colours": theme.COLOURS, "template": theme.template().to_plotly_json()}
    writer.file("/static/build.js", f"const BUILD = {json.dumps(shared, sort_keys=True)};\n".encode())
    plotly = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    writer.file("/static/plotly.min.js", plotly.read_bytes())
