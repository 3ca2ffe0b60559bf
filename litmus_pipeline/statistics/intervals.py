"""95% intervals for means and shares, where replies to one question are not independent."""

from typing import Any, NamedTuple

import numpy as np

from litmus_pipeline.statistics.numbers import LEVEL, Floats, Numbers, t_quantile

DIGITS = 9  # later ones depend on the order of a sum
_Z = 1.959963984540054  # the normal quantile for 95%
_LARGEST_TAIL = 0.042  # of the 5% of misses, the most that one end may take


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
    low, high = _wilson_ends(share, max(size * (_Z / t_quantile(freedom)) ** 2, fewest))
    return Interval(round(float(low), DIGITS) + 0.0, round(float(high), DIGITS))


def _wilson_ends(share: Any, size: Any) -> tuple[Any, Any]:
    """SciPy's takes only whole counts, one at a time. An effective sample size is a fraction."""
    middle, reach = share * size + _Z**2 / 2, _Z * np.sqrt(share * (1 - share) * size + _Z**2 / 4)
    return (middle - reach) / (size + _Z**2), (middle + reach) / (size + _Z**2)


def mean_intervals(
    means: Floats,
    variances: Floats,
    sizes: Floats,
    *,
    least: float | None = 0,
    most: float | None = 1,
    can_collapse: bool = False,
    worths: Floats | float = 1,
) -> tuple[Floats, Floats]:
    """The ends for many means, each of `sizes` values with that sample variance. They are NaN for a single value.

    Values without bounds get Student's interval. Others get Wilson's for the effective sample size, which for 0s and
    1s is Wilson's own. A sample can miss a rare value at the far end of the range, so the end on that side also allows
    for as many such values as could have gone unseen. `can_collapse` says that the bottom is always that side.
    """
    from scipy.special import stdtr, stdtrit

    freedom = np.where(sizes > 1, sizes - 1, np.nan)
    sizes, t = sizes * worths, stdtrit(freedom, 1 - LEVEL / 2)
    if least is None or most is None:
        reach = t * np.sqrt(variances / sizes)
        return _rounded(means - reach), _rounded(means + reach)
    span = (most - least) or 1
    shares = np.clip((means - least) / span, 0, 1)
    mirrored = (shares < 0.5) & (not can_collapse)  # so that the far end is 0
    shares = np.where(mirrored, 1 - shares, shares)
    widest, spread = shares * (1 - shares), variances / span**2

    def variance_for(quantile: Floats) -> Floats:
        """Widened so that the normal quantile reaches as far as this one. Values that all agree say nothing of it."""
        return np.where(spread < 1e-14, widest, np.minimum(spread * (quantile / _Z) ** 2, widest))

    def ends_for(quantile: Floats) -> tuple[Floats, Floats]:
        return _wilson_ends(shares, sizes * _ratio(widest, variance_for(quantile)))

    plain_low, _ = ends_for(t)
    # Mixing in zeros leaves the mean square over the mean as it is, and the score interval is Wilson's in that unit.
    unit = np.where(shares > 0, shares + _ratio(variance_for(t), shares), 1)
    low = np.minimum(plain_low, unit * _wilson_ends(np.minimum(shares / unit, 1), sizes)[0])
    # That end then misses less often than its 2.5%, and the other takes up some of the difference.
    far_tail = stdtr(freedom, -t * _ratio(shares - low, shares - plain_low))
    _, high = ends_for(stdtrit(freedom, 1 - np.minimum(LEVEL - far_tail, _LARGEST_TAIL)))
    low, high = np.where(mirrored, 1 - high, low), np.where(mirrored, 1 - low, high)
    blank = freedom * 0
    return _rounded(least + span * low + blank), _rounded(least + span * high + blank)


def fixed_question_intervals(
    means: Floats, variances: Floats, freedoms: Floats, replies: Floats, least: float, most: float
) -> tuple[Floats, Floats]:
    """For means over questions that are no sample, given each mean's variance from repeats. NaN without repeats.

    Repeats that all agree may have missed a rare answer, so each end also allows for three unseen replies at that end
    of the range. A sample in which three are expected has none, one time in twenty.
    """
    from scipy.special import stdtrit

    reach = stdtrit(np.where(freedoms > 0, freedoms, np.nan), 1 - LEVEL / 2) * np.sqrt(variances)
    below, above = (np.hypot(reach, (end - means) * 3 / (replies + 3)) for end in (least, most))
    return _rounded(means - below), _rounded(means + above)


def clustered_share(hits: Numbers, counts: Numbers) -> Interval | None:
    """For `hits.sum() / counts.sum()`, a share of all replies or votes, given the hits and count of each cluster.

    It is Wilson's interval for as many independent replies as would give the variance seen between the clusters.
    A cluster is worth at least one reply. One cluster shows no variance, and has no interval.
    """
    hits, counts = hits[counts > 0], counts[counts > 0]
    if len(counts) < 2:
        return None
    total = counts.sum()
    share = float(np.clip(hits.sum() / total, 0, 1))
    pulls = (hits - counts * hits.sum() / total) / total / np.sqrt(1 - counts / total)  # Bell and McCaffrey's
    variance = float(pulls @ pulls)
    if variance < 1e-18 or not 0 < share < 1 or ((counts == 1).all() and np.isin(hits, (0, 1)).all()):
        return wilson(share, len(counts))
    freedom = max(float(total**2 / (counts @ counts)) - 1, 1)  # fewer where some clusters are much larger
    return wilson(share, share * (1 - share) / variance, freedom, freedom + 1)


def _ratio(above: Floats, below: Floats) -> Floats:
    """1 where there is nothing to divide by."""
    ratio: Floats = np.divide(above, below, out=np.ones(len(below)), where=below > 1e-14)
    return ratio


def _rounded(values: Floats) -> Floats:
    return np.round(values, DIGITS) + 0.0
