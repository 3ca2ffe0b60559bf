"""Measures an instrument, such as a judge, against people's labels, and corrects the shares that it gives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.intervals import DIGITS, wilson
from litmus_pipeline.statistics.numbers import Floats, Ints

FEWEST_LABELS = 10


class CorrectedShare(NamedTuple):
    share: float
    low: float
    high: float


def corrected_share(judged: Floats, labels: Floats, questions: Ints) -> CorrectedShare | None:
    """The share that people would give, by prediction-powered inference with power tuning (PPI++).

    Each reply has the judges' 0 or 1, a label from 0 to 1 or NaN, and its question's number. The labelled replies must
    be a random sample. The estimate is `ppi_py`'s. The interval is Wilson's for the same variance, clustered by
    question, so that it keeps a width where the judges or the labels never vary.
    """
    known = ~np.isnan(labels)
    size, rest = int(known.sum()), int((~known).sum())
    clusters = len(np.unique(questions[known]))
    if size < FEWEST_LABELS or clusters < 2:
        return None
    trust = 0.0
    if rest and judged.var():
        covariance = np.cov(labels[known], judged[known], ddof=0)[0, 1]
        trust = float(np.clip(covariance / ((1 + size / rest) * judged.var(ddof=1)), 0, 1))
    parts = [(known, labels[known] - trust * judged[known]), *([(~known, trust * judged[~known])] if rest else [])]
    share = float(np.clip(sum(values.mean() for _, values in parts), 0, 1))
    pulls = np.zeros(len(judged))
    for which, values in parts:
        pulls[which] = (values - values.mean()) / len(values)
    by_question = np.bincount(questions, pulls)
    # A sample can miss the judges' rare mistakes, so the variance takes in one more, as far as they are trusted.
    variance = float(by_question @ by_question) * clusters / (clusters - 1) + (trust / size) ** 2
    if variance < 1e-18 or not 0 < share < 1:
        return CorrectedShare(round(share, DIGITS), *wilson(share, clusters))
    return CorrectedShare(round(share, DIGITS), *wilson(share, share * (1 - share) / variance, clusters - 1))


def kappa(ones: Sequence[str], others: Sequence[str]) -> float | None:
    """Cohen's kappa: 1 is full agreement, and 0 what chance gives. None where both always say the same one thing."""
    values, codes = np.unique([*ones, *others], return_inverse=True)
    if len(values) < 2:
        return None
    first, second = codes.reshape(2, -1)
    by_chance = np.bincount(first, minlength=len(values)) @ np.bincount(second, minlength=len(values)) / len(first) ** 2
    return round(float(((first == second).mean() - by_chance) / (1 - by_chance)), DIGITS) + 0.0
