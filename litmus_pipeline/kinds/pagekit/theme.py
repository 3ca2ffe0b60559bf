"""The colours of charts, and the Plotly template that they share."""

from functools import cache

import plotly.graph_objects as go

from litmus_pipeline.kinds.pagekit.text import tone

COLOURS = {
    "card": "#ffffff",
    "rule": "#dedbd2",
    "faint": "#9aa1ab",
    "ink": "#1b2533",
    "muted": "#586170",
    "yes": "#2b62a8",
    "no": "#c4452d",
    "other": "#8a6a12",
    "gap": "#747c88",
    "c1": "#3f6fae",
    "c2": "#c4552d",
    "c3": "#2a8572",
    "c4": "#8650a0",
    "c5": "#a67c14",
    "c6": "#b53e70",
    "c7": "#55616f",
    "c8": "#5f8a2b",
}
"""By the stylesheet's variable. A page swaps each for the variable's value, so charts follow the dark theme too."""


def series_colour(name: str, index: int) -> str:
    """An answer such as YES keeps its colour throughout the site. Any other series takes the next of eight."""
    return COLOURS[f"c{index % 8 + 1}" if tone(name) == "plain" else tone(name)]


@cache
def template() -> go.layout.Template:
    """The site holds it once, and no page repeats it."""
    layout = go.Layout(
        font_color=COLOURS["ink"],
        paper_bgcolor=COLOURS["card"],
        plot_bgcolor=COLOURS["card"],
        margin=go.layout.Margin(l=8, r=20, t=12, b=12),
        legend=go.layout.Legend(orientation="h", x=0, y=1, yanchor="bottom", itemsizing="constant"),
        barmode="overlay",
        hovermode="closest",
        hoverlabel=go.layout.Hoverlabel(
            align="left", bgcolor=COLOURS["card"], bordercolor=COLOURS["faint"], font_color=COLOURS["ink"]
        ),
        shapedefaults=go.layout.Shape(line_color=COLOURS["faint"], line_width=1.5),
    )
    for axis in (layout.xaxis, layout.yaxis):
        axis.update(automargin=True, fixedrange=True, zeroline=False, ticklabelstandoff=6)
        axis.update(gridcolor=COLOURS["rule"], griddash="dot")
        axis.update(title_standoff=10, title_font_size=12, title_font_color=COLOURS["muted"])
    bar = go.Bar(hoverinfo="text", marker_pattern_solidity=0.12, marker_pattern_fillmode="overlay")
    scatter = go.Scatter(hoverinfo="text", line_width=2, cliponaxis=False)
    for error_bars in (bar.error_x, scatter.error_x, scatter.error_y):
        error_bars.update(color=COLOURS["ink"], thickness=1.2, width=3)
    return go.layout.Template(layout=layout, data=go.layout.template.Data(bar=[bar], scatter=[scatter]))
