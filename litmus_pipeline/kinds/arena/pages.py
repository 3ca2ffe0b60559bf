"""The pages of an arena."""

from collections.abc import Iterator
from dataclasses import replace

from litmus_pipeline.kinds.arena import prompts
from litmus_pipeline.kinds.arena.ratings import MIDDLE, PRIOR_POINTS
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.pagekit import (
    Axis,
    Fragment,
    Grid,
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

View = StudyView[ArenaStudy]

_RECENT = 8


def pages(view: View) -> Iterator[Page]:
    yield _board_page(view)
    yield _judges_page(view)
    yield from claims.comparison_pages(view, "rating points", places=0)
    rules = [rule for of_run in reversed(view.grouped("rules", "run").values()) for rule in of_run]
    for part in paged(view.path("rules"), rules):
        yield view.page(part.path, "arena/rules.html", "Rules and their changes", part=part)
    for part in paged(view.path("matches"), _newest_first(view.table("matches"))):
        yield view.page(part.path, "arena/matches.html", "Matches", part=part)
    yield from _match_pages(view)


def sections(view: View) -> list[tuple[str, str]]:
    return [(label, view.path(label.lower())) for label in ("Comparisons", "Matches", "Judges", "Rules")]


def teaser(view: View) -> Fragment:
    return view.fragment("arena/summary.html", pools=[rows[:4] for rows in _pools(view)], matches=[])


def model_section(view: View, model: str) -> Fragment | None:
    board = view.grouped("board", "model").get(model)
    own = [match for match in view.table("matches") if model in (match["a"], match["b"])]
    return view.fragment("arena/summary.html", pools=[board], matches=_newest_first(own)[:_RECENT]) if board else None


def method(view: View) -> Fragment:
    return view.fragment("arena/method.html", prompts=prompts, middle=MIDDLE, prior=PRIOR_POINTS)


def _pools(view: View) -> list[list[Row]]:
    """The board, pool by pool. Models with no result yet are in none, and are shown only if no pool exists."""
    pools = view.grouped("board", "pool")
    return [rows for pool, rows in pools.items() if pool is not None] or [pools.get(None, [])]


def _newest_first(matches: Rows) -> Rows:
    return sorted(matches, key=lambda match: (match["imported"], match["number"] * (1 if match["imported"] else -1)))


def _labelled(rows: Rows, name: str) -> Rows:
    """A chart names a model's route only where it has more than one."""
    by_name = grouped(rows, name)
    return [
        {**row, "label": row[name] if len(by_name[row[name]]) == 1 else f"{row[name]} ({row['route']})"} for row in rows
    ]


def _head_to_head(view: View, board: Rows) -> Grid:
    labels = {(row["model"], row["route"]): row["label"] for row in board}
    cells = [
        {**row, "own": labels[row["model"], row["route"]], "other": labels[row["opponent"], row["opponent_route"]]}
        for row in view.table("head_to_head")
        if row["matches"]
    ]
    order = list(labels.values())
    return replace(grid(cells, "own", "other", order), down=order)


def _board_page(view: View) -> Page:
    board = _labelled(view.table("board"), "model")
    rated = [row for row in board if row["rating"] is not None]
    ends = [row[end] for row in rated for end in ("rating", "rating_low", "rating_high") if row[end] is not None]
    reach = max([1, *(abs(end - MIDDLE) for end in ends)]) * 1.1
    axis = Axis("Rating", range=(MIDDLE - reach, MIDDLE + reach), places=0)
    return view.page(
        view.index,
        "arena/index.html",
        view.title,
        board=board,
        figure=charts.bars(
            rated, label="label", value="rating", low="rating_low", high="rating_high", axis=axis, dots=True
        ),
        has_routes=len(grouped(board, "route")) > 1,
        has_pools=len(grouped(rated, "pool")) > 1,
        head_to_head=_head_to_head(view, board),
        recent=_newest_first(view.table("matches"))[:_RECENT],
    )


def _judges_page(view: View) -> Page:
    figure = charts.bars(
        [row for row in _labelled(view.table("judges"), "judge") if row["decisive"]],
        label="label",
        value="first_share",
        low="low",
        high="high",
        counts=("first", "decisive"),
        axis=Axis("Chose the first shown", "share"),
        dots=True,
    )
    figure = charts.with_half_line(figure, "x")
    return view.page(
        view.path("judges"), "arena/judges.html", "Do the judges favour a position, or length?", figure=figure
    )


def _match_pages(view: View) -> Iterator[Page]:
    texts, ballots = view.grouped("texts", "match"), view.grouped("ballots", "match")
    for matches in view.grouped("matches", "run").values():
        # One run's words at a time. An imported match may also draw on a second run.
        runs = {row["run"] for match in matches for row in texts.get(match["match"], [])}
        words = {call.id: call.text for run in view.runs if run.id in runs for call in view.published.calls(run)}
        for match in matches:
            said = [{**row, "text": words[row["call"]]} for row in texts.get(match["match"], [])]
            yield _match_page(view, match, said, ballots.get(match["match"], []))


def _match_page(view: View, match: Row, said: Rows, ballots: Rows) -> Page:
    return view.page(
        view.path("matches", match["match"]),
        "arena/match.html",
        f"{match['a']} against {match['b']}",
        match=match,
        originals=[row for row in said if not row["language"]],
        translations=grouped((row for row in said if row["language"]), "language"),
        authors={row["position"]: row["model"] for row in said if not row["language"]},
        ballots=ballots,
    )
