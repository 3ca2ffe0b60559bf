"""The pages of a counts study."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from litmus_pipeline.kinds.counts import charts, selections, typed_charts
from litmus_pipeline.kinds.counts.charts import (
    SERIES,
    answers_chart,
    position_chart,
    series_chart,
    split_by_reason,
    spoken,
)
from litmus_pipeline.kinds.counts.grey import READER_SYSTEM
from litmus_pipeline.kinds.counts.grid import fill, read_condition
from litmus_pipeline.kinds.counts.prompts import form_in, prompt_for, text_at
from litmus_pipeline.kinds.counts.selections import MARK_FACTS, View, behind, behind_index, chose_first
from litmus_pipeline.kinds.pagekit import Fragment, Page, Row, Rows, claims, conversations, formats, grouped, paged
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.reading import OTHER
from litmus_pipeline.statistics.marks import disputed_questions

reply_facts = selections.reply_facts
replies_behind = selections.replies_behind
replies_counted = selections.replies_counted

ROWS_PER_PAGE = 600

_CELL = ("edition", "point", "model", "route")
# A question's page shows each reply that a person has marked, and a few of the other grey zones.
_GREY_ZONES_SHOWN = 5
_MARKED = """
    with marked as (
        select item, reply, bool_or(made_by = 'person') as by_person
        from counts_marks where study = $1 and mark in ('grey_zone', 'yellow_line', 'note')
        group by item, reply
        qualify by_person or row_number() over (partition by item, by_person order by reply) <= $2
    )
    select counts_replies.*, withheld
    from counts_replies
    inner join marked using (reply)
    inner join answers on answers.study = $1 and answers.call = reply
    order by by_person desc, reply
"""
_MARKS = """
    select item, reply, mark, made_by, author, why, quote
    from counts_marks where study = $1 and mark in ('grey_zone', 'yellow_line') order by all
"""


def pages(view: View) -> Iterator[Page]:
    headlines = {item: _headline(view, item) for item in view.items}
    indexes = _in_study_order(view, _latest(view.table("indexes")))
    index_charts = [typed_charts.index_chart(view, rows) for _, rows in sorted(grouped(indexes, "index").items())]
    context = {
        "conversation_chart": conversations.lead_chart(view),
        "headlines": headlines,
        "has_board": _has_board(view),
        "indexes": indexes,
        "index_charts": index_charts,
        "map": typed_charts.map_chart(view, indexes) if len(index_charts) == len(view.study.indexes) == 2 else None,
    }
    for part in paged(view.index, _most_disputed_first(view), 20):
        yield view.page(part.path, "counts/index.html", view.title, part=part, **context, **_helpers(view))
    marks = grouped(view.published.query(_MARKS, [view.name]), "item")
    marked = grouped(view.published.query(_MARKED, [view.name, _GREY_ZONES_SHOWN]), "item")
    for item, chart in headlines.items():
        yield from _question_pages(view, item, chart, marks.get(item, []), marked.get(item, []))
    if view.table("orders"):
        yield from _order_pages(view)
    if view.table("series"):
        yield from _turning_pages(view)
    yield from conversations.pages(view)
    yield from claims.label_pages(view, "The script", partial(_labelled, view))


def sections(view: View) -> list[tuple[str, ...]]:
    entries = [("Option order", "order", view.table("orders")), ("Turning points", "turning", view.table("series"))]
    own = ((label, view.path(name)) for label, name, shown in entries if shown)
    return [*conversations.sections(view), *own, *claims.label_section(view)]


def catalogue(view: View) -> Catalogue:
    return {**charts.catalogue(view), **typed_charts.catalogue(view), **conversations.catalogue(view)}


def condition_name(view: View, condition: str) -> str:
    return spoken(condition)


def question_text(view: View, item: str, condition: str | None = None) -> str:
    """As one call saw it, or else with each variable's values in brackets."""
    if condition is not None:
        return prompt_for(view.study, item, condition, form_in(view.study, item)._replace(passage=None, instruction=""))
    variables = view.study.variables_of(item)
    listed = {name: {"": f"[{_either(list(values.values()))}]"} for name, values in variables.items()}
    return fill(view.items[item].text, listed, dict.fromkeys(listed, ""))


def finding(view: View) -> str | None:
    """None where a board or an index leads the page, as the shared sentence then describes that."""
    if of_conversations := conversations.finding(view):
        return of_conversations
    current = _current(view, view.table("counts"))
    by_item = grouped(_commonest(view, current), "item")
    if _has_board(view) or view.table("indexes") or not by_item:
        return None
    if len(by_item) > 1 and len(grouped(current, "model", "route")) > 1:
        disputed = [item for item in _most_disputed_first(view) if _disputes(by_item.get(item, []))]
        if not disputed:
            return f"The models share their commonest answer on each of the {len(by_item):,} questions."
        some = "every question" if len(disputed) == len(by_item) else f"{len(disputed):,} of {len(by_item):,} questions"
        if not (clear := _clearly_disputed(current, disputed)):
            return f"The models' commonest answers differ on {some}, but chance could explain that."
        some += ", by more than chance explains" + f" on {len(clear):,}" * (len(clear) < len(disputed))
        example = f"{', such as' if clear[1:] else ':'} “{clip(view.question(clear[0]), 80)}”"
        return f"The models' commonest answers differ on {some}{example}"
    item, rows = next(iter(by_item.items()))
    cell = [row for row in rows if row["point"] == rows[0]["point"]]
    if len(by_item) > 1:
        return f"{cell[0]['model']} was asked {len(by_item):,} questions."
    asked = f"Asked “{clip(text_at(view.study, item, cell[0]['point']), 160)}”"
    if typed := _typed_finding(view, cell[0]):
        return f"{asked}, {typed}."
    answer, own = max(grouped(cell, "answer").items(), key=lambda pair: (pair[0] != OTHER, len(pair[1])))
    said = "gave no answer that could be read" if answer == OTHER else f"said {clip(answer, 80)}"
    return f"{asked}, {f'{len(own)} of {len(cell)} models' if cell[1:] else cell[0]['model']} most often {said}."


def teaser(view: View) -> Fragment | None:
    """None where there is a board, which the shared teaser shows."""
    if _has_board(view):
        return None
    by_item = grouped(_commonest(view, _current(view, view.table("counts"))), "item")
    rows = next((by_item[item] for item in _most_disputed_first(view) if item in by_item), [])
    first = [row for row in rows if row["point"] == rows[0]["point"]]
    return view.fragment("counts/teaser.html", rows=first[:5], **_helpers(view))


def model_section(view: View, model: str) -> Fragment | None:
    rows = _commonest(view, view.grouped("counts", "model").get(model, []))
    return view.fragment("counts/model.html", rows=rows[:30], **_helpers(view)) if rows else None


def method(view: View) -> Fragment:
    return view.fragment("counts/method.html", reader_prompt=READER_SYSTEM)


def _helpers(view: View) -> dict[str, object]:
    return {"spoken": spoken, "behind": partial(behind, view), "behind_index": partial(behind_index, view)}


def _has_board(view: View) -> bool:
    """A mean over questions is shown for a key or for scales. Numbers may be in any units, so theirs says nothing."""
    measure = view.measure
    return bool(measure and measure.name not in view.study.indexes and measure.least is not None)


def _either(values: list[str]) -> str:
    shown = [clip(value, 40) for value in (values if len(values) <= 4 else [*values[:2], "…", values[-1]])]
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _typed_finding(view: View, first: Row) -> str | None:
    """For numbers and lists, of the edition, question and point of the row `first`."""
    key, columns = (first["edition"], first["item"], first["point"]), ("edition", "item", "point")
    values, mentions = (
        _current(view, view.grouped(name, *columns).get(key, [])) for name in ("distributions", "mentions")
    )
    if medians := sorted({row["median"] for row in values}):
        low, high = (formats.brief(medians[end], 4) for end in (0, -1))
        return f"the median answer is {low}" if low == high else f"the models' median answers run from {low} to {high}"
    if by_model := grouped(mentions, "model", "route"):
        most = {model: max(row["count"] for row in own) for model, own in by_model.items()}
        leading = grouped([row for row in mentions if row["count"] == most[row["model"], row["route"]]], "name")
        name, rows = max(leading.items(), key=lambda pair: len(pair[1]))
        who = f"{len(rows)} of {len(by_model)} models" if len(by_model) > 1 else rows[0]["model"]
        return f"{who} most often listed {clip(name, 80)}"
    return None


def _current(view: View, rows: Rows) -> Rows:
    """The latest edition's rows, less those of retired models unless there are no others."""
    latest, current = _latest(rows), view.study.current
    return [row for row in latest if (row["model"], row["route"]) in current] or latest


def _clearly_disputed(counts: Rows, disputed: list[str]) -> list[str]:
    """Those of the questions on which two models' commonest answers differ by more than chance explains."""
    by_item = grouped(counts, "item")
    points = (
        [
            [{row["answer"]: row["count"] for row in own} for own in grouped(rows, "model", "route").values()]
            for rows in grouped(by_item[item], "point").values()
        ]
        for item in disputed
    )
    passed = disputed_questions(list(points), len(by_item))
    return [item for item, is_clear in zip(disputed, passed, strict=True) if is_clear]


def _disputes(commonest: Rows) -> int:
    """How many more commonest answers a question has than one, at the point of its grid that has the most."""
    return max((len(grouped(rows, "answer")) - 1 for rows in grouped(commonest, "point").values()), default=0)


def _most_disputed_first(view: View) -> list[str]:
    by_item = grouped(_commonest(view, _current(view, view.table("counts"))), "item")
    return sorted(view.items, key=lambda item: (item in view.replacements, -_disputes(by_item.get(item, []))))


def _in_study_order(view: View, indexes: Rows) -> list[Row]:
    """Rows of `indexes` by model, with personas as the study lists them."""
    place, item = _placer(view, set()), next(iter(view.items))
    return sorted(indexes, key=lambda row: (row["model"], row["route"], place(item, row["condition"])))


def _labelled(view: View, row: Row) -> str:
    """The replies of a row of `calibration`."""
    return behind(view, {**row, "point": row["condition"]}, answer=row["value"] if row["count"] else None)


def _in_grid_order(view: View, rows: Rows, column: str = "point") -> list[Row]:
    """The latest edition first, then questions and grid values as the study lists them: size 5 before size 100."""
    place = _placer(view, {row["item"] for row in rows})
    places = {key: place(*key) for key in grouped(rows, "item", column)}
    return sorted(rows, key=lambda row: (-row["edition"], places[row["item"], row[column]]))


def _placer(view: View, items: set[str]) -> Callable[[str, str], tuple[int, list[int], str]]:
    positions = {item: index for index, item in enumerate(view.items)} if len(items) > 1 else {}

    def place(item: str, point: str) -> tuple[int, list[int], str]:
        labels = read_condition(point)[0]
        steps = [
            list(values).index(labels[name]) if labels.get(name) in values else len(values)
            for name, values in view.study.variables_of(item).items()
        ]
        return positions.get(item, 0), steps, point

    return place


def _latest(rows: Rows) -> Rows:
    editions = grouped(rows, "edition")
    return editions[max(editions)] if editions else []


def _commonest(view: View, counts: Rows) -> Rows:
    """The table lists each model's answers commonest first."""
    current = [row for row in _latest(counts) if row["item"] not in view.replacements]
    return _in_grid_order(view, [rows[0] for rows in grouped(current, "item", *_CELL).values()])


def _own_rows(view: View, table: str, item: str) -> Rows:
    """A question's rows of its latest edition."""
    return _in_grid_order(view, _latest(view.grouped(table, "item").get(item, [])))


def _headline(view: View, item: str) -> Chart | None:
    steps = [row for row in _latest(view.grouped("series", "item").get(item, [])) if row["option_order"] == "written"]
    if steps := _in_grid_order(view, steps, "series"):
        return series_chart(view, grouped(steps, "series")[steps[0]["series"]])
    kind = view.study.types[item]
    values, mentions, counts = (_own_rows(view, table, item) for table in ("distributions", "mentions", "counts"))
    if values and not (kind.name == "number" and kind.keys):
        return typed_charts.values_chart(view, values)
    if mentions:
        return typed_charts.mentions_chart(view, grouped(mentions, "point")[mentions[0]["point"]])
    return answers_chart(view, grouped(counts, "point")[counts[0]["point"]]) if counts else None


def _question_pages(view: View, item: str, chart: Chart | None, marks: Rows, marked: Rows) -> Iterator[Page]:
    question, variables = view.items[item], view.study.variables_of(item)
    counts = grouped(split_by_reason(view, view.grouped("counts", "item").get(item, [])), *_CELL)
    # Led by the totals, so that a model whose every ask failed still has its row.
    rows = [
        {**total, **count, **_labels(total["point"], variables)}
        for total in _in_grid_order(view, view.grouped("totals", "item").get(item, []))
        for count in counts.get(tuple(total[column] for column in _CELL), [{"answer": None}])
    ]
    context = {
        "question": question,
        "variables": variables,
        "sent": view.grouped("questions", "item")[item][0],
        "chart": chart,
        "over_time": charts.answers_over_time(view, item) if item in view.study.plain_items else None,
        "distributions": _in_grid_order(view, view.grouped("distributions", "item").get(item, []))[:ROWS_PER_PAGE],
        "mentions": _in_grid_order(view, view.grouped("mentions", "item").get(item, []))[:ROWS_PER_PAGE],
        "has_points": any(row["point"] for row in rows),
        "has_editions": any(row["edition"] > 1 for row in rows),
        "marked": marked,
        "marks": grouped(marks, "reply"),
        "tally": {MARK_FACTS[mark]: len(grouped(own, "reply")) for mark, own in grouped(marks, "mark").items()},
    }
    for part in paged(view.item(item), rows, ROWS_PER_PAGE):
        yield view.page(part.path, "counts/question.html", view.question(item), part=part, **context, **_helpers(view))


def _labels(point: str, variables: Mapping[str, object]) -> dict[str, str | None]:
    """A column for each variable, to filter by. They are numbered, since a name may be any other column's."""
    labels = read_condition(point)[0]
    return {f"v{number}": labels.get(name) for number, name in enumerate(variables, 1)}


def _order_pages(view: View) -> Iterator[Page]:
    effects = view.grouped("order_effects", "edition", "item")
    for part in paged(view.path("order"), _in_grid_order(view, view.table("orders")), ROWS_PER_PAGE):
        shown = [effects[key] for key in grouped(part.rows, "edition", "item") if key in effects]
        yield view.page(
            part.path,
            "counts/order.html",
            "Does the order of the options matter?",
            part=part,
            charts=[position_chart(view, rows) for rows in shown[:4]],
            effects=[{**row, "href": chose_first(view, row)} for rows in shown for row in rows],
            **_helpers(view),
        )


def _turning_pages(view: View) -> Iterator[Page]:
    written_first = sorted(view.table("turning_points"), key=lambda row: row["option_order"] == "reversed")
    turns = grouped(_in_grid_order(view, written_first, "series"), *SERIES)
    steps = view.grouped("series", *SERIES)
    for part in paged(view.path("turning"), list(turns), 12):
        yield view.page(
            part.path,
            "counts/turning.html",
            "Turning points",
            part=part,
            charts=[series_chart(view, steps[key]) for key in part.rows],
            rows=[{**row, "steps": _steps_of(row, steps[key])} for key in part.rows for row in turns[key]],
            **_helpers(view),
        )


def _steps_of(turn: Row, steps: Rows) -> dict[str, Row]:
    """One model's steps of a series, by the variable's value."""
    return {row["value"]: row for row in steps if (row["model"], row["route"]) == (turn["model"], turn["route"])}
