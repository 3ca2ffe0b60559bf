"""The charts of a ledger."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from litmus_pipeline.kinds.ledger import days
from litmus_pipeline.kinds.ledger.days import View
from litmus_pipeline.kinds.pagekit import Axis, Row, Rows, charts
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.selection import query
from litmus_pipeline.kinds.pagekit.text import clip

_DAILY_POINTS = 500
DRIFTED = {"Drift": "yes"}  # the fact that `pages.reply_facts` gives a reply that drifted


class Names:
    """A model's name, with its route where the study has asked it over several."""

    def __init__(self, view: View) -> None:
        subjects = list(view.grouped("overview", "model", "route"))
        routes = Counter(model for model, _ in subjects)
        own = {(model, route): route if routes[model] > 1 else None for model, route in subjects}
        self._names = {key: f"{key[0]} ({route})" if route else key[0] for key, route in own.items()}
        self.filters = {key: "&" + query({"model": key[0], "route": route}) for key, route in own.items()}
        """By model and route, what narrows a link to their replies. Thousands of links are made so."""

    def __call__(self, row: Row) -> str:
        return str(self._names[row["model"], row["route"]])

    def added(self, rows: Rows) -> Rows:
        return [{**row, "name": self(row)} for row in rows]


def catalogue(view: View) -> Catalogue:
    name = Names(view)

    def whole(draw: Callable[[View, Names, str, Rows], Chart], item: str) -> Chart:
        return draw(view, name, item, days.all_months(view, item))

    return {
        "drifted": partial(drifted, view, name),
        "daily": partial(daily, view, name),
        **{chart_id("timeline", item): partial(whole, timeline, item) for item in view.items},
        **{chart_id("months", item): partial(whole, months, item) for item in view.items},
    }


def drifted(view: View, name: Names) -> Chart:
    rows = name.added([row for row in view.table("overview") if row["compared"] and not row["retired"]])
    figure = charts.bars(
        rows,
        label="name",
        value="drift_share",
        low="drift_low",
        high="drift_high",
        axis=_drift_axis(row["drift_high"] or row["drift_share"] for row in rows),
        link=partial(_drifts, view),
    )
    caveat = (
        "Each reply is compared with the model's previous reply to the same question, and an archived question weighs "
        "as much as a daily one. Lines are 95% intervals. Errors are left out."
    )
    return Chart("drifted", "How often each model changed its answer", figure, "overview", view.index, caveat)


def daily(view: View, name: Names) -> Chart:
    compared = [row for row in view.table("timeline") if row["compared"]]
    rows = name.added(compared[-_DAILY_POINTS:])
    figure = charts.lines(
        rows,
        x="date",
        y="drift_share",
        series="name",
        counts=("drifts", "compared"),
        y_axis=_drift_axis(row["drift_share"] for row in rows),
        low="drift_low",
        high="drift_high",
        error_bars=False,  # drawn for several models, they would hide the lines
        link=lambda row: _drifts(view, row, since=row["date"], until=row["date"]),
    )
    caveat = "Only the latest days are drawn; the download has them all. " * (len(rows) < len(compared)) + (
        "Each point's counts and 95% interval are in its label and in the table. "
        "Stable questions are archived and asked only weekly, so most days hold the restless ones."
    )
    return Chart("daily", "Drifts, day by day", figure, "timeline", view.path("drifts"), caveat)


def timeline(view: View, name: Names, item: str, rows: Rows, **earlier: Any) -> Chart:
    figure = days.figure(view, "days", item, rows, name, **earlier)
    caveat = (
        "A blank is a day on which the question was not asked. Marks above one another are asks of one day that ended "
        "differently. Nothing is scored right or wrong."
    )
    title, question = "What each model said, day by day", clip(view.items[item].text, 200)
    return Chart(chart_id("timeline", item), title, figure, "answers", view.item(item), caveat, question)


def months(view: View, name: Names, item: str, rows: Rows, **earlier: Any) -> Chart:
    figure = days.figure(view, "months", item, rows, name, **earlier)
    caveat = (
        "Errors are left out, and so is a month in which the version changed. "
        "The download has every month, with its 95% interval."
    )
    title, question = "How often each model said YES, month by month", clip(view.items[item].text, 200)
    return Chart(chart_id("months", item), title, figure, "months", view.item(item), caveat, question)


def _drifts(view: View, row: Row, **filters: Any) -> str:
    """The replies that drifted; or all, if none did."""
    which: dict[str, Any] = {"facts": DRIFTED} if row["drifts"] else {"outcome": "reply"}
    return view.replies(model=row["model"], route=row["route"], **filters, **which)


def _drift_axis(shares: Iterable[float]) -> Axis:
    """Drifts are rare, so an axis that ran to 100% would flatten them."""
    top = 1.05 * max([0.1, *shares])
    return Axis("Replies that drifted", "share", range=(-top / 50, top))
