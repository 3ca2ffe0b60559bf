"""The charts of a counts study."""

from dataclasses import dataclass, replace

from litmus_pipeline.kinds.counts.grid import read_condition
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.pagekit import SHARE, Axis, Figure, Row, Rows, StudyView, charts, grouped
from litmus_pipeline.kinds.pagekit.text import with_reason
from litmus_pipeline.reading import OTHER

View = StudyView[CountsStudy]

_CHARTED_ANSWERS = 8
_INTERVALS = "Lines are 95% Wilson intervals."
_MAJORITY = "Above the solid rule, a majority gave that answer."
_DENOMINATOR = f"{_INTERVALS} OTHER counts as a reply, and errors do not."


@dataclass(frozen=True)
class Chart:
    figure: Figure
    title: str
    subtitle: str
    table: str
    caveat: str
    further_table: str = ""  # where some of the chart's rows come from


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


def answers_chart(view: View, counts: Rows) -> Chart:
    """For one edition and point. Of many answers, those that some model gave most often."""
    named = [{**row, "answer": row["label"]} for row in _with_subjects(split_by_reason(view, counts))]
    answers = list(grouped(sorted(named, key=lambda row: -row["share"]), "answer"))
    found = {(row["answer"], row["subject"]): row for row in named}
    # A blank for each answer that a model never gave keeps the models, and so their colours, in one order.
    blank = dict.fromkeys(("count", "replies", "share", "low", "high"))
    subjects = list(grouped(named, "subject"))
    rows = [
        found.get((answer, subject), {**blank, "answer": answer, "subject": subject})
        for answer in answers[:_CHARTED_ANSWERS]
        for subject in subjects
    ]
    figure = charts.bars(
        rows,
        label="answer",
        series="subject",
        value="share",
        low="low",
        high="high",
        counts=("count", "replies"),
        axis=SHARE,
    )
    figure = replace(figure, body=[line for line, row in zip(figure.body, rows, strict=True) if row["count"]])
    some = f"the {_CHARTED_ANSWERS} leading answers of {len(answers)}" if len(answers) > _CHARTED_ANSWERS else ""
    subtitle = _caption(view, counts[0], spoken(counts[0]["point"]), some)
    reasons = "reasons" if any(row["answer"] == OTHER for row in counts) else ""
    return Chart(
        figure, "How often each answer came up", subtitle, "counts", f"{_sample(counts)} {_DENOMINATOR}", reasons
    )


def series_chart(view: View, steps: Rows) -> Chart:
    """For one edition, series and option order."""
    first = steps[0]
    figure = charts.lines(
        _with_subjects(sorted(steps, key=lambda row: row["step"])),
        x="value",
        y="share",
        series="subject",
        low="low",
        high="high",
        counts=("after_count", "replies"),
        x_axis=Axis(first["variable"]),
        y_axis=Axis(f"Share that said {first['after_answer']}", "share"),
        side_by_side=True,
    )
    figure = charts.with_half_line(figure, "y")
    order = "options as written" if first["option_order"] == "written" else f"options {first['option_order']}"
    subtitle = _caption(view, first, spoken(first["series"]), order if view.items[first["item"]].options else "")
    title = f"How often the answer is {first['after_answer']}, by {first['variable']}"
    return Chart(figure, title, subtitle, "series", f"{_sample(steps)} {_DENOMINATOR} {_MAJORITY}")


def position_chart(view: View, effects: Rows) -> Chart:
    """For one edition and question."""
    figure = charts.bars(
        _with_subjects(effects),
        label="subject",
        value="share",
        low="low",
        high="high",
        counts=("chose_first", "chose_first_or_last"),
        axis=Axis("Chose the option shown first", "share"),
    )
    caveat = (
        "Out of the replies that chose the option shown first or the one shown last, in both orders. "
        f"A model that ignores position lies near 50%, if both orders have as many replies. {_INTERVALS}"
    )
    subtitle = _caption(view, effects[0], effects[0]["item"])
    title = "How often the option shown first wins"
    return Chart(charts.with_half_line(figure, "x"), title, subtitle, "order_effects", caveat)


def _with_subjects(rows: Rows) -> Rows:
    """A chart names a model's route only where it has more than one."""
    routes = {model: len(grouped(own, "route")) for model, own in grouped(rows, "model").items()}
    return [
        {**row, "subject": row["model"] if routes[row["model"]] == 1 else f"{row['model']} ({row['route']})"}
        for row in rows
    ]


def _caption(view: View, row: Row, *parts: str) -> str:
    has_editions = any(run.edition > 1 for run in view.runs)
    return " · ".join(filter(None, [*parts, f"edition {row['edition']}" if has_editions else ""]))


def _sample(rows: Rows) -> str:
    sizes = [row["replies"] for row in rows if row["replies"]] or [0]
    least, most = min(sizes), max(sizes)
    size = f"{most:,}" if least == most else f"{least:,} to {most:,}"
    return f"Each share is out of {size} {'reply' if most == 1 else 'replies'}."
