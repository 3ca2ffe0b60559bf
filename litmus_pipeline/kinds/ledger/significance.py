"""The exact tests behind shifts. Answers are small integer codes; nothing here is random."""

from collections.abc import Sequence
from functools import cache
from math import lgamma
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_TIE = 1e-7  # log-probabilities this close are equal, whatever the platform's rounding
_NUDGE = 1 + 1e-12  # so that the last bit decides no exact tie: 1/64 rounds up, and a p-value on its threshold stands


class Split(NamedTuple):
    """The replies from `start` up to `at` differ from those from `at` up to `end`."""

    start: int
    at: int
    end: int
    p: float


def change_points(answers: Ints, days: Ints, rate: float) -> list[Split]:
    """The tests of one series, in order: its likeliest change point and, where that could stand, those of each side."""
    splits = []
    stretches = [(0, len(answers), 0.0)]
    while stretches:
        start, end, floor = stretches.pop()
        if best := _best_split(answers[start:end], days[start:end]):
            # A side is tested only because of the split that made it, so it is never surer than that split.
            split = Split(start, start + best[0], end, max(best[1], floor))
            splits.append(split)
            if split.p <= rate:
                stretches += [(start, split.at, split.p), (split.at, end, split.p)]
    return sorted(splits, key=lambda split: split.at)


def _best_split(answers: Ints, days: Ints) -> tuple[int, float] | None:
    """Fisher's exact test at the likeliest gap between days, paying (Bonferroni) for each gap and answer tried."""
    cuts = np.flatnonzero(days[1:] != days[:-1]) + 1
    codes = _codes_to_test(answers)
    if not len(cuts) or not codes:
        return None
    total = len(answers)
    tests = []
    for code in codes:
        running = np.cumsum(answers == code)
        hits = int(running[-1])
        chances = _log_hypergeometric(running[cuts - 1], cuts, hits, total)
        best = int(np.argmax(chances <= chances.min() + _TIE))
        at = int(cuts[best])
        possible = _log_hypergeometric(np.arange(max(0, at + hits - total), min(at, hits) + 1), at, hits, total)
        tests.append((_rounded(np.exp(possible[possible <= chances[best] + _TIE]).sum() * len(cuts) * len(codes)), at))
    p, at = min(tests)
    return at, p


def paired(before: Ints, after: Ints) -> float | None:
    """McNemar's exact test: did more questions move to an answer than away from it? None if none moved."""
    moved = before != after
    before, after = before[moved], after[moved]
    codes = _codes_to_test(np.concatenate([before, after]))
    tails = [_sign_test(int((before == code).sum()), int((after == code).sum())) for code in codes]
    return _rounded(min(tails) * len(codes)) if codes else None


def discoveries(p_values: Sequence[float], rate: float) -> list[bool]:
    """Benjamini and Hochberg's rule: which tests stand, with false discoveries held to `rate`."""
    from scipy.stats import false_discovery_control  # slow to import, and most commands test nothing

    return [bool(adjusted <= rate * _NUDGE) for adjusted in false_discovery_control(p_values)]


def _codes_to_test(answers: Ints) -> list[int]:
    """Each answer is tested against the rest. With two answers, both tests are the same one."""
    present: list[int] = np.flatnonzero(np.bincount(answers)).tolist()
    return present if len(present) > 2 else present[1:]


def _sign_test(lost: int, gained: int) -> float:
    """Two-sided. `scipy.stats.binomtest` gives the same value, and takes a hundred times as long."""
    from scipy.special import bdtr

    return float(2 * bdtr(min(lost, gained), lost + gained, 0.5)) * _NUDGE


def _log_hypergeometric(drawn_hits: Ints, drawn: Ints | int, hits: int, total: int) -> Floats:
    ways = _log_choose(hits, drawn_hits, total) + _log_choose(total - hits, drawn - drawn_hits, total)
    return ways - _log_choose(total, drawn, total)


def _log_choose(n: int, k: Ints | int, most: int) -> Floats:
    table = _log_factorials(most.bit_length())
    return np.asarray(table[n] - table[k] - table[n - k])


@cache
def _log_factorials(bits: int) -> Floats:
    return np.array([lgamma(n + 1) for n in range(2**bits)])


def _rounded(p: float) -> float:
    """Four significant digits, so that a published value does not hang on a processor's last bit."""
    return float(f"{min(p, 1.0):.3e}")
