"""The tests behind a counts study's order marks and turning points, and its script against people's labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.calibration import Cell, Draws, Said, accuracy, calibration, labeller_pairs
from litmus_pipeline.kinds.counts.grid import REVERSED_SUFFIX
from litmus_pipeline.kinds.estimates import groups, mean_intervals
from litmus_pipeline.kinds.labels import ANSWER, Values
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.types import Call
from litmus_pipeline.statistics.marks import leaders_differ, turning_point

if TYPE_CHECKING:
    from pandas import DataFrame

_COMMONEST = 10  # a question's answers that get a corrected share


class OrderMark(Struct):
    edition: int
    item: str
    point: str
    model: str
    route: str


class SeriesShape(Struct):
    edition: int
    item: str
    series: str
    option_order: str
    model: str
    route: str
    shape: str
    before_step: int | None
    after_step: int | None
    back_step: int | None


def estimates_of(evidence: Evidence) -> Iterator[Struct]:
    asks = evidence.answers()
    point = asks["condition"].str.replace(REVERSED_SUFFIX, "", regex=True)
    order = np.select([asks["order"] != "", point != asks["condition"]], ["shuffled", "reversed"], "written")
    asks = asks.assign(point=point, order=order)
    replies = asks[asks["answer"].notna()]
    keyed = replies.merge(evidence.facts("counts_prompts").dropna(subset="answer_key"), on="item")
    keyed = keyed.assign(correct=keyed["answer"] == keyed["answer_key"])
    yield from mean_intervals("correct", keyed, ("edition", "point", "model", "route"), "correct")
    yield from _order_marks(replies)
    yield from _shapes(asks.merge(evidence.facts("counts_steps"), on=["item", "point"]))


def _order_marks(replies: "DataFrame") -> Iterator[OrderMark]:
    """OTHER is no choice, so it cannot be the one that changes."""
    chosen = replies[replies["answer"] != OTHER]
    cells: dict[tuple[int, str, str, str, str], dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    columns = ["edition", "item", "point", "model", "route", "order", "answer"]
    for edition, item, point, model, route, order, answer in chosen[columns].to_numpy().tolist():
        cells[edition, item, point, model, route][order][answer] += 1
    for cell, orders in cells.items():
        answers = sorted(orders["written"] | orders["reversed"])
        written, turned = (np.array([orders[order][each] for each in answers]) for order in ("written", "reversed"))
        if leaders_differ(written, turned):
            yield OrderMark(*cell)


def _shapes(asks: "DataFrame") -> Iterator[SeriesShape]:
    asks = asks.assign(
        before=asks["answer"] == asks["before_answer"],
        after=asks["answer"] == asks["after_answer"],
        replied=asks["answer"].notna(),
    )
    for (edition, item, series, order, model, route), rows in groups(
        asks, "edition", "item", "series", "order", "model", "route"
    ):
        steps = rows.groupby("step")[["before", "after", "replied"]].sum()
        shape, *places = turning_point(*steps.to_numpy(int).T.tolist())
        before, after, back = (None if place is None else int(steps.index[place]) for place in places)
        yield SeriesShape(int(edition), item, series, order, model, route, shape, before, after, back)


def measured(said: Said, evidence: Evidence) -> Iterator[Struct]:
    replies, editions = evidence.replies()
    read = {name: (reply.answer or OTHER,) for name, reply in replies.items()}
    yield from labeller_pairs(said, replies)
    yield from accuracy(said, replies, ANSWER, "script", "script", read)
    cells: dict[Cell, list[tuple[Call, Values]]] = defaultdict(list)
    for name, reply in sorted(replies.items()):
        cells[Cell(editions[reply.run], reply.item, "", reply.model, reply.route)].append((reply, read[name]))
    draws = Draws(evidence.samples, replies)
    for cell, own in cells.items():
        if labels := [value for reply, _ in own for (value,) in said.get((ANSWER, reply.id), {}).values()]:
            given = Counter([*(value for _, (value,) in own), *labels])
            values = sorted(given, key=lambda value: (-given[value], value))[:_COMMONEST]
            yield from calibration(said, draws, cell, ANSWER, values, own)
