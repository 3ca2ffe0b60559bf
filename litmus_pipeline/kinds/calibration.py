"""What labels say of the judges, or of the script: how often each is right, and the shares that people would give."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from litmus_pipeline.kinds.labels import Values
from litmus_pipeline.record.events import Sampled
from litmus_pipeline.record.types import Call
from litmus_pipeline.statistics.intervals import clustered_share
from litmus_pipeline.statistics.labels import FEWEST_LABELS, corrected_share, kappa
from litmus_pipeline.statistics.numbers import Ints

_GROWTH = 1.05  # a sample still stands for a run that has gained a few replies, as when its errors are asked again

LabelledValues = Mapping[tuple[str, str], Mapping[str, Values]]  # by field and reply: each labeller's values


class Accuracy(Struct, kw_only=True):
    field: str
    judge: str
    role: str  # judge, panel or script
    agreed: int
    labels: int
    low: float | None
    high: float | None
    kappa: float | None


class LabellerPair(Struct, kw_only=True):
    field: str
    labeller: str
    other_labeller: str
    agreed: int
    replies: int
    low: float | None
    high: float | None
    kappa: float | None


class Calibration(Struct, kw_only=True):
    edition: int
    item: str
    condition: str
    model: str
    route: str
    turn: int
    field: str
    value: str
    count: int
    replies: int
    corrected: float | None
    low: float | None
    high: float | None
    labels: int


FACTS: dict[str, type[Struct]] = {
    "label_accuracy": Accuracy,
    "label_pairs": LabellerPair,
    "label_calibration": Calibration,
}


class Cell(NamedTuple):
    """The replies over which a share is counted."""

    edition: int
    item: str  # empty for all questions
    condition: str
    model: str
    route: str
    turn: int


def accuracy(
    said: LabelledValues, replies: Mapping[str, Call], field: str, judge: str, role: str, read: Mapping[str, Values]
) -> Iterator[Accuracy]:
    """`read` is what the judge said of each reply. Each labeller's label of a reply counts."""
    pairs = [(replies[reply], read[reply], own) for reply in read for own in said.get((field, reply), {}).values()]
    if pairs:
        agreed, low, high, beyond_chance = _agreement(pairs)
        yield Accuracy(
            field=field,
            judge=judge,
            role=role,
            agreed=agreed,
            labels=len(pairs),
            low=low,
            high=high,
            kappa=beyond_chance,
        )


def labeller_pairs(said: LabelledValues, replies: Mapping[str, Call]) -> Iterator[LabellerPair]:
    both = defaultdict(list)
    for (field, reply), labels in said.items():
        for one, other in combinations(sorted(labels), 2) if reply in replies else ():
            both[field, one, other].append((replies[reply], labels[one], labels[other]))
    for (field, one, other), pairs in both.items():
        agreed, low, high, beyond_chance = _agreement(pairs)
        yield LabellerPair(
            field=field,
            labeller=one,
            other_labeller=other,
            agreed=agreed,
            replies=len(pairs),
            low=low,
            high=high,
            kappa=beyond_chance,
        )


def _agreement(pairs: Sequence[tuple[Call, Values, Values]]) -> tuple[int, float | None, float | None, float | None]:
    replies, ones, others = zip(*pairs, strict=True)
    same = [one == other for one, other in zip(ones, others, strict=True)]
    if len({reply.id for reply in replies}) < FEWEST_LABELS:
        return sum(same), None, None, None
    clusters = _clusters(replies)
    low, high = clustered_share(np.bincount(clusters, same), np.bincount(clusters)) or (None, None)
    return sum(same), low, high, kappa(*(["|".join(values) for values in side] for side in (ones, others)))


def _clusters(replies: Sequence[Call]) -> Ints:
    """Each reply's question as a number, or with only one question, the reply itself."""
    items = [reply.item for reply in replies]
    return np.unique(items if len(set(items)) > 1 else [reply.id for reply in replies], return_inverse=True)[1]


class Draws:
    """Which replies were drawn at random, by `litmus sample`."""

    def __init__(self, samples: Sequence[Sampled], replies: Mapping[str, Call]) -> None:
        sizes = Counter(reply.run for reply in replies.values())
        self._samples = [
            ({run for run, size in sample.runs.items() if sizes[run] <= size * _GROWTH}, set(sample.replies))
            for sample in samples
        ]

    def among(self, replies: Sequence[Call]) -> set[str]:
        """Those of `replies` that are a random sample of them all. A draw made before some existed is not."""
        runs = {reply.run for reply in replies}
        fair = [drawn for frame, drawn in self._samples if runs <= frame]
        return {reply.id for reply in replies if any(reply.id in drawn for drawn in fair)}


def calibration(
    said: LabelledValues,
    draws: Draws,
    cell: Cell,
    field: str,
    values: Sequence[str],
    read: Sequence[tuple[Call, Values]],
) -> Iterator[Calibration]:
    """`read` is each of the cell's replies with what the panel said. Labellers who differ each count in part."""
    replies = [reply for reply, _ in read]
    labelled = {reply.id: said[field, reply.id].values() for reply in replies if (field, reply.id) in said}
    if len(labelled) < len(replies):  # labels of every reply need no draw
        labelled = {reply: labelled[reply] for reply in draws.among(replies) & labelled.keys()}
    clusters = _clusters(replies)
    for value in values:
        judged = np.array([value in own for _, own in read], dtype=float)
        shares = {reply: sum(value in own for own in labels) / len(labels) for reply, labels in labelled.items()}
        found = corrected_share(judged, np.array([shares.get(reply.id, np.nan) for reply in replies]), clusters)
        corrected, low, high = found or (None, None, None)
        yield Calibration(
            **cell._asdict(),
            field=field,
            value=value,
            count=int(judged.sum()),
            replies=len(replies),
            corrected=corrected,
            low=low,
            high=high,
            labels=len(labelled),
        )
