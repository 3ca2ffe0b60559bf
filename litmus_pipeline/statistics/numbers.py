"""The array types of this package, the level of its tests, and the rounding of what is published."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Numbers = NDArray[Any]

LEVEL = 0.05
"""How often noise passes a test, and how often an interval misses."""
NO_REPLY = -1
"""In a grid of answers, which has a row for each question and a column for each day."""


def t_quantile(freedom: float, chance: float = 1 - LEVEL / 2) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, chance))


def two_sided_p(t: float, freedom: float) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(t)))


def rounded_p(p: float) -> float:
    """Four significant digits, so that a published value does not depend on a processor's last bit."""
    return float(f"{min(p, 1.0):.3e}")
