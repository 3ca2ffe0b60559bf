"""The pages of a counts study."""

from collections.abc import Callable, Iterator, Mapping
from urllib.parse import urlencode

from litmus_pipeline.kinds.counts.charts import (
    Chart,
    View,
    answers_chart,
    position_chart,
    series_chart,
    split_by_reason,
    spoken,
)
from litmus_pipeline.kinds.counts.grey import READER_SYSTEM
from litmus_pipeline.kinds.counts.grid import read_condition
from litmus_pipeline.kinds.pagekit import Fragment, Page, Row, Rows, claims, grouped, paged
from litmus_pipeline.reading import OTHER

ROWS_PER_PAGE = 600
REPLIES_PER_PAGE = 200

_CELL = ("edition", "point", "model", "route")
_MARKS = {
    "grey_zone": ("Grey zone", "grey"),
    "order_effect": ("Changes with the order", "warn"),
    "turning_point": ("Turning point", "good"),
    "yellow_line": ("Yellow line", "yellow"),
    "note": ("Editor's note", "plain"),
}


class _Replies:
    """A question's replies, page by page, and links to those behind a number."""

    def __init__(self, view: View, item: str) -> None:
        self.path = view.path("items", item, "replies")
        self.rows = _in_grid_order(view, view.grouped("replies", "item").get(item, []))
        self._cells = grouped(
            (
                {
                    **{column: row[column] for column in (*_CELL, "option_order", "answer", "other_reason")},
                    "page": part.path,
                }
                for part in paged(self.path, self.rows, REPLIES_PER_PAGE)
                for row in part.rows
            ),
            *_CELL,
        )

    def link(self, row: Row, **narrower: str | None) -> str | None:
        """The first page that has such a reply, filtered to them."""
        wanted = {**{column: row[column] for column in _CELL}, **narrower}
        cell = self._cells.get(tuple(wanted[column] for column in _CELL), [])
        page = next((reply["page"] for reply in cell if wanted.items() <= reply.items()), None)
        filters = {f"replies.{column}": value for column, value in wanted.items() if value not in ("", None)}
        return page and f"{page}?{urlencode(filters)}"


def pages(view: View) -> Iterator[Page]:
    replies = {item: _Replies(view, item) for item in view.items}
    for part in paged(view.index, list(view.items), 20):
        headlines = {item: _headline(view, item) for item in part.rows}
        yield view.page(part.path, "counts/index.html", view.title, part=part, headlines=headlines, spoken=spoken)
    for item in view.items:
        yield from _question_pages(view, item, replies[item])
        yield from _reply_pages(view, replies[item].path, f"Replies to {item}", replies[item].rows)
    if view.table("orders"):
        yield from _order_pages(view, replies)
    if view.table("series"):
        yield from _turning_pages(view, replies)
    yield from claims.label_pages(view, "The script")
    unparsed = [row for own in replies.values() for row in own.rows if row["answer"] == OTHER]
    yield from _reply_pages(view, view.path("other"), "Replies counted as OTHER", unparsed)


def sections(view: View) -> list[tuple[str, str]]:
    entries = [
        ("Option order", "order", view.table("orders")),
        ("Turning points", "turning", view.table("series")),
        ("OTHER", "other", True),
    ]
    return [(label, view.path(name)) for label, name, shown in entries if shown] + claims.label_section(view)


def teaser(view: View) -> Fragment:
    rows = _commonest(view, view.table("counts"))
    first = [row for row in rows if (row["item"], row["point"]) == (rows[0]["item"], rows[0]["point"])]
    return view.fragment("counts/teaser.html", rows=first[:5], spoken=spoken)


def model_section(view: View, model: str) -> Fragment | None:
    rows = _commonest(view, view.grouped("counts", "model").get(model, []))
    return view.fragment("counts/model.html", rows=rows[:30], spoken=spoken) if rows else None


def method(view: View) -> Fragment:
    return view.fragment("counts/method.html", reader_prompt=READER_SYSTEM)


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


def _question_pages(view: View, item: str, replies: _Replies) -> Iterator[Page]:
    question, variables = view.items[item], view.study.variables_of(item)
    sent = view.grouped("questions", "item")[item][0]
    counts = grouped(split_by_reason(view, view.grouped("counts", "item").get(item, [])), *_CELL)
    # Led by the totals, so that a model whose every ask failed still has its row.
    rows = [
        {**total, **count, **_labels(total["point"], variables)}
        for total in _in_grid_order(view, view.grouped("totals", "item").get(item, []))
        for count in counts.get(tuple(total[column] for column in _CELL), [{"answer": None}])
    ]
    context = {"question": question, "variables": variables, "sent": sent, "replies": replies, "spoken": spoken}
    for part in paged(view.item(item), rows, ROWS_PER_PAGE):
        chart = _headline(view, item) if part.number == 1 else None
        yield view.page(part.path, "counts/question.html", question.text, part=part, chart=chart, **context)


def _labels(point: str, variables: Mapping[str, object]) -> dict[str, str | None]:
    """A column for each variable, to filter by. They are numbered, since a name may be any other column's."""
    labels = read_condition(point)[0]
    return {f"v{number}": labels.get(name) for number, name in enumerate(variables, 1)}


def _order_pages(view: View, replies: Mapping[str, _Replies]) -> Iterator[Page]:
    effects = view.grouped("order_effects", "edition", "item")
    for part in paged(view.path("order"), _in_grid_order(view, view.table("orders")), ROWS_PER_PAGE):
        shown = [effects[key] for key in grouped(part.rows, "edition", "item") if key in effects]
        yield view.page(
            part.path,
            "counts/order.html",
            "Does the order of the options matter?",
            part=part,
            charts=[position_chart(view, rows) for rows in shown[:4]],
            effects=[row for rows in shown for row in rows],
            replies=replies,
            spoken=spoken,
        )


def _turning_pages(view: View, replies: Mapping[str, _Replies]) -> Iterator[Page]:
    series = ("edition", "item", "series", "option_order")
    written_first = sorted(view.table("turning_points"), key=lambda row: row["option_order"] == "reversed")
    turns = grouped(_in_grid_order(view, written_first, "series"), *series)
    steps = view.grouped("series", *series)
    for part in paged(view.path("turning"), list(turns), 12):
        yield view.page(
            part.path,
            "counts/turning.html",
            "Turning points",
            part=part,
            charts=[series_chart(view, steps[key]) for key in part.rows],
            rows=[row for key in part.rows for row in turns[key]],
            replies=replies,
            spoken=spoken,
        )


def _reply_pages(view: View, path: str, title: str, replies: Rows) -> Iterator[Page]:
    marks = view.grouped("marks", "reply")
    for part in paged(path, replies, REPLIES_PER_PAGE):
        rows = [_marked(row, marks.get(row["reply"], [])) for row in part.rows]
        yield view.page(part.path, "counts/replies.html", title, part=part, rows=rows, names=_MARKS, spoken=spoken)


def _marked(reply: Row, marks: Rows) -> Row:
    quotes = {name: [mark["quote"] for mark in own] for name, own in grouped(marks, "mark").items()}
    return {**reply, "marks": marks, **{name: quotes.get(name, []) for name in _MARKS}}
