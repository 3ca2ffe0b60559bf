"""A study over its editions: each measure's trend, its shifts, and the replies from before and after each."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from litmus_pipeline.kinds.measures import USUAL_ANSWER, Measure, declared
from litmus_pipeline.kinds.pagekit import charts, formats, results
from litmus_pipeline.kinds.pagekit.axes import Axis
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.page import Page, paged
from litmus_pipeline.kinds.pagekit.results import View
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped, once_for_each, with_subjects
from litmus_pipeline.record.editions import missed_periods
from litmus_pipeline.record.events import Finding

_LATEST = 120  # editions in a chart
_MOST_LINES = 12
_CHARTS_A_PAGE = 4
_CHART = ("measure", "condition", "turn", "split_by", "split_value")

# On each side of a change, each question's reply that is nearest to that side's mean, and then to the change.
_REPLIES = """
    with sides as (
        select item, measure, condition, turn, unnest([false, true]) as is_after, unnest([before, after]) as mean
        from moved_questions where study = $1 and key = $2
    )
    select sides.item, is_after, answers.edition, answers.run, call, text, withheld, answers.host, answers.simulated
    from sides
    inner join stg_measures as measures
        on measures.study = $1 and measures.model = $3 and measures.route = $4 and measures.item = sides.item
        and measures.condition = sides.condition and measures.turn = sides.turn
        and measures.measure = if(sides.measure = $8, 'refused', sides.measure)
        and measures.edition between $5 and $7 and (measures.edition >= $6) = is_after
    inner join answers using (call)
    qualify row_number() over (
        partition by sides.item, is_after order by abs(measures.value - mean), abs(measures.edition - $6 + 0.5), call
    ) = 1
"""

_Key = tuple[str, str, int, str, str]  # as `_CHART`


class Change(NamedTuple):
    """A shift or an unusual edition."""

    finding: Finding
    rows: Rows  # one for each measure, condition and turn that changed; the finding tells of the first
    path: str


@once_for_each
def measures(view: View) -> dict[str, Measure]:
    """By name, the main one first."""
    return {measure.name: measure for measure in (*declared(view.study), USUAL_ANSWER)}


@once_for_each
def changes(view: View) -> list[Change]:
    """The newest first, and of one day a shift before an unusual edition."""
    if not view.edition_days:
        return []
    order = list(measures(view))
    rows = (row for table in ("shifts", "unusual_editions") for row in view.table(table) if row["measure"] in order)
    by_key = grouped(sorted(rows, key=lambda row: (order.index(row["measure"]), row["condition"], row["turn"])), "key")
    found = [
        Change(each, by_key[key], view.path("shifts", key)) for key, each in view.findings.items() if key in by_key
    ]
    return sorted(found, key=lambda each: (each.finding.day, each.finding.topic == "shift"), reverse=True)


def latest_shift(view: View) -> Change | None:
    """A whole model's, if there is one."""
    shifts = [change for change in changes(view) if change.finding.topic == "shift"]
    return min(shifts, key=lambda change: bool(change.finding.item), default=None)


def summary(view: View) -> str:
    """The sentence that opens the pages of trends and shifts."""
    if shift := latest_shift(view):
        return f"{shift.finding.title}, starting on {formats.day(shift.finding.day)}."
    if len(view.edition_days) == 1:
        return "There is one edition so far, so nothing can be compared yet."
    return f"No shift has been found in {formats.plural(len(view.edition_days), 'edition')}."


def main_chart(view: View, model: str | None = None) -> Chart | None:
    """The first measure's trend, for all models or for one, once there are two editions."""
    key = next(iter(_chart_rows(view)), None)
    rows = [row for row in _chart_rows(view)[key] if model in (None, row["model"])] if key else []
    return _chart(view, key, rows) if key and len(grouped(rows, "edition")) > 1 else None


def chart_of(view: View, change: Change) -> Chart | None:
    row = change.rows[0]
    key = (row["measure"], row["condition"], row["turn"], "", "")
    rows = [each for each in _chart_rows(view).get(key, ()) if each["model"] == row["model"]]
    return _chart(view, key, rows) if rows else None


def catalogue(view: View) -> Catalogue:
    return {_id(key): partial(_chart, view, key, rows) for key, rows in _chart_rows(view).items()}


def pages(view: View) -> Iterator[Page]:
    if not view.edition_days:
        return
    for column, parts in _parts(view).items():
        for part in parts:
            drawn = [_chart(view, key, _chart_rows(view)[key]) for key in part.rows]
            yield view.page(part.path, "trend.html", f"Trend{f' by {column}' * bool(column)}", part=part, charts=drawn)
    for listed in paged(view.path("shifts"), changes(view), 100):
        yield view.page(listed.path, "shifts.html", "Shifts", part=listed)
    for change in changes(view):
        title = "A shift" if change.finding.topic == "shift" else "An unusual edition"
        yield view.page(change.path, "shift.html", title, change=change, moved=_moved(view, change))


def breaks(view: View) -> dict[int, str]:
    """The reason for each edition that begins after a break."""
    return {
        edition: rows[0]["break_reason"]
        for edition, rows in view.grouped("trend", "edition").items()
        if rows[0]["break_reason"]
    }


def _moved(view: View, change: Change) -> list[Row]:
    """The questions that moved most, each with a reply `earlier` and one `later`."""
    row = change.rows[0]
    span = row["first_edition"], row["edition"], row["last_edition"]
    found = view.published.query(
        _REPLIES, [view.name, row["key"], row["model"], row["route"], *span, USUAL_ANSWER.name]
    )
    replies = {(reply["item"], reply["is_after"]): reply for reply in found}
    return [
        {**moved, "earlier": replies.get((moved["item"], False)), "later": replies.get((moved["item"], True))}
        for moved in view.grouped("moved_questions", "key").get(row["key"], ())
    ]


@once_for_each
def _chart_rows(view: View) -> dict[_Key, list[Row]]:
    """The whole study's come first, and the main measure before the others."""
    if not view.edition_days:
        return {}
    # Numbers may be in any units, so their mean is drawn only where the study has no better measure.
    order = [name for name, each in measures(view).items() if each.least is not None or each == view.measure]
    latest = sorted(view.edition_days)[-_LATEST:]
    rows = with_subjects([row for row in view.table("trend") if row["edition"] in latest and row["measure"] in order])
    found = grouped(rows, *_CHART)
    return {key: found[key] for key in sorted(found, key=lambda key: (key[3], order.index(key[0]), *key[1:]))}


@once_for_each
def _parts(view: View) -> dict[str, list[Any]]:
    """For the whole study and for each column: the pages of its charts."""
    keys = {column: [key for key in _chart_rows(view) if key[3] == column] for column in ("", *view.study.split_by)}
    return {
        column: paged(view.path("trend", *filter(None, [column])), own, _CHARTS_A_PAGE) for column, own in keys.items()
    }


def _id(key: _Key) -> str:
    measure, condition, turn, column, value = key
    return chart_id("trend", measure, condition, f"turn-{turn}" * (turn > 1), column, column and (value or "(empty)"))


def _chart(view: View, key: _Key, rows: Rows) -> Chart:
    name, condition, turn, column, value = key
    measure, by_subject = measures(view)[name], grouped(rows, "subject")
    shown = sorted(sorted(by_subject, key=lambda subject: -by_subject[subject][-1]["edition"])[:_MOST_LINES])
    parts = [
        f"{column}: {value or results.EMPTY}" * bool(column),
        results.condition_name(view, condition) * (len(view.grouped("trend", "condition")) > 1),
        f"turn {turn}" * (len(view.grouped("trend", "turn")) > 1),
        f"the latest {_LATEST} editions" * (len(view.edition_days) > _LATEST),
        f"{len(shown)} of {len(by_subject)} models" * (len(shown) < len(by_subject)),
    ]
    caveat = "Vertical lines through the points are 95% intervals. Each edition counts the questions that it asked."
    caveat += "".join(f" There is a break at {view.edition_name(each)}: {why}." for each, why in breaks(view).items())
    drawn = [row for row in rows if row["subject"] in shown]
    caveat += results.extracted_note(drawn)
    plot = over_editions(view, measure, drawn, partial(_replies, view))
    page = next(part.path for part in _parts(view)[column] if key in part.rows)
    title, subtitle = f"The {measure.label} over time", ", ".join(filter(None, parts))
    return Chart(_id(key), title, plot, "trend", page, caveat, subtitle)


def over_editions(view: View, measure: Measure, rows: Rows, link: charts.Link) -> charts.Plot:
    """A line for each `subject` of rows like those of `trend`. None crosses a break, or a period that was missed."""
    days, every = view.edition_days, view.study.every
    is_dated = all(earlier < later for earlier, later in pairwise(days.values()))
    x, editions = "day" if is_dated else "edition", grouped(rows, "edition")
    marks = {each: days[each] if is_dated else each for each in breaks(view) if min(editions) < each <= max(editions)}
    missed = missed_periods(every, view.runs, days[min(editions)], days[max(editions)]) if every and is_dated else ()
    blank = dict.fromkeys(rows[0])
    starts = {subject: min(row[x] for row in own) for subject, own in grouped(rows, "subject").items()}
    gaps = [
        blank | {"subject": each, x: at} for at in (*missed, *marks.values()) for each in starts if at > starts[each]
    ]
    is_share = measure.is_share and all(0 <= row["value"] <= 1 for row in rows)  # an earlier rubric had its own range
    draw = partial(
        charts.lines,
        x=x,
        y="value",
        series="subject",
        x_axis=Axis("Day" if is_dated else "Edition"),
        y_axis=Axis(formats.capital(measure.label), "share" if is_share else "number"),
        low="low",
        high="high",
        counts=("total", "replies") if is_share else None,
        link=link,
    )
    plot = draw(sorted(rows, key=lambda row: (row[x], row["subject"])))
    if gaps:  # they belong in the figure, and not in its table
        plot = replace(plot, draw=draw(sorted([*gaps, *rows], key=lambda row: (row[x], row["subject"]))).draw)
    for at in marks.values():
        plot = charts.with_rule(plot, "x", at, "break")
    # The shares of a plain question's answers are no measure, and have no shifts of their own.
    drawn = grouped([row for row in rows if "measure" in row], "measure", "model", "condition", "turn", "edition")
    for edition, shifts in view.grouped("shifts", "edition").items():
        whole = (row for row in shifts if not row["item"])
        if any((row["measure"], row["model"], row["condition"], row["turn"], edition) in drawn for row in whole):
            plot = charts.with_rule(plot, "x", days[edition] if is_dated else edition, "shift")
    return plot


def _replies(view: View, row: Row) -> str:
    if view.measure and row["measure"] == view.measure.name:
        return results.counted(view, row)
    return results.replies(view, row, has=None, facts=None, outcome="reply")
