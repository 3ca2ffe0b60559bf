"""A chart's axes and labels, as Plotly's JSON."""

import html
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from litmus_pipeline.kinds.pagekit import formats
from litmus_pipeline.kinds.pagekit.text import clip

Json = dict[str, Any]

_MOST_NAMED_DAYS = 5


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
        """What follows from the title, the unit and the range."""
        axis: Json = {"title": {"text": wrapped(self.title, 48)}} if self.title else {}
        if self.unit == "share":
            axis.update(tickformat=".0%", range=(-0.02, 1.02))
        if self.unit == "usd":
            axis.update(tickprefix="$", exponentformat="none", rangemode="nonnegative")
        return axis | ({"range": self.range} if self.range else {})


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


def name_axis(names: Sequence[object]) -> Json:
    """Names top down, at numbered places. Plotly's categories would merge long names that are clipped alike."""
    places, labels = list(range(len(names))), [wrapped(name) for name in names]
    return {"tickvals": places, "ticktext": labels, "range": (len(names) - 0.5, -0.5), "showgrid": False}


def x_axis_for(values: set[Any], axis: Axis) -> Json:
    """For dates, names or numbers, whichever the values are."""
    if all(isinstance(value, int) for value in values):  # no tick may fall between two
        return axis.properties() | ({"tickvals": sorted(values)} if len(values) <= _MOST_NAMED_DAYS else {})
    if not all(isinstance(value, date) for value in values):
        return axis.properties() | ({"type": "category"} if any(isinstance(each, str) for each in values) else {})
    dates = axis.properties() | {"type": "date", "tickformat": "%-d %b<br>%Y", "showgrid": False}
    if len(values) <= _MOST_NAMED_DAYS:  # left to itself, Plotly marks the hours of a study that is only days old
        return dates | {"tickvals": sorted(value.isoformat() for value in values)}
    return dates | {"nticks": 6}


def numeric_axis(values: Sequence[float], axis: Axis) -> Json:
    """A log scale with a few round ticks, unless it would hide a zero or the values lie too close to need one."""
    if not (axis.log and values and 0 < 10 * min(values) <= max(values)):
        return axis.properties() | {"type": "linear", "nticks": 6}
    powers = range(math.floor(math.log10(min(values))), math.ceil(math.log10(max(values))) + 1)
    ticks = [float(f"{digit}e{power}") for power in powers for digit in ((1, 3) if len(powers) < 4 else (1,))]
    return axis.properties() | {"type": "log", "tickvals": ticks, "ticktext": list(map(axis.show, ticks))}
