"""The pages of a code study: a board and a grid for each edition, and every solution on its task's page."""

from collections.abc import Iterator, Mapping

from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.kinds.code.verdicts import FAILURES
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
    grid,
    grouped,
    paged,
)

View = StudyView[CodeStudy]

PASS_RATE = Axis("Single tries that passed", "share")
COST = Axis("Cost per 1,000 tries", "usd", log=True)
SOLUTIONS_PER_PAGE = 40
CELLS_PER_PAGE = 3000


def pages(view: View) -> Iterator[Page]:
    texts = {row["call"]: row["text"] for row in view.table("answers")}
    solutions = view.grouped("solutions", "item")
    firsts: dict[tuple[int, str, str, str], Row] = {}
    for task in view.study.tasks:
        for part in paged(view.item(task.id), solutions.get(task.id, []), SOLUTIONS_PER_PAGE):
            for row in part.rows:
                firsts.setdefault(_cell(row), {"failure": row["failure"], "href": f"{part.path}#s-{row['call']}"})
            context = {"task": task, "part": part, "texts": texts, "editions": _editions(view), "failures": FAILURES}
            yield view.page(part.path, "code/task.html", task.id, **context)
    for edition in _editions(view) or [1]:
        yield from _edition_pages(view, edition, firsts)
    yield from claims.comparison_pages(view, "points of pass rate", 100)


def sections(view: View) -> list[tuple[str, str]]:
    earlier = [(f"Edition {edition}", _path(view, edition)) for edition in _editions(view)[1:]]
    return [("Comparisons", view.path("comparisons")), *earlier]


def teaser(view: View) -> Fragment:
    latest = max(_editions(view), default=1)
    return view.fragment("code/teaser.html", boards=grouped(_board(view, latest), "board"))


def model_section(view: View, model: str) -> Fragment | None:
    rows = view.grouped("board", "model").get(model)
    return view.fragment("code/model.html", rows=rows) if rows else None


def method(view: View) -> Fragment:
    sandboxes = sorted(filter(None, view.grouped("solutions", "sandbox")))
    return view.fragment("code/method.html", failures=FAILURES, sandboxes=sandboxes)


def _edition_pages(view: View, edition: int, firsts: Mapping[tuple[int, str, str, str], Row]) -> Iterator[Page]:
    board = _board(view, edition)
    subjects = {(row["model"], row["route"]): row["subject"] for row in board}

    def rows_of(table: str) -> list[Row]:
        rows = view.grouped(table, "edition").get(edition, [])
        return [{**row, "subject": subjects[row["model"], row["route"]]} for row in rows]

    by_task = list(grouped(({**row, **firsts[_cell(row)]} for row in rows_of("grid")), "item").values())
    figures = _figures(view, board, rows_of("pass_at_k"))
    path = _path(view, edition)
    template, title = (
        ("code/index.html", view.title) if path == view.index else ("code/edition.html", f"Edition {edition}")
    )
    for part in paged(path, by_task, max(1, CELLS_PER_PAGE // max(1, len(board)))):
        cells = grid([row for rows in part.rows for row in rows], "item", "subject", list(subjects.values()))
        context = {"edition": edition, "board": board, "figures": figures, "cells": cells, "failures": FAILURES}
        yield view.page(part.path, template, title, part=part, boards=grouped(board, "board"), **context)


def _figures(view: View, board: Rows, pass_at_k: Rows) -> dict[str, Figure]:
    counts = ("solutions_passed", "solutions")
    figures = {
        "rates": charts.bars(
            board, label="subject", value="pass_rate", axis=PASS_RATE, low="low", high="high", counts=counts
        )
    }
    if view.costs and any(row["usd_per_1000"] for row in board):  # among free models there is nothing to trade off
        figures["cost"] = charts.scatter(
            board,
            x="usd_per_1000",
            y="pass_rate",
            label="subject",
            x_axis=COST,
            y_axis=PASS_RATE,
            low="low",
            high="high",
            counts=counts,
            frontier="on_usd_frontier",
        )
    if any(row["k"] > 1 for row in board):
        steps = [{**row, "k": str(row["k"])} for row in pass_at_k]  # as names, so that no tick falls between two
        figures["tries"] = charts.lines(
            steps, x="k", y="pass_rate", series="subject", x_axis=Axis("Tries (k)"), y_axis=Axis("pass@k", "share")
        )
    return figures


def _board(view: View, edition: int) -> list[Row]:
    """Each row with a link to its replies, and its `subject`: the model, and the route if it was asked over two."""
    rows = view.grouped("board", "edition").get(edition, [])
    alone = {model for model, own in grouped(rows, "model").items() if len(own) == 1}
    solutions = view.grouped("solutions", "edition", "model", "route")
    return [
        {
            **row,
            "subject": row["model"] if row["model"] in alone else f"{row['model']} ({row['route']})",
            "href": view.replies(solutions[edition, row["model"], row["route"]][0]["run"], model=row["model"]),
        }
        for row in rows
    ]


def _editions(view: View) -> list[int]:
    """The latest first."""
    return list(view.grouped("board", "edition"))


def _path(view: View, edition: int) -> str:
    return view.path("editions", edition) if edition in _editions(view)[1:] else view.index


def _cell(row: Row) -> tuple[int, str, str, str]:
    return row["edition"], row["item"], row["model"], row["route"]
