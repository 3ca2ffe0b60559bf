"""The pages of a counts study."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from litmus_pipeline.kinds.base import OTHER
from litmus_pipeline.kinds.counts.grey import READER_SYSTEM
from litmus_pipeline.kinds.counts.grid import condition_of, points
from litmus_pipeline.kinds.counts.prompts import prompt_for
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.site.kit import SHARE, Axis, Figure, Fragment, Page, Row, Rows, StudyView, charts, grouped, paged

View = StudyView[CountsStudy]

_CHARTED_ANSWERS = 8
_MARKS = {
    "grey_zone": ("Grey zone", "grey"),
    "order_effect": ("Changes with the order", "warn"),
    "turning_point": ("Turning point", "good"),
    "yellow_line": ("Yellow line", "yellow"),
    "note": ("Editor's note", "plain"),
}


@dataclass(frozen=True)
class Chart:
    figure: Figure
    title: str
    subtitle: str
    table: str


def pages(view: View) -> Iterator[Page]:
    for part in paged(view.index, list(view.items), 20):
        headlines = {item: _headline(view, item) for item in part.rows}
        yield view.page(part.path, "counts/index.html", view.title, part=part, headlines=headlines)
    for item in view.items:
        yield from _question_pages(view, item)
    if view.table("orders"):
        yield from _order_pages(view)
    if view.table("series"):
        yield from _turning_pages(view)
    yield from _reply_pages(view, view.path("other"), "Replies counted as OTHER", _unparsed(view))


def sections(view: View) -> list[tuple[str, str]]:
    entries = [
        ("Option order", "order", view.table("orders")),
        ("Turning points", "turning", view.table("series")),
        ("OTHER", "other", True),
    ]
    return [(label, view.path(name)) for label, name, shown in entries if shown]


def teaser(view: View) -> Fragment:
    return view.fragment("counts/commonest.html", rows=_commonest(view.table("counts"))[:4], id=f"top-{view.name}")


def model_section(view: View, model: str) -> Fragment | None:
    rows = _commonest(view.grouped("counts", "model").get(model, []))
    return view.fragment("counts/commonest.html", rows=rows[:30], id=f"top-{view.name}") if rows else None


def method(view: View) -> Fragment:
    return view.fragment("counts/method.html", reader_prompt=READER_SYSTEM)


def _unparsed(view: View) -> Rows:
    return [row for row in view.table("replies") if row["answer"] == OTHER]


def _latest(rows: Rows) -> Rows:
    return grouped(rows, "edition")[rows[-1]["edition"]] if rows else []


def _commonest(counts: Rows) -> Rows:
    """The table lists each model's answers commonest first."""
    return [rows[0] for rows in grouped(_latest(counts), "item", "point", "model", "route").values()]


def _with_subjects(rows: Rows) -> Rows:
    """A chart names a model's route only where it has more than one."""
    routes = {model: len(grouped(own, "route")) for model, own in grouped(rows, "model").items()}
    return [
        {**row, "subject": row["model"] if routes[row["model"]] == 1 else f"{row['model']} ({row['route']})"}
        for row in rows
    ]


def _caption(view: View, row: Row, *parts: str) -> str:
    has_editions = any(run.edition > 1 for run in view.runs)
    return " · ".join(filter(None, [*parts, f"edition {row['edition']}" if has_editions else ""]))


def _answers_chart(view: View, counts: Rows) -> Chart:
    """For one edition and point. Of many answers, those that some model gave most often."""
    leading = list(grouped(sorted(counts, key=lambda row: -row["share"]), "answer").values())
    rows = _with_subjects([row for same in leading[:_CHARTED_ANSWERS] for row in same])
    figure = charts.bars(
        rows,
        label="answer",
        series="subject",
        value="share",
        low="low",
        high="high",
        counts=("count", "replies"),
        axis=SHARE,
    )
    some = f"the {_CHARTED_ANSWERS} leading answers of {len(leading)}" if len(leading) > _CHARTED_ANSWERS else ""
    subtitle = _caption(view, counts[0], counts[0]["point"], some)
    return Chart(figure, "How often each answer came up", subtitle, "counts")


def _series_chart(view: View, steps: Rows) -> Chart:
    """For one edition, series and option order."""
    first = steps[0]
    figure = charts.lines(
        _with_subjects(sorted(steps, key=lambda row: row["step"])),
        x="value",
        y="share",
        series="subject",
        low="low",
        high="high",
        counts=("after_count", "replies"),
        x_axis=Axis(first["variable"]),
        y_axis=Axis(f"Share that said {first['after_answer']}", "share"),
    )
    order = {"written": "options as written", "reversed": "options reversed"}[first["option_order"]]
    subtitle = _caption(view, first, first["series"], order if view.items[first["item"]].options else "")
    return Chart(figure, f"{first['after_answer']}, by {first['variable']}", subtitle, "series")


def _headline(view: View, item: str) -> Chart | None:
    steps = [row for row in _latest(view.grouped("series", "item").get(item, [])) if row["option_order"] == "written"]
    if steps:
        return _series_chart(view, grouped(steps, "series")[steps[0]["series"]])
    counts = _latest(view.grouped("counts", "item").get(item, []))
    return _answers_chart(view, grouped(counts, "point")[counts[0]["point"]]) if counts else None


def _question_pages(view: View, item: str) -> Iterator[Page]:
    question, variables = view.items[item], view.study.variables(item)
    prompt = prompt_for(view.study, question, condition_of(next(points(variables))))
    counts = grouped(view.grouped("counts", "item").get(item, []), "edition", "point", "model", "route")
    # Led by the totals, so that a model whose every ask failed still has its row.
    rows = [
        {**total, **count}
        for total in sorted(view.grouped("totals", "item").get(item, []), key=lambda row: -row["edition"])
        for count in counts.get((total["edition"], total["point"], total["model"], total["route"]), [{"answer": None}])
    ]
    replies = view.path("items", item, "replies")
    for part in paged(view.item(item), rows, 600):
        chart = _headline(view, item) if part.number == 1 else None
        context = {"question": question, "variables": variables, "prompt": prompt, "replies": replies}
        yield view.page(part.path, "counts/question.html", question.text, part=part, chart=chart, **context)
    own = view.grouped("replies", "item").get(item, [])
    yield from _reply_pages(view, replies, f"Replies to {item}", own)


def _order_pages(view: View) -> Iterator[Page]:
    for part in paged(view.path("order"), view.table("orders"), 600):
        moved = grouped((row for row in part.rows if row["changes"]), "edition", "item", "point", "model", "route")
        shown = [_order_chart(view, rows) for rows in islice(moved.values(), 4)]
        yield view.page(
            part.path, "counts/order.html", "Does the order of the options matter?", part=part, charts=shown
        )


def _order_chart(view: View, answers: Rows) -> Chart:
    columns = ("count", "replies", "share", "low", "high")
    rows = [
        {"options": order, "answer": row["answer"], **{column: row[f"{order}_{column}"] for column in columns}}
        for order in ("written", "reversed")
        for row in answers
    ]
    figure = charts.bars(
        rows,
        label="options",
        series="answer",
        value="share",
        low="low",
        high="high",
        counts=("count", "replies"),
        axis=SHARE,
    )
    first = answers[0]
    subtitle = _caption(view, first, first["item"], first["point"], f"over {first['route']}")
    return Chart(figure, first["model"], subtitle, "orders")


def _turning_pages(view: View) -> Iterator[Page]:
    steps = view.grouped("series", "edition", "item", "series", "option_order")
    turns = view.grouped("turning_points", "edition", "item", "series", "option_order")
    keys = sorted(steps, key=lambda key: (-key[0], key[1], key[2], key[3] == "reversed"))
    for part in paged(view.path("turning"), keys, 12):
        yield view.page(
            part.path,
            "counts/turning.html",
            "Turning points",
            part=part,
            charts=[_series_chart(view, steps[key]) for key in part.rows],
            rows=[row for key in part.rows for row in turns[key]],
        )


def _reply_pages(view: View, path: str, title: str, replies: Rows) -> Iterator[Page]:
    marks = view.grouped("marks", "reply")
    for part in paged(path, replies, 200):
        rows = [_marked(row, marks.get(row["reply"], [])) for row in part.rows]
        yield view.page(part.path, "counts/replies.html", title, part=part, rows=rows, names=_MARKS)


def _marked(reply: Row, marks: Rows) -> Row:
    quotes = {name: [mark["quote"] for mark in own] for name, own in grouped(marks, "mark").items()}
    return {**reply, "marks": marks, **{name: quotes.get(name, []) for name in _MARKS}}
