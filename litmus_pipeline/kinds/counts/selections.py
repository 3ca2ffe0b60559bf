"""The replies behind a counts study's numbers: the facts by which the viewer selects them, and links to them."""

from collections import defaultdict
from typing import Any

from litmus_pipeline.kinds.counts.grid import point_of
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.pagekit import ReplyFacts, Row, StudyView, conversations, grouped
from litmus_pipeline.kinds.pagekit.tables import once_for_each
from litmus_pipeline.record.events import Run

View = StudyView[CountsStudy]

MARK_FACTS = {"grey_zone": "Grey zone", "yellow_line": "Yellow line"}

_CONDITIONS = "select distinct item, condition from answers where study = $1 order by all"
_LABELS = ("Options", "Correct", "Value", "Chose the option shown")
_FACTS = """
    select
        reply,
        nullif(option_order, 'written'),
        case correct when true then 'yes' when false then 'no' end,
        case when answer_kind = 'number' then nullif(answer, 'OTHER') else printf('%g', value) end,
        case when answer in (first_option, last_option) and option_order <> 'shuffled' then
            if((answer = first_option) = (option_order = 'written'), 'first', 'last')
        end
    from counts_replies
    left join counts_questions using (study, item)
    left join facts.counts_ends using (study, item)
    where study = $1 and run = $2
"""
_MARKS = """
    select reply, mark, made_by, author
    from counts_marks inner join counts_replies using (study, reply)
    where study = $1 and run = $2 and mark in ('grey_zone', 'yellow_line')
    order by all
"""
_MAKERS = {"rule": "the {}", "model": "{} (model-labelled)", "person": "{} (a person's judgement)"}


def reply_facts(view: View, run: Run) -> ReplyFacts:
    facts: dict[str, dict[str, str]] = defaultdict(dict)
    for reply, *values in view.published.tuples(_FACTS, [view.name, run.id]):
        if any(values):
            facts[reply] = {label: value for label, value in zip(_LABELS, values, strict=True) if value}
    for (reply, mark), rows in grouped(view.published.query(_MARKS, [view.name, run.id]), "reply", "mark").items():
        makers = dict.fromkeys(_MAKERS[row["made_by"]].format(row["author"]) for row in rows)
        facts[reply] |= {MARK_FACTS[mark]: "yes", f"{MARK_FACTS[mark]} by": ", ".join(makers)}
    return conversations.with_facts(view, run, facts)


def behind(view: View, row: Row, order: str | None = None, outcome: str = "reply", **filters: Any) -> str:
    """The replies of a row's edition, question, point, model and route; in one option order, if that is given."""
    conditions = _at_point(view, row.get("item"), row["point"])
    if order:
        filters["facts"] = {"Options": "" if order == "written" else order}
    return view.counted_replies(**_subject(view, row), condition=conditions, outcome=outcome, **filters)


def behind_index(view: View, row: Row, **filters: Any) -> str:
    """The replies of a row of `indexes`."""
    own = replies_behind(view, {**row, "measure": row["index"]})
    return view.replies(**_subject(view, row) | own, **filters)


def replies_behind(view: View, row: Row) -> dict[str, Any]:
    """The filters for a row of `estimates`, whose condition is a point of the grid in both option orders."""
    own: dict[str, Any] = {"condition": _at_point(view, None, row["condition"]), "outcome": "reply"}
    if row["measure"] in view.study.indexes:
        return own | {"item": [question.id for question in view.study.index_questions(row["measure"])]}
    return own | {"has": "fact.Correct" if row["measure"] == "correct" else "fact.Value"}


def replies_counted(view: View, row: Row) -> dict[str, Any]:
    """The further filters for the replies that a share counts."""
    return {"facts": {"Correct": "yes"}} if row["measure"] == "correct" else {}


def chose_first(view: View, effect: Row) -> str:
    """For a row of `order_effects`, which counts only the points that have replies in both orders."""
    cell = ("edition", "item", "model", "route")
    points = grouped(view.grouped("orders", *cell)[tuple(effect[name] for name in cell)], "point")
    at_points = _conditions(view)[effect["item"]]
    conditions = None if len(points) == len(at_points) else [each for point in points for each in at_points[point]]
    chosen = "first" if effect["chose_first"] else "last"
    return view.replies(**_subject(view, effect), condition=conditions, facts={"Chose the option shown": chosen})


def _subject(view: View, row: Row) -> dict[str, Any]:
    own = {name: row.get(name) for name in ("edition", "item", "model", "route")}
    return own | {"turn": conversations.turn_of(view, row)}


def _at_point(view: View, item: str | None, point: str) -> list[str] | None:
    at_points = _conditions(view)[item]
    return at_points[point] if len(at_points) > 1 else None


@once_for_each
def _conditions(view: View) -> dict[str | None, dict[str, list[str]]]:
    """By question (None for all of them) and point, the conditions that were asked: one for each option order."""
    found: dict[str | None, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in view.published.query(_CONDITIONS, [view.name]):
        for item in (row["item"], None):
            if row["condition"] not in (known := found[item][point_of(row["condition"])]):
                known.append(row["condition"])
    return found
