"""Bradley-Terry strengths, in log odds, with a covariance that is clustered by task."""

from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.differences import t_differences
from litmus_pipeline.statistics.intervals import Difference
from litmus_pipeline.statistics.numbers import Floats, Ints

PRIOR = np.log(10)
"""The standard deviation of a normal prior. Without one, an unbeaten model's strength would be infinite."""


class Strengths(NamedTuple):
    strengths: Floats  # their mean is 0
    covariance: Floats
    tasks: Ints  # how many each model played

    def against_mean(self, model: int) -> Difference | None:
        return self._contrast(np.eye(len(self.tasks))[model] - 1 / len(self.tasks), self.tasks[model])

    def against(self, model: int, other: int) -> Difference | None:
        each = np.eye(len(self.tasks))
        return self._contrast(each[model] - each[other], min(self.tasks[model], self.tasks[other]))

    def _contrast(self, weights: Floats, tasks: int) -> Difference | None:
        if tasks < 2:
            return None
        test = np.array([[weights @ self.strengths], [weights @ self.covariance @ weights], [tasks - 1]])
        return Difference(*t_differences(test[0], test[1], test[2])[0].tolist())


def fit(first: Ints, second: Ints, won: Floats, tasks: Ints) -> Strengths:
    """For matches that connect the models 0, 1, 2 and so on. `won` is the first's result: 1, 0, or a half for a draw.

    The covariance is the jackknife's, leaving out one task at a time.
    """
    order = np.lexsort((won, second, first, tasks))
    first, second, won, tasks = first[order], second[order], won[order], tasks[order]
    size = int(max(first.max(), second.max())) + 1
    design = np.eye(size)[first] - np.eye(size)[second]
    prior = np.eye(size) / PRIOR**2
    strengths = np.zeros(size)
    for _ in range(500):  # Newton's method
        chance = 1 / (1 + np.exp(-design @ strengths))
        weighted = design * (chance * (1 - chance))[:, None]
        curvature = design.T @ weighted + prior
        step = np.linalg.solve(curvature, design.T @ (won - chance) - prior @ strengths)
        longest = float(np.abs(step).max())
        if longest < 1e-10:
            break
        strengths += step * min(1, 0.25 / longest)  # a full step can overshoot where the curve is flat

    groups = np.split(np.arange(len(won)), np.flatnonzero(np.diff(tasks)) + 1)
    pulls = np.array(
        [np.linalg.solve(curvature - design[g].T @ weighted[g], design[g].T @ (won - chance)[g]) for g in groups]
    )
    inverse = np.linalg.inv(curvature)
    covariance = pulls.T @ pulls * (1 - 1 / len(groups)) + inverse @ prior @ inverse
    return Strengths(strengths, covariance, np.sum([design[g].any(axis=0) for g in groups], axis=0))
