"""Tests of many differences between means at once, and the correction for their number.

Each test gives the rows of a `Difference`. Its ends and its p-value are NaN where there is too little to test.
"""

import numpy as np
from numpy.typing import NDArray

from litmus_pipeline.statistics.intervals import DIGITS
from litmus_pipeline.statistics.numbers import LEVEL, Floats, rounded_p

_UNSEEN = 2.5  # a sample in which this many collapses are expected still has none, one time in twelve


def paired_differences(gaps: Floats, span: float) -> Floats:
    """The paired t-test. `gaps` has a row for each pair and a column for each question, NaN where a side lacks it.

    One more question is added to the variance, as Agresti and Min do for shares. Without that, a few questions that
    all agree would give an interval of no width.
    """
    gaps = np.round(gaps, DIGITS)
    sizes, differing = (~np.isnan(gaps)).sum(axis=1), (np.abs(gaps) > 0).sum(axis=1)
    means = np.nansum(gaps, axis=1) / sizes
    freedom = np.where(sizes > 1, sizes - 1, np.nan)
    typical = np.where(differing > 0, np.nansum(gaps**2, axis=1) / np.maximum(differing, 1), _finite(span) ** 2)
    variances = np.nansum((gaps - means[:, None]) ** 2, axis=1) / freedom / sizes + typical / sizes**2
    return t_differences(means, variances, freedom, span)


def unpaired_differences(differences: Floats, variances: Floats, sizes: Floats, span: float) -> Floats:
    """Welch's test, with a floor for replies that all agree. `variances` and `sizes` have a row for each side."""
    sizes = np.where(sizes >= 2, sizes, np.nan)
    floor = np.where(np.round(differences, DIGITS) == 0, _finite(span), differences) ** 2 / (2 * sizes * (sizes - 1))
    parts = np.maximum(variances / sizes, np.maximum(floor, 1e-24))
    total = parts.sum(axis=0)
    return t_differences(differences, total, total**2 / (parts**2 / (sizes - 1)).sum(axis=0), span)


def allow_for_collapses(tests: Floats, heights: Floats, sizes: Floats, span: float) -> Floats:
    """Widen each interval for collapses, such as caps, that a sample of `sizes` may have missed on either side.

    `heights` has a row for each side: how far its mean lies above the bottom of the range. The p-value stays, since
    equal sides are equally open to them.
    """
    differences, low, high, p_values = tests.T
    falls = heights * _UNSEEN / (sizes + _UNSEEN)
    low = np.maximum(differences - np.hypot(differences - low, falls[0]), -span)
    high = np.minimum(differences + np.hypot(high - differences, falls[1]), span)
    return np.column_stack([differences, *(np.round([low, high], DIGITS) + 0.0), p_values])


def allow_for_slack(tests: Floats, slack: Floats, freedom: Floats, span: float) -> Floats:
    """Widen each interval by all that unanswered questions could have earned, and test only what lies beyond that."""
    from scipy.special import stdtrit

    differences, low, high, p_values = tests.T
    errors = np.maximum(differences - low, high - differences) / stdtrit(freedom, 1 - LEVEL / 2)
    beyond = t_differences(np.maximum(np.abs(differences) - slack, 0), errors**2, freedom)[:, 3]
    ends = np.round(np.clip([low - slack, high + slack], -span, span), DIGITS) + 0.0
    return np.column_stack([differences, *ends, np.where(slack > 0, beyond, p_values)])


def t_differences(differences: Floats, variances: Floats, freedom: Floats, span: float = np.inf) -> Floats:
    """Student's interval and test, for differences that cannot exceed `span`."""
    from scipy.special import stdtr, stdtrit

    errors = np.sqrt(np.maximum(variances, 1e-24))
    reach = stdtrit(freedom, 1 - LEVEL / 2) * errors
    ends = np.round(
        [differences, np.maximum(differences - reach, -span), np.minimum(differences + reach, span)], DIGITS
    )
    p_values = [rounded_p(p) for p in (2 * stdtr(freedom, -np.abs(differences / errors))).tolist()]
    return np.column_stack([*(ends + 0.0), p_values])


def holm(p_values: Floats) -> NDArray[np.bool_]:
    """Which tests of a family pass Holm's rule. The chance that any false one does is at most 5%. NaN is no test.

    SciPy has only the Benjamini-Hochberg rule, which lets equal models be parted more often beside unequal ones.
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    passed = np.zeros(len(p_values), dtype=bool)
    passed[order] = np.logical_and.accumulate(p_values[order] * np.arange(len(order), 0, -1) <= LEVEL)
    return passed


def _finite(span: float) -> float:
    return span if np.isfinite(span) else 0
