"""What each release changed, and each family's results against its release dates."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from litmus_pipeline.kinds.pagekit import charts, formats, results
from litmus_pipeline.kinds.pagekit.axes import Axis
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.page import Page
from litmus_pipeline.kinds.pagekit.results import View
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped, once_for_each
from litmus_pipeline.record.events import Finding

_MOST_CHARTS = 12


class Release(NamedTuple):
    finding: Finding
    rows: Rows  # of `comparisons`: the whole study, then each group of questions


@once_for_each
def tested(view: View) -> list[Release]:
    """Those that clearly changed something come first, the largest change leading."""
    by_model = grouped(view.grouped("comparisons", "between").get("releases", ()), "model")
    found = [
        Release(
            each, sorted(by_model[each.model], key=lambda row: (row["condition"], row["split_by"], row["split_value"]))
        )
        for each in view.findings.values()
        if each.topic == "release"
    ]
    return sorted(found, key=lambda each: -max(abs(row["difference"]) * row["separated"] for row in each.rows))


def catalogue(view: View) -> Catalogue:
    return {_id(key): partial(_chart, view, key) for key in _dated(view)}


def pages(view: View) -> Iterator[Page]:
    if view.has_releases:
        drawn = [draw() for draw in list(catalogue(view).values())[:_MOST_CHARTS]]
        yield view.page(view.path("releases"), "releases.html", "Releases", charts=drawn, tested=tested(view))


@once_for_each
def _dated(view: View) -> dict[tuple[str, str], list[Row]]:
    """By column and value: the latest estimate of each model that has a release date, under the first condition."""
    rows = [row for own in results.estimates(view).values() for row in own if view.members[row["model"]]["released"]]
    first = min(grouped(rows, "condition", "turn"), default=None)
    rows = [row for row in rows if (row["condition"], row["turn"]) == first]
    latest = [
        {**own[0], "released": view.members[own[0]["model"]]["released"], "family": _family(view, own[0])}
        for own in grouped(rows, "model", "route", "split_by", "split_value").values()
    ]
    latest.sort(key=lambda row: (row["split_by"], row["split_value"], row["released"], row["model"]))
    return grouped(latest, "split_by", "split_value")


def _family(view: View, row: Row) -> str:
    """A family is named after its first model."""
    line = [row["model"]]
    while (earlier := view.members[line[-1]]["succeeds"]) in view.members and earlier not in line:
        line.append(earlier)
    return f"{line[-1]} family"


def _id(key: tuple[str, str]) -> str:
    column, value = key
    return chart_id("releases", column, column and (value or results.EMPTY))


def _chart(view: View, key: tuple[str, str]) -> Chart:
    measure, (column, value) = view.measure, key
    assert measure
    plot = charts.lines(
        _dated(view)[key],
        x="released",
        y="value",
        series="family",
        label="subject",
        x_axis=Axis("Released"),
        y_axis=Axis(formats.capital(measure.label), "share" if measure.is_share else "number"),
        low="low",
        high="high",
        counts=("total", "replies") if measure.is_share else None,
        link=partial(results.counted, view),
    )
    caveat = (
        "Each point is a model's latest result, with its 95% interval. A line joins models that succeed one another."
    )
    title, subtitle = f"The {measure.label} by release date", f"{column}: {value or results.EMPTY}" * bool(column)
    return Chart(_id(key), title, plot, "estimates", view.path("releases"), caveat, subtitle)
