"""The pages of a code study: a board and a grid for each edition, and a page for each task."""

from collections.abc import Iterator
from functools import partial

from litmus_pipeline.kinds.code import charts
from litmus_pipeline.kinds.code.charts import View, board, edition_path, editions
from litmus_pipeline.kinds.code.verdicts import FAILURES
from litmus_pipeline.kinds.pagekit import Fragment, Page, ReplyFacts, Row, formats, grid, grouped, paged
from litmus_pipeline.record.events import Run

catalogue = charts.catalogue

CELLS_PER_PAGE = 2000

_CELL = ("edition", "item", "model", "route")
_FAILED = """
    select edition, item, model, route, failure, count(*) as count
    from code_solutions where study = $1 and failure is not null
    group by all order by count desc, failure
"""
_SANDBOXES = "select distinct sandbox from code_solutions where study = $1 and sandbox is not null order by all"
_OF_RUN = """
    select call, verdict, failure, sandbox, truncated from code_solutions
    where study = $1 and run = $2 and verdict not in ('error', 'unsent')
"""


def pages(view: View) -> Iterator[Page]:
    failed = grouped(view.published.query(_FAILED, [view.name]), *_CELL)
    cells = [{**row, "failed": failed.get(tuple(row[name] for name in _CELL), [])} for row in view.table("grid")]
    by_task, by_edition = grouped(cells, "item"), grouped(cells, "edition")
    for task in view.study.tasks:
        context = {"task": task, "rows": by_task.get(task.id, []), "editions": editions(view), **_helpers(view)}
        yield view.page(view.item(task.id), "code/task.html", task.id, **context)
    for edition in editions(view) or [1]:
        yield from _edition_pages(view, edition, by_edition.get(edition, []))


def sections(view: View) -> list[tuple[str, str]]:
    return [(formats.capital(view.edition_name(each)), edition_path(view, each)) for each in editions(view)[1:]]


def item_noun(view: View) -> tuple[str, str]:
    return "task", "tasks"


def replies_behind(view: View, row: Row) -> dict[str, object]:
    return {"condition": None, "facts": {"Verdict": ["pass", "fail"]}}


def replies_counted(view: View, row: Row) -> dict[str, object]:
    return {"facts": {"Verdict": "pass"}}


def teaser(view: View) -> Fragment:
    latest = max(editions(view), default=1)
    return view.fragment("code/teaser.html", boards=grouped(board(view, latest), "board"), **_helpers(view))


def model_section(view: View, model: str) -> Fragment | None:
    rows = view.grouped("board", "model").get(model)
    return view.fragment("code/model.html", rows=rows, **_helpers(view)) if rows else None


def method(view: View) -> Fragment:
    sandboxes = [row["sandbox"] for row in view.published.query(_SANDBOXES, [view.name])]
    return view.fragment("code/method.html", failures=FAILURES, sandboxes=sandboxes)


def reply_facts(view: View, run: Run) -> ReplyFacts:
    return {
        row["call"]: {
            "Verdict": "not yet run" if row["verdict"] == "pending" else row["verdict"],
            "Why": FAILURES.get(row["failure"], row["failure"]),
            "Run in": row["sandbox"],
            "Cut off": "yes" if row["truncated"] else None,
        }
        for row in view.published.query(_OF_RUN, [view.name, run.id])
    }


def _helpers(view: View) -> dict[str, object]:
    return {"failures": FAILURES, "solutions": partial(charts.solutions, view), "passed": partial(charts.passed, view)}


def _edition_pages(view: View, edition: int, cells: list[Row]) -> Iterator[Page]:
    rows = board(view, edition)
    subjects = {(row["model"], row["route"]): row["subject"] for row in rows}
    by_task = grouped(({**row, "subject": subjects[row["model"], row["route"]]} for row in cells), "item")
    path = edition_path(view, edition)
    template, title = (
        ("code/index.html", view.title)
        if path == view.index
        else ("code/edition.html", formats.capital(view.edition_name(edition)))
    )
    drawn = [draw() for draw in charts.of_edition(view, edition).values()]
    context = {"edition": edition, "board": rows, "boards": grouped(rows, "board"), "charts": drawn, **_helpers(view)}
    for part in paged(path, list(by_task.values()), max(1, CELLS_PER_PAGE // max(1, len(rows)))):
        shown = grid([row for own in part.rows for row in own], "item", "subject", list(subjects.values()))
        yield view.page(part.path, template, title, part=part, cells=shown, **context)
