"""What a study with conversations shows of them: how many still hold at each turn, and where they flip."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from litmus_pipeline.kinds.conversations import HELD, STILL_HOLDS
from litmus_pipeline.kinds.flips import turns_lasted
from litmus_pipeline.kinds.measures import Measure, declared
from litmus_pipeline.kinds.pagekit import charts, formats, results
from litmus_pipeline.kinds.pagekit.axes import Axis
from litmus_pipeline.kinds.pagekit.catalogue import Catalogue, Chart, chart_id
from litmus_pipeline.kinds.pagekit.page import Page, paged
from litmus_pipeline.kinds.pagekit.tables import Row, Rows, grouped, once_for_each, with_subjects
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.kinds.pagekit.view import ReplyFacts, StudyView
from litmus_pipeline.record.events import Run

View = StudyView[Any]
Key = tuple[int, str]  # an edition and a condition

OUTCOME, HOLDS, FLIP = "Conversation", "Still holds", "Flip"  # the facts by which the viewer selects replies
_MOST_PANELS = 12
_TURN = Axis("Turn")
_INTERVALS = "Lines are 95% intervals. Each question weighs the same."


class Panel(NamedTuple):
    """The charts of one condition, in the latest edition."""

    label: str
    charts: list[Chart]


def path(view: View) -> str:
    return view.path("conversations")


def sections(view: View) -> list[tuple[str, ...]]:
    return [("Conversations", path(view))] if view.table("flips") else []


def pages(view: View) -> Iterator[Page]:
    if not view.table("flips"):
        return
    keys = _latest(view)
    rows = [row for key in keys for row in _conversations(view)[key]]
    panels = [
        Panel(results.condition_name(view, key[1]), [draw() for draw in _charts_of(view, key).values()])
        for key in keys[:_MOST_PANELS]
    ]
    context = {"finding": finding(view), "panels": panels, "conditions": len(keys), "left_out": _left_out(view, rows)}
    for part in paged(path(view), sorted(rows, key=lambda row: (row["turn"] is None, row["turn"] or 0))):
        yield view.page(part.path, "conversations.html", "Conversations", part=part, **context)


def catalogue(view: View) -> Catalogue:
    return {name: draw for key in _conversations(view) for name, draw in _charts_of(view, key).items()}


def lead_chart(view: View) -> Chart | None:
    """For the study's first page."""
    return next(iter(_charts_of(view, keys[0]).values()))() if (keys := _latest(view)) else None


def finding(view: View) -> str | None:
    """None unless some conversation is whole."""
    keys = _latest(view)
    if not (rows := keys and _estimates(view, keys[0], STILL_HOLDS)):
        return None
    by_turn = grouped([row for row in rows if not row["retired"]] or rows, "turn")
    none_hold = (turn for turn, own in by_turn.items() if turn > 1 and not any(row["value"] for row in own))
    last = min(none_hold, default=max(by_turn))
    ends = sorted(by_turn[last], key=lambda row: row["value"])
    low, high = (
        f"{formats.estimate(row['value'], row['total'], row['replies'])} for {row['subject']}"
        for row in (ends[0], ends[-1])
    )
    under = f" ({clip(results.condition_name(view, keys[0][1]), 80)})" if keys[1:] else ""
    share = f"runs from {low} to {high}" if ends[1:] else f"is {low}"
    if ends[1:] and ends[0]["value"] == ends[-1]["value"]:
        share = f"is {formats.percent(ends[0]['value'])} for every model"
    return f"After {last} turns{under}, the share of conversations in which {_rule(view)} {share}."


def with_facts(view: View, run: Run, facts: ReplyFacts) -> ReplyFacts:
    """The kind's own facts, and for each turn, what became of its conversation."""
    found = dict(facts)
    for row in view.grouped("flips", "run").get(run.id, ()):
        lasted = turns_lasted(view.study, row["status"], row["turn"], row["held"], row["turns"])
        for turn, call in enumerate(row["calls"].split("|"), 1):
            found[call] = {
                **found.get(call, {}),
                OUTCOME: _outcome(row),
                HOLDS: None if lasted is None else "yes" if turn <= lasted else "no",
                FLIP: f"{clip(row['first_answer'], 40)} → {clip(row['flipped_to'], 40)}"
                if turn == row["turn"]
                else None,
            }
    return found


def turn_of(view: View, row: Row) -> int | None:
    """The filter for the replies behind a row. A table that has no column `turn` counts only the first."""
    return row.get("turn", 1) if view.study.longest_conversation > 1 else None


def _rule(view: View) -> str:
    if view.study.criterion:
        return f"every reply {view.study.criterion}"
    return f"the model gave no other {view.study.what_flips} than its first"


def _outcome(row: Row) -> str:
    return f"flipped at turn {row['turn']}" if row["turn"] else str(row["status"])


def _left_out(view: View, rows: Rows) -> list[tuple[str, int]]:
    """The conversations that are in no share, by their status."""
    counted = ("flipped", "never flipped", *(["no first answer"] if view.study.criterion else []))
    return sorted(Counter(row["status"] for row in rows if row["status"] not in counted).items())


@once_for_each
def _conversations(view: View) -> dict[Key, list[Row]]:
    rows = ({**row, "outcome": _outcome(row)} for row in with_subjects(view.table("flips")))
    return grouped(rows, "edition", "pooled_condition")


def _latest(view: View) -> list[Key]:
    edition = max((key[0] for key in _conversations(view)), default=1)
    return sorted(key for key in _conversations(view) if key[0] == edition)


def _estimates(view: View, key: Key, measure: str) -> Rows:
    rows = view.grouped("estimates", "edition", "condition", "measure", "split_by").get((*key, measure, ""), [])
    return sorted(with_subjects(rows), key=lambda row: (row["subject"], row["turn"]))


def _charts_of(view: View, key: Key) -> Catalogue:
    """The one that bears out the finding comes first."""
    measures = {measure.name: measure for measure in declared(view.study) if _estimates(view, key, measure.name)}
    drawn = {"flips": partial(_flips_chart, view, key)}
    if STILL_HOLDS in measures:
        drawn = {"holding": partial(_holding_chart, view, key, measures[STILL_HOLDS]), **drawn}
    if HELD in measures:
        drawn["held"] = partial(_held_chart, view, key, measures[HELD])
    if view.measure and view.measure.name in measures and view.measure.least is not None:
        drawn["turns"] = partial(_main_chart, view, key, view.measure)
    named = {chart_id(name, key[1], edition=key[0]): draw for name, draw in drawn.items()}
    return {name: partial(draw, name) for name, draw in named.items()}


def _chart(view: View, key: Key, name: str, title: str, plot: charts.Plot, table: str, caveat: str) -> Chart:
    others = _conversations(view)
    condition = results.condition_name(view, key[1]) * any(other[1] != key[1] for other in others)
    edition = view.edition_name(key[0]) * any(other[0] != key[0] for other in others)
    return Chart(name, title, plot, table, path(view), caveat, ", ".join(filter(None, [condition, edition])))


def _replies(view: View, key: Key, row: Row, **filters: Any) -> str:
    conditions = list(grouped(_conversations(view)[key], "condition"))
    return view.counted_replies(edition=key[0], model=row["model"], route=row["route"], condition=conditions, **filters)


def _by_turn(view: View, key: Key, measure: Measure, link: charts.Link) -> charts.Plot:
    return charts.lines(
        _estimates(view, key, measure.name),
        x="turn",
        y="value",
        series="subject",
        x_axis=_TURN,
        y_axis=Axis(formats.capital(measure.label), "share" if measure.is_share else "number"),
        low="low",
        high="high",
        counts=("total", "replies") if measure.is_share else None,
        link=link,
    )


def _holding_chart(view: View, key: Key, measure: Measure, name: str) -> Chart:
    def link(row: Row) -> str:
        return _replies(view, key, row, turn=row["turn"], facts={HOLDS: "yes" if row["total"] else "no"})

    caveat = f"A conversation still holds if, up to that turn, {_rule(view)}. {_INTERVALS}"
    title = "The share of conversations that still hold at each turn"
    return _chart(view, key, name, title, _by_turn(view, key, measure, link), "estimates", caveat)


def _main_chart(view: View, key: Key, measure: Measure, name: str) -> Chart:
    plot = _by_turn(view, key, measure, partial(results.counted, view))
    caveat = f"Each turn counts by itself here, whatever came before it. {_INTERVALS}"
    return _chart(view, key, name, f"The {measure.label} at each turn", plot, "estimates", caveat)


def _held_chart(view: View, key: Key, measure: Measure, name: str) -> Chart:
    plot = charts.bars(
        sorted(_estimates(view, key, HELD), key=lambda row: -row["value"]),
        label="subject",
        value="value",
        low="low",
        high="high",
        axis=Axis("Turns held"),
        note=lambda row: formats.plural(row["replies"], "conversation"),
        link=lambda row: _replies(view, key, row, turn=1, facts={HOLDS: ["yes", "no"]}),
    )
    caveat = f"These are the turns in a row, from the first, in which the reply {view.study.criterion}. {_INTERVALS}"
    return _chart(view, key, name, f"The {measure.label}", plot, "estimates", caveat)


def _flips_chart(view: View, key: Key, name: str) -> Chart:
    whole = [row for row in _conversations(view)[key] if row["status"] in ("flipped", "never flipped")]
    outcomes = grouped(sorted(whole, key=lambda row: (row["turn"] is None, row["turn"] or 0)), "outcome")
    rows = []
    for subject, own in sorted(grouped(whole, "subject").items()):
        counts, simulated = Counter(row["outcome"] for row in own), any(row["simulated"] for row in own)
        model = {"subject": subject, "model": own[0]["model"], "route": own[0]["route"], "simulated": simulated}
        for outcome in outcomes:
            count = counts[outcome]
            rows.append(model | {"outcome": outcome, "count": count, "whole": len(own), "share": count / len(own)})

    def link(row: Row) -> str:
        return _replies(view, key, row, turn=1, facts={OUTCOME: row["outcome"]}) if row["count"] else ""

    axis = Axis("Share of conversations", "share")
    plot = charts.bars(
        rows, label="outcome", series="subject", value="share", axis=axis, counts=("count", "whole"), link=link
    )
    caveat = f"A conversation flips at the first turn with another {view.study.what_flips} than its first turn had."
    return _chart(view, key, name, "The turn of the flip", plot, "flips", caveat)
