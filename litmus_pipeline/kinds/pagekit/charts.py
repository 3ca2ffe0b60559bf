"""Figures as Plotly's JSON, each drawn from a table's rows and the names of its columns.

Colours are the stylesheet's variables, which the page's script resolves for the light or the dark theme. Each function
takes `link`, which gives the address of the replies behind a row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.kinds.pagekit.axes import PLAIN, Json, escaped, name_axis, numeric_axis, wrapped, x_axis_for
from litmus_pipeline.kinds.pagekit.axes import SHARE as SHARE
from litmus_pipeline.kinds.pagekit.axes import Axis as Axis
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped
from litmus_pipeline.kinds.pagekit.text import clip, tone

Link = Callable[[Row], str]

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star", "x")
_DASHES = ("solid", "dash", "dot", "dashdot")
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")
_MOST_POINT_LABELS = 12


class Linked(NamedTuple):
    text: str
    href: str


@dataclass(frozen=True)
class Figure:
    """For `ui.chart`: what the page's script draws, and the same values as a table for readers without it."""

    spec: Json  # Plotly's `data` and `layout`, and the `rows` of the chart's own CSV, headings first
    head: Sequence[str]
    body: Sequence[Sequence[str | Linked]]
    simulated: bool = False

    @property
    def height(self) -> int:
        """In pixels, until the figure is drawn."""
        return int(self.spec["layout"]["height"]) if "layout" in self.spec else 100 + 38 * len(self.body)


@dataclass(frozen=True)
class _Measure:
    """The columns of a value, of its interval and of the counts behind it."""

    axis: Axis
    value: str
    low: str | None
    high: str | None
    counts: tuple[str, str] | None
    link: Link | None

    @property
    def columns(self) -> list[str | None]:
        return [*(self.counts or ()), self.value, self.low, self.high]

    def text(self, row: Row) -> str:
        show = self.axis.show
        text = formats.share(row[self.counts[0]], row[self.counts[1]]) if self.counts else show(row[self.value])
        if self.low and self.high and row[self.low] is not None:
            return f"{text}, from {show(row[self.low])} to {show(row[self.high])}"
        return text

    def cell(self, row: Row) -> str | Linked:
        return Linked(self.text(row), self.link(row)) if self.link and row[self.value] is not None else self.text(row)

    def labels(self, rows: Rows, names: Callable[[Row], Sequence[object]]) -> Json:
        """A trace's hover labels, and where a click on each mark leads."""
        hover = ["<br>".join(wrapped(part, 60) for part in (*names(row), self.text(row))) for row in rows]
        leads = {"customdata": list(map(self.link, rows))} if self.link else {}
        return {"hoverinfo": "text", "hovertext": hover, **leads}

    def error_bars(self, key: str, rows: Rows, colour: str) -> Json:
        if not (self.low and self.high):
            return {}

        def reach(end: str) -> list[float | None]:
            pairs = zip(_column(rows, end), _column(rows, self.value), strict=True)
            return [None if far is None or middle is None else round(abs(far - middle), 9) for far, middle in pairs]

        style = {"color": colour, "thickness": 1.2, "width": 3}
        return {key: {"array": reach(self.high), "arrayminus": reach(self.low), **style}}


def bars(
    rows: Rows,
    *,
    label: str,
    value: str,
    axis: Axis = PLAIN,
    low: str | None = None,
    high: str | None = None,
    series: str | None = None,
    counts: tuple[str, str] | None = None,
    dots: bool = False,
    link: Link | None = None,
) -> Figure:
    """Horizontal bars, top down. `counts` names a share's two counts; `dots` suits a scale with no zero."""
    place = {name: index for index, name in enumerate(grouped(rows, label))}
    measure, names = _Measure(axis, value, low, high, counts, link), [label, *([series] if series else [])]
    traces = []
    for index, (name, own) in enumerate(_series(rows, series).items()):
        marker: Json = {"color": _colour(name, index)}
        if dots:
            form = {"mode": "markers", "marker": marker | {"size": 10, "symbol": _nth(_SYMBOLS, index)}}
        else:
            pattern = {"shape": _nth(_PATTERNS, index), "solidity": 0.12, "fillmode": "overlay"}
            form = {"type": "bar", "marker": marker | {"pattern": pattern}}
        traces.append(
            {
                "name": escaped(clip(name, 40)),
                "x": _column(own, value),
                "y": [place[row[label]] for row in own],
                "orientation": "h",
                **form,
                **measure.error_bars("error_x", own, "var(--ink)"),
                **measure.labels(own, lambda row: [row[column] for column in names]),
            }
        )
    layout = {
        "xaxis": axis.properties(),
        "yaxis": name_axis(list(place)),
        "scattermode": "group",
        "bargap": 0.35,
        "showlegend": series is not None,
        "height": 100 + len(place) * max(36, 12 + 15 * len(traces)),
    }
    # In a chart of several series, a row with no value only keeps its series in its place.
    listed = [row for row in rows if not series or row[value] is not None]
    body = [[*(str(row[name]) for name in names), measure.cell(row)] for row in listed]
    head = [*map(_heading, names), axis.title or _heading(value)]
    return _figure(traces, layout, head, body, listed, [*names, *measure.columns])


def lines(
    rows: Rows,
    *,
    x: str,
    y: str,
    series: str | None = None,
    x_axis: Axis = PLAIN,
    y_axis: Axis = PLAIN,
    low: str | None = None,
    high: str | None = None,
    counts: tuple[str, str] | None = None,
    error_bars: bool = True,
    link: Link | None = None,
) -> Figure:
    """A line for each series, through its rows in order. `x` holds dates, numbers or names; None in `y` is a gap.

    The series stand a little apart at each `x`, so that none hides another. Without `error_bars`, intervals are only in
    the hover labels and the table.
    """
    measure, groups = _Measure(y_axis, y, low, high, counts, link), _series(rows, series)
    traces = [
        {
            "name": escaped(clip(name, 40)),
            "x": _column(own, x),
            "y": _column(own, y),
            "mode": "lines+markers",
            "line": {"color": _colour(name, index), "width": 2, "dash": _nth(_DASHES, index)},
            "marker": {"symbol": _nth(_SYMBOLS, index), "size": 8},
            **(measure.error_bars("error_y", own, _colour(name, index)) if error_bars else {}),
            **measure.labels(own, lambda row: [*([row[series]] if series else []), x_axis.show(row[x])]),
        }
        for index, (name, own) in enumerate(groups.items())
    ]
    layout = {
        "xaxis": x_axis_for({row[x] for row in rows}, x_axis),
        "yaxis": y_axis.properties(),
        "showlegend": bool(series),
        "scattermode": "group",
        "height": 380,
    }
    by_x = [{row[x]: measure.cell(row) for row in own} for own in groups.values()]
    body = [[x_axis.show(at), *(each.get(at, formats.DASH) for each in by_x)] for at in grouped(rows, x)]
    head = [x_axis.title or _heading(x), *(name or y_axis.title or y for name in groups)]
    return _figure(traces, layout, head, body, rows, [series, x, *measure.columns])


def scatter(
    rows: Rows,
    *,
    x: str,
    y: str,
    label: str,
    x_axis: Axis = PLAIN,
    y_axis: Axis = PLAIN,
    low: str | None = None,
    high: str | None = None,
    counts: tuple[str, str] | None = None,
    frontier: str | None = None,
    link: Link | None = None,
) -> Figure:
    """Named points with ranges, and a line through those whose `frontier` column is true.

    A row with no `x` or `y` is only in the table. A log axis turns linear if it would hide a zero.
    """
    measure = _Measure(y_axis, y, low, high, counts, link)
    drawn = [row for row in rows if row[x] is not None and row[y] is not None]
    best = sorted((row for row in drawn if frontier and row[frontier]), key=lambda row: (row[x], row[y]))
    named = drawn if len(drawn) <= _MOST_POINT_LABELS else best
    edge = {
        "name": "Pareto frontier",
        "x": _column(best, x),
        "y": _column(best, y),
        "mode": "lines",
        "line": {"color": "var(--c2)", "dash": "dot", "width": 2},
        "hoverinfo": "skip",
    }
    points = {
        "x": _column(drawn, x),
        "y": _column(drawn, y),
        "mode": "markers",
        "marker": {"color": "var(--c1)", "size": 10, "line": {"color": "var(--card)", "width": 1}},
        # The page's script finds each name a free place.
        "text": [escaped(clip(str(row[label]), 24)) if row in named else "" for row in drawn],
        "cliponaxis": False,
        "showlegend": False,
        **measure.error_bars("error_y", drawn, "var(--faint)"),
        **measure.labels(drawn, lambda row: [row[label], x_axis.show(row[x])]),
    }
    x_scale = numeric_axis(_column(drawn, x), x_axis)
    layout = {"xaxis": x_scale, "yaxis": y_axis.properties(), "showlegend": len(best) > 1, "height": 420}
    head = [_heading(label), x_axis.title or _heading(x), y_axis.title or _heading(y)]
    body = [[f"{row[label]}{' (frontier)' * (row in best)}", x_axis.show(row[x]), measure.cell(row)] for row in rows]
    traces = [edge, points] if len(best) > 1 else [points]
    return _figure(traces, layout, head, body, rows, [label, x, *measure.columns, frontier])


def with_half_line(figure: Figure, axis: Literal["x", "y"]) -> Figure:
    """The figure with a rule at 50% on an axis of shares."""
    across = "y" if axis == "x" else "x"
    ends = {f"{axis}0": 0.5, f"{axis}1": 0.5, f"{across}ref": "paper", f"{across}0": 0, f"{across}1": 1}
    rule = {"type": "line", "line": {"color": "var(--faint)", "width": 1.5}, **ends}
    return replace(figure, spec=figure.spec | {"layout": figure.spec["layout"] | {"shapes": [rule]}})


def _figure(
    traces: Sequence[Json],
    layout: Json,
    head: Sequence[str],
    body: Sequence[Sequence[str | Linked]],
    rows: Rows,
    columns: Sequence[str | None],
) -> Figure:
    names = [name for name in (*columns, "simulated") if name and all(name in row for row in rows)]
    own = [names, *([_plain(row[name]) for name in names] for row in rows)]
    simulated = any(row.get("simulated") for row in rows)
    return Figure({"data": traces, "layout": layout, "rows": own}, head, body, simulated)


def _heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else float(value) if isinstance(value, Decimal) else value


def _column(rows: Rows, name: str) -> list[Any]:
    return [escaped(row[name]) if isinstance(row[name], str) else _plain(row[name]) for row in rows]


def _series(rows: Rows, column: str | None) -> dict[str, Rows]:
    return {str(name): own for name, own in grouped(rows, column).items()} if column else {"": rows}


def _colour(name: str, index: int) -> str:
    return f"var(--c{index % 8 + 1})" if tone(name) == "plain" else f"var(--{tone(name)})"


def _nth(styles: Sequence[str], index: int) -> str:
    return styles[index % len(styles)]
