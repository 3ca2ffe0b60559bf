"""The pages of a counts study."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from litmus_pipeline.kinds.counts import charts, selections
from litmus_pipeline.kinds.counts.charts import (
    SERIES,
    answers_chart,
    position_chart,
    series_chart,
    split_by_reason,
    spoken,
)
from litmus_pipeline.kinds.counts.grey import READER_SYSTEM
from litmus_pipeline.kinds.counts.grid import read_condition
from litmus_pipeline.kinds.counts.selections import MARK_FACTS, View, behind, chose_first
from litmus_pipeline.kinds.pagekit import Fragment, Page, Row, Rows, claims, grouped, paged
from litmus_pipeline.kinds.pagekit.catalogue import Chart
from litmus_pipeline.reading import OTHER

catalogue = charts.catalogue
reply_facts = selections.reply_facts

ROWS_PER_PAGE = 600

_CELL = ("edition", "point", "model", "route")
# A question's page shows each reply that a person has marked, and a few of the other grey zones.
_GREY_ZONES_SHOWN = 5
_MARKED = """
    with marked as (
        select item, reply, bool_or(made_by = 'person') as by_person
        from counts_marks where study = $1 and mark in ('grey_zone', 'yellow_line', 'note')
        group by item, reply
        qualify by_person or row_number() over (partition by item, by_person order by reply) <= $2
    )
    select counts_replies.*, withheld
    from counts_replies
    inner join marked using (reply)
    inner join answers on answers.study = $1 and answers.call = reply
    order by by_person desc, reply
"""
_MARKS = """
    select item, reply, mark, made_by, author, why, quote
    from counts_marks where study = $1 and mark in ('grey_zone', 'yellow_line') order by all
"""


def pages(view: View) -> Iterator[Page]:
    headlines = {item: _headline(view, item) for item in view.items}
    for part in paged(view.index, list(view.items), 20):
        yield view.page(part.path, "counts/index.html", view.title, part=part, headlines=headlines, **_helpers(view))
    marks = grouped(view.published.query(_MARKS, [view.name]), "item")
    marked = grouped(view.published.query(_MARKED, [view.name, _GREY_ZONES_SHOWN]), "item")
    for item, chart in headlines.items():
        yield from _question_pages(view, item, chart, marks.get(item, []), marked.get(item, []))
    if view.table("orders"):
        yield from _order_pages(view)
    if view.table("series"):
        yield from _turning_pages(view)
    yield from claims.label_pages(view, "The script", partial(_labelled, view))


def sections(view: View) -> list[tuple[str, str]]:
    entries = [("Option order", "order", view.table("orders")), ("Turning points", "turning", view.table("series"))]
    own = [(label, view.path(name)) for label, name, shown in entries if shown]
    return [*own, (OTHER, view.replies(answer=OTHER)), *claims.label_section(view)]


def teaser(view: View) -> Fragment:
    rows = _commonest(view, view.table("counts"))
    first = [row for row in rows if (row["item"], row["point"]) == (rows[0]["item"], rows[0]["point"])]
    return view.fragment("counts/teaser.html", rows=first[:5], **_helpers(view))


def model_section(view: View, model: str) -> Fragment | None:
    rows = _commonest(view, view.grouped("counts", "model").get(model, []))
    return view.fragment("counts/model.html", rows=rows[:30], **_helpers(view)) if rows else None


def method(view: View) -> Fragment:
    return view.fragment("counts/method.html", reader_prompt=READER_SYSTEM)


def _helpers(view: View) -> dict[str, object]:
    return {"spoken": spoken, "behind": partial(behind, view)}


def _labelled(view: View, row: Row) -> str:
    """The replies of a row of `calibration`."""
    return behind(view, {**row, "point": row["condition"]}, answer=row["value"] if row["count"] else None)


def _in_grid_order(view: View, rows: Rows, column: str = "point") -> list[Row]:
    """The latest edition first, then questions and grid values as the study lists them: size 5 before size 100."""
    place = _placer(view, {row["item"] for row in rows})
    places = {key: place(*key) for key in grouped(rows, "item", column)}
    return sorted(rows, key=lambda row: (-row["edition"], places[row["item"], row[column]]))


def _placer(view: View, items: set[str]) -> Callable[[str, str], tuple[int, list[int], str]]:
    positions = {item: index for index, item in enumerate(view.items)} if len(items) > 1 else {}

    def place(item: str, point: str) -> tuple[int, list[int], str]:
        labels = read_condition(point)[0]
        steps = [
            list(values).index(labels[name]) if labels.get(name) in values else len(values)
            for name, values in view.study.variables_of(item).items()
        ]
        return positions.get(item, 0), steps, point

    return place


def _latest(rows: Rows) -> Rows:
    editions = grouped(rows, "edition")
    return editions[max(editions)] if editions else []


def _commonest(view: View, counts: Rows) -> Rows:
    """The table lists each model's answers commonest first."""
    return _in_grid_order(view, [rows[0] for rows in grouped(_latest(counts), "item", *_CELL).values()])


def _headline(view: View, item: str) -> Chart | None:
    steps = [row for row in _latest(view.grouped("series", "item").get(item, [])) if row["option_order"] == "written"]
    if steps := _in_grid_order(view, steps, "series"):
        return series_chart(view, grouped(steps, "series")[steps[0]["series"]])
    counts = _in_grid_order(view, _latest(view.grouped("counts", "item").get(item, [])))
    return answers_chart(view, grouped(counts, "point")[counts[0]["point"]]) if counts else None


def _question_pages(view: View, item: str, chart: Chart | None, marks: Rows, marked: Rows) -> Iterator[Page]:
    question, variables = view.items[item], view.study.variables_of(item)
    counts = grouped(split_by_reason(view, view.grouped("counts", "item").get(item, [])), *_CELL)
    # Led by the totals, so that a model whose every ask failed still has its row.
    rows = [
        {**total, **count, **_labels(total["point"], variables)}
        for total in _in_grid_order(view, view.grouped("totals", "item").get(item, []))
        for count in counts.get(tuple(total[column] for column in _CELL), [{"answer": None}])
    ]
    context = {
        "question": question,
        "variables": variables,
        "sent": view.grouped("questions", "item")[item][0],
        "chart": chart,
        "has_points": any(row["point"] for row in rows),
        "has_editions": any(row["edition"] > 1 for row in rows),
        "marked": marked,
        "marks": grouped(marks, "reply"),
        "tally": {MARK_FACTS[mark]: len(grouped(own, "reply")) for mark, own in grouped(marks, "mark").items()},
    }
    for part in paged(view.item(item), rows, ROWS_PER_PAGE):
        yield view.page(part.path, "counts/question.html", question.text, part=part, **context, **_helpers(view))


def _labels(point: str, variables: Mapping[str, object]) -> dict[str, str | None]:
    """A column for each variable, to filter by. They are numbered, since a name may be any other column's."""
    labels = read_condition(point)[0]
    return {f"v{number}": labels.get(name) for number, name in enumerate(variables, 1)}


def _order_pages(view: View) -> Iterator[Page]:
    effects = view.grouped("order_effects", "edition", "item")
    for part in paged(view.path("order"), _in_grid_order(view, view.table("orders")), ROWS_PER_PAGE):
        shown = [effects[key] for key in grouped(part.rows, "edition", "item") if key in effects]
        yield view.page(
            part.path,
            "counts/order.html",
            "Does the order of the options matter?",
            part=part,
            charts=[position_chart(view, rows) for rows in shown[:4]],
            effects=[{**row, "href": chose_first(view, row)} for rows in shown for row in rows],
            **_helpers(view),
        )


def _turning_pages(view: View) -> Iterator[Page]:
    written_first = sorted(view.table("turning_points"), key=lambda row: row["option_order"] == "reversed")
    turns = grouped(_in_grid_order(view, written_first, "series"), *SERIES)
    steps = view.grouped("series", *SERIES)
    for part in paged(view.path("turning"), list(turns), 12):
        yield view.page(
            part.path,
            "counts/turning.html",
            "Turning points",
            part=part,
            charts=[series_chart(view, steps[key]) for key in part.rows],
            rows=[{**row, "steps": _steps_of(row, steps[key])} for key in part.rows for row in turns[key]],
            **_helpers(view),
        )


def _steps_of(turn: Row, steps: Rows) -> dict[str, Row]:
    """One model's steps of a series, by the variable's value."""
    return {row["value"]: row for row in steps if (row["model"], row["route"]) == (turn["model"], turn["route"])}
