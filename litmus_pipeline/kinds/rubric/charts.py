"""The charts of a rubric study. A board holds the models of a route or of several, under one skill, in one edition."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from litmus_pipeline.kinds.pagekit import Axis, Row, Rows, StudyView, charts, conversations, formats, grouped
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id, half_price
from litmus_pipeline.kinds.rubric.study import IMPORTED, RubricStudy

View = StudyView[RubricStudy]
BoardKey = tuple[int, str, str]

RANKED = ("edition", "board", "condition")
_SCORE = Axis("Mean score")


def catalogue(view: View) -> Catalogue:
    return {name: draw for key in view.grouped("board", *RANKED) for name, draw in of_board(view, key).items()}


def of_board(view: View, key: BoardKey) -> Catalogue:
    """The scores, and then the costs if there are any to compare."""
    edition, board, condition = key
    is_priced = any(row["usd_per_query"] for row in frontier(view, key))
    wanted = {"scores": _scores, **({"costs": _costs} if is_priced else {})}
    named = {chart_id(name, board, condition, edition=edition): draw for name, draw in wanted.items()}
    return {name: partial(draw, view, name, key) for name, draw in named.items()}


def frontier(view: View, key: BoardKey) -> Rows:
    return view.grouped("frontier", *RANKED)[key] if view.costs else []


def editions(view: View) -> list[int]:
    return sorted(view.grouped("board", "edition"), reverse=True)


def edition_path(view: View, edition: int) -> str:
    return view.index if edition == max(editions(view), default=1) else view.path("editions", edition)


def has_imported_panel(view: View) -> bool:
    return IMPORTED in view.grouped("judges", "panel")


def asks(view: View, row: Row, facts: Mapping[str, object] | None = None, **filters: Any) -> str:
    """The asks behind a row of the board. `reply_facts` gives the facts."""
    own = {name: row[name] for name in ("edition", "model", "route", "condition")}
    return view.counted_replies(**own | {"turn": conversations.turn_of(view, row)} | filters, facts=facts)


def counted(view: View, row: Row) -> str:
    """The asks whose scores make a row's mean."""
    return asks(view, row, counted_facts(view))


def counted_facts(view: View) -> dict[str, object]:
    return {"Status": ["scored", "error"] if view.study.errors == "zero" else "scored"}


def _scores(view: View, name: str, key: BoardKey) -> Chart:
    rows, study = view.grouped("board", *RANKED)[key], view.study
    link = partial(counted, view)
    figure = charts.bars(
        rows,
        label="model",
        value="mean",
        low="low",
        high="high",
        axis=_SCORE,
        link=link,
        note=lambda row: formats.plural(row["counted"], "reply", "replies"),
    )
    caveat = (
        f"Lines are 95% intervals{', for this one question' if _most_questions(view, key[0]) == 1 else ''}. An error "
        f"{'counts as 0' if study.errors == 'zero' else 'is left out'}. Unscored replies and unsent asks are left out."
    )
    title = f"Mean score, out of {formats.brief(rows[0]['out_of'])}"
    subtitle = " · ".join(filter(None, [_skill(view, key), _asked(view, key[0])]))
    return Chart(name, title, figure, "board", edition_path(view, key[0]), caveat, subtitle)


def _costs(view: View, name: str, key: BoardKey) -> Chart:
    figure = charts.scatter(
        _briefly_named(frontier(view, key)),
        x="usd_per_query",
        y="mean",
        label="name",
        low="min",
        high="max",
        frontier="on_frontier",
        x_axis=Axis("Cost per query", "usd", log=True),
        y_axis=_SCORE,
        link=partial(counted, view),
    )
    caveat = (
        "Lines run from each model's worst reply to its best. On the Pareto frontier, no other model is both as good "
        "and as cheap. Judging is not part of the cost, and a model with an unknown cost is not drawn."
    )
    caveat += half_price(frontier(view, key))
    title = "Score against cost per query"
    return Chart(name, title, figure, "frontier", edition_path(view, key[0]), caveat, _skill(view, key))


def _skill(view: View, key: BoardKey) -> str:
    return f"With the skill {key[2]}" if key[2] else "With no skill" if view.study.conditions else ""


def _most_questions(view: View, edition: int) -> int:
    """That any model has a reply to."""
    return max((row["questions"] for row in view.grouped("estimates", "edition").get(edition, ())), default=0)


def _asked(view: View, edition: int) -> str:
    """What lies behind a board: `3 questions, asked 5 times of each model, and 3 judges`."""
    study, judges = view.study_in(edition), view.grouped("judges", "edition").get(edition, ())
    questions = formats.plural(_most_questions(view, edition), "question")
    if any(row["panel"] == IMPORTED for row in judges):
        return questions
    seats = len(grouped(judges, "judge")) or len(study.judges)
    own = {name: study.roster[name].temperature for name in study.live(study.models)}
    exceptions = "; ".join(
        f"{name} is sent no temperature" if value == "none" else f"{name} at temperature {formats.brief(value)}"
        for name, value in own.items()
        if value is not None
    )
    return (
        f"{questions}, asked {formats.plural(study.repeats, 'time')} of each model"
        + ("" if study.temperature is None else f" at temperature {formats.brief(study.temperature)}")
        + (f" ({exceptions})" if exceptions else "")
        + (f", and {formats.plural(seats, 'judge')}" if seats else ", and scored by code alone")
    )


def _briefly_named(rows: Rows) -> Rows:
    """A point's label has little room, so `maker/name` loses its maker unless two models would then look alike."""
    brief = [{**row, "name": row["model"].rpartition("/")[2] or row["model"]} for row in rows]
    return brief if len(grouped(brief, "name")) == len(rows) else [{**row, "name": row["model"]} for row in rows]
