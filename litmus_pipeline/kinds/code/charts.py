"""The charts of a code study, and the board that they are drawn from."""

from functools import partial
from typing import Any

from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.kinds.pagekit import Axis, Row, StudyView, charts
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id, half_price
from litmus_pipeline.kinds.pagekit.tables import with_subjects

View = StudyView[CodeStudy]

_PASS_RATE = Axis("Single tries that passed", "share")
_COST = Axis("Cost per 1,000 tries", "usd", log=True)
_COUNTS = ("solutions_passed", "solutions")


def catalogue(view: View) -> Catalogue:
    return {name: draw for edition in editions(view) or [1] for name, draw in of_edition(view, edition).items()}


def of_edition(view: View, edition: int) -> Catalogue:
    rows = board(view, edition)
    wanted = [
        ("pass-rates", _pass_rates, True),
        # Among free models there is nothing to trade off.
        ("against-cost", _against_cost, view.costs and any(row["usd_per_1000"] for row in rows)),
        ("pass-at-k", _pass_at_k, any(row["k"] > 1 for row in rows)),
    ]
    named = {chart_id(name, edition=edition): draw for name, draw, is_drawn in wanted if is_drawn}
    return {name: partial(draw, view, name, edition) for name, draw in named.items()}


def board(view: View, edition: int) -> list[Row]:
    return with_subjects(view.grouped("board", "edition").get(edition, []))


def editions(view: View) -> list[int]:
    """The latest first."""
    return list(view.grouped("board", "edition"))


def edition_path(view: View, edition: int) -> str:
    return view.path("editions", edition) if edition in editions(view)[1:] else view.index


def solutions(
    view: View, row: Row, verdict: str | list[str] | None = None, facts: Row | None = None, **more: Any
) -> str:
    """The replies of a row of the board or of the grid. `pages.reply_facts` gives the facts."""
    filters = {name: row.get(name) for name in ("edition", "item", "model", "route")}
    return view.counted_replies(**filters, facts={"Verdict": verdict, **(facts or {})}, **more)


def passed(view: View, row: Row, count: int) -> str:
    """The solutions that passed; or those that failed, if none did."""
    return solutions(view, row, "pass" if count else "fail")


def _pass_rates(view: View, name: str, edition: int) -> Chart:
    figure = charts.bars(
        board(view, edition),
        label="subject",
        value="pass_rate",
        axis=_PASS_RATE,
        low="low",
        high="high",
        counts=_COUNTS,
        link=lambda row: passed(view, row, row["solutions_passed"]),
    )
    caveat = "A try passes only if every hidden test passes. Lines are 95% intervals."
    return Chart(name, "How often a single try passes", figure, "board", edition_path(view, edition), caveat)


def _against_cost(view: View, name: str, edition: int) -> Chart:
    figure = charts.scatter(
        board(view, edition),
        x="usd_per_1000",
        y="pass_rate",
        label="subject",
        x_axis=_COST,
        y_axis=_PASS_RATE,
        low="low",
        high="high",
        counts=_COUNTS,
        frontier="on_usd_frontier",
        link=lambda row: passed(view, row, row["solutions_passed"]),
    )
    caveat = "Lines are 95% intervals. Cost includes failed tries. A model whose cost is unknown is not drawn."
    caveat += half_price(board(view, edition))
    return Chart(name, "Pass rate against cost", figure, "board", edition_path(view, edition), caveat)


def _pass_at_k(view: View, name: str, edition: int) -> Chart:
    figure = charts.lines(
        with_subjects(view.grouped("pass_at_k", "edition")[edition]),
        x="k",
        y="pass_rate",
        series="subject",
        x_axis=Axis("Tries (k)"),
        y_axis=Axis("pass@k", "share"),
        link=lambda row: solutions(view, row, ["pass", "fail"]),
    )
    caveat = "Estimated from all the repeats, over the tasks that have at least k solutions."
    title = "The chance of solving a task in k tries"
    return Chart(name, title, figure, "pass_at_k", edition_path(view, edition), caveat)
