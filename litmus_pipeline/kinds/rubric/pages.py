"""The pages of a rubric study: boards, a card for each model, the panel and the rubric itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from litmus_pipeline.kinds.pagekit import (
    Axis,
    Figure,
    Fragment,
    Page,
    Row,
    Rows,
    StudyView,
    charts,
    claims,
    grouped,
    paged,
)
from litmus_pipeline.kinds.rubric.ballots import exhibit_form, instructions
from litmus_pipeline.kinds.rubric.study import IMPORTED, RubricStudy

View = StudyView[RubricStudy]

_BOARD = ("edition", "route", "condition")
_RANKED = ("edition", "board", "condition")
_ASKS_PER_PAGE = 20
_TEASER_ROWS = 4


@dataclass(frozen=True)
class Board:
    """The models of one route, or of routes that share a board, under one condition, in one edition."""

    rows: Rows
    scores: Figure
    costs: Figure | None
    usd_per_query: Mapping[str, float | None]  # by model; empty where the lab publishes no costs


def pages(view: View) -> Iterator[Page]:
    editions = _editions(view)
    for edition in editions or [1]:
        yield view.page(
            _edition_path(view, edition),
            "rubric/index.html",
            view.title if edition == max(editions, default=1) else f"{view.title}, edition {edition}",
            edition=edition,
            editions={each: _edition_path(view, each) for each in editions},
            tabs=_tabs(view, edition),
            badges=view.grouped("badges", *_BOARD, "model"),
            imported_panel=_has_imported_panel(view),
        )
    yield from _cards(view)
    yield from claims.comparison_pages(view, "points", places=2)
    yield from claims.label_pages(view, "The judges")
    yield view.page(
        view.path("panel"),
        "rubric/panel.html",
        "The panel",
        panels=sorted(view.grouped("judges", "edition", "panel"), key=lambda key: (-key[0], key[1])),
        imported_panel=_has_imported_panel(view),
    )
    yield view.page(
        view.path("rubric"),
        "rubric/rubric.html",
        "The rubric and the judge prompt",
        prompt=instructions(view.study),
        message=exhibit_form(view.study),
        imported_panel=_has_imported_panel(view),
    )


def sections(view: View) -> list[tuple[str, str]]:
    return [
        *((name, view.path(name.lower())) for name in ("Comparisons", "Panel", "Rubric")),
        *claims.label_section(view),
    ]


def teaser(view: View) -> Fragment:
    latest = max(_editions(view), default=1)
    rows = next((rows for key, rows in view.grouped("board", *_RANKED).items() if key[0] == latest), [])
    return view.fragment("rubric/teaser.html", rows=rows[:_TEASER_ROWS])


def model_section(view: View, model: str) -> Fragment | None:
    rows = view.grouped("board", "model").get(model)
    return view.fragment("rubric/model.html", rows=rows) if rows else None


def method(view: View) -> Fragment:
    return view.fragment("rubric/method.html", imported_panel=_has_imported_panel(view))


def _editions(view: View) -> list[int]:
    return sorted(view.grouped("board", "edition"), reverse=True)


def _edition_path(view: View, edition: int) -> str:
    return view.index if edition == max(_editions(view), default=1) else view.path("editions", edition)


def _has_imported_panel(view: View) -> bool:
    return IMPORTED in view.grouped("judges", "panel")


def _tabs(view: View, edition: int) -> dict[str, list[Board]]:
    tabs: dict[str, list[Board]] = {}
    for key, rows in view.grouped("board", *_RANKED).items():
        if key[0] == edition:
            tabs.setdefault(key[2] or "No skill", []).append(_board(view, key, rows))
    return tabs


def _board(view: View, key: tuple[int, str, str], rows: Rows) -> Board:
    score = Axis("Mean score")
    scores = charts.bars(rows, label="model", value="mean", low="low", high="high", axis=score)
    priced = view.grouped("frontier", *_RANKED)[key] if view.costs else []
    usd_per_query = {row["model"]: row["usd_per_query"] for row in priced}
    if not any(usd_per_query.values()):
        return Board(rows, scores, None, usd_per_query)
    cost = Axis("Cost per query", "usd", log=True)
    costs = charts.scatter(
        _briefly_named(priced),
        x="usd_per_query",
        y="mean",
        label="model",
        low="min",
        high="max",
        frontier="on_frontier",
        x_axis=cost,
        y_axis=score,
    )
    return Board(rows, scores, costs, usd_per_query)


def _briefly_named(rows: Rows) -> Rows:
    """A point's label has little room, so `maker/name` loses its maker unless two models would then look alike."""
    brief = [{**row, "model": row["model"].rpartition("/")[2] or row["model"]} for row in rows]
    return brief if len(grouped(brief, "model")) == len(rows) else rows


def _cards(view: View) -> Iterator[Page]:
    texts = {call.id: call.text for run in view.runs for call in view.published.calls(run) if call.role == "answer"}
    scores = view.grouped("scores", *_BOARD, "model")
    for row in view.table("board"):
        key = tuple(row[column] for column in (*_BOARD, "model"))
        asks = sorted(scores[key], key=lambda ask: ask["call"] != row["typical_call"])
        title = f"{row['model']} with {row['condition']}" if row["condition"] else row["model"]
        for part in paged(view.path("cards", *filter(None, key)), asks, _ASKS_PER_PAGE):
            yield view.page(
                part.path,
                "rubric/card.html",
                title,
                row=row,
                part=part,
                workings=[_working(view, ask, texts[ask["call"]]) for ask in part.rows],
                badges=view.grouped("badges", *_BOARD, "model").get(key, []),
                imported_panel=any(ask["panel"] == IMPORTED for ask in asks),
            )


def _working(view: View, ask: Row, text: str) -> Row:
    """One ask, with every step from its reply to its score."""

    def about(table: str) -> list[Row]:
        return view.grouped(table, "call").get(ask["call"], [])

    verdicts = about("verdicts")
    return {
        **ask,
        "text": text,
        "points": about("points"),
        "verdicts": {verdict["field"]: verdict for verdict in verdicts},
        "votes": [vote for vote in about("votes") if vote["status"] != "superseded"],
        "said": grouped(about("vote_fields"), "vote", "field"),
    }
