"""The domains that each model cites in a study with web search: at the latest asking, and over time."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from litmus_pipeline.kinds.pagekit import charts, formats
from litmus_pipeline.kinds.pagekit.axes import Axis
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.page import Page, paged
from litmus_pipeline.kinds.pagekit.results import View
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped, once_for_each, with_subjects

_LINES = 6  # domains in a trend
_BARS = 10
_LATEST = 60  # editions or days in a trend
_MODELS_A_PAGE = 10
_MOST_ROWS = 100  # of one model's domains
_COUNTS = ("replies", "out_of")
_CAVEAT = "A reply counts once for each domain that it cites. These are plain counts, and no difference is tested."


class CitingModel(NamedTuple):
    name: str
    chart: Chart
    latest: Rows


def catalogue(view: View) -> Catalogue:
    return {chart_id("sources", *key): partial(_chart, view, key) for key in _by_model(view)}


def pages(view: View) -> Iterator[Page]:
    for part in paged(view.path("sources"), list(_by_model(view)), _MODELS_A_PAGE) if view.has_sources else ():
        own = {key: _by_model(view)[key] for key in part.rows}
        models = [CitingModel(rows[0]["subject"], _chart(view, key), _latest(rows)) for key, rows in own.items()]
        yield view.page(part.path, "sources.html", "Sources", part=part, models=models, most=_MOST_ROWS)


@once_for_each
def _by_model(view: View) -> dict[tuple[str, str], list[Row]]:
    return dict(sorted(grouped(with_subjects(view.table("domains")), "model", "route").items()))


def _latest(rows: Rows) -> Rows:
    """Those of the last edition or day, the most cited first."""
    return [*grouped(rows, "edition", "day").values()][-1]


def _chart(view: View, key: tuple[str, str]) -> Chart:
    """Bars for a single edition, and otherwise a line for each of the most cited domains."""
    rows = _by_model(view)[key]
    periods = [*grouped(rows, "edition", "day").values()][-_LATEST:]
    if len(periods) == 1:
        plot = charts.bars(rows[:_BARS], label="domain", value="share", axis=charts.SHARE, counts=_COUNTS)
        subtitle = formats.day(rows[0]["day"])
    else:
        # Two editions that opened on one day would fall on one point.
        x = "day" if len({own[0]["day"] for own in periods}) == len(periods) else "edition"
        top = [row for own in periods for row in sorted(own, key=lambda row: row["place"]) if row["place"] <= _LINES]
        x_axis = Axis(formats.capital(x))
        plot = charts.lines(top, x=x, y="share", series="domain", counts=_COUNTS, x_axis=x_axis, y_axis=charts.SHARE)
        subtitle = "its most cited domains over the whole study"
    title = f"The sources that {rows[0]['subject']} cites"
    return Chart(chart_id("sources", *key), title, plot, "domains", view.path("sources"), _CAVEAT, subtitle)
