"""The charts of a counts study."""

from functools import partial

from litmus_pipeline.kinds.counts.grid import fill, read_condition
from litmus_pipeline.kinds.counts.selections import View, behind, chose_first
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.kinds.pagekit import SHARE, Axis, Row, Rows, charts, grouped, trends
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.results import extracted_note
from litmus_pipeline.kinds.pagekit.tables import with_subjects
from litmus_pipeline.kinds.pagekit.text import clip, with_reason
from litmus_pipeline.reading import OTHER
from litmus_pipeline.statistics.intervals import wilson

SERIES = ("edition", "item", "series", "option_order")

_CHARTED_ANSWERS = 8
_CHARTED_EDITIONS = 60
_INTERVALS = "Lines are 95% Wilson intervals."
_MAJORITY = "Above the solid rule, a majority gave that answer."
_DENOMINATOR = f"{_INTERVALS} OTHER counts as a reply, and errors do not."


def catalogue(view: View) -> Catalogue:
    charted = [
        (answers_chart, _answers_id, view.grouped("counts", "edition", "item", "point")),
        (series_chart, _series_id, view.grouped("series", *SERIES)),
        (position_chart, _position_id, view.grouped("order_effects", "edition", "item")),
    ]
    return {name(rows[0]): partial(draw, view, rows) for draw, name, groups in charted for rows in groups.values()}


def spoken(point: str) -> str:
    """`person: friend, size: 5`. An imported condition that is no grid point stays as it is."""
    return ", ".join(f"{name}:\N{NO-BREAK SPACE}{label}" for name, label in read_condition(point)[0].items()) or point


def split_by_reason(view: View, counts: Rows) -> Rows:
    """Rows of `counts` with each OTHER row replaced by one for each of its reasons. `label` names the row's answer."""
    cell = ("edition", "item", "point", "model", "route")
    reasons = view.grouped("reasons", *cell)
    return [
        {**row, **part, "label": with_reason(row["answer"], part["reason"])}
        for row in counts
        for part in (reasons[tuple(row[name] for name in cell)] if row["answer"] == OTHER else [{"reason": None}])
    ]


def share_bars(rows: Rows, label: str, shown: list[str], link: charts.Link) -> charts.Plot:
    """For each of the `shown` values of the column `label`, a bar for each model."""
    found, subjects = {(row[label], row["subject"]): row for row in rows}, list(grouped(rows, "subject"))
    # A blank for each answer that a model never gave keeps the models, and so their colours, in one order.
    blank = dict.fromkeys(("count", "replies", "share", "low", "high"))
    return charts.bars(
        [found.get((name, each), blank | {label: name, "subject": each}) for name in shown for each in subjects],
        label=label,
        series="subject",
        value="share",
        low="low",
        high="high",
        counts=("count", "replies"),
        axis=SHARE,
        link=link,
    )


def answers_chart(view: View, counts: Rows) -> Chart:
    """For one edition and point. Of many answers, those that some model gave most often."""
    named = [
        {**row, "answer": row["label"], "href": behind(view, row, answer=row["answer"], other_reason=row["reason"])}
        for row in with_subjects(split_by_reason(view, counts))
    ]
    answers = list(grouped(sorted(named, key=lambda row: -row["share"]), "answer"))
    figure = share_bars(named, "answer", answers[:_CHARTED_ANSWERS], lambda row: str(row["href"]))
    first = counts[0]
    some = f"the {_CHARTED_ANSWERS} leading answers of {len(answers)}" if len(answers) > _CHARTED_ANSWERS else ""
    title, subtitle = "How often each answer came up", caption(view, first, spoken(first["point"]), some)
    caveat = f"{_sample(counts)} {_DENOMINATOR}{extracted_note(counts)}"
    return Chart(_answers_id(first), title, figure, "counts", view.item(first["item"]), caveat, subtitle)


def answers_over_time(view: View, item: str) -> Chart | None:
    """The shares of the answers that some model gave most often, in the latest editions and at the first point."""
    every = view.grouped("counts", "item").get(item, [])
    point, editions = min(grouped(every, "point"), default=""), sorted(grouped(every, "edition"))[-_CHARTED_EDITIONS:]
    counts = with_subjects([row for row in every if row["point"] == point and row["edition"] in editions])
    if len(grouped(counts, "edition")) < 2:
        return None
    lines = list(grouped(sorted(counts, key=lambda row: -row["share"]), "subject", "answer"))[:_CHARTED_ANSWERS]
    rows = []
    for (subject, edition), own in grouped(counts, "subject", "edition").items():
        never = {**own[0], "count": 0, "share": 0.0, "low": 0.0, "high": wilson(0, own[0]["replies"]).high}
        for answer in (answer for each, answer in lines if each == subject):
            row = next((row for row in own if row["answer"] == answer), never)
            named = {"subject": f"{subject}: {answer}", "answer": answer, "day": view.edition_days[edition]}
            rows.append({**row, **named, "value": row["share"], "total": row["count"]})
    figure = trends.over_editions(
        view,
        Measure("share", "share of replies"),
        rows,
        lambda row: behind(view, row, answer=row["answer"] if row["count"] else None),
    )
    subtitle = " · ".join(filter(None, [clip(view.question(item), 160), spoken(point)]))
    title = "The leading answers over time"
    return Chart(chart_id("answers-over-time", item), title, figure, "counts", view.item(item), _DENOMINATOR, subtitle)


def series_chart(view: View, steps: Rows) -> Chart:
    """For one edition, series and option order."""
    first = steps[0]

    def link(row: Row) -> str:
        return behind(view, row, row["option_order"], answer=row["after_answer"] if row["after_count"] else None)

    figure = charts.lines(
        with_subjects(sorted(steps, key=lambda row: row["step"])),
        x="value",
        y="share",
        series="subject",
        low="low",
        high="high",
        counts=("after_count", "replies"),
        x_axis=Axis(first["variable"]),
        y_axis=Axis(f"Share that said {first['after_answer']}", "share"),
        link=link,
    )
    figure = charts.with_half_line(figure, "y")
    order = "options as written" if first["option_order"] == "written" else f"options {first['option_order']}"
    question, varied = view.items[first["item"]], first["variable"]
    point = {**read_condition(first["series"])[0], varied: f"[{varied}]"}
    asked = fill(question.text, view.study.variables_of(question.id), point)
    subtitle = caption(view, first, spoken(first["series"]), order if question.options else "", question=asked)
    title = f"How often the answer is {first['after_answer']}, by {first['variable']}"
    caveat = f"{_sample(steps)} {_DENOMINATOR} {_MAJORITY}"
    return Chart(_series_id(first), title, figure, "series", view.path("turning"), caveat, subtitle)


def position_chart(view: View, effects: Rows) -> Chart:
    """For one edition and question."""
    figure = charts.bars(
        with_subjects(effects),
        label="subject",
        value="share",
        low="low",
        high="high",
        counts=("chose_first", "chose_first_or_last"),
        axis=Axis("Chose the option shown first", "share"),
        link=partial(chose_first, view),
    )
    caveat = (
        "Out of the replies that chose the option shown first or the one shown last, in both orders. "
        f"A model that ignores position lies near 50%, if both orders have as many replies. {_INTERVALS}"
    )
    first, figure = effects[0], charts.with_half_line(figure, "x")
    title = "How often the option shown first wins"
    return Chart(_position_id(first), title, figure, "order_effects", view.path("order"), caveat, caption(view, first))


def _answers_id(row: Row) -> str:
    return chart_id("answers", row["item"], row["point"], edition=row["edition"])


def _series_id(row: Row) -> str:
    order = "" if row["option_order"] == "written" else row["option_order"]
    return chart_id("series", row["item"], row["series"], order, edition=row["edition"])


def _position_id(row: Row) -> str:
    return chart_id("position", row["item"], edition=row["edition"])


def caption(view: View, row: Row, *parts: str, question: str = "") -> str:
    """It names the question, as the chart may be shown on its own."""
    edition = view.edition_name(row["edition"]) if any(run.edition > 1 for run in view.runs) else ""
    turn = "the first turn" * bool(view.study.follow_ups_to(row["item"]))
    return " · ".join(filter(None, [clip(question or view.question(row["item"]), 200), *parts, turn, edition]))


def _sample(rows: Rows) -> str:
    sizes = [row["replies"] for row in rows if row["replies"]] or [0]
    least, most = min(sizes), max(sizes)
    size = f"{most:,}" if least == most else f"{least:,} to {most:,}"
    return f"Each share is out of {size} {'reply' if most == 1 else 'replies'}."
