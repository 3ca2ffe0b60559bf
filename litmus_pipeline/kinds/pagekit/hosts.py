"""Who served each model: its mix of hosts over time, and its results on each."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from litmus_pipeline.kinds.pagekit import charts, formats, results
from litmus_pipeline.kinds.pagekit.axes import Axis
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.page import Page, paged
from litmus_pipeline.kinds.pagekit.results import View
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped, once_for_each, with_subjects

_LATEST = 60  # days in a chart
_MODELS_A_PAGE = 10
_MOST_ROWS = 200  # of one model's results


class HostedModel(NamedTuple):
    name: str
    hosts: list[str]
    chart: Chart | None  # None for a single host
    estimates: Rows
    comparisons: Rows


def summary(view: View) -> str:
    several = sum(len(grouped(rows, "host")) > 1 for rows in _mixes(view).values())
    opening = f"{several or 'None'} of {formats.plural(len(_mixes(view)), 'model')} had more than one host."
    if not (compared := view.table("host_comparisons")):
        return (
            opening
            + " In a model's latest edition no two served the same question, so none is tested against another."
            * bool(several)
        )
    differing = sorted({row["model"] for row in compared if row["separated"]})
    return f"{opening} On shared questions, the hosts of {formats.listed(differing) or 'no model'} clearly differ."


def replies(view: View, row: Row) -> str:
    """The link to the replies that a row of `host_estimates` counts."""
    return results.counted(view, row, host=row["host"])


def catalogue(view: View) -> Catalogue:
    return {chart_id("hosts", *key): partial(_chart, view, key) for key in _mixes(view)}


def pages(view: View) -> Iterator[Page]:
    for part in paged(view.path("hosts"), list(_mixes(view)), _MODELS_A_PAGE) if _mixes(view) else ():
        yield view.page(part.path, "hosts.html", "Hosts", part=part, models=[_hosted(view, key) for key in part.rows])


@once_for_each
def _mixes(view: View) -> dict[tuple[str, str], list[Row]]:
    return dict(sorted(grouped(with_subjects(view.table("hosts")), "model", "route").items()))


def _hosted(view: View, key: tuple[str, str]) -> HostedModel:
    rows = _mixes(view)[key]
    names = sorted(grouped(rows, "host"))
    estimates, comparisons = (
        view.grouped(table, "model", "route").get(key, [])[:_MOST_ROWS]
        for table in ("host_estimates", "host_comparisons")
    )
    return HostedModel(rows[0]["subject"], names, _chart(view, key) if names[1:] else None, estimates, comparisons)


def _chart(view: View, key: tuple[str, str]) -> Chart:
    """Bars for a single day, and otherwise a line for each host."""
    by_day, names = grouped(_mixes(view)[key], "day"), sorted(grouped(_mixes(view)[key], "host"))
    rows = []
    for own in list(by_day.values())[-_LATEST:]:
        total = sum(row["replies"] for row in own)
        for host in names:
            count = sum(row["replies"] for row in own if row["host"] == host)
            rows.append({**own[0], "host": host, "replies": count, "out_of": total, "share": count / total})

    def link(row: Row) -> str:
        own = {name: row[name] for name in ("model", "route", "host")}
        return (
            view.counted_replies(**own, since=row["day"], until=row["day"], outcome="reply") if row["replies"] else ""
        )

    counts = ("replies", "out_of")
    if len(by_day) == 1:
        plot = charts.bars(rows, label="host", value="share", axis=charts.SHARE, counts=counts, link=link)
    else:
        plot = charts.lines(
            rows, x="day", y="share", series="host", counts=counts, link=link, x_axis=Axis("Day"), y_axis=charts.SHARE
        )
    subtitle = (
        formats.day(rows[0]["day"]) if len(by_day) == 1 else f"the latest {_LATEST} days" * (len(by_day) > _LATEST)
    )
    return Chart(
        chart_id("hosts", *key), f"Who served {rows[0]['subject']}", plot, "hosts", view.path("hosts"), "", subtitle
    )
