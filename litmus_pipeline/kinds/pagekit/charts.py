"""Plotly figures, each drawn from a table's rows and the names of its columns.

Each function takes `link`, which gives the address of the replies behind a row.
A study may have thousands of charts, and it is slow to change a figure, so each is made with all of its properties.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import plotly.graph_objects as go

from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.kinds.pagekit.axes import PLAIN, Properties, escaped, fit_ticks, log_scale, name_axis, wrapped
from litmus_pipeline.kinds.pagekit.axes import SHARE as SHARE
from litmus_pipeline.kinds.pagekit.axes import Axis as Axis
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.kinds.pagekit.theme import COLOURS, series_colour

Link = Callable[[Row], str]

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star", "x")
_DASHES = ("solid", "dash", "dot", "dashdot")
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")
_MOST_POINT_LABELS = 12
_BARS_SHARE_OF_ROW = 0.7
_PIXELS_A_LETTER = 6.4


class Linked(NamedTuple):
    text: str
    href: str


@dataclass(frozen=True)
class Plot:
    """For `ui.chart`: a Plotly figure, and the same values as a table for readers without JavaScript.

    A mark's `customdata` is the number of the table's link that a click on it follows.
    """

    draw: Callable[[], go.Figure]  # called as the page is written
    head: Sequence[str]
    body: Sequence[Sequence[str | Linked]]
    csv: Sequence[Sequence[Any]] = ()  # the rows of the chart's own download, headings first
    simulated: bool = False

    def for_page(self) -> dict[str, Any]:
        """What a page holds for its script. The site's template is left out, as all pages share it."""
        figure: dict[str, Any] = self.draw().to_dict()
        del figure["layout"]["template"]
        return figure | {"rows": self.csv}


class _Values:
    """The columns of a value, of its interval and of the counts behind it, and the links that its table has so far."""

    def __init__(
        self, axis: Axis, value: str, ends: Sequence[str | None], counts: tuple[str, str] | None, link: Link | None
    ) -> None:
        self.axis, self.value, self.counts, self.link = axis, value, counts, link
        self.ends = [end for end in ends if end] if all(ends) else []
        self.columns = [*(counts or ()), value, *self.ends]
        self.note: Callable[[Row], str] | None = None
        self._link_numbers: dict[int, int] = {}

    def label(self, row: Row) -> str:
        """The value with its counts. A weighted share is not the quotient of its counts, and then they follow it."""
        if not self.counts:
            return self.axis.show(row[self.value]) + (f" ({self.note(row)})" if self.note else "")
        count, total = (row[column] for column in self.counts)
        return formats.estimate(row[self.value], count, total)

    def text(self, row: Row) -> str:
        ends = [self.axis.show(row[end]) for end in self.ends if row[end] is not None]
        return f"{self.label(row)}, from {' to '.join(ends)}" if ends else self.label(row)

    def cell(self, row: Row) -> str | Linked:
        """Call it in the order of the table's cells."""
        if not self.link or row[self.value] is None or not (href := self.link(row)):
            return self.text(row)
        self._link_numbers[id(row)] = len(self._link_numbers)
        return Linked(self.text(row), href)

    def described(self, rows: Rows, names: Callable[[Row], Iterable[object]]) -> Properties:
        """A trace's hover labels, and where a click on each mark leads."""
        return {
            "hovertext": ["<br>".join(wrapped(part, 60) for part in (*names(row), self.text(row))) for row in rows],
            "customdata": [self._link_numbers.get(id(row)) for row in rows] if self.link else None,
        }

    def intervals(self, rows: Rows, colour: str | None = None) -> Properties | None:
        """A trace's error bars."""

        def reach(end: str) -> list[float | None]:
            pairs = zip(_column(rows, end), _column(rows, self.value), strict=True)
            return [None if far is None or middle is None else round(abs(far - middle), 6) for far, middle in pairs]

        if not self.ends:
            return None
        below, above = map(reach, self.ends)
        return {"arrayminus": below, "array": above, "color": colour}


def new_figure(traces: Sequence[go.Bar | go.Scatter | Properties], height: int, **layout: Any) -> go.Figure:
    """A figure with an empty template, which spares the time that Plotly takes to copy its default one.

    Properties with no `type` make a scatter trace.
    """
    return go.Figure(traces, {"template": {"data": {"scatter": [{}]}}, "height": height, **layout})


def line_trace(name: str, index: int, **values: Any) -> Properties:
    """The `index`th line of a chart. Its dashes and symbols tell it from the others, as well as its colour."""
    line = {"color": series_colour(name, index), "dash": _nth(_DASHES, index)}
    marker = {"symbol": _nth(_SYMBOLS, index), "size": 8}
    return {"name": escaped(clip(name, 40)), "mode": "lines+markers", "line": line, "marker": marker, **values}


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
    note: Callable[[Row], str] | None = None,
    link: Link | None = None,
) -> Plot:
    """Horizontal bars, top down, each labelled with its value.

    `counts` names a share's two counts, and `note` says what any other value rests on.
    `dots` suits a scale with no zero.
    """
    values, names = _Values(axis, value, (low, high), counts, link), [label, *([series] if series else [])]
    values.note = note
    places = {name: index for index, name in enumerate(grouped(rows, label))}
    groups = _series(rows, series)

    def draw() -> go.Figure:
        thickness, traces = _BARS_SHARE_OF_ROW / len(groups), []
        labels: list[tuple[float, float, str]] = []
        for index, (name, own) in enumerate(groups.items()):
            y = [round(places[row[label]] + (index - (len(groups) - 1) / 2) * thickness, 3) for row in own]
            trace: Properties
            if dots:
                trace = {"mode": "markers", "marker": {"size": 10, "symbol": _nth(_SYMBOLS, index)}}
            else:
                marker = {"pattern": {"shape": _nth(_PATTERNS, index)}}
                trace = {"type": "bar", "orientation": "h", "width": round(thickness, 3), "marker": marker}
            trace["marker"]["color"] = series_colour(name, index)
            trace.update(name=escaped(clip(name, 40)), x=_column(own, value), y=y, error_x=values.intervals(own))
            traces.append(trace | values.described(own, lambda row: [row[column] for column in names]))
            whose = f"{clip(name, 16)}: " if len(groups) > 1 else ""  # a bar of no length has no colour to go by
            for row, place in zip(own, y, strict=True):
                if row[value] is not None:
                    ends = (row[column] for column in (value, *values.ends) if row[column] is not None)
                    labels.append((_plain(max(*ends, row[value] if dots else 0)), place, whose + values.label(row)))
        height = 80 + len(places) * max(34, 21 * len(groups) + 4)
        layout: Properties = {"xaxis": axis.properties(), "yaxis": name_axis(list(places))}
        if labels:
            texts, margin = _value_labels(labels, layout["xaxis"].get("range"))
            traces.append(texts)
            layout["margin"] = {"r": margin}
        return new_figure(traces, height, showlegend=series is not None, **layout)

    # In a chart of several series, a row with no value only keeps its series in its place.
    listed = [row for row in rows if not series or row[value] is not None]
    body = [[*(str(row[name]) for name in names), values.cell(row)] for row in listed]
    return _plot(draw, [*map(_heading, names), axis.title or _heading(value)], body, listed, [*names, *values.columns])


def _value_labels(
    labels: Sequence[tuple[float, float, str]], ends: tuple[float, float] | None
) -> tuple[Properties, int]:
    """A trace with each text to the right of its place, and the margin in which all of them fit on a phone too."""
    x, y, texts = zip(*labels, strict=True)
    spaced = [f"\N{NO-BREAK SPACE}\N{NO-BREAK SPACE}{escaped(text)}" for text in texts]
    trace = {"x": x, "y": y, "text": spaced, "mode": "text", "textposition": "middle right"}
    least, most = ends or (0, max(x))
    free = [180 * (most - end) / ((most - least) or 1) for end in x]  # pixels, on an axis as short as a phone's
    overhang = max(_PIXELS_A_LETTER * len(text) - room for text, room in zip(spaced, free, strict=True))
    return {**trace, "hoverinfo": "skip", "showlegend": False}, max(20, round(overhang) + 8)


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
    label: str | None = None,
    link: Link | None = None,
) -> Plot:
    """A line for each series, through its rows in order. `x` holds dates, numbers or names; None in `y` is a gap.

    The series stand a little apart at each `x`, so that none hides another. Without `error_bars`, intervals are only in
    the hover labels and the table. `label` names each point, and gives it a row of its own in the table.
    """
    names = [name for name in (series, label) if name]
    values, groups = _Values(y_axis, y, (low, high), counts, link), _series(rows, series)

    def draw() -> go.Figure:
        traces = []
        for index, (name, own) in enumerate(groups.items()):
            trace = line_trace(name, index, x=_column(own, x), y=_column(own, y))
            if error_bars:
                trace["error_y"] = values.intervals(own, series_colour(name, index))
            if label and len(rows) <= _MOST_POINT_LABELS:
                texts = [escaped(clip(str(row[label]), 24)) for row in own]
                trace.update(mode="lines+markers+text", text=texts, textposition="top right", cliponaxis=False)
            traces.append(trace | values.described(own, lambda row: [*(row[n] for n in names), x_axis.show(row[x])]))
        axes = {"xaxis": x_axis.properties(), "yaxis": y_axis.properties()}
        figure = new_figure(traces, 380, showlegend=bool(series), scattermode="group", **axes)
        fit_ticks(figure.layout.xaxis, {row[x] for row in rows})
        return figure

    if label:
        head = [_heading(label), x_axis.title or _heading(x), y_axis.title or _heading(y)]
        body = [[str(row[label]), x_axis.show(row[x]), values.cell(row)] for row in rows]
        return _plot(draw, head, body, rows, [*names, x, *values.columns])
    by_x = [{row[x]: row for row in own} for own in groups.values()]
    body = [
        [x_axis.show(at), *(values.cell(each[at]) if at in each else formats.DASH for each in by_x)]
        for at in grouped(rows, x)
    ]
    head = [x_axis.title or _heading(x), *(name or y_axis.title or y for name in groups)]
    return _plot(draw, head, body, rows, [series, x, *values.columns])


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
) -> Plot:
    """Named points with ranges, and a line through those whose `frontier` column is true.

    Among many points, only the frontier's are named. A row with no `x` or `y` is only in the table.
    """
    values = _Values(y_axis, y, (low, high), counts, link)
    drawn = sorted((row for row in rows if None not in (row[x], row[y])), key=lambda row: (row[x], row[y]))
    best = [row for row in drawn if frontier and row[frontier]]

    def draw() -> go.Figure:
        axes = {"xaxis": x_axis.properties() | {"nticks": 6}, "yaxis": y_axis.properties()}
        figure = new_figure([], 420, showlegend=len(best) > 1, **axes)
        across = log_scale(figure.layout.xaxis, _column(drawn, x), x_axis) if x_axis.log else _column(drawn, x)
        if len(best) > 1:
            figure.add_scatter(
                name="Pareto frontier",
                x=[place for place, row in zip(across, drawn, strict=True) if row in best],
                y=_column(best, y),
                mode="lines",
                line=go.scatter.Line(color=COLOURS["c2"], dash="dot"),
                hoverinfo="skip",
            )
        named = drawn if len(drawn) <= _MOST_POINT_LABELS else best
        return figure.add_scatter(
            x=across,
            y=_column(drawn, y),
            mode="markers+text",  # a page's script moves each name to a free place
            text=[escaped(clip(str(row[label]), 24)) if row in named else "" for row in drawn],
            textposition="top center",
            marker=go.scatter.Marker(
                color=COLOURS["c1"], size=10, symbol=["diamond" if row in best else "circle" for row in drawn]
            ),
            showlegend=False,
            error_y=values.intervals(drawn, COLOURS["faint"]),
            **values.described(drawn, lambda row: [row[label], x_axis.show(row[x])]),
        )

    head = [_heading(label), x_axis.title or _heading(x), y_axis.title or _heading(y)]
    body = [[f"{row[label]}{' (frontier)' * (row in best)}", x_axis.show(row[x]), values.cell(row)] for row in rows]
    return _plot(draw, head, body, rows, [label, x, *values.columns, frontier])


def rule(axis: Literal["x", "y"], at: float | date, text: str = "") -> go.layout.Shape:
    """A line right across a chart, at a value of `axis`."""
    place = _plain(at)
    if axis == "x":
        shape = go.layout.Shape(type="line", x0=place, x1=place, yref="paper", y0=0, y1=1)
    else:
        shape = go.layout.Shape(type="line", y0=place, y1=place, xref="paper", x0=0, x1=1)
    if text:
        shape.label = go.layout.shape.Label(text=escaped(text), textposition="end", textangle=0, yanchor="top")
    return shape


def with_rule(plot: Plot, axis: Literal["x", "y"], at: float | date, text: str = "") -> Plot:
    return replace(plot, draw=lambda: plot.draw().add_shape(rule(axis, at, text)))


def with_half_line(plot: Plot, axis: Literal["x", "y"]) -> Plot:
    """With a rule at 50% on an axis of shares."""
    return with_rule(plot, axis, 0.5)


def _plot(
    draw: Callable[[], go.Figure],
    head: Sequence[str],
    body: Sequence[Sequence[str | Linked]],
    rows: Rows,
    columns: Sequence[str | None],
) -> Plot:
    names = [name for name in (*columns, "simulated") if name and all(name in row for row in rows)]
    csv = [names, *([_plain(row[name]) for name in names] for row in rows)]
    return Plot(draw, head, body, csv, any(row.get("simulated") for row in rows))


def _heading(column: str) -> str:
    return "Model" if column == "subject" else column.replace("_", " ").capitalize()


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else float(value) if isinstance(value, Decimal) else value


def _column(rows: Rows, name: str) -> list[Any]:
    return [escaped(row[name]) if isinstance(row[name], str) else _plain(row[name]) for row in rows]


def _series(rows: Rows, column: str | None) -> dict[str, Rows]:
    return {str(name): own for name, own in grouped(rows, column).items()} if column else {"": rows}


def _nth(styles: Sequence[str], index: int) -> str:
    return styles[index % len(styles)]
