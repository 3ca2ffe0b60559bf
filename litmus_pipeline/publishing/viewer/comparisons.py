"""What the Compare page's script shows: each tested difference in words, and the questions' results behind it."""

from typing import Any

from litmus_pipeline.kinds.pagekit import Rows, StudyView, comparisons, formats, grouped, results
from litmus_pipeline.kinds.pagekit.comparisons import SIDE, side_of
from litmus_pipeline.publishing.environment import Writer
from litmus_pipeline.publishing.packs import SUFFIX, encoded
from litmus_pipeline.publishing.viewer.writing import write_pack

# A measure that belongs to no run is an arena's: its `call` is a match, which is the item of that match's calls.
_MEASURES = """
    with measures as (
        select * replace (if(run = '', call, item) as item)
        from stg_measures semi join (from stg_estimates where is_latest_version)
            using (study, measure, model, route, model_id, served_model, settings)
        where study = $1 and measure = $2
    )
"""
_QUESTIONS = f"""
    {_MEASURES}, questions as (
        select
            model, route, condition, edition, turn, item, count(*) as replies,
            sum(value::decimal(38, 6))::double as total,
            dense_rank() over (partition by edition order by item) - 1 as place
        from measures group by model, route, condition, edition, turn, item
    )
    select
        model, route, condition, edition, turn, list(place order by item) as places,
        list(total order by item) as totals, list(replies order by item) as replies
    from questions group by model, route, condition, edition, turn
"""
_ITEMS = f"{_MEASURES} select edition, list_sort(list(distinct item)) as items from measures group by edition"
_SHIFTS = "select item, model, day from facts.findings where study = $1 and item <> '' order by all"


def listed_comparisons(view: StudyView[Any]) -> Rows:
    """Those of the whole study, the latest edition's models first."""
    rows = view.grouped("comparisons", "split_by").get("", [])
    return sorted(rows, key=lambda row: (-row["edition"], row["between"] != "models"))


def write_comparisons(view: StudyView[Any], writer: Writer) -> dict[str, Any] | None:
    """Write a pack for each edition, and return what the page needs to find them. None if nothing is measured."""
    if not (view.measure and (estimates := results.estimates(view).get(""))):
        return None
    query, params = view.published.query, [view.name, view.measure.name]
    questions, items = grouped(query(_QUESTIONS, params), *SIDE), grouped(query(_ITEMS, params), "edition")
    shifts = [(row["item"], row["model"], formats.day(row["day"])) for row in query(_SHIFTS, [view.name])]
    packs = {}
    for edition, rows in grouped(estimates, "edition").items():
        sides = [
            {**questions[tuple(side_of(row).values())][0], "name": results.condition_name(view, row["condition"])}
            | {"query": results.replies(view, row).partition("?")[2]}
            for row in sorted(rows, key=lambda row: (row["condition"], row["turn"], row["place"] or len(rows) + 1))
        ]
        tests = [
            [
                [*side_of(row).values()],
                [*side_of(row, "other_").values()],
                row["split_by"],
                row["split_value"],
                *comparisons.sentence(view, row),
            ]
            for row in view.grouped("comparisons", "edition").get(edition, ())
        ]
        content = {"items": items[edition][0]["items"], "sides": sides, "tests": tests, "shifts": shifts}
        path = f"{view.path('compare').removesuffix('.html')}.{edition}{SUFFIX}"
        packs[str(edition)] = write_pack(writer, path, encoded(content))
    unit = view.hook("item_noun") or ("question", "questions")
    return {"packs": packs, "label": view.measure.label, "is_share": view.measure.is_share, "unit": unit}
