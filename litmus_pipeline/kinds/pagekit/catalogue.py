"""A study's charts, each under an id by which a link or an article names it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.kinds.pagekit.axes import escaped
from litmus_pipeline.kinds.pagekit.charts import Plot
from litmus_pipeline.kinds.pagekit.tables import Rows
from litmus_pipeline.kinds.pagekit.theme import template
from litmus_pipeline.kinds.pagekit.view import StudyView


@dataclass(frozen=True)
class Chart:
    """For `ui.figure`."""

    id: str
    title: str
    plot: Plot
    table: str  # the published table that it is drawn from
    page: str  # where its numbers stand in the study
    caveat: str = ""
    subtitle: str = ""

    def figure(self) -> go.Figure:
        """The chart on its own, as for a notebook: with the site's template, and its title inside it."""
        figure = self.plot.draw()
        title = go.layout.Title(text=escaped(self.title + " (simulated)" * self.plot.simulated), x=0.01, y=1, pad_t=24)
        title.update(yanchor="top", subtitle_text=escaped(self.subtitle))
        return figure.update_layout(template=template(), title=title, margin_t=110, height=figure.layout.height + 100)


Catalogue = Mapping[str, Callable[[], Chart]]


def chart_id(name: str, *of: str, edition: int = 1) -> str:
    """`scores.desk.edition-2`. It names what is drawn and never a position, so new data cannot give it to another."""
    return ".".join([name, *(links.slug(part) for part in of if part), *([f"edition-{edition}"] * (edition > 1))])


def half_price(board: Rows) -> str:
    """What a caveat on costs must add, if some of a board's replies were discounted."""
    is_so = any(row["half_price_replies"] for row in board)
    return " Replies from a batch or the flex tier count at the full price." * is_so


def chart_ids(view: StudyView[Any]) -> list[str]:
    return list(_catalogue(view))


def find_chart(view: StudyView[Any], name: str) -> Chart | None:
    """The chart with this id, drawn from the view's tables."""
    draw = _catalogue(view).get(name)
    return draw() if draw else None


def _catalogue(view: StudyView[Any]) -> Catalogue:
    # They draw their charts with this module.
    from litmus_pipeline.kinds.pagekit import hosts, releases, results, sources, trends

    shared = (part.catalogue(view) for part in (results, trends, releases, hosts, sources))
    return {name: draw for own in (*shared, view.hook("catalogue") or {}) for name, draw in own.items()}
