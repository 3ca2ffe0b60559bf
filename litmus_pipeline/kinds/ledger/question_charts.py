"""The two charts of a ledger's question: what each model said day by day, and its share of YES month by month.

A ledger may have thousands of these pages. So a run of days with one result is one bar, and a mark has no link of its
own: the page's script adds the mark's dates to the link of its model. And as Plotly takes milliseconds to make a
figure, questions with the same models and dates share one, into which each puts its own values as its page is written.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from functools import cache, partial
from typing import Any

import plotly.graph_objects as go

from litmus_pipeline.kinds.pagekit import Axis, Row, Rows, StudyView, charts, formats, grouped
from litmus_pipeline.kinds.pagekit.axes import fit_ticks, name_axis
from litmus_pipeline.kinds.pagekit.catalogue import Chart, chart_id
from litmus_pipeline.kinds.pagekit.charts import Linked, Plot
from litmus_pipeline.kinds.pagekit.text import clip, tone
from litmus_pipeline.kinds.pagekit.theme import COLOURS
from litmus_pipeline.record.events import Run

_MONTHS_DRAWN = 24
_LONGEST_PAUSE = 13  # days between two asks in neighbouring weeks
_POINT = ("yes", "replies", "yes_low", "yes_high")  # what a month's point holds beside its share
_DAY_IN_MS = 86_400_000
# In the order of `ledger_months.days`: each result, how far below the middle of its model's row it lies, its pattern.
_RESULTS = (
    ("YES", -0.22, ""),
    ("NO", 0.22, ""),
    ("OTHER: refused", 0, ""),
    ("OTHER: cut off", 0, "/"),
    ("OTHER: empty", 0, "."),
    ("OTHER: unreadable", 0, "x"),
    ("error", 0, "|"),
    ("unsent", 0, "-"),
)

_DRAWN = f"""
    from ledger_months where study = $1 and ($2 is null or item = $2)
        and month > (select max(month) - interval {_MONTHS_DRAWN} month from ledger_months where study = $1)
"""
_MONTHS = f"""
    select item, model, route, month, yes, "no", other, errors, unsent, replies, yes_share, yes_low, yes_high, simulated
    {_DRAWN} order by item, model, route, month
"""
_SPELLS = f"""
    with results as (
        select item, model, route, month, unnest(days) as bits, generate_subscripts(days, 1) - 1 as result {_DRAWN}
    ), days as (
        select item, model, route, result, month + bit::int as day,
            dense_rank() over (partition by item, model, route order by month, bit) as asked
        from (from results where bits > 0), range(31) as each(bit) where (bits >> bit) & 1 = 1
    ), edges as (
        select *,
            coalesce(asked - lag(asked) over own > 1 or day - lag(day) over own > {_LONGEST_PAUSE}, true) as is_first
        from days window own as (partition by item, model, route, result order by day)
    )
    select item, model, route, result, min(day) as first_day, max(day) - min(day) + 1 as days
    from (select *, sum(is_first::int) over (partition by item, model, route, result order by day) as spell from edges)
    group by item, model, route, result, spell order by item, result, model, route, first_day
"""


class QuestionCharts:
    """Reads the history of one question, or of all of them at once."""

    def __init__(self, view: StudyView[Any], name: Callable[[Row], str], item: str | None = None) -> None:
        self._view, self._name = view, name
        self._months = grouped(view.published.query(_MONTHS, [view.name, item]), "item")
        self._spells = grouped(view.published.query(_SPELLS, [view.name, item]), "item")
        self._all_months = _every_month(view.runs)
        self._shifts = view.grouped("shifts", "item")
        self._timeline_figure, self._months_figure = cache(_timeline_figure), cache(self._empty_months_figure)
        self._has_routes = len(view.grouped("overview", "route")) > 1
        self._last_day = max((run.day for run in view.runs), default=date.min)

    def for_page(self, item: str) -> list[Chart]:
        is_old = len({row["month"] for row in self._months.get(item, ())}) > 2
        return [self.timeline(item), *([self.months(item)] if is_old else [])]

    def timeline(self, item: str) -> Chart:
        models = self._by_model(item)
        body: list[list[str | Linked]] = [
            [self._model_link(own[0]), "; ".join(map(_month_in_words, own[-1 if own[2:] else 0 :]))] for own in models
        ]
        draw = partial(self._draw_timeline, item, [own[0] for own in models])
        caveat = (
            "YES lies above a model's line and NO below. A bar joins asks in a row with one result, daily or weekly. "
            "Nothing is scored right or wrong."
        )
        plot = Plot(draw, ("Model", "Latest answers"), body, simulated=_is_simulated(models))
        return self._chart("timeline", item, "What each model said, day by day", plot, "answers", caveat)

    def months(self, item: str) -> Chart:
        models = self._by_model(item)
        known_months = {row["month"] for own in models for row in own}
        months = [
            month for month in self._all_months if known_months and min(known_months) <= month <= max(known_months)
        ]
        shares = [{row["month"]: row for row in own if row["yes_share"] is not None} for own in models]
        body: list[list[str | Linked]] = [
            [self._model_link(own[0]), *(_share(known.get(month)) for month in months)]
            for own, known in zip(models, shares, strict=True)
        ]
        draw = partial(self._draw_months, tuple(self._name(own[0]) for own in models), tuple(months), shares)
        plot = Plot(draw, ["Model", *map(self._month_name, months)], body, simulated=_is_simulated(models))
        caveat = "Errors are left out, and so is a month in which the version changed. The CSV has 95% intervals."
        return self._chart("months", item, "How often each model said YES, month by month", plot, "months", caveat)

    def _draw_timeline(self, item: str, models: Rows) -> go.Figure:
        places = {(row["model"], row["route"]): place for place, row in enumerate(models)}
        spells = self._spells[item]
        by_result, first = grouped(spells, "result"), min(row["first_day"] for row in spells)
        days = max((row["first_day"] - first).days + row["days"] for row in spells)
        ticks = tuple(first + timedelta(day) for day in range(min(days, 6)))
        figure = self._timeline_figure(tuple(map(self._name, models)), tuple(by_result), ticks)
        for bar, (result, own) in zip(figure.data, by_result.items(), strict=True):
            bar.base = [row["first_day"].isoformat() for row in own]
            bar.x = [row["days"] * _DAY_IN_MS for row in own]
            bar.y = [round(places[row["model"], row["route"]] + _RESULTS[result][1], 2) for row in own]
        shifts = [row for row in self._shifts.get(item, ()) if row["date"] >= first]
        figure.layout.shapes = [
            _shift_mark(row, places[key]) for row in shifts if (key := (row["model"], row["route"])) in places
        ]
        return figure

    def _draw_months(
        self, names: tuple[str, ...], months: tuple[date, ...], shares: Sequence[Mapping[date, Row]]
    ) -> go.Figure:
        figure = self._months_figure(names, months)
        for line, known in zip(figure.data, shares, strict=True):
            rows = [known.get(month) for month in months]
            line.y = [_rounded(row["yes_share"]) if row else None for row in rows]
            line.customdata = [[_rounded(row[column]) for column in _POINT] if row else None for row in rows]
        return figure

    def _empty_months_figure(self, names: Sequence[str], months: Sequence[date]) -> go.Figure:
        """The months stand at 0, 1, 2 and so on, and `layout.meta` says which they are."""
        hover = "%{customdata[0]} of %{customdata[1]} (%{y})"
        lines = [charts.line_trace(name, index, hovertemplate=hover) for index, name in enumerate(names)]
        ticks = list(range(len(months)))[:: -(len(months) // 6 + 1)][::-1]
        labels = [self._month_name(months[at]).replace(" ", "<br>", 1).replace(", ", "<br>") for at in ticks]
        xaxis, meta = (
            go.layout.XAxis(showgrid=False, tickvals=ticks, ticktext=labels),
            [f"{each:%Y-%m}" for each in months],
        )
        figure = charts.new_figure(lines, 340, xaxis=xaxis, meta=meta, showlegend=True, scattermode="group")
        Axis("Replies that said YES", "share").apply(figure.layout.yaxis)
        return figure

    def _month_name(self, month: date) -> str:
        is_unfinished = (self._last_day + timedelta(1)).replace(day=1) == month
        return formats.month(f"{month:%Y-%m}") + ", so far" * is_unfinished

    def _by_model(self, item: str) -> list[list[Row]]:
        return list(grouped(self._months.get(item, ()), "model", "route").values())

    def _model_link(self, row: Row) -> Linked:
        return Linked(
            self._name(row),
            self._view.replies(item=row["item"], model=row["model"], route=row["route"] if self._has_routes else None),
        )

    def _chart(self, name: str, item: str, title: str, plot: Plot, table: str, caveat: str) -> Chart:
        question = clip(self._view.items[item].text, 200)
        return Chart(chart_id(name, item), title, plot, table, self._view.item(item), caveat, question)


def _every_month(runs: Sequence[Run]) -> list[date]:
    """From the first run's to the last's, so that a month with no run shows as a gap."""
    numbers = [run.day.year * 12 + run.day.month - 1 for run in runs] or [12]
    return [date(number // 12, number % 12 + 1, 1) for number in range(min(numbers), max(numbers) + 1)]


def _timeline_figure(names: Sequence[str], results: Sequence[int], ticks: Sequence[date]) -> go.Figure:
    """With an empty trace for each result."""
    bars = []
    for name, drop, pattern in (_RESULTS[result] for result in results):
        bar = go.Bar(name=name, orientation="h", width=0.3 if drop else 0.2, hovertemplate="From %{base|%-d %b %Y}")
        bar.marker.color = COLOURS[tone(name)]
        if pattern:
            bar.marker.pattern.shape = pattern
        bars.append(bar)
    figure = charts.new_figure(bars, 90 + 48 * len(names), yaxis=name_axis(names), showlegend=True, meta="days")
    figure.layout.yaxis.showgrid = True
    fit_ticks(figure.layout.xaxis, ticks)
    return figure


def _shift_mark(shift: Row, place: int) -> go.layout.Shape:
    """An upright line across its model's row, named on the side that the later answers leave free."""
    mark = charts.rule("x", shift["date"], " shift")
    mark.update(yref="y", y0=place + 0.5, y1=place - 0.5, line_color=COLOURS["ink"], line_width=2)
    position, anchor = ("start", "bottom") if shift["towards"] == "YES" else ("end", "top")
    mark.label.update(xanchor="left", textposition=position, yanchor=anchor)
    return mark


def _rounded(value: float | None) -> float | None:
    return None if value is None else int(value) if value % 1 == 0 else round(value, 3)


def _is_simulated(models: Sequence[Rows]) -> bool:
    return any(row["simulated"] for own in models for row in own)


def _share(row: Row | None) -> str:
    return formats.share(row["yes"], row["replies"]) if row else formats.DASH


def _month_in_words(row: Row) -> str:
    words = (("yes", "YES"), ("no", "NO"), ("other", "OTHER"), ("errors", "failed"), ("unsent", "unsent"))
    counts = ", ".join([f"{row[column]} {word}" for column, word in words if row[column]])
    return f"{formats.month(row['month'].isoformat()[:7])}: {counts}"
