"""Bradley-Terry ratings, on the Elo scale."""

from collections.abc import Iterable
from math import log

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from litmus_pipeline.kinds.arena.matches import Match

MIDDLE = 1000
POINTS = 400 / log(10)  # a lead of 400 is odds of ten to one
PRIOR_POINTS = 400
"""The standard deviation of a normal prior. Without one, an unbeaten model's rating would be infinite."""
_Z = 1.959963984540054
_Array = NDArray[np.float64]


class Rating(Struct):
    model: str
    route: str
    rating: float
    rating_low: float
    rating_high: float
    pool: int  # models that a chain of matches connects share one


def ratings_of(matches: Iterable[Match]) -> list[Rating]:
    """From the matches that were won or drawn. They are summed into a sorted table first, so order cannot matter."""
    decided = [match for match in matches if match.status in ("won", "draw")]
    subjects = sorted({side for m in decided for side in ((m.a, m.a_route), (m.b, m.b_route))})
    if not subjects:
        return []
    index = {subject: place for place, subject in enumerate(subjects)}
    wins = np.zeros((len(subjects), len(subjects)))
    for match in decided:
        a, b = index[match.a, match.a_route], index[match.b, match.b_route]
        share = 0.5 if match.winner is None else float(match.winner == match.a)
        wins[a, b] += share
        wins[b, a] += 1 - share
    strengths, errors = _fit(wins)
    return [
        Rating(*subject, _scaled(strength), _scaled(strength - _Z * error), _scaled(strength + _Z * error), pool)
        for subject, strength, error, pool in zip(subjects, strengths, errors, _pools(wins), strict=True)
    ]


def _scaled(strength: float) -> float:
    # Later digits differ between linear algebra libraries, and a reader must get the published table.
    return round(MIDDLE + POINTS * float(strength), 4)


def _fit(wins: _Array) -> tuple[_Array, _Array]:
    """The posterior mode by Newton's method, and each standard error against the mean of all."""
    size, games, precision = len(wins), wins + wins.T, (POINTS / PRIOR_POINTS) ** 2
    strengths = np.zeros(size)
    for _ in range(500):
        chance = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        weights = games * chance * (1 - chance)
        curvature = np.diag(weights.sum(axis=1) + precision) - weights
        step = np.linalg.solve(curvature, (wins - games * chance).sum(axis=1) - precision * strengths)
        longest = float(np.abs(step).max())
        if longest < 1e-10:
            break
        strengths += step * min(1, 0.25 / longest)  # a full step can overshoot where the curve is flat
    centring = np.eye(size) - 1 / size
    return strengths, np.sqrt(np.diag(centring @ np.linalg.inv(curvature) @ centring))


def _pools(wins: _Array) -> list[int]:
    from scipy.sparse.csgraph import connected_components

    return [int(label) + 1 for label in connected_components(wins, directed=False)[1]]
