"""The charts of an arena."""

from functools import partial
from urllib.parse import urlencode

from litmus_pipeline.kinds.arena.ratings import MIDDLE
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.pagekit import Axis, StudyView, charts, formats, grouped
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart
from litmus_pipeline.kinds.pagekit.tables import Row, with_subjects

View = StudyView[ArenaStudy]


def catalogue(view: View) -> Catalogue:
    return {"ratings": partial(ratings, view), "leaning": partial(leaning, view)}


def matches_link(view: View, row: Row, role: str = "model", **filters: object) -> str:
    """The list of matches, filtered to those that a row's model played, `won` or `lost`."""
    wanted = {role: side(view, row["model"], row["route"]), **filters}
    return f"{view.path('matches')}?{urlencode({f'matches.{name}': value for name, value in wanted.items()})}"


def side(view: View, model: str, route: str) -> str:
    """A contestant's name, with its route if it has played over several."""
    return model if len(view.grouped("board", "model").get(model, ())) < 2 else f"{model} ({route})"


def ballots_link(view: View, judge: Row, facts: dict[str, object] | None = None) -> str:
    return view.replies(model=judge["judge"], route=judge["route"], role="judge", facts=facts)


def ratings(view: View) -> Chart:
    board = with_subjects(view.table("board"))
    rated = [row for row in board if row["rating"] is not None]
    ends = [row[end] for row in rated for end in ("rating", "rating_low", "rating_high") if row[end] is not None]
    reach = max([1, *(abs(end - MIDDLE) for end in ends)]) * 1.1
    figure = charts.bars(
        rated,
        label="subject",
        value="rating",
        low="rating_low",
        high="rating_high",
        axis=Axis("Rating", range=(MIDDLE - reach, MIDDLE + reach), places=0),
        dots=True,
        note=lambda row: formats.plural(row["matches"], "match", "matches"),
        link=lambda row: matches_link(view, row, decided=1),
    )
    caveat = (
        "Lines are 95% intervals. A lead of 400 means odds of ten to one. "
        "The judges are models unless an import says otherwise, so a rating measures what they prefer."
    )
    if len(grouped(board, "route")) > 1:
        caveat += " The models were reached over different routes: a rating is of a model over its route."
    if len(grouped(rated, "pool")) > 1:
        caveat += " No chain of results joins all these models yet, so ratings compare only within a pool."
    subtitle = "Bradley-Terry, from matches won, drawn and lost"
    return Chart("ratings", "Ratings", figure, "board", view.index, caveat, subtitle)


def leaning(view: View) -> Chart:
    figure = charts.bars(
        [row for row in with_subjects(view.table("judges"), "judge") if row["decisive"]],
        label="subject",
        value="first_share",
        low="low",
        high="high",
        counts=("first", "decisive"),
        axis=Axis("Chose the first shown", "share"),
        dots=True,
        link=lambda row: ballots_link(view, row, {"Chose": "first" if row["first"] else "second"}),
    )
    caveat = (
        "The upright line is one half, and ties are left out. "
        "The other lines are 95% intervals, and a judge is marked as leaning when its interval leaves out one half."
    )
    title = "How often each judge chose the side shown first"
    return Chart("leaning", title, charts.with_half_line(figure, "x"), "judges", view.path("judges"), caveat)
