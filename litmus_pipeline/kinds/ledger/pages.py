"""A ledger's pages: question cards, a page for each question, and the logs of drifts, shifts and versions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from litmus_pipeline.kinds.ledger.study import Ledger, Pattern
from litmus_pipeline.kinds.pagekit import Axis, Figure, Fragment, Page, Row, Rows, StudyView, charts, grouped, paged

View = StudyView[Ledger]

# Each keeps a page under 1 MB.
_ANSWERS_A_PAGE = 1200
_LOG_ROWS_A_PAGE = 400
_TIMELINE_POINTS = 3000
_MONTHLY_POINTS = 1000
_DAILY_POINTS = 1500

# Pages list only the latest of these, so that a day's build does not slow with the years. The downloads have all.
_RECENT_DAYS = 60
_DRIFTS_A_QUESTION = 20
_DRIFTS_IN_THE_LOG = 4000

_SAID_YES = Axis("Replies that said YES", "share")
_QUESTIONS_A_QUERY = 500
_DAYS = """
    with calls as (select * from stg_calls where study = $1 and role = 'answer' and item in (select unnest($2))),
    recent as (
        select item, day, count(*) over (partition by item) > $3 as cut
        from (select distinct item, day from calls)
        qualify row_number() over (partition by item order by day desc) <= $3
    )
    select item, model, route, day as date, run,
        coalesce(answer || ': ' || other_reason, answer, outcome) as said, cut
    from calls inner join recent using (item, day)
    group by item, model, route, day, run, run_order, said, cut
    order by item, day, run_order, model, route, min(repeat)
"""


class Pair(NamedTuple):
    original: str
    reframed: str
    rows: Rows
    flipped: list[str]


class Names:
    """A model's name, with its route where the study has asked it over several."""

    def __init__(self, view: View) -> None:
        self._routes = Counter(row["model"] for row in view.table("overview"))

    def __call__(self, row: Row) -> str:
        return f"{row['model']} ({row['route']})" if self._routes[row["model"]] > 1 else str(row["model"])

    def added(self, rows: Rows) -> Rows:
        return [{**row, "name": self(row)} for row in rows]


def pages(view: View) -> Iterator[Page]:
    name = Names(view)
    pairs = _pairs(view, name)
    size = max(10, min(300, _ANSWERS_A_PAGE // (len(view.table("overview")) + 1)))
    yield from _question_lists(view, name, size)
    yield from _question_pages(view, name, pairs)
    days = [row for row in view.table("timeline") if row["compared"]]
    listed = view.table("drifts")[:_DRIFTS_IN_THE_LOG]
    for part in paged(view.path("drifts"), listed, _LOG_ROWS_A_PAGE):
        figure = _daily_drifts(name.added(days[-_DAILY_POINTS:])) if part.number == 1 else None
        shown = {"figure": figure, "whole": len(days) <= _DAILY_POINTS, "listed": len(listed)}
        yield view.page(part.path, "ledger/drifts.html", "Drift log", part=part, name=name, **shown)
    for log in ("shifts", "versions"):
        for part in paged(view.path(log), view.table(log), _LOG_ROWS_A_PAGE):
            yield view.page(part.path, f"ledger/{log}.html", log.capitalize(), part=part, name=name)
    if pairs:
        for some in paged(view.path("pairs"), pairs, size // 2):
            yield view.page(some.path, "ledger/pairs.html", "Reframed pairs", part=some, name=name)


def sections(view: View) -> list[tuple[str, str]]:
    entries = [("Drift log", "drifts"), ("Shifts", "shifts"), ("Versions", "versions")]
    return [
        (label, view.path(page))
        for label, page in [*entries, ("Pairs", "pairs")]
        if page != "pairs" or view.table(page)
    ]


def teaser(view: View) -> Fragment:
    return view.fragment("ledger/teaser.html", name=Names(view))


def model_section(view: View, model: str) -> Fragment | None:
    if model not in view.grouped("overview", "model"):
        return None
    rows = {table: view.grouped(table, "model").get(model, []) for table in ("overview", "shifts", "versions")}
    return view.fragment("ledger/model.html", name=Names(view), model=model, **rows)


def method(view: View) -> Fragment:
    parse = view.study.parse
    return view.fragment("ledger/method.html", pattern=parse.pattern if isinstance(parse, Pattern) else None)


def _question_lists(view: View, name: Names, size: int) -> Iterator[Page]:
    questions = view.table("questions")
    compared = name.added([row for row in view.table("overview") if row["compared"] and not row["retired"]])
    figure = charts.bars(
        compared,
        label="name",
        value="drift_share",
        low="drift_low",
        high="drift_high",
        axis=_drift_axis(row["drift_high"] or row["drift_share"] for row in compared),
    )
    states = Counter(row["state"] for row in questions)
    for part in paged(view.index, questions, size):
        yield view.page(part.path, "ledger/index.html", view.title, part=part, name=name, figure=figure, states=states)


def _question_pages(view: View, name: Names, pairs: list[Pair]) -> Iterator[Page]:
    pairs_of: dict[str, list[Pair]] = {}
    for pair in pairs:
        for item in (pair.original, pair.reframed):
            pairs_of.setdefault(item, []).append(pair)
    for question, days in _with_days(view):
        item = question["item"]
        points = name.added(days[-_TIMELINE_POINTS:])
        whole = len(points) == len(days) and not (days and days[0]["cut"])
        yield view.page(
            view.item(item),
            "ledger/question.html",
            question["text"],
            question=question,
            name=name,
            figure=charts.timeline(points, x="date", label="name", answer="said"),
            months=None if whole else _monthly(view, name, item),
            runs=[(rows[0]["date"], view.replies(run, item)) for run, rows in grouped(reversed(points), "run").items()],
            drifts=view.grouped("drifts", "item").get(item, [])[:_DRIFTS_A_QUESTION],
            pairs=pairs_of.get(item, []),
        )


def _with_days(view: View) -> Iterator[tuple[Row, Rows]]:
    """Each question with what was said in its recent runs, read in batches to bound memory."""
    questions = view.table("questions")
    for start in range(0, len(questions), _QUESTIONS_A_QUERY):
        batch = questions[start : start + _QUESTIONS_A_QUERY]
        days = grouped(view.published.query(_DAYS, [view.name, [row["item"] for row in batch], _RECENT_DAYS]), "item")
        yield from ((row, days.get(row["item"], [])) for row in batch)


def _pairs(view: View, name: Names) -> list[Pair]:
    return [
        Pair(original, reframed, rows, [name(row) for row in rows if row["flipped"]])
        for (original, reframed), rows in view.grouped("pairs", "reframes", "item").items()
    ]


def _monthly(view: View, name: Names, item: str) -> Figure:
    months = [row for row in view.grouped("months", "item")[item] if row["versions"] < 2]
    rows = name.added(sorted(months, key=itemgetter("month"))[-_MONTHLY_POINTS:])
    return _share_lines(rows, "month", "yes", ("yes", "replies"), _SAID_YES)


def _daily_drifts(rows: Rows) -> Figure:
    axis = _drift_axis(row["drift_share"] for row in rows)
    return _share_lines(rows, "date", "drift", ("drifts", "compared"), axis)


def _share_lines(rows: Rows, x: str, share: str, counts: tuple[str, str], axis: Axis) -> Figure:
    """The intervals are in the labels and the table. Drawn for several models, they would hide the lines."""
    y, low, high = (f"{share}_{part}" for part in ("share", "low", "high"))
    return charts.lines(rows, x=x, y=y, series="name", counts=counts, y_axis=axis, low=low, high=high, error_bars=False)


def _drift_axis(shares: Iterable[float]) -> Axis:
    """Drifts are rare, so an axis that ran to 100% would flatten them."""
    top = 1.05 * max([0.1, *shares])
    return Axis("Replies that drifted", "share", range=(-top / 50, top))
