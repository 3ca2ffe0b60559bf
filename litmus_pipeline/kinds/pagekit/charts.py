"""Plotly figures, each drawn from a table's rows and the names of its columns.

Colours are the stylesheet's variables, which the page's script resolves for the light or the dark theme.
"""

from __future__ import annotations  # so that Plotly loads its classes only when a chart is built

import html
import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any, Literal

import plotly.graph_objects as go

from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped
from litmus_pipeline.kinds.pagekit.text import clip, tone

Json = dict[str, Any]

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star", "x")
_DASHES = ("solid", "dash", "dot", "dashdot")
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")
_TONE_SYMBOLS = {"yes": "circle", "no": "x", "other": "diamond", "gap": "circle-open", "plain": "square"}
_REASON_SYMBOLS = {"refused": "diamond", "cut off": "triangle-right", "empty": "diamond-open", "unreadable": "star"}
_MOST_POINT_LABELS = 12


@dataclass(frozen=True)
class Axis:
    title: str = ""
    unit: Literal["number", "share", "usd"] = "number"
    range: tuple[float, float] | None = None
    log: bool = False  # for a scatter's x
    places: int = 2  # at most, for a number

    def show(self, value: Any) -> str:
        if isinstance(value, date):
            return formats.day(value)
        if isinstance(value, str):
            return value
        if self.unit == "number":
            return formats.brief(value, self.places)
        return formats.percent(value) if self.unit == "share" else formats.usd(value)

    def properties(self) -> Json:
        """The arguments of `go.layout.XAxis` or `YAxis` that follow from the title, the unit and the range."""
        axis: Json = {"title": _label(self.title, 48) or None, "range": self.range}
        if self.unit == "share":
            axis.update(tickformat=".0%", range=self.range or (-0.02, 1.02))
        if self.unit == "usd":
            axis.update(tickprefix="$", exponentformat="none", rangemode="nonnegative")
        return axis


SHARE = Axis("Share of replies", "share")
_PLAIN = Axis()


@dataclass(frozen=True)
class Figure:
    """For `ui.chart`: the JSON that Plotly draws, and the same values as a table for readers without it."""

    data: list[Json]
    layout: Json
    head: Sequence[str]
    body: Sequence[Sequence[str]]


def bars(
    rows: Rows,
    *,
    label: str,
    value: str,
    axis: Axis = _PLAIN,
    low: str | None = None,
    high: str | None = None,
    series: str | None = None,
    counts: tuple[str, str] | None = None,
    dots: bool = False,
) -> Figure:
    """Horizontal bars, top down. `counts` names a share's two counts; `dots` suits a scale with no zero."""
    place = {name: index for index, name in enumerate(grouped(rows, label))}
    groups = _series(rows, series)
    reading = _value_formatter(axis, value, low, high, counts)
    traces = []
    for index, (name, own) in enumerate(groups.items()):
        colour = _colour(name, index)
        if dots:
            trace_type = partial(go.Scatter, mode="markers")
            marker = go.scatter.Marker(color=colour, size=10, symbol=_symbol(index))
        else:
            pattern = go.bar.marker.Pattern(shape=_PATTERNS[index % len(_PATTERNS)], solidity=0.12, fillmode="overlay")
            trace_type, marker = go.Bar, go.bar.Marker(color=colour, pattern=pattern)
        traces.append(
            trace_type(
                name=_legend_name(name),
                x=_column(own, value),
                y=[place[row[label]] for row in own],
                orientation="h",
                marker=marker,
                error_x=_error_bars(own, value, low, high, "var(--ink)"),
                hoverinfo="text",
                hovertext=[_hover(row[label], *([row[series]] if series else []), reading(row)) for row in own],
                meta={"x": value},
            )
        )
    layout = go.Layout(
        xaxis=axis.properties(),
        yaxis=_name_axis(list(place), grid=False),
        scattermode="group",
        bargap=0.35,
        showlegend=series is not None,
        height=100 + len(place) * max(36, 12 + 15 * len(groups)),
    )
    names = [label, *([series] if series else [])]
    body = [[*(str(row[name]) for name in names), reading(row)] for row in rows]
    return _figure(traces, layout, [*map(_heading, names), axis.title or _heading(value)], body)


def lines(
    rows: Rows,
    *,
    x: str,
    y: str,
    series: str | None = None,
    x_axis: Axis = _PLAIN,
    y_axis: Axis = _PLAIN,
    low: str | None = None,
    high: str | None = None,
    counts: tuple[str, str] | None = None,
    error_bars: bool = True,
    side_by_side: bool = False,
) -> Figure:
    """A line for each series, through its rows in order. `x` holds dates, numbers or names; None in `y` is a gap.

    Without `error_bars`, intervals are only in the hover labels and the table. `side_by_side` sets the series a little
    apart at each `x`, so that one's interval does not hide another's.
    """
    reading = _value_formatter(y_axis, y, low, high, counts)
    groups = _series(rows, series)
    traces = [
        go.Scatter(
            name=_legend_name(name),
            x=_column(own, x),
            y=_column(own, y),
            mode="lines+markers",
            line=go.scatter.Line(color=_colour(name, index), width=2, dash=_DASHES[index % len(_DASHES)]),
            marker=go.scatter.Marker(symbol=_symbol(index), size=7 if len(own) < 40 else 3),
            error_y=_error_bars(own, y, low, high, _colour(name, index)) if error_bars else None,
            hoverinfo="text",
            hovertext=[_hover(*([row[series]] if series else []), x_axis.show(row[x]), reading(row)) for row in own],
            meta={"y": y},
        )
        for index, (name, own) in enumerate(groups.items())
    ]
    layout = go.Layout(xaxis=_x_axis(rows, x, x_axis), yaxis=y_axis.properties(), showlegend=bool(series), height=380)
    if side_by_side:
        layout.scattermode, layout.scattergap = "group", 0.8
    by_x = [{row[x]: reading(row) for row in own} for own in groups.values()]
    body = [[x_axis.show(at), *(each.get(at, formats.DASH) for each in by_x)] for at in grouped(rows, x)]
    return _figure(traces, layout, [x_axis.title or _heading(x), *(name or y_axis.title or y for name in groups)], body)


def timeline(rows: Rows, *, x: str, label: str, answer: str) -> Figure:
    """A strip for each label, with a symbol for its answer on each date. A day with no row is left blank."""
    place = {name: index for index, name in enumerate(grouped(rows, label))}
    dates = sorted(grouped(rows, x))
    size = 12 if len(dates) < 25 else 8 if len(dates) < 100 else 5
    traces = [
        go.Scatter(
            name=_legend_name(name),
            x=_column(own, x),
            y=[place[row[label]] for row in own],
            mode="markers",
            marker=go.scatter.Marker(color=_colour(name, index), size=size, symbol=_answer_symbol(name)),
            hoverinfo="text",
            hovertext=[_hover(row[label], _PLAIN.show(row[x]), row[answer]) for row in own],
        )
        for index, (name, own) in enumerate(_series(rows, answer).items())
    ]
    layout = go.Layout(
        xaxis=_x_axis(rows, x, _PLAIN),
        yaxis=_name_axis(list(place), grid=True),
        showlegend=True,
        height=100 + 38 * len(place),
    )
    said = {key: ", ".join(str(row[answer]) for row in own) for key, own in grouped(rows, x, label).items()}
    body = [[_PLAIN.show(at), *(said.get((at, name), formats.DASH) for name in place)] for at in reversed(dates)]
    return _figure(traces, layout, [_heading(x), *map(str, place)], body)


def scatter(
    rows: Rows,
    *,
    x: str,
    y: str,
    label: str,
    x_axis: Axis = _PLAIN,
    y_axis: Axis = _PLAIN,
    low: str | None = None,
    high: str | None = None,
    counts: tuple[str, str] | None = None,
    frontier: str | None = None,
) -> Figure:
    """Named points with ranges, and a line through those whose `frontier` column is true.

    A row with no `x` or `y` is only in the table. A log axis turns linear if it would hide a zero.
    """
    reading = _value_formatter(y_axis, y, low, high, counts)
    drawn = [row for row in rows if row[x] is not None and row[y] is not None]
    best = sorted((row for row in drawn if frontier and row[frontier]), key=lambda row: (row[x], row[y]))
    across = sorted(set(_column(drawn, x)))
    rightmost = across[-1] if across[1:] else None  # its label would run off the chart
    named = [len(drawn) <= _MOST_POINT_LABELS or row in best for row in drawn]
    edge = go.Scatter(
        name="Pareto frontier",
        x=_column(best, x),
        y=_column(best, y),
        mode="lines",
        line=go.scatter.Line(color="var(--c2)", dash="dot", width=2),
        hoverinfo="skip",
    )
    points = go.Scatter(
        x=_column(drawn, x),
        y=_column(drawn, y),
        mode="markers+text",
        marker=go.scatter.Marker(color="var(--c1)", size=10),
        error_y=_error_bars(drawn, y, low, high, "var(--faint)"),
        text=[_label(clip(str(row[label]), 24)) if show else "" for row, show in zip(drawn, named, strict=True)],
        textposition=["top left" if row[x] == rightmost else "top right" for row in drawn],
        cliponaxis=False,
        showlegend=False,
        hoverinfo="text",
        hovertext=[_hover(row[label], x_axis.show(row[x]), reading(row)) for row in drawn],
        name="",
        meta={"x": x, "y": y},
    )
    x_scale = _numeric_x_axis(_column(drawn, x), x_axis)
    layout = go.Layout(xaxis=x_scale, yaxis=y_axis.properties(), showlegend=len(best) > 1, height=420)
    head = [_heading(label), x_axis.title or _heading(x), y_axis.title or _heading(y)]
    body = [[f"{row[label]}{' (frontier)' * (row in best)}", x_axis.show(row[x]), reading(row)] for row in rows]
    return _figure([edge, points] if len(best) > 1 else [points], layout, head, body)


def with_half_line(figure: Figure, axis: Literal["x", "y"]) -> Figure:
    """The figure with a rule at 50% on an axis of shares."""
    line = go.layout.shape.Line(color="var(--faint)", width=1.5)
    if axis == "x":
        rule = go.layout.Shape(type="line", line=line, x0=0.5, x1=0.5, yref="paper", y0=0, y1=1)
    else:
        rule = go.layout.Shape(type="line", line=line, y0=0.5, y1=0.5, xref="paper", x0=0, x1=1)
    return replace(figure, layout=figure.layout | {"shapes": [rule.to_plotly_json()]})


def _figure(traces: Sequence[Any], layout: Any, head: Sequence[str], body: Sequence[Sequence[str]]) -> Figure:
    # A `go.Figure` would validate every trace a second time and add Plotly's template. The page has its own.
    data = [trace.to_plotly_json() for trace in traces]
    for trace in data:
        if trace["type"] == "scatter":
            del trace["type"]  # the default, and a page may hold hundreds
    return Figure(data, layout.to_plotly_json(), head, body)


def _label(text: object, width: int = 26) -> str:
    whole = str(text)
    wrapped = [whole] if len(whole) <= width else textwrap.wrap(clip(whole, 2 * width), width)
    return "<br>".join(map(_escape, wrapped))


def _escape(text: str) -> str:
    # Plotly reads a few tags in any label, and `%{...}` in a legend's.
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def _hover(*parts: object) -> str:
    return "<br>".join(_label(part, 60) for part in parts)


def _heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str):
        return _escape(value)
    return float(value) if isinstance(value, Decimal) else value


def _column(rows: Rows, name: str) -> list[Any]:
    return [_plain(row[name]) for row in rows]


def _series(rows: Rows, column: str | None) -> dict[str, Rows]:
    return {str(name): own for name, own in grouped(rows, column).items()} if column else {"": rows}


def _colour(name: str, index: int) -> str:
    return f"var(--c{index % 8 + 1})" if tone(name) == "plain" else f"var(--{tone(name)})"


def _answer_symbol(answer: str) -> str:
    return _REASON_SYMBOLS.get(answer.partition(": ")[2]) or _TONE_SYMBOLS[tone(answer)]


def _symbol(index: int) -> str:
    return _SYMBOLS[index % len(_SYMBOLS)]


def _legend_name(name: str) -> str:
    return _escape(clip(name, 40))


def _value_formatter(
    axis: Axis, value: str, low: str | None, high: str | None, counts: tuple[str, str] | None
) -> Callable[[Row], str]:
    def read(row: Row) -> str:
        text = formats.share(row[counts[0]], row[counts[1]]) if counts else axis.show(row[value])
        if low and high and row[low] is not None:
            return f"{text}, from {axis.show(row[low])} to {axis.show(row[high])}"
        return text

    return read


def _error_bars(rows: Rows, value: str, low: str | None, high: str | None, colour: str) -> Json | None:
    """A trace's `error_x` or `error_y`, whose class differs with the type of trace."""
    if not (low and high):
        return None

    def reach(end: str) -> list[float | None]:
        pairs = zip(_column(rows, end), _column(rows, value), strict=True)
        return [None if far is None or middle is None else round(abs(far - middle), 9) for far, middle in pairs]

    return {"array": reach(high), "arrayminus": reach(low), "color": colour, "thickness": 1.2, "width": 3}


def _name_axis(names: Sequence[object], *, grid: bool) -> go.layout.YAxis:
    """Names top down, at numbered places. Plotly's categories would merge long names that are clipped alike."""
    places, labels = list(range(len(names))), [_label(name) for name in names]
    return go.layout.YAxis(tickvals=places, ticktext=labels, range=(len(names) - 0.5, -0.5), showgrid=grid)


def _x_axis(rows: Rows, column: str, axis: Axis) -> go.layout.XAxis:
    """For dates, names or numbers, whichever the column holds."""
    values = {row[column] for row in rows}
    if not all(isinstance(value, date) for value in values):
        has_names = any(isinstance(value, str) for value in values)
        return go.layout.XAxis(axis.properties(), type="category" if has_names else None)
    dates = go.layout.XAxis(axis.properties(), type="date", tickformat="%-d %b<br>%Y", showgrid=False)
    if len(values) < 6:  # left to itself, Plotly marks the hours of a study that is only days old
        dates.tickvals = sorted(map(_plain, values))
    else:
        dates.nticks = 8
    return dates


def _numeric_x_axis(values: Sequence[float], axis: Axis) -> go.layout.XAxis:
    """A log scale with a few round ticks, unless it would hide a zero or the values lie too close to need one."""
    if not (axis.log and values and 0 < 10 * min(values) <= max(values)):
        return go.layout.XAxis(axis.properties(), type="linear", nticks=6)
    powers = range(math.floor(math.log10(min(values))), math.ceil(math.log10(max(values))) + 1)
    ticks = [float(f"{digit}e{power}") for power in powers for digit in ((1, 3) if len(powers) < 5 else (1,))]
    return go.layout.XAxis(axis.properties(), type="log", tickvals=ticks, ticktext=list(map(axis.show, ticks)))
