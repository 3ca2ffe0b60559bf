"""What each model said to a question, day by day, in the few bytes from which `static/days.js` draws it.

A month of one model's answers is `[model, route, month, YES replies, replies, versions, days]`. `days` has a number for
each way in which an ask can end, with a bit for each day. A question's page holds its last two months. Earlier ones
stand in scripts of their own, which no later day changes.
"""

from collections.abc import Callable, Iterator
from typing import Any

from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.pagekit import Figure, Page, Row, Rows, StudyView, formats, grouped

View = StudyView[Ledger]

_SHARD = "md5_number_lower(item) % 16"  # so that a reader loads a sixteenth of a month
_COLUMNS = """item, model, route, strftime(month, '%Y-%m') as month, yes, "no", other, errors, unsent, replies,
    versions, days, simulated"""
_OF_ONE = f"select {_COLUMNS} from ledger_months where study = $1 and item = $2 order by month, model, route"
_LATEST = f"""
    select {_COLUMNS} from ledger_months where study = $1
    qualify dense_rank() over (partition by item order by month desc) <= 2
    order by item, month, model, route
"""
_EARLIER = f"""
    select item, {_SHARD} as shard, list_sort(list(strftime(month, '%Y-%m')))[:-3] as months
    from (select distinct item, month from ledger_months where study = $1)
    group by item having count(*) > 2
"""
_PARTS = f"""
    select strftime(month, '%Y-%m') as name, {_SHARD} as shard,
        list(json_array(item, model, route, yes, replies, versions, days)::text).list_sort().array_to_string(',')
            as rows
    from ledger_months
    where study = $1 and month < (select max(month) - interval 1 month from ledger_months where study = $1)
    group by month, shard
"""


def parts(view: View) -> Iterator[Page]:
    for row in view.published.query(_PARTS, [view.name]):
        path = f"{_folder(view, row['shard'])}{row['name']}.js"
        yield Page(path, "ledger/days.js", "", {"month": row["name"], "rows": row["rows"]})


def latest_months(view: View) -> dict[str, list[Row]]:
    return grouped(view.published.query(_LATEST, [view.name]), "item")


def earlier_months(view: View) -> dict[str, dict[str, Any]]:
    """By question, the months that its page does not hold, and the folder of their scripts."""
    rows = view.published.query(_EARLIER, [view.name])
    return {row["item"]: {"earlier": row["months"], "folder": _folder(view, row["shard"])} for row in rows}


def all_months(view: View, item: str) -> Rows:
    return view.published.query(_OF_ONE, [view.name, item])


def figure(view: View, draw: str, item: str, rows: Rows, name: Callable[[Row], str], **earlier: Any) -> Figure:
    """`draw` is `days` or `months`. The table for readers without JavaScript counts each month's answers."""
    months = [[row[key] for key in ("model", "route", "month", "yes", "replies", "versions", "days")] for row in rows]
    spec = {"draw": draw, "item": item, "months": months, "replies": view.replies(item=item), **earlier}
    body = [
        (name(own[0]), "; ".join(f"{formats.month(row['month'])}: {_counted(row)}" for row in own))
        for own in grouped(rows, "model", "route").values()
    ]
    return Figure(spec, ("Model", "Answers"), body, any(row["simulated"] for row in rows))


def _counted(row: Row) -> str:
    words = (("yes", "YES"), ("no", "NO"), ("other", "OTHER"), ("errors", "failed"), ("unsent", "unsent"))
    return ", ".join([f"{row[column]} {word}" for column, word in words if row[column]])


def _folder(view: View, shard: int) -> str:
    return f"{view.path('days', shard).removesuffix('.html')}/"
