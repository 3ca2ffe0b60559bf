"""The pages of an arena."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from litmus_pipeline.kinds.arena import charts, prompts
from litmus_pipeline.kinds.arena.charts import View, side
from litmus_pipeline.kinds.arena.ratings import MIDDLE, PRIOR_POINTS
from litmus_pipeline.kinds.pagekit import (
    CrossTable,
    Fragment,
    Page,
    ReplyFacts,
    Row,
    Rows,
    formats,
    grid,
    grouped,
    results,
)
from litmus_pipeline.kinds.pagekit.page import paged_from_end
from litmus_pipeline.kinds.pagekit.results import EMPTY
from litmus_pipeline.kinds.pagekit.tables import with_subjects
from litmus_pipeline.kinds.pagekit.view import OtherItem
from litmus_pipeline.record.events import Run

catalogue = charts.catalogue

_RECENT = 8
# Only the latest matches' pages quote what was said, so that the site holds a long reply about once.
_QUOTED_MATCHES = 30
_WORDS = "select id, text, cause, withheld from stg_calls where study = $1 and id in (select unnest($2))"


def pages(view: View) -> Iterator[Page]:
    matches = _newest_first(view.table("matches"))
    yield _board_page(view, matches[:_RECENT])
    title = "Do the judges favour a position, length, or their own maker?"
    ballots = partial(charts.ballots_link, view)
    yield view.page(view.path("judges"), "arena/judges.html", title, chart=charts.leaning(view), ballots=ballots)
    rules = [rule for of_run in reversed(view.grouped("rules", "run").values()) for rule in of_run]
    for part in paged_from_end(view.path("rules"), rules):
        yield view.page(part.path, "arena/rules.html", "Rules and their changes", part=part)
    listed, splits = results.with_groups(view, [_with_filters(view, match) for match in matches], "question")
    for part in paged_from_end(view.path("matches"), listed):
        yield view.page(part.path, "arena/matches.html", "Matches", part=part, splits=splits)
    yield from _match_pages(view, matches)


def sections(view: View) -> list[tuple[str, ...]]:
    tabs = {"Matches": "Replies", "Judges": "Method", "Rules": "Method"}
    return [(label, view.path(label.lower()), tab) for label, tab in tabs.items()]


def finding(view: View) -> str:
    if not (rated := [row for row in with_subjects(_pools(view)[0]) if row["rating"] is not None]):
        return "No match has been decided yet."
    return results.ranking(view, rated, "rating", lambda row: formats.number(row["rating"]))


def item_noun(view: View) -> tuple[str, str]:
    return "match", "matches"


def other_items(view: View) -> dict[str, OtherItem]:
    """A call's item is its match, so the viewer heads it with who played, at what, and who won."""
    return {
        row["match"]: OtherItem(_match_title(view, row), view.path("matches", row["match"]), row["question"])
        for row in view.table("matches")
    }


def replies_behind(view: View, row: Row) -> dict[str, object]:
    return {"edition": None, "condition": None, "role": ["answer", "turn"], "outcome": "reply"}


def replies_counted(view: View, row: Row) -> dict[str, object]:
    return {}


def estimate_link(view: View, row: Row) -> str:
    """A share of matches won leads to those matches, and not to replies."""
    group = {f"by{view.study.split_by.index(row['split_by'])}": row["split_value"] or EMPTY} if row["split_by"] else {}
    return charts.matches_link(view, row, decided=1, **group)


def _match_title(view: View, match: Row) -> str:
    result = f"{match['winner']} won" if match["status"] == "won" else match["status"]
    task = f": {view.items[match['question']].text}" if match["question"] in view.items else ""
    return f"{match['a']} against {match['b']}, {formats.day(match['day'])} ({result}), a {match['type']}{task}"


def teaser(view: View) -> Fragment:
    return _summary(view, [rows[:4] for rows in _pools(view)], [])


def model_section(view: View, model: str) -> Fragment | None:
    board = view.grouped("board", "model").get(model)
    own = [match for match in view.table("matches") if model in (match["a"], match["b"])]
    return _summary(view, [board], _newest_first(own)[:_RECENT]) if board else None


def method(view: View) -> Fragment:
    return view.fragment("arena/method.html", prompts=prompts, middle=MIDDLE, prior=PRIOR_POINTS)


def reply_facts(view: View, run: Run) -> ReplyFacts:
    return {row["call"]: _ballot_facts(view, row) for row in view.grouped("ballots", "run").get(run.id, ())}


def _ballot_facts(view: View, ballot: Row) -> dict[str, str | None]:
    verdict = ballot["verdict"]
    if verdict is None:
        return {"Ballot": "invalid" if ballot["outcome"] == "reply" else None}
    is_decisive = verdict != "tie"
    maker = {role: view.members.get(ballot[role], {}).get("maker") for role in ("judge", "first", "second")}
    own = [side for side in ("first", "second") if maker["judge"] and maker[side] == maker["judge"]]
    length = "longer" if verdict == ballot["longer"] else "shorter"
    return {
        "Ballot": "valid",
        "Shown first": ballot["first"],
        "Chose": verdict,
        "Ranked higher": ballot[verdict] if is_decisive else None,
        "Chose its own maker": ("yes" if verdict in own else "no") if is_decisive and len(own) == 1 else None,
        "Chose the side that is": length if is_decisive and ballot["longer"] else None,
    }


def _summary(view: View, pools: list[list[Row]], matches: Rows) -> Fragment:
    return view.fragment("arena/summary.html", pools=pools, matches=matches, played=partial(charts.matches_link, view))


def _pools(view: View) -> list[list[Row]]:
    """The board, pool by pool. Models with no result yet are in none, and are shown only if no pool exists."""
    pools = view.grouped("board", "pool")
    return [rows for pool, rows in pools.items() if pool is not None] or [pools.get(None, [])]


def _newest_first(matches: Rows) -> Rows:
    return sorted(matches, key=lambda match: (match["imported"], match["number"] * (1 if match["imported"] else -1)))


def _with_filters(view: View, match: Row) -> Row:
    sides = tuple(side(view, match[each], match[f"{each}_route"]) for each in "ab")
    won, lost = (None, None) if match["status"] != "won" else sides if match["winner"] == match["a"] else sides[::-1]
    decided = match["status"] in ("won", "draw")
    return {**match, "model": sides, "opponent": sides, "won": won, "lost": lost, "decided": decided}


def _head_to_head(view: View, board: Rows) -> CrossTable:
    labels = {(row["model"], row["route"]): row["subject"] for row in board}
    cells = [
        {**row, "own": labels[row["model"], row["route"]], "other": labels[row["opponent"], row["opponent_route"]]}
        for row in view.table("head_to_head")
        if row["matches"]
    ]
    order = list(labels.values())
    return replace(grid(cells, "own", "other", order), down=order)


def _board_page(view: View, recent: Rows) -> Page:
    board = with_subjects(view.table("board"))
    return view.page(
        view.index,
        "arena/index.html",
        view.title,
        board=board,
        chart=charts.ratings(view),
        has_pools=len(grouped((row for row in board if row["rating"] is not None), "pool")) > 1,
        head_to_head=_head_to_head(view, board),
        recent=recent,
        played=partial(charts.matches_link, view),
    )


def _match_pages(view: View, matches: Rows) -> Iterator[Page]:
    texts, ballots = view.grouped("texts", "match"), view.grouped("ballots", "match")
    quoted = [row["call"] for match in matches[:_QUOTED_MATCHES] for row in texts.get(match["match"], [])]
    words = {row["id"]: row for row in view.published.query(_WORDS, [view.name, quoted])} if quoted else {}
    for place, match in enumerate(matches):
        is_quoted = place < _QUOTED_MATCHES
        said = [{**row, **words[row["call"]]} if is_quoted else row for row in texts.get(match["match"], [])]
        yield view.page(
            view.path("matches", match["match"]),
            "arena/match.html",
            f"{match['a']} against {match['b']}",
            match=match,
            is_quoted=is_quoted,
            originals=[row for row in said if not row["language"]],
            translations=grouped((row for row in said if row["language"]), "language"),
            authors={row["position"]: row["model"] for row in said if not row["language"]},
            ballots=ballots.get(match["match"], []),
        )
