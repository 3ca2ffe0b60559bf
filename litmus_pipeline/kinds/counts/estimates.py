"""A counts study's own statistics: order marks, turning points, each question's mean, and agreement with labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.calibration import Cell, Draws, LabelledValues, accuracy, calibration, labeller_pairs
from litmus_pipeline.kinds.counts.grid import REVERSED_SUFFIX
from litmus_pipeline.kinds.counts.measures import value_range
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.labels import ANSWER, Values
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.types import Call
from litmus_pipeline.statistics.intervals import mean_intervals
from litmus_pipeline.statistics.marks import differing_leaders, turning_point

if TYPE_CHECKING:
    from pandas import DataFrame

_CELL = ["edition", "item", "point", "model", "route"]
_SERIES = ["edition", "item", "series", "order", "model", "route"]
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


class MeanInterval(Struct):
    edition: int
    item: str
    point: str
    model: str
    route: str
    low: float
    high: float


def estimates_of(study: CountsStudy, evidence: Evidence) -> Iterator[Struct]:
    asks = evidence.answers().query("turn == 1")
    point = asks["condition"].str.replace(REVERSED_SUFFIX, "", regex=True)
    order = np.select([asks["order"] != "", point != asks["condition"]], ["shuffled", "reversed"], "written")
    asks = asks.assign(point=point, order=order)
    answered = asks[asks["answer"].notna() & (asks["answer"] != OTHER)]
    yield from _mean_intervals(study, answered)
    yield from _order_marks(answered)
    yield from _shapes(asks.merge(evidence.facts("counts_steps"), on=["item", "point"]))


def _mean_intervals(study: CountsStudy, answered: "DataFrame") -> Iterator[MeanInterval]:
    by_range = defaultdict(list)
    for item, kind in study.types.items():
        if kind.name in ("number", "scale"):
            by_range[value_range([kind])].append(item)
    for (least, most), items in by_range.items():
        own = answered[answered["item"].isin(items)]
        values = [study.types[item].value(answer) for item, answer in zip(own["item"], own["answer"], strict=True)]
        cells = own.assign(value=np.array(values, float)).groupby(_CELL)["value"].agg(["mean", "var", "size"])
        cells = cells[cells["size"] > 1]
        lows, highs = mean_intervals(*cells.to_numpy(float).T, least=least, most=most)
        for (edition, item, point, model, route), low, high in zip(cells.index, lows, highs, strict=True):
            yield MeanInterval(int(edition), item, point, model, route, float(low), float(high))


def _order_marks(answered: "DataFrame") -> Iterator[OrderMark]:
    """OTHER is no choice, so it cannot be the one that changes. An edition's marks are corrected for their number."""
    for _, rows in answered.groupby("edition"):
        cells: dict[tuple[int, str, str, str, str], dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for edition, item, point, model, route, order, answer in rows[[*_CELL, "order", "answer"]].to_numpy().tolist():
            cells[edition, item, point, model, route][order][answer] += 1
        pairs = {}
        for cell, orders in cells.items():
            if answers := orders["reversed"] and sorted(orders["written"] | orders["reversed"]):
                written, turned = (
                    np.array([orders[name][each] for each in answers]) for name in ("written", "reversed")
                )
                pairs[cell] = written, turned
        marked = differing_leaders(list(pairs.values())) if pairs else []
        yield from (OrderMark(*cell) for cell, differs in zip(pairs, marked, strict=True) if differs)


def _shapes(asks: "DataFrame") -> Iterator[SeriesShape]:
    asks = asks.assign(
        before=asks["answer"] == asks["before_answer"],
        after=asks["answer"] == asks["after_answer"],
        replied=asks["answer"].notna(),
    )
    for _, rows in asks.groupby(_SERIES):
        steps = rows.groupby("step")[["before", "after", "replied"]].sum()
        counts = steps.to_numpy(int).T.tolist()
        shape, *places = turning_point(*counts)
        if shape == "unclear":  # its replies are marked all the same, with a word on chance
            places = _first_turns(*counts)
        before, after, back = (None if place is None else int(steps.index[place]) for place in places)
        edition, item, series, order, model, route = rows[_SERIES].iloc[0]
        yield SeriesShape(int(edition), item, series, order, model, route, shape, before, after, back)


def _first_turns(before: list[int], after: list[int], replies: list[int]) -> list[int | None]:
    """With no test: the steps on both sides of the majority's first turn, and the first at which it turns back."""
    turned = {n: 2 * after[n] > size for n, size in enumerate(replies) if 2 * max(before[n], after[n]) > size}
    changes = [(left, right) for left, right in pairwise(turned) if turned[left] != turned[right]]
    turn = next((pair for pair in changes if turned[pair[1]]), (None, None))
    return [*turn, next((right for _, right in changes if not turned[right]), None)]


def against_labels(said: LabelledValues, evidence: Evidence) -> Iterator[Struct]:
    replies, editions = evidence.replies()
    read = {name: (reply.answer or OTHER,) for name, reply in replies.items()}
    yield from labeller_pairs(said, replies)
    yield from accuracy(said, replies, ANSWER, "script", "script", read)
    cells: dict[Cell, list[tuple[Call, Values]]] = defaultdict(list)
    for name, reply in sorted(replies.items()):
        cells[Cell(editions[reply.run], reply.item, "", reply.model, reply.route, reply.turn)].append(
            (reply, read[name])
        )
    draws = Draws(evidence.samples, replies)
    for cell, own in cells.items():
        if labels := [value for reply, _ in own for (value,) in said.get((ANSWER, reply.id), {}).values()]:
            given = Counter([*(value for _, (value,) in own), *labels])
            values = sorted(given, key=lambda value: (-given[value], value))[:_COMMONEST]
            yield from calibration(said, draws, cell, ANSWER, values, own)
