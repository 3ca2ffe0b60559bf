"""What any kind's pages show of the table `estimates`: the opening sentence, the boards, and results by a column."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from litmus_pipeline.kinds.columns import questions_by
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.kinds.pagekit import charts, formats
from litmus_pipeline.kinds.pagekit.axes import Axis
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.page import Page, paged
from litmus_pipeline.kinds.pagekit.tables import Choice, Row, Rows, grouped, once_for_each, with_subjects
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.kinds.pagekit.view import StudyView

View = StudyView[Any]

EMPTY = "(empty)"  # the group of the questions whose cell is empty

_ROWS_A_PAGE = 600
_MOST_BARS = 60  # in a chart by a column
_MOST_BOARDS = 24  # on one page
_WEIGHTS = "Each question weighs the same, however often it was asked."
_BOARD = ("edition", "condition", "turn", "board")


class Leaderboard(NamedTuple):
    """The models that are ranked together, in one edition and under one condition."""

    label: str  # what tells it from the study's other boards
    rows: Rows
    chart: Chart


class Split(NamedTuple):
    """The latest results by one column of the questions."""

    column: str
    rows: Rows
    chart: Chart
    compared: int  # pairs that were tested within a value
    separated: Rows  # those of them that survive the correction


def show(measure: Measure, value: float | None) -> str:
    return formats.percent(value) if measure.is_share else formats.brief(value)


def with_counts(measure: Measure, row: Row) -> str:
    """An estimate: `7 of 10 (70%)`, or a mean."""
    if measure.is_share:
        return formats.estimate(row["value"], row["total"], row["replies"])
    return formats.brief(row["value"])


def extracted_note(rows: Rows) -> str:
    """For a caveat: how many of the rows' replies count by an extractor's reading."""
    count = sum(row["extracted"] for row in rows)
    return f" An extractor, a model, read the answers of {count:,} of these replies." if count else ""


def condition_name(view: View, condition: str) -> str:
    return str(view.hook("condition_name", condition) or condition or "no condition")


def replies(view: View, row: Row, **filters: Any) -> str:
    """The link to all the replies behind a row of `estimates`."""
    own = {name: row[name] for name in ("edition", "model", "route", "condition")}
    own["turn"] = row["turn"] if len(view.grouped("estimates", "turn")) > 1 else None
    own["questions"] = {row["split_by"]: row["split_value"]} if row["split_by"] else None
    own["has"] = view.measure_fact and f"fact.{view.measure_fact}"
    return view.counted_replies(**own | (view.hook("replies_behind", row) or {}) | filters)


def counted(view: View, row: Row, **filters: Any) -> str:
    """The link to the replies that a share counts. It leads to all of them for a mean, or a count of none."""
    if not filters and (own := view.hook("estimate_link", row)):
        return str(own)
    if not (view.measure and view.measure.is_share and row["total"]):
        return replies(view, row, **filters)
    if view.measure_fact:
        return replies(view, row, facts={view.measure_fact: "yes"} if row["total"] % 1 == 0 else None, **filters)
    return replies(view, row, **view.hook("replies_counted", row), **filters)


@once_for_each
def estimates(view: View) -> dict[str, list[Row]]:
    """The main measure's rows, by the column that they are split by. Each has its model's name as `subject`."""
    rows = [row for row in view.table("estimates") if view.measure and row["measure"] == view.measure.name]
    rows.sort(key=lambda row: (-row["edition"], row["condition"], row["turn"], row["split_value"], row["board"]))
    return grouped(with_subjects(rows), "split_by")


def editions(view: View) -> list[int]:
    """The latest first."""
    return list(grouped(estimates(view).get("", ()), "edition"))


def boards(view: View, edition: int | None = None) -> list[Leaderboard]:
    """Those of one edition, by default the latest."""
    groups = _board_rows(view)
    own = [key for key in groups if key[0] == (edition or editions(view)[0])][:_MOST_BOARDS]
    return [Leaderboard(_board_label(view, key), groups[key], _board_chart(view, key)) for key in own]


def splits(view: View) -> list[Split]:
    return [_split(view, column) for column in view.study.split_by if column in estimates(view)]


def with_groups(view: View, rows: Rows, item: str = "item") -> tuple[Rows, list[Choice]]:
    """The rows with their question's value in each column of `split_by`, as `by0` and so on, and a filter for each."""
    filters = [Choice(f"by{number}", formats.capital(column)) for number, column in enumerate(view.study.split_by)]
    for choice, column in zip(filters, view.study.split_by, strict=True):
        values = {each: value or EMPTY for value, ids in questions_by(view.study, column).items() for each in ids}
        rows = [{**row, choice.column: values.get(row[item])} for row in rows]
    return rows, filters


def split_pages(view: View) -> Iterator[Page]:
    found = {split.column: split for split in splits(view)}
    for column in view.study.split_by if view.measure else ():
        split = found.get(column)
        for part in paged(view.path("by", column), split.rows if split else [], _ROWS_A_PAGE):
            yield view.page(part.path, "split.html", f"Results by {column}", part=part, split=split)


def catalogue(view: View) -> Catalogue:
    """The charts that every study has, beside those of its kind."""
    whole = {_board_id(key): partial(_board_chart, view, key) for key in _board_rows(view)}
    return whole | {split.chart.id: partial(_split_chart, view, split.column, split.rows) for split in splits(view)}


def finding(view: View) -> str:
    """The one sentence that opens a study."""
    if own := view.own_finding:
        return str(own)
    if not (view.measure and (groups := _board_rows(view))):
        count = sum(row["replies"] for row in view.table("models"))
        return f"This study holds {formats.plural(count, 'reply', 'replies')}." if count else "No reply has come yet."
    key, rows = next(iter(groups.items()))
    describe = ranking if view.measure.ranked else _spread
    sentence = describe(view, rows, view.measure.label, partial(with_counts, view.measure))
    label = _board_label(view, key)
    return f"{formats.capital(clip(label, 80))}: {sentence}" if label else sentence


def ranking(view: View, rows: Rows, label: str, value: Callable[[Row], str]) -> str:
    """Who leads a board, and whether the data bear that out. `rows` come best first, each with its `subject`."""
    top, *others = [row for row in rows if row["rank_best"]] or rows[:1]
    if not others:
        return f"The {label} of {top['subject']} is {value(top)}."
    apart = _separated(view, [top, *others])
    if not apart:
        ends = f"{value(others[-1])} for {others[-1]['subject']} to {value(top)} for {top['subject']}"
        return f"The data cannot separate the {len(others) + 1} models, whose {label} runs from {ends}."
    rivals = [row["subject"] for row in others if (_model(top), _model(row)) not in apart]
    lead = f"{top['subject']} has the highest {label}, {value(top)}"
    if rivals:
        return f"{lead}, but the data cannot separate it from {formats.listed(rivals)}."
    return f"{lead}, and is clearly ahead of {'every other model' if others[1:] else others[0]['subject']}."


def _spread(view: View, rows: Rows, label: str, value: Callable[[Row], str]) -> str:
    """For a measure of which more is not better."""
    current = sorted([row for row in rows if not row["retired"]] or rows, key=lambda row: row["value"])
    low, high = current[0], current[-1]
    if low is high:
        return f"The {label} of {low['subject']} is {value(low)}."
    apart = len(_separated(view, current))
    clear = f"{formats.plural(apart, 'pair')} of models clearly differ{'s' * (apart == 1)}"
    if len(current) == 2:
        clear = "the two clearly differ"
    ends = f"{value(low)} for {low['subject']} to {value(high)} for {high['subject']}"
    return f"The {label} runs from {ends}, {f'and {clear}' if apart else 'but no two models clearly differ'}."


def _model(row: Row, side: str = "") -> tuple[str, str]:
    return row[f"{side}model"], row[f"{side}route"]


def _separated(view: View, rows: Rows) -> set[tuple[tuple[str, str], tuple[str, str]]]:
    """The pairs of a board's models that the data separate, the higher first."""
    models, first = set(map(_model, rows)), rows[0]
    key = ("models", "", True, first.get("edition", 1), first.get("condition", ""), first.get("turn", 1))
    tested = view.grouped("comparisons", "between", "split_by", "separated", "edition", "condition", "turn")
    pairs = ((_model(row), _model(row, "other_")) for row in tested.get(key, ()))
    return {pair for pair in pairs if models.issuperset(pair)}


@once_for_each
def _board_rows(view: View) -> dict[tuple[Any, ...], list[Row]]:
    is_ranked = view.measure and view.measure.ranked  # only a ranking keeps routes apart
    rows = ({**row, "board": row["board"] if is_ranked else ""} for row in estimates(view).get("", ()))
    return {key: sorted(own, key=_place) for key, own in grouped(rows, *_BOARD).items()}


def _place(row: Row) -> tuple[bool, int, str]:
    return row["place"] is None, row["place"] or 0, row["subject"]


def _board_label(view: View, key: tuple[Any, ...]) -> str:
    edition, condition, turn, board = key
    siblings = [other for other in _board_rows(view) if other[0] == edition]
    names = (condition_name(view, condition), f"turn {turn}", f"over {board}")
    return ", ".join(name for at, name in enumerate(names, 1) if any(other[at] != key[at] for other in siblings))


def _board_id(key: tuple[Any, ...]) -> str:
    edition, condition, turn, board = key
    return chart_id("estimates", board, condition, f"turn-{turn}" * (turn > 1), edition=edition)


def _board_chart(view: View, key: tuple[Any, ...]) -> Chart:
    assert view.measure
    plot = _bars(view, _board_rows(view)[key], label="subject")
    title, edition = f"The {view.measure.label} of each model", view.edition_name(key[0]) * (len(editions(view)) > 1)
    subtitle = ", ".join(filter(None, [_board_label(view, key), edition]))
    caveat = f"Lines are 95% intervals. {_WEIGHTS}{extracted_note(_board_rows(view)[key])}"
    return Chart(_board_id(key), title, plot, "estimates", view.index, caveat, subtitle)


def _split(view: View, column: str) -> Split:
    every = estimates(view)[column]
    rows = [
        {**row, "group": row["split_value"] or EMPTY}
        for row in sorted(every, key=lambda row: (row["split_value"], row["condition"], row["turn"], _place(row)))
        if row["edition"] == every[0]["edition"]
    ]
    compared = view.grouped("comparisons", "split_by", "edition").get((column, every[0]["edition"]), [])
    separated = [row for row in compared if row["separated"]]
    return Split(column, rows, _split_chart(view, column, rows), len(compared), separated)


def _split_chart(view: View, column: str, rows: Rows) -> Chart:
    """Of many values, those with the most questions. Of several conditions, the first."""
    assert view.measure
    first = min(grouped(rows, "condition", "turn"))
    own = [row for row in rows if (row["condition"], row["turn"]) == first]
    models, groups = sorted(grouped(own, "subject")), grouped(own, "group")
    largest = sorted(groups, key=lambda name: -max(row["questions"] for row in groups[name]))
    shown = sorted(largest[: max(1, _MOST_BARS // len(models))])
    found = {(row["group"], row["subject"]): row for row in own}
    blank = dict.fromkeys(own[0]) | {"simulated": False}
    drawn = [found.get((name, model), blank | {"group": name, "subject": model}) for name in shown for model in models]
    some = f"the {len(shown)} largest of {len(groups)} groups" * (len(shown) < len(groups))
    condition = condition_name(view, first[0]) * (len(grouped(rows, "condition")) > 1)
    turn = f"turn {first[1]}" * (len(grouped(rows, "turn")) > 1)
    caveat = f"Lines are 95% intervals, each for one bar: among many, some will stand apart by chance. {_WEIGHTS}"
    caveat += extracted_note([row for row in own if row["group"] in shown])
    title, plot = f"The {view.measure.label} by {column}", _bars(view, drawn, label="group", series="subject")
    subtitle = ", ".join(filter(None, [condition, turn, some]))
    return Chart(chart_id("by", column), title, plot, "estimates", view.path("by", column), caveat, subtitle)


def _bars(view: View, rows: Rows, label: str, series: str | None = None) -> charts.Plot:
    measure = view.measure
    assert measure
    return charts.bars(
        rows,
        label=label,
        series=series,
        value="value",
        low="low",
        high="high",
        axis=Axis(formats.capital(measure.label), "share" if measure.is_share else "number"),
        counts=("total", "replies") if measure.is_share else None,
        note=lambda row: formats.plural(row["replies"] or 0, "reply", "replies"),
        dots=measure.least != 0,
        link=partial(counted, view),
    )
