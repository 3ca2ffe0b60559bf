"""The charts of a ledger."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from litmus_pipeline.kinds.ledger.question_charts import QuestionCharts
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.pagekit import Axis, Row, Rows, StudyView, charts
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.selection import query

View = StudyView[Ledger]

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

    def of_question(draw: Callable[[QuestionCharts, str], Chart], item: str) -> Chart:
        return draw(QuestionCharts(view, name, item), item)

    return {
        "drifted": partial(drifted, view, name),
        "daily": partial(daily, view, name),
        **{chart_id("timeline", item): partial(of_question, QuestionCharts.timeline, item) for item in view.items},
        **{chart_id("months", item): partial(of_question, QuestionCharts.months, item) for item in view.items},
    }


def drifted(view: View, name: Names) -> Chart:
    rows = name.added([row for row in view.table("overview") if row["compared"] and not row["retired"]])
    figure = charts.bars(
        rows,
        label="name",
        value="drift_share",
        low="drift_low",
        high="drift_high",
        counts=("drifts", "compared"),
        axis=_drift_axis(row["drift_high"] or row["drift_share"] for row in rows),
        link=partial(_drifts, view),
    )
    caveat = (
        "Each reply is compared with the model's previous reply to the same question, and an archived question weighs "
        "as much as a daily one, so a rate can differ from its plain count. "
        "Lines are 95% intervals. Errors are left out."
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


def _drifts(view: View, row: Row, **filters: Any) -> str:
    """The replies that drifted. No filter selects just those that were compared, so a count of none has no link."""
    link = view.counted_replies(model=row["model"], route=row["route"], facts=DRIFTED, **filters)
    return link if row["drifts"] else ""


def _drift_axis(shares: Iterable[float]) -> Axis:
    """Drifts are rare, so an axis that ran to 100% would flatten them."""
    top = 1.05 * max([0.1, *shares])
    return Axis("Replies that drifted", "share", range=(-top / 50, top))
