"""95% intervals for means, shares and differences, where replies to one question are not independent."""

from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.numbers import Floats, Numbers, rounded_p, t_quantile, two_sided_p

DIGITS = 9  # later ones depend on the order of a sum


class Interval(NamedTuple):
    low: float
    high: float


class Difference(NamedTuple):
    difference: float
    low: float
    high: float
    p: float


def wilson(share: float, size: float, freedom: float = np.inf, fewest: float = 0) -> Interval:
    """For `size` independent replies. One that was estimated is reduced as Korn and Graubard propose, to `fewest`."""
    z = t_quantile(np.inf)
    size = max(size * (z / t_quantile(freedom)) ** 2, fewest)
    reach = z * np.sqrt(share * (1 - share) * size + z**2 / 4)
    low, high = ((share * size + z**2 / 2 + side) / (size + z**2) for side in (-reach, reach))
    return Interval(round(float(low), DIGITS) + 0.0, round(float(high), DIGITS))


def clustered_mean(sums: Numbers, counts: Numbers, least: float = 0, most: float = 1) -> Interval | None:
    """For `sums.sum() / counts.sum()`, given each cluster's sum and count of values that lie from `least` to `most`.

    It is Wilson's interval for as many independent replies as would give the variance seen between the clusters.
    A cluster is worth at least one reply. One cluster shows no variance, and has no interval.
    """
    sums, counts = sums[counts > 0], counts[counts > 0]
    if len(counts) < 2:
        return None
    span = (most - least) or 1
    hits = (sums - least * counts) / span
    share = float(np.clip(hits.sum() / counts.sum(), 0, 1))
    variance = float(_deviations(hits, counts) @ _deviations(hits, counts))
    if variance < 1e-18 or not 0 < share < 1 or ((counts == 1).all() and np.isin(hits, (0, 1)).all()):
        low, high = wilson(share, len(counts))
    else:
        low, high = wilson(share, share * (1 - share) / variance, _freedom(counts), _freedom(counts) + 1)
    return Interval(round(least + span * low, DIGITS), round(least + span * high, DIGITS))


def paired_difference(
    sums: Floats, counts: Floats, other_sums: Floats, other_counts: Floats, span: float = 1
) -> Difference | None:
    """One mean less another, given each side's sum and count for the same questions. Values lie within `span`.

    With equal counts it is the paired t-test, with one more question added to the variance, as Agresti and Min do
    for shares. Without that, a few questions that all agree would give an interval of no width.
    """
    if min(np.count_nonzero(counts), np.count_nonzero(other_counts)) < 2:
        return None
    asked = counts + other_counts > 0
    size = int(asked.sum())
    difference = sums.sum() / counts.sum() - other_sums.sum() / other_counts.sum()
    deviations = (_deviations(sums, counts) - _deviations(other_sums, other_counts))[asked]
    both = (counts > 0) & (other_counts > 0)
    gaps = np.round(sums[both] / counts[both] - other_sums[both] / other_counts[both], DIGITS)
    typical = np.mean(gaps[gaps != 0] ** 2) if gaps.any() else span**2
    freedom = min(_freedom(counts[counts > 0]), _freedom(other_counts[other_counts > 0]))
    return t_difference(difference, float(deviations @ deviations + typical / size**2), freedom, span)


def unpaired_difference(values: Floats, others: Floats, span: float = 1) -> Difference | None:
    """One mean less another, for independent replies. It is Welch's test, with a floor for replies that all agree."""
    sizes = np.array([len(values), len(others)])
    if sizes.min() < 2:
        return None
    difference = values.mean() - others.mean()
    floor = (round(difference, DIGITS) or span) ** 2 / (2 * sizes * (sizes - 1))
    parts = np.maximum(np.array([values.var(ddof=1), others.var(ddof=1)]) / sizes, floor)
    return t_difference(difference, parts.sum(), parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum(), span)


def t_difference(difference: float, variance: float, freedom: float, span: float = np.inf) -> Difference:
    error = np.sqrt(max(variance, 1e-24))
    reach = t_quantile(freedom) * error
    ends = (difference, max(difference - reach, -span), min(difference + reach, span))
    middle, low, high = (round(float(end), DIGITS) + 0.0 for end in ends)
    return Difference(middle, low, high, rounded_p(two_sided_p(difference / error, freedom)))


def _deviations(sums: Floats, counts: Floats) -> Floats:
    """Each cluster's pull on the mean. Their squares add up to its variance, by Bell and McCaffrey's correction."""
    total = counts.sum()
    pulls: Floats = (sums - counts * sums.sum() / total) / total / np.sqrt(1 - counts / total)
    return pulls


def _freedom(counts: Floats) -> float:
    """One less than the number of clusters, or fewer where some are much larger than the rest."""
    return max(float(counts.sum() ** 2 / (counts @ counts)) - 1, 1)
