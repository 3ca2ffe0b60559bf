"""Writes every page of a site."""

from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING

from litmus_pipeline.site.kit import StudyView
from litmus_pipeline.site.kit.environment import PACKAGE, Writer, environment
from litmus_pipeline.site.kit.reply_index import ReplyIndex
from litmus_pipeline.site.pages import replies

if TYPE_CHECKING:
    from litmus_pipeline.build.published import Published


def render_site(published: "Published", out: Path, previous: Path | None) -> None:
    """Add the pages to `out`, beside its `raw` and `data`. `previous` is the last site, whose run pages may serve."""
    writer = Writer(environment(published.profile, published.archive.log.head), out)
    runs = published.archive.runs.values()
    index = ReplyIndex(
        {run.id: replies.write_run(published, writer, replies.heading_of(published, run)) for run in runs}
    )
    views = [StudyView(published, study, index) for _, study in sorted(published.studies.items())]
    for view in views:
        for page in view.kind.pages(view):
            writer.page(page)
    _write_static(writer)


def _write_static(writer: Writer) -> None:
    for path in (PACKAGE / "static").iterdir():
        writer.file(f"/static/{path.name}", path.read_bytes())
    plotly = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    writer.file("/static/plotly.min.js", plotly.read_bytes())
