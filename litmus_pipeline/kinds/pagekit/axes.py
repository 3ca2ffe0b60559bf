"""A chart's axes and labels."""

import html
import math
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, TypeAlias

import plotly.graph_objects as go

from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.kinds.pagekit.text import clip

PlotlyAxis: TypeAlias = go.layout.XAxis | go.layout.YAxis
Properties: TypeAlias = dict[str, Any]
"""Of a trace or an axis that is yet to join a figure. A figure checks a graph object all over again, and these once."""

_MOST_NAMED_TICKS = 5


@dataclass(frozen=True)
class Axis:
    """What an axis measures, and how its values are written."""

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

    def properties(self) -> Properties:
        """Its title, unit and range, as Plotly names them."""
        own: Properties = {"title": {"text": wrapped(self.title, 48)}} if self.title else {}
        if self.unit == "share":
            own.update(tickformat=".0%", range=(-0.02, 1.02))
        if self.unit == "usd":
            own.update(tickprefix="$", exponentformat="none", rangemode="nonnegative")
        return own | {"range": self.range} if self.range else own

    def apply(self, axis: PlotlyAxis) -> None:
        """For the axis of a figure that is already made."""
        for name, value in self.properties().items():
            axis[name] = value


SHARE = Axis("Share of replies", "share")
PLAIN = Axis()


def escaped(text: str) -> str:
    # Plotly reads a few tags in any label, and `%{...}` in a legend's.
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def wrapped(text: object, width: int = 26) -> str:
    """A label of at most about two lines."""
    whole = str(text)
    lines = [whole] if len(whole) <= width else textwrap.wrap(clip(whole, 2 * width), width)
    return "<br>".join(map(escaped, lines))


def name_axis(names: Sequence[object]) -> Properties:
    """Names top down, at numbered places. Plotly's categories would merge long names that are clipped alike."""
    places, labels = list(range(len(names))), [wrapped(name) for name in names]
    return {"tickvals": places, "ticktext": labels, "range": (len(names) - 0.5, -0.5), "showgrid": False}


def fit_ticks(axis: go.layout.XAxis, values: Collection[Any]) -> None:
    """Choose the type and the ticks for dates, names or numbers, whichever the distinct `values` are."""
    if any(isinstance(value, str) for value in values):
        axis.type = "category"
    elif all(isinstance(value, date) for value in values):
        axis.type, axis.tickformat, axis.showgrid, axis.nticks = "date", "%-d %b<br>%Y", False, 6
        if len(values) <= _MOST_NAMED_TICKS:  # left to itself, Plotly marks the hours of a study that is only days old
            axis.tickvals = sorted(value.isoformat() for value in values)
    elif all(isinstance(value, int) for value in values) and len(values) <= _MOST_NAMED_TICKS:
        axis.tickvals = sorted(values)  # no tick may fall between two


def log_scale(axis: go.layout.XAxis, values: Sequence[float], scale: Axis) -> list[float]:
    """Make an axis logarithmic, and give each value's place on it. Zero has a place of its own, at the left."""
    if not (positive := [value for value in values if value > 0]):
        return list(values)
    least, most = min(positive) / 1.6, max(positive) * 1.6
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
    digits = (1, 2, 5) if most < 30 * least else (1, 3) if most < 1000 * least else (1,)
    rounds = (float(f"{digit}e{power}") for power in powers for digit in digits)
    ticks = {tick: scale.show(tick) for tick in rounds if least <= tick <= most}
    zero = least / (most / least) ** 0.2
    if len(positive) < len(values):
        ticks, least = {zero: scale.show(0), **ticks}, zero / 1.3
    axis.update(type="log", tickvals=list(ticks), ticktext=list(ticks.values()))
    axis.range = [round(math.log10(end), 6) for end in (least, most)]
    axis.title = wrapped(f"{scale.title} (log scale)", 48)
    return [value if value > 0 else zero for value in values]
