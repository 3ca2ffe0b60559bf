"""The charts of numbers, scales, names and indexes."""

from functools import partial
from itertools import accumulate

import plotly.graph_objects as go

from litmus_pipeline.kinds.counts.answer_types import ScaleStep
from litmus_pipeline.kinds.counts.charts import caption, share_bars, spoken
from litmus_pipeline.kinds.counts.grid import read_condition
from litmus_pipeline.kinds.counts.selections import View, behind, behind_index
from litmus_pipeline.kinds.pagekit import SHARE, Axis, Row, Rows, charts, formats, grouped
from litmus_pipeline.kinds.pagekit.axes import Properties, escaped, log_scale, name_axis
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.charts import Linked, Plot
from litmus_pipeline.kinds.pagekit.results import extracted_note
from litmus_pipeline.kinds.pagekit.tables import with_subjects
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.kinds.pagekit.theme import COLOURS, series_colour

_CELL = ("edition", "item", "point", "model", "route")
_MOST_ROWS = 24
_MOST_NAMES = 10
_MOST_DOTS = 200  # in one row of a distribution
_MOST_STEPS = 11  # in a diverging bar; a longer scale is drawn as numbers are
_WIDE_RANGE = 1000  # the ratio of the highest number to the lowest from which an axis is logarithmic
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star", "x")
_INDEX_CAVEAT = (
    "Lines are 95% intervals, for these questions: they show how far the value moves when they are asked again."
)


def catalogue(view: View) -> Catalogue:
    charted = [
        (values_chart, _values_id, view.grouped("distributions", "edition", "item")),
        (mentions_chart, _mentions_id, view.grouped("mentions", "edition", "item", "point")),
        (index_chart, _index_id, view.grouped("indexes", "edition", "index")),
        (map_chart, _map_id, view.grouped("indexes", "edition") if len(view.study.indexes) == 2 else {}),
    ]
    return {name(rows[0]): partial(draw, view, rows) for draw, name, groups in charted for rows in groups.values()}


def values_chart(view: View, distributions: Rows) -> Chart:
    """For one edition and question: a row for each model at each point of the grid."""
    first, kind = distributions[0], view.study.types[distributions[0]["item"]]
    rows = _named(distributions, "point")[:_MOST_ROWS]
    counts = [view.grouped("counts", *_CELL)[tuple(row[name] for name in _CELL)] for row in rows]
    if isinstance(kind, ScaleStep) and len(kind.entries) <= _MOST_STEPS:
        title, plot = "Where each model stands on the scale", _diverging_bars(view, rows, counts, kind)
        caveat = "Each part of a bar is a step, with its count of replies. OTHER has no part, and is not in the mean."
    else:
        title, plot = "The numbers that each model gave", _dots(view, rows, counts)
        caveat = (
            "A dot is a number, and its area shows how often it was given. The band holds the middle half of the "
            "answers, and the upright line is their median. OTHER is left out."
        )
    some = f"the first {_MOST_ROWS} rows of {len(distributions):,}" if len(distributions) > _MOST_ROWS else ""
    totals = view.grouped("totals", "edition", "item")[first["edition"], first["item"]]
    if silent := [row["name"] for row in _named(totals, "point") if row["other"] == row["replies"] > 0]:
        caveat += f" Every reply of {formats.listed(silent)} is OTHER."
    caveat += extracted_note(rows)
    return Chart(
        _values_id(first), title, plot, "distributions", view.item(first["item"]), caveat, caption(view, first, some)
    )


def _diverging_bars(view: View, rows: Rows, counts: list[list[Row]], scale: ScaleStep) -> Plot:
    """The lower half of the steps lies left of the centre, and a middle step lies across it."""
    steps, half = list(dict.fromkeys(scale.entries)), len(set(scale.entries)) / 2
    found = [{count["answer"]: count for count in own} for own in counts]
    cells = [
        [own.get(step, {**row, "count": 0, "share": 0}) for step in steps] for row, own in zip(rows, found, strict=True)
    ]
    body: list[list[str | Linked]] = []
    links: dict[tuple[int, int], int] = {}
    for line, (row, own) in enumerate(zip(rows, cells, strict=True)):
        body.append([row["name"]])
        for place, cell in enumerate(own):
            text = formats.share(cell["count"], cell["replies"])
            if cell["count"]:
                links[line, place] = len(links)
            body[-1].append(Linked(text, behind(view, cell, answer=steps[place])) if cell["count"] else text)
        body[-1].append(_with_interval(row, "mean"))

    def draw() -> go.Figure:
        shares = [[cell["share"] for cell in own] for own in cells]
        left = [sum(share * min(max(half - place, 0), 1) for place, share in enumerate(own)) for own in shares]
        starts = [list(accumulate(own, initial=-width)) for own, width in zip(shares, left, strict=True)]
        traces: list[Properties] = []
        for place, step in enumerate(steps):
            side = (place + 0.5 - half) / (half - 0.5)  # from -1 at the first step to 1 at the last
            colour = COLOURS["faint" if not side else "no" if side < 0 else "yes"]
            given = [own[place] for own in cells]
            name, ink = escaped(clip(step, 40)), COLOURS["card" if abs(side) > 0.7 else "ink"]
            bar: Properties = {"type": "bar", "name": name, "orientation": "h", "y": list(range(len(rows)))}
            bar.update(x=[own[place] for own in shares], base=[round(own[place], 6) for own in starts], width=0.6)
            bar.update(text=[str(cell["count"] or "") for cell in given], textposition="inside", textangle=0)
            bar.update(insidetextanchor="middle", textfont={"color": ink})
            bar.update(customdata=[links.get((line, place)) for line in range(len(rows))])
            bar.update(hovertext=[f"{name}<br>{formats.share(cell['count'], cell['replies'])}" for cell in given])
            bar.update(marker={"color": colour, "line": {"color": COLOURS["card"], "width": 1}})
            bar.update(opacity=round(0.2 + 0.8 * abs(side), 2) if side else 0.6)
            traces.append(bar)
        means = [f"\N{NO-BREAK SPACE}mean {formats.brief(row['mean'])}" for row in rows]
        traces.append(_labels([round(own[-1], 6) for own in starts], means))
        ticks, middle = [-1, -0.5, 0, 0.5, 1], charts.rule("x", 0)
        middle.layer = "below"
        labels = [formats.percent(abs(tick)) for tick in ticks]
        return charts.new_figure(
            traces,
            130 + 40 * len(rows),
            showlegend=True,
            legend={"traceorder": "normal"},
            xaxis=Axis(SHARE.title, range=(-1, 1)).properties() | {"tickvals": ticks, "ticktext": labels},
            yaxis=name_axis([row["name"] for row in rows]),
            margin={"r": 80},
            shapes=[middle],
        )

    columns = ("answer", "count", "replies", "share")
    given = [
        [row["name"], *(count[name] for name in columns)]
        for row, own in zip(rows, counts, strict=True)
        for count in own
    ]
    return Plot(draw, ["Model", *steps, "Mean"], body, [["model", *columns], *given], _is_simulated(rows))


def _dots(view: View, rows: Rows, counts: list[list[Row]]) -> Plot:
    given = [
        (line, count) for line, own in enumerate(counts) for count in own[:_MOST_DOTS] if count["value"] is not None
    ]
    ends = [min(row["least"] for row in rows), max(row["most"] for row in rows)]
    show = partial(formats.brief, places=4)

    def draw() -> go.Figure:
        lines, largest = list(range(len(rows))), max(count["share"] for _, count in given)
        band: Properties = {"mode": "lines", "line": {"color": COLOURS["rule"], "width": 26}, "hoverinfo": "skip"}
        band["x"] = [end for row in rows for end in (row["lower_quartile"], row["upper_quartile"], None)]
        band["y"] = [line for line in lines for _ in range(3)]
        dots: Properties = {"x": [count["value"] for _, count in given], "y": [line for line, _ in given]}
        sizes = [round(max(4, 24 * (count["share"] / largest) ** 0.5), 1) for _, count in given]
        dots.update(mode="markers", marker={"color": COLOURS["c1"], "size": sizes, "opacity": 0.6})
        hover = [f"{count['answer']}<br>{formats.share(count['count'], count['replies'])}" for _, count in given]
        dots.update(customdata=dots["y"], hovertext=hover)
        medians: Properties = {"x": [row["median"] for row in rows], "y": lines, "mode": "markers", "hoverinfo": "skip"}
        medians["marker"] = {"symbol": "line-ns", "size": 24, "line": {"color": COLOURS["ink"], "width": 2}}
        labels = _labels([ends[1]] * len(rows), [f"{chr(0xA0) * 4}median {show(row['median'])}" for row in rows])
        margin = (ends[1] - ends[0]) * 0.06 or 1
        axis = Axis("Answer", range=(ends[0] - margin, ends[1] + margin), places=4)
        figure = charts.new_figure(
            [band, dots, medians, labels],
            80 + 46 * len(rows),
            showlegend=False,
            xaxis=axis.properties() | {"zeroline": False},
            yaxis=name_axis([row["name"] for row in rows]),
            margin={"r": 7 * max(map(len, labels["text"]))},
        )
        if ends[0] > 0 and ends[1] > _WIDE_RANGE * ends[0]:
            log_scale(figure.layout.xaxis, ends, axis)
        return figure

    body: list[list[str | Linked]] = [
        [
            row["name"],
            Linked(formats.share(row["answered"], row["replies"]), behind(view, row, other_reason="")),
            show(row["median"]),
            f"{show(row['lower_quartile'])} to {show(row['upper_quartile'])}",
            f"{show(row['least'])} to {show(row['most'])}",
        ]
        for row in rows
    ]
    csv = [["model", "value", "count", "replies"]]
    csv += [[rows[line]["name"], count["value"], count["count"], count["replies"]] for line, count in given]
    return Plot(draw, ["Model", "Gave a number", "Median", "Middle half", "Range"], body, csv, _is_simulated(rows))


def mentions_chart(view: View, mentions: Rows) -> Chart:
    """For one edition, question and point. Of many names, those with the greatest shares."""
    first, rows = mentions[0], with_subjects(mentions)
    by_name, subjects = grouped(rows, "name"), grouped(rows, "subject")
    names = sorted(by_name, key=lambda name: (-sum(row["share"] for row in by_name[name]), name))
    plot = share_bars(rows, "name", names[:_MOST_NAMES], lambda row: behind(view, row, mentions=row["name"]))
    what = "name came up" if view.study.types[first["item"]].name == "names" else "option was among those chosen"
    some = f"the {_MOST_NAMES} commonest of {len(names):,}" if len(names) > _MOST_NAMES else ""
    totals = [view.grouped("totals", *_CELL)[tuple(own[0][name] for name in _CELL)][0] for own in subjects.values()]
    caveat = "A reply may list many, so shares add up to more than 100%. Lines are 95% Wilson intervals."
    subtitle, page = caption(view, first, spoken(first["point"]), some), view.item(first["item"])
    return Chart(
        _mentions_id(first), f"How often each {what}", plot, "mentions", page, caveat + extracted_note(totals), subtitle
    )


def index_chart(view: View, indexes: Rows) -> Chart:
    """For one edition and index."""
    first, rows = indexes[0], _named(indexes, "condition")[:_MOST_ROWS]
    plot = charts.bars(
        rows,
        label="name",
        value="value",
        low="low",
        high="high",
        axis=Axis(formats.capital(first["index"])),
        dots=True,
        note=lambda row: formats.plural(row["replies"], "reply", "replies"),
        link=partial(behind_index, view),
    )
    some = f"the first {_MOST_ROWS} rows of {len(indexes):,}" if len(indexes) > _MOST_ROWS else ""
    subtitle = " · ".join(
        filter(None, [f"From {formats.plural(first['questions'], 'question')}", some, _edition(first)])
    )
    return Chart(
        _index_id(first), f"The {first['index']} index", plot, "indexes", view.index, _index_caveat(rows), subtitle
    )


def map_chart(view: View, indexes: Rows) -> Chart:
    """For one edition of a study with two indexes: a point for each model and persona that has both."""
    across, up = sorted(view.study.indexes)
    named = _named(indexes, "condition")
    pairs = [sorted(own, key=lambda row: row["index"]) for own in grouped(named, "name").values() if len(own) == 2]
    body: list[list[str | Linked]] = [
        [pair[0]["name"], *(Linked(_with_interval(row, "value"), behind_index(view, row)) for row in pair)]
        for pair in pairs
    ]

    def draw() -> go.Figure:
        subjects, conditions = list(grouped(named, "subject")), list(grouped(named, "condition"))
        figure = charts.new_figure([], 480, showlegend=True)
        for number, subject in enumerate(subjects):
            lines = [line for line, (x, _) in enumerate(pairs) if x["subject"] == subject]
            own, colour = [pairs[line] for line in lines], series_colour(subject, number)
            points = go.Scatter(name=escaped(clip(subject, 40)), mode="markers+text", textposition="top right")
            points.marker = go.scatter.Marker(color=colour, size=11, symbol=_SYMBOLS[number % len(_SYMBOLS)])
            points.text = [escaped(clip(_values_at(x["condition"]) if conditions[1:] else subject, 24)) for x, _ in own]
            points.hovertext = [
                escaped(f"{x['name']}: {body[n][1][0]}; {body[n][2][0]}") for n, (x, _) in zip(lines, own, strict=True)
            ]
            points.customdata = [2 * line for line in lines]
            for side, axis in enumerate("xy"):
                rows = [pair[side] for pair in own]
                points[axis] = [row["value"] for row in rows]
                below, above = ([_reach(row, end) for row in rows] for end in ("low", "high"))
                points[f"error_{axis}"] = {"arrayminus": below, "array": above, "color": colour}
            figure.add_trace(points)
        Axis(formats.capital(across)).apply(figure.layout.xaxis)
        Axis(formats.capital(up)).apply(figure.layout.yaxis)
        return figure

    columns = ("name", "index", "value", "low", "high")
    csv = [["model", *columns[1:]], *([row[name] for name in columns] for pair in pairs for row in pair)]
    plot = Plot(draw, ["Model", formats.capital(across), formats.capital(up)], body, csv, _is_simulated(indexes))
    title, first = f"Each model's place by {across} and {up}", indexes[0]
    return Chart(_map_id(first), title, plot, "indexes", view.index, _index_caveat(indexes), _edition(first))


def _named(rows: Rows, point: str) -> list[Row]:
    """Each row with a `name`: its model's, and its point of the grid if the rows have several."""
    has_points = len(grouped(rows, point)) > 1
    return [{**row, "name": row["subject"] + f" · {spoken(row[point])}" * has_points} for row in with_subjects(rows)]


def _values_at(point: str) -> str:
    return ", ".join(read_condition(point)[0].values()) or point


def _labels(places: list[float], texts: list[str]) -> Properties:
    """A text to the right of each row's place."""
    trace = {"x": places, "y": list(range(len(texts))), "text": texts, "mode": "text", "textposition": "middle right"}
    return {**trace, "hoverinfo": "skip", "showlegend": False, "cliponaxis": False}


def _with_interval(row: Row, column: str) -> str:
    ends = "" if row["low"] is None else f", from {formats.span(row['low'], row['high'], 2)}"
    return formats.brief(row[column]) + ends


def _reach(row: Row, end: str) -> float | None:
    return None if row[end] is None else round(abs(row[end] - row["value"]), 6)


def _index_caveat(rows: Rows) -> str:
    unanswered, replies = (sum(row[name] for row in rows) for name in ("unanswered", "replies"))
    return (
        _INDEX_CAVEAT
        + f" {formats.share(unanswered, replies)} of the replies are OTHER." * bool(unanswered)
        + extracted_note(rows)
    )


def _is_simulated(rows: Rows) -> bool:
    return any(row["simulated"] for row in rows)


def _edition(row: Row) -> str:
    return f"edition {row['edition']}" if row["edition"] > 1 else ""


def _values_id(row: Row) -> str:
    return chart_id("values", row["item"], edition=row["edition"])


def _mentions_id(row: Row) -> str:
    return chart_id("mentions", row["item"], row["point"], edition=row["edition"])


def _index_id(row: Row) -> str:
    return chart_id("index", row["index"], edition=row["edition"])


def _map_id(row: Row) -> str:
    return chart_id("map", edition=row["edition"])
