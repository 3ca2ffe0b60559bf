"""The tests behind marks that say that two sets of replies differ: order marks, turning points and flips."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations, groupby, pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.numbers import LEVEL, Ints, rounded_p


@lru_cache(maxsize=4096)
def rise_p(hits: int, size: int, later_hits: int, later_size: int, *, mid: bool = False) -> float:
    """Fisher's exact test that the later share is the greater. `mid` counts the outcome that was seen by half."""
    from scipy.stats import hypergeom

    table = size + later_size, hits + later_hits, later_size
    if not table[0]:
        return 0.5 if mid else 1.0
    return rounded_p(float(hypergeom.sf(later_hits, *table) + hypergeom.pmf(later_hits, *table) * (0.5 if mid else 1)))


def leaders_p(counts: Ints, others: Ints) -> float:
    """The p-value for two sets of replies, counted by answer, having different commonest answers.

    It allows for every pair of the answers given, and is 1 where they share a commonest answer.
    """
    if not (counts.any() and others.any()) or ((counts == counts.max()) & (others == others.max())).any():
        return 1.0
    one, two = int(counts.argmax()), int(others.argmax())
    p = rise_p(counts[two], counts[one] + counts[two], others[two], others[one] + others[two], mid=True)
    return min(2 * p * comb(int(np.count_nonzero(counts + others)), 2), 1.0)


def leaders_differ(counts: Ints, others: Ints, tests: int = 1) -> bool:
    """Whether `leaders_p` passes, as one of `tests` such comparisons."""
    return leaders_p(counts, others) * tests <= LEVEL


def differing_leaders(pairs: Sequence[tuple[Ints, Ints]]) -> list[bool]:
    """Which pairs pass `leaders_p` by Benjamini and Hochberg's rule. If none differs, any passes 5% of the time."""
    from scipy.stats import false_discovery_control

    tested = [place for place, (counts, others) in enumerate(pairs) if counts.any() and others.any()]
    passed = np.zeros(len(pairs), dtype=bool)
    if tested:
        passed[tested] = false_discovery_control([leaders_p(*pairs[place]) for place in tested]) <= LEVEL
    return [bool(each) for each in passed]


def disputed_questions(questions: Sequence[Sequence[Sequence[Mapping[str, int]]]], among: int) -> list[bool]:
    """On which of these questions, picked from `among`, some two models pass `leaders_p`.

    A question has, for each of its wordings, each model's count of each answer. It allows for its own number of pairs,
    and the questions together are held to Benjamini and Hochberg's rule.
    """
    from scipy.stats import false_discovery_control

    p_values = [1.0] * among
    for place, wordings in enumerate(questions):
        pairs, least = sum(comb(len(models), 2) for models in wordings), 1.0
        for models in wordings:
            answers = sorted({answer for counts in models for answer in counts})
            distinct = np.unique([[counts.get(answer, 0) for answer in answers] for counts in models], axis=0)
            least = min([least, *(leaders_p(one, other) for one, other in combinations(distinct, 2))])
        p_values[place] = min(least * max(pairs, 1), 1.0)
    return [bool(p <= LEVEL) for p in false_discovery_control(p_values)[: len(questions)]]


class TurningPoint(NamedTuple):
    """Steps are places in the series."""

    shape: str  # turns, turns back, never turns, no majority or unclear
    before: int | None = None
    after: int | None = None
    back: int | None = None


def turning_point(before: Sequence[int], after: Sequence[int], replies: Sequence[int]) -> TurningPoint:
    """Where the majority turns, from each step's count of the `before` answer, of the `after` answer and of replies.

    Neighbouring steps with one majority form a stretch, and a step with none is passed over. A turn counts if the
    stretches on its two sides differ by Fisher's test, allowing for every place at which it could have come.
    So does a turn at which all steps before differ from all steps after.
    """
    turned = {
        step: 2 * after[step] > size for step, size in enumerate(replies) if 2 * max(before[step], after[step]) > size
    }
    stretches = [list(steps) for _, steps in groupby(turned, turned.__getitem__)]
    if len(stretches) < 2:
        return TurningPoint("never turns" if stretches else "no majority")

    def p(rising: Sequence[int], *sides: slice) -> float:
        counts = (sum(each[side]) for side in sides for each in (rising, replies))
        return 2 * rise_p(*counts, mid=True) * (len(replies) - 1)

    turns: list[tuple[int, int]] = []
    backs: list[tuple[int, int]] = []
    overall = []
    for left, right in pairwise(stretches):
        rising, place = after if turned[right[0]] else before, (left[-1], right[0])
        # Each stretch beyond the second is one more choice that chance could make.
        if p(rising, slice(left[0], left[-1] + 1), slice(right[0], right[-1] + 1)) * (len(stretches) - 1) <= LEVEL:
            (turns if turned[right[0]] else backs).append(place)
        elif turned[right[0]]:  # it may waver around a real turn
            overall.append((p(after, slice(left[-1] + 1), slice(right[0], None)), place))
    if backs:
        return (TurningPoint("turns back", *turns[0]) if turns else TurningPoint("turns back"))._replace(
            back=backs[0][1]
        )
    turns += [place for chance, place in sorted(overall) if chance <= LEVEL]
    return TurningPoint("turns", *turns[0]) if turns else TurningPoint("unclear")
