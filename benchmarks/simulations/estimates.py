"""Simulated studies of each kind, put through the estimator that every build uses. Each trial is one edition."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.simulations.ledgers import archived
from litmus_pipeline.statistics.estimates import Design, estimate
from litmus_pipeline.statistics.measures import Measure
from litmus_pipeline.statistics.numbers import NO_REPLY

PASSED = Measure("passed", "pass rate", ranked=True)
YES = Measure("yes", "share of YES")
SCORE = Measure("score", "mean score", 0, 10, ranked=True)
CAPPED = SCORE._replace(can_collapse=True)
NUMBER = Measure("value", "mean number", None, None)


class Simulated(NamedTuple):
    values: np.ndarray  # by trial, model, question and repeat; NaN where there is no reply
    truths: list[float]  # each model's mean over all questions that could have been drawn
    measure: Measure
    groups: int = 0  # of questions, as `split_by` makes them


class Outcome(NamedTuple):
    means_covered: float
    differences_covered: float
    equals_separated: float  # the share of boards on which any two equal models are
    editions_separated: float  # likewise for a model's editions, which are all equal
    unequals_separated: float  # the share of such pairs


def tables(values, measure, groups=0, **design):
    """The estimates and comparisons of an array of values by edition, model, question and repeat."""
    editions, models, items = np.nonzero(replies := (~np.isnan(values)).sum(axis=3))
    counts, own = replies[editions, models, items], values[editions, models, items]
    means = np.nansum(own, axis=1) / counts
    variances = np.nansum((own - means[:, None]) ** 2, axis=1) / np.where(counts > 1, counts - 1, np.nan)
    names = np.array([f"m{number}" for number in range(values.shape[1])])
    columns = {"edition": editions + 1, "model": names[models], "item": items, "replies": counts}
    same = dict.fromkeys(["route", "model_id", "served_model", "settings", "condition"], "")
    same |= {"measure": measure.name, "turn": 1, "slack": 0.0, "first_day": 0, "last_day": 0}
    questions = pd.DataFrame(columns | same | {"mean": means, "variance": variances})
    splits = {("topic", str(group)): range(group, values.shape[2], groups) for group in range(groups)}
    return estimate(questions, Design([measure], {(name, "") for name in names}, splits=splits, **design))


def outcome(scenario, trials, *arguments, seed=0):
    values, truths, measure, groups = scenario(np.random.default_rng(seed), trials, *arguments)
    estimates, pairs = (rows[(rows["split_by"] != "") == bool(groups)] for rows in tables(values, measure, groups))
    truth = {f"m{number}": value for number, value in enumerate(truths)}
    pairs = pairs.assign(truth=pairs["model"].map(truth) - pairs["other_model"].map(truth))
    models, editions = (pairs[pairs["between"] == between] for between in ("models", "editions"))
    return Outcome(
        estimates["model"].map(truth).between(estimates["low"], estimates["high"]).mean(),
        models["truth"].between(models["low"], models["high"]).mean(),
        models.loc[models["separated"] & (models["truth"] == 0), "edition"].nunique() / trials,
        editions.loc[editions["separated"], "edition"].nunique() / trials,
        models.loc[models["truth"] != 0, "separated"].mean(),
    )


def passes(rng, trials, questions, repeats, share, weaker=(1, 1, 1, 0.9)):
    """A code study, or a counts study with a key. Most questions are easy or hard, for every model alike."""
    chances = rng.beta(share, 1 - share, (trials, 1, questions, 1)) * np.array(weaker)[:, None, None]
    values = (rng.random((trials, len(weaker), questions, repeats)) < chances) * 1.0
    return Simulated(values, [share * each for each in weaker], PASSED)


def passes_by_topic(rng, trials, questions, groups):
    return passes(rng, trials, questions, 1, 0.6)._replace(groups=groups)


def passes_with_gaps(rng, trials, questions, missing):
    """Each model lacks some questions, at random."""
    study = passes(rng, trials, questions, 1, 0.7)
    return study._replace(values=np.where(rng.random(study.values.shape) < missing, np.nan, study.values))


def unlike_questions(rng, trials, questions=200, answered=120):
    """Three equal models answer all questions, the hardest and the easiest."""
    chances = np.sort(rng.beta(0.6, 0.4, (trials, 1, questions, 1)), axis=2)
    values = (rng.random((trials, 3, questions, 1)) < chances) * 1.0
    values[:, 1, answered:] = values[:, 2, :-answered] = np.nan
    return Simulated(values, [0.6] * 3, PASSED)


def scores(rng, trials, questions, repeats, gains=(0, 0, 0, 0.4)):
    """A rubric out of 10. Each model has its own luck with each question."""
    difficulty = rng.beta(3, 1, (trials, 1, questions, 1)).repeat(len(gains), axis=1)
    own = 0.9 * rng.beta(8 * difficulty + 0.01, 8 * (1 - difficulty) + 0.01) + np.array(gains)[:, None, None] / 10
    values = rng.binomial(10, own.repeat(repeats, axis=3)) * 1.0
    return Simulated(values, [9 * 6.01 / 8.02 + gain for gain in gains], SCORE)


def one_question(rng, trials, repeats):
    chances = np.array([0.6, 0.6, 0.6, 0.64])
    return Simulated(rng.binomial(10, chances[:, None, None], (trials, 4, 1, repeats)) * 1.0, 10 * chances, SCORE)


def rare_caps(rng, trials, questions, repeats, chance, by_question=False):
    """Scores near 9, which a cap now and then takes to 0: in a reply, or in all replies to a question.

    The last model is never capped.
    """
    chances, shape = np.array([chance, chance, chance, 0]), (trials, 4, questions, repeats)
    capped = rng.random((*shape[:3], 1 if by_question else repeats)) < chances[:, None, None]
    return Simulated(np.where(capped, 0.0, 8 + rng.binomial(2, 0.5, shape)), 9 * (1 - chances), CAPPED)


def index(rng, trials, questions, repeats, straying):
    """Fixed questions on a scale of 1 to 5. A model has a usual step on each, and now and then gives any step."""
    usual = rng.integers(1, 6, (questions, 1)).repeat(repeats, axis=1)
    shape = (trials, 4, questions, repeats)
    values = np.where(rng.random(shape) < straying, rng.integers(1, 6, shape), usual) * 1.0
    truth = (1 - straying) * usual.mean() + straying * 3
    return Simulated(values, [truth] * 4, Measure("trait", "trait index", 1, 5, fixed_questions=questions))


def numbers(rng, trials, questions, repeats):
    means = np.array([100, 100, 100, 110])
    values = means[:, None, None] + rng.normal(0, 30, (trials, 1, questions, 1))
    return Simulated(values + rng.normal(0, 20, (trials, 4, questions, repeats)), means, NUMBER)


def archived_ledger(rng, trials, questions=50, days=90):
    """Most questions are a steady YES, and so are archived. The restless rest are asked daily."""
    steady = rng.random((trials, questions)) < 0.64
    chances = np.where(steady, 0.999, expit(rng.normal(size=(trials, questions)))).reshape(-1)
    answers = archived((rng.random((days, 3, trials * questions)) < chances).astype(np.int8))
    values = np.where(answers == NO_REPLY, np.nan, answers).reshape(days, 3, trials, questions).transpose(2, 1, 3, 0)
    return Simulated(values, [0.64 * 0.999 + 0.36 * 0.5] * 3, YES)
