"""Plotly figures as plain JSON, each drawn from a table's rows and the names of its columns.

Colours are the stylesheet's variables, which the page's script resolves for the light or the dark theme.
"""

import html
import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grid, grouped
from litmus_pipeline.kinds.pagekit.text import clip, tone

Json = dict[str, Any]

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star", "x")
_DASHES = ("solid", "dash", "dot", "dashdot")
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")
_TONE_SYMBOLS = {"yes": "circle", "no": "x", "other": "diamond", "gap": "circle-open", "plain": "square"}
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

    def layout(self) -> Json:
        axis: Json = {"title": {"text": _label(self.title, 48)}}
        if self.unit == "share":
            axis |= {"tickformat": ".0%", "range": [-0.02, 1.02]}
        if self.unit == "usd":
            axis |= {"tickprefix": "$", "exponentformat": "none", "rangemode": "nonnegative"}
        if self.range:
            axis["range"] = self.range
        return axis


SHARE = Axis("Share of replies", "share")
_PLAIN = Axis()


@dataclass(frozen=True)
class Figure:
    """For `ui.chart`: what Plotly draws, and the same values as a table for readers without it."""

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
    stack: bool = False,
    dots: bool = False,
) -> Figure:
    """Horizontal bars, top down. `counts` names a share's two counts; `dots` suits a scale with no zero."""
    place = {name: index for index, name in enumerate(grouped(rows, label))}
    groups = _series(rows, series)
    reading = _reader(axis, value, low, high, counts)
    data = []
    for index, (name, own) in enumerate(groups.items()):
        colour = _colour(name, index)
        trace = _trace(name, own, lambda row: [row[label], *([row[series]] if series else []), reading(row)])
        trace |= {"x": _column(own, value), "y": [place[row[label]] for row in own], "orientation": "h"}
        if dots:
            trace |= {"mode": "markers", "marker": {"color": colour, "size": 10, "symbol": _symbol(index)}}
        else:
            pattern = {"shape": _PATTERNS[index % len(_PATTERNS)], "solidity": 0.12, "fillmode": "overlay"}
            trace |= {"type": "bar", "marker": {"color": colour, "pattern": pattern}}
        data.append(trace | {"meta": {"x": value}, "error_x": _errors(own, value, low, high)})
    layout = {
        "xaxis": axis.layout(),
        "yaxis": _names_down(list(place)),
        "barmode": "stack" if stack else "group",
        "scattermode": "group",
        "bargap": 0.35,
        "showlegend": series is not None,
        "height": 100 + len(place) * max(36, 0 if stack else 12 + 15 * len(groups)),
    }
    names = [label, *([series] if series else [])]
    body = [[*(str(row[name]) for name in names), reading(row)] for row in rows]
    return Figure(data, layout, [*map(_heading, names), axis.title or _heading(value)], body)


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
) -> Figure:
    """A line for each series, through its rows in order. `x` holds dates, numbers or names; None in `y` is a gap."""
    reading = _reader(y_axis, y, low, high, counts)
    groups = _series(rows, series)
    data = [
        _trace(name, own, lambda row: [*([row[series]] if series else []), x_axis.show(row[x]), reading(row)])
        | {
            "x": _column(own, x),
            "y": _column(own, y),
            "meta": {"y": y},
            "mode": "lines+markers",
            "line": {"color": _colour(name, index), "width": 2, "dash": _DASHES[index % len(_DASHES)]},
            "marker": {"symbol": _symbol(index), "size": 7 if len(own) < 40 else 3},
            "error_y": _errors(own, y, low, high) | {"color": _colour(name, index)},
        }
        for index, (name, own) in enumerate(groups.items())
    ]
    layout = {"xaxis": _across(rows, x, x_axis), "yaxis": y_axis.layout(), "showlegend": bool(series), "height": 380}
    by_x = [{row[x]: reading(row) for row in own} for own in groups.values()]
    body = [[x_axis.show(at), *(each.get(at, formats.DASH) for each in by_x)] for at in grouped(rows, x)]
    return Figure(data, layout, [x_axis.title or _heading(x), *(name or y_axis.title or y for name in groups)], body)


def timeline(rows: Rows, *, x: str, label: str, answer: str) -> Figure:
    """A strip for each label, with a symbol for its answer on each date. A day with no row is left blank."""
    place = {name: index for index, name in enumerate(grouped(rows, label))}
    dates = sorted(grouped(rows, x))
    data = [
        _trace(name, own, lambda row: [row[label], _PLAIN.show(row[x]), row[answer]])
        | {
            "x": _column(own, x),
            "y": [place[row[label]] for row in own],
            "mode": "markers",
            "marker": {
                "color": _colour(name, index),
                "symbol": _TONE_SYMBOLS[tone(name)],
                "size": 12 if len(dates) < 25 else 8 if len(dates) < 100 else 5,
            },
        }
        for index, (name, own) in enumerate(_series(rows, answer).items())
    ]
    layout = {
        "xaxis": _across(rows, x, _PLAIN),
        "yaxis": _names_down(list(place)) | {"showgrid": True},
        "showlegend": True,
        "height": 100 + 38 * len(place),
    }
    said = {key: ", ".join(str(row[answer]) for row in own) for key, own in grouped(rows, x, label).items()}
    body = [[_PLAIN.show(at), *(said.get((at, name), formats.DASH) for name in place)] for at in reversed(dates)]
    return Figure(data, layout, [_heading(x), *map(str, place)], body)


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
    reading = _reader(y_axis, y, low, high, counts)
    drawn = [row for row in rows if row[x] is not None and row[y] is not None]
    best = sorted((row for row in drawn if frontier and row[frontier]), key=lambda row: (row[x], row[y]))
    across = sorted(set(_column(drawn, x)))
    rightmost = across[-1] if across[1:] else None  # its label would run off the chart
    named = [len(drawn) <= _MOST_POINT_LABELS or row in best for row in drawn]
    edge: dict[str, Any] = {"name": "Pareto frontier", "x": _column(best, x), "y": _column(best, y), "mode": "lines"}
    edge |= {"hoverinfo": "skip", "line": {"color": "var(--c2)", "dash": "dot", "width": 2}}
    points = _trace("", drawn, lambda row: [row[label], x_axis.show(row[x]), reading(row)]) | {
        "x": _column(drawn, x),
        "y": _column(drawn, y),
        "meta": {"x": x, "y": y},
        "mode": "markers+text",
        "text": [_label(clip(str(row[label]), 24)) if show else "" for row, show in zip(drawn, named, strict=True)],
        "textposition": ["top left" if row[x] == rightmost else "top right" for row in drawn],
        "cliponaxis": False,
        "showlegend": False,
        "marker": {"color": "var(--c1)", "size": 10},
        "error_y": _errors(drawn, y, low, high) | {"color": "var(--faint)"},
    }
    x_layout = x_axis.layout() | _logarithmic(_column(drawn, x), x_axis)
    layout = {"xaxis": x_layout, "yaxis": y_axis.layout(), "showlegend": len(best) > 1, "height": 420}
    head = [_heading(label), x_axis.title or _heading(x), y_axis.title or _heading(y)]
    body = [[f"{row[label]}{' (frontier)' * (row in best)}", x_axis.show(row[x]), reading(row)] for row in rows]
    return Figure([edge, points] if len(best) > 1 else [points], layout, head, body)


def heatmap(rows: Rows, *, x: str, y: str, value: str, axis: Axis = _PLAIN) -> Figure:
    """Shaded cells. For cells that link somewhere, use `ui.grid`."""
    table = grid(rows, y, x)
    values = [[table.cells.get((down, across), {}).get(value) for across in table.across] for down in table.down]
    body = [[str(down), *map(axis.show, line)] for down, line in zip(table.down, values, strict=True)]
    limits = axis.range or ((0, 1) if axis.unit == "share" else (None, None))
    trace = {
        "type": "heatmap",
        "z": [[_plain(each) for each in line] for line in values],
        "meta": {"z": value},
        "zmin": limits[0],
        "zmax": limits[1],
        "colorscale": [[0, "var(--wash)"], [1, "var(--c1)"]],
        "colorbar": {"thickness": 10, "outlinewidth": 0, "tickformat": axis.layout().get("tickformat", "")},
        "hoverinfo": "text",
        "text": [[_hover([line[0], *pair]) for pair in zip(table.across, line[1:], strict=True)] for line in body],
        "xgap": 2,
        "ygap": 2,
    }
    layout = {"xaxis": _names(table.across), "yaxis": _names_down(table.down), "height": 130 + 36 * len(table.down)}
    return Figure([trace], layout, [_heading(y), *map(str, table.across)], body)


def _label(text: object, width: int = 26) -> str:
    whole = str(text)
    wrapped = [whole] if len(whole) <= width else textwrap.wrap(clip(whole, 2 * width), width)
    return "<br>".join(map(_escape, wrapped))


def _escape(text: str) -> str:
    # Plotly reads a few tags in any label, and `%{...}` in a legend's.
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def _hover(parts: Sequence[object]) -> str:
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


def _symbol(index: int) -> str:
    return _SYMBOLS[index % len(_SYMBOLS)]


def _trace(name: str, rows: Rows, hover: Callable[[Row], Sequence[object]]) -> Json:
    return {"name": _escape(clip(name, 40)), "hoverinfo": "text", "hovertext": [_hover(hover(row)) for row in rows]}


def _reader(
    axis: Axis, value: str, low: str | None, high: str | None, counts: tuple[str, str] | None
) -> Callable[[Row], str]:
    def read(row: Row) -> str:
        text = formats.share(row[counts[0]], row[counts[1]]) if counts else axis.show(row[value])
        if low and high and row[low] is not None:
            return f"{text}, from {axis.show(row[low])} to {axis.show(row[high])}"
        return text

    return read


def _errors(rows: Rows, value: str, low: str | None, high: str | None) -> Json:
    if not (low and high):
        return {"visible": False}

    def reach(end: str) -> list[float | None]:
        pairs = zip(_column(rows, end), _column(rows, value), strict=True)
        return [None if far is None or middle is None else round(abs(far - middle), 9) for far, middle in pairs]

    return {"array": reach(high), "arrayminus": reach(low), "color": "var(--ink)", "thickness": 1.2, "width": 3}


def _names(names: Sequence[object]) -> Json:
    # Numbered places, not Plotly's categories, which would merge two long names that are clipped alike.
    return {"tickvals": list(range(len(names))), "ticktext": [_label(name) for name in names], "showgrid": False}


def _names_down(names: Sequence[object]) -> Json:
    return _names(names) | {"range": [len(names) - 0.5, -0.5]}


def _across(rows: Rows, column: str, axis: Axis) -> Json:
    values = {row[column] for row in rows}
    if not all(isinstance(value, date) for value in values):
        return axis.layout() | ({"type": "category"} if any(isinstance(value, str) for value in values) else {})
    # Left to itself, Plotly marks the hours of a study that is only days old.
    few: dict[str, Any] = {"tickvals": sorted(map(_plain, values))} if len(values) < 6 else {"nticks": 8}
    return axis.layout() | {"type": "date", "tickformat": "%-d %b<br>%Y", "showgrid": False} | few


def _logarithmic(values: Sequence[float], axis: Axis) -> Json:
    """A log scale with a few round ticks, unless it would hide a zero or the values lie too close to need one."""
    if not (axis.log and values and 0 < 10 * min(values) <= max(values)):
        return {"type": "linear", "nticks": 6}
    powers = range(math.floor(math.log10(min(values))), math.ceil(math.log10(max(values))) + 1)
    ticks = [float(f"{digit}e{power}") for power in powers for digit in ((1, 3) if len(powers) < 5 else (1,))]
    return {"type": "log", "tickvals": ticks, "ticktext": list(map(axis.show, ticks))}
