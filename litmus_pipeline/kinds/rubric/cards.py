"""A card for each row of a rubric study's boards: how its scores fall, and a few replies with their working."""

from collections.abc import Iterator

from litmus_pipeline.kinds.pagekit import Page, Row, grouped
from litmus_pipeline.kinds.rubric.charts import View
from litmus_pipeline.kinds.rubric.study import IMPORTED

CARD = ("edition", "route", "condition", "model")

_SPREAD = """
    select edition, route, condition, model, score, count(*) as count, bool_or(panel = $2) as imported_panel
    from rubric_scores where study = $1 and score is not null and turn = 1
    group by all order by score desc
"""
# The typical ask, and the best and the worst if they scored otherwise.
_SHOWN = """
    with ranked as (
        select
            scores.*,
            case
                when call = typical_call then 'typical'
                when score = board.max then 'best'
                when score = board.min then 'worst'
            end as shown_as,
            max(score) filter (call = typical_call) over (partition by edition, route, condition, model) as typical
        from rubric_scores as scores inner join rubric_board as board using (study, edition, route, condition, model)
        where study = $1 and turn = 1
    )
    from ranked where shown_as = 'typical' or (shown_as is not null and score <> typical)
    qualify row_number() over (partition by edition, route, condition, model, shown_as order by item, repeat) = 1
    order by shown_as <> 'typical', shown_as
"""
_TEXTS = "select call, text, cause, withheld from answers where study = $1 and call in (select unnest($2))"
_WORKING = {
    "points": "position",
    "verdicts": "position",
    "votes": "judge, vote",
    "vote_fields": "vote, field",
}


def card_path(view: View, row: Row) -> str:
    return view.path("cards", *filter(None, (row[column] for column in CARD)))


def cards(view: View, **helpers: object) -> Iterator[Page]:
    spreads = grouped(view.published.query(_SPREAD, [view.name, IMPORTED]), *CARD)
    shown = grouped(_workings(view), *CARD)
    for row in view.table("board"):
        key = tuple(row[column] for column in CARD)
        yield view.page(
            card_path(view, row),
            "rubric/card.html",
            f"{row['model']} with {row['condition']}" if row["condition"] else row["model"],
            row=row,
            spread=spreads.get(key, []),
            workings=shown.get(key, []),
            badges=view.grouped("badges", *CARD).get(key, []),
            **helpers | {"imported_panel": any(each["imported_panel"] for each in spreads.get(key, []))},
        )


def _workings(view: View) -> Iterator[Row]:
    """Each ask that a card shows, with every step from its reply to its score."""
    if not (asks := view.published.query(_SHOWN, [view.name])):
        return

    def by_call(sql: str) -> dict[str, list[Row]]:
        return grouped(view.published.query(sql, [view.name, [ask["call"] for ask in asks]]), "call")

    texts = by_call(_TEXTS)
    points, verdicts, votes, said = (
        by_call(f"from rubric_{table} where study = $1 and call in (select unnest($2)) order by {order}")
        for table, order in _WORKING.items()
    )
    for ask in asks:
        call = ask["call"]
        yield {
            **ask,
            **texts[call][0],
            "points": points.get(call, []),
            "verdicts": {verdict["field"]: verdict for verdict in verdicts.get(call, [])},
            "votes": [vote for vote in votes.get(call, []) if vote["status"] != "superseded"],
            "said": grouped(said.get(call, []), "vote", "field"),
        }
