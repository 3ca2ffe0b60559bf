"""Which estimates are compared with which, their differences on the questions that they share, and the verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from litmus_pipeline.statistics.differences import (
    allow_for_collapses,
    allow_for_slack,
    holm,
    paired_differences,
    unpaired_differences,
)
from litmus_pipeline.statistics.intervals import DIGITS
from litmus_pipeline.statistics.measures import FittedBoard, Measure

MODEL = ["model", "route"]
# Past these many, not every pair is compared: the table would grow with their square.
RECENT_EDITIONS = 8  # any earlier edition is compared only with its neighbours
MOST_CONDITIONS = 40  # more are each compared only with the first

_SIDE = ["edition", *MODEL, "condition", "turn"]
_TEST = ["difference", "low", "high", "p_value"]
_CELLS_AT_ONCE = 1_000_000


class Pairing(NamedTuple):
    measure: Measure
    succeeds: Mapping[str, str]
    fits: Sequence[FittedBoard] | None


def compare(estimates: pd.DataFrame, questions: pd.DataFrame, pairing: Pairing) -> pd.DataFrame:
    """For one measure's estimates over one group of questions. Two that share no question are not compared."""
    sides = estimates.reset_index()
    pairs = pd.concat([own.assign(between=name) for name, own in _pairs(sides, pairing)], ignore_index=True)
    if pairs.empty:
        return pairs
    pairs = _tested(pairs, questions[questions["row"].isin(estimates.index)], pairing.measure)
    return pairs[pairs["questions"] > 0] if pairing.fits is None else _fitted(pairs, pairing.fits)


def _pairs(sides: pd.DataFrame, pairing: Pairing) -> Iterator[tuple[str, pd.DataFrame]]:
    """The first of a pair is the higher model, or else the later condition, edition, turn or release."""

    def differing(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
        return _join(rows, rows, [key for key in _SIDE if key not in keys])

    both = differing(sides[~sides["has_left"]], *MODEL)
    if pairing.measure.ranked:
        both = both[both["board"] == both["other_board"]]
    is_level = both["strength"] == both["other_strength"]
    yield "models", both[(both["strength"] > both["other_strength"]) | (is_level & (both["row"] < both["other_row"]))]

    others = sides.groupby(["edition", *MODEL, "turn"])["condition"]
    bases = sides[(others.transform("size") <= MOST_CONDITIONS) | (sides["condition"] == others.transform("min"))]
    both = _join(sides, bases, ["edition", *MODEL, "turn"])
    yield "conditions", both[both["condition"] > both["other_condition"]]

    series = [*MODEL, "condition", "turn"]
    aged = sides.assign(age=sides.groupby(series)["edition"].rank(ascending=False))
    both = differing(aged[aged["age"] <= RECENT_EDITIONS], "edition")
    yield "editions", both[both["edition"] > both["other_edition"]]
    yield "editions", _join(aged[aged["age"] >= RECENT_EDITIONS], aged.assign(age=aged["age"] - 1), [*series, "age"])

    both = differing(sides, "turn")
    yield "turns", both[both["turn"] > both["other_turn"]]

    # A release meets the model before it once: in the last edition that has both, or else across the gap.
    earlier = sides["model"].map(lambda model: pairing.succeeds.get(model, ""))
    both = _join(sides.assign(earlier=earlier), sides.assign(earlier=sides["model"]), ["earlier", "condition", "turn"])
    both = both.assign(gap=(both["edition"] - both["other_edition"]).abs())
    both = both.sort_values(["gap", "edition"], ascending=[True, False], kind="stable")
    yield "releases", both.drop_duplicates([*series, "other_route"])


def _join(rows: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return rows.merge(others.add_prefix("other_"), left_on=keys, right_on=[f"other_{key}" for key in keys])


def _tested(pairs: pd.DataFrame, questions: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    grid = questions.pivot(index="row", columns="item", values="mean")
    means = grid.to_numpy(float)
    places = np.column_stack([grid.index.get_indexer(pd.Index(pairs[side])) for side in ("row", "other_row")])
    found = []
    for some in np.array_split(places, 1 + len(places) * means.shape[1] // _CELLS_AT_ONCE):
        gaps = means[some[:, 0]] - means[some[:, 1]]
        shared = ~np.isnan(gaps)
        with np.errstate(invalid="ignore", divide="ignore"):  # a pair that shares no question gets NaN
            values = np.where(shared, means[some.T], 0).sum(axis=2) / shared.sum(axis=1)
            test = paired_differences(gaps, measure.span)
        found.append(np.column_stack([shared.sum(axis=1), *np.round(values, DIGITS), test]))
    results = np.concatenate(found)

    is_alone = ((pairs["questions"] == 1) & (pairs["other_questions"] == 1)).to_numpy()
    variances, sizes, worths = (
        pairs.loc[is_alone, [name, f"other_{name}"]].to_numpy(float).T for name in ("variance", "size", "worth")
    )
    results[is_alone, 3:] = unpaired_differences(results[is_alone, 3], variances, sizes * worths, measure.span)
    if (slack := (pairs["slack"] + pairs["other_slack"]).to_numpy(float)).any():
        freedom = np.where(is_alone, pairs[["size", "other_size"]].min(axis=1), results[:, 0]) - 1
        results[:, 3:] = allow_for_slack(results[:, 3:], slack, freedom, measure.span)
    if measure.can_collapse:
        units = np.where(is_alone, pairs[["size", "other_size"]].to_numpy(float).T, results[:, 0])
        heights = results[:, 1:3].T - (measure.least or 0)
        results[:, 3:] = allow_for_collapses(results[:, 3:], heights, units, measure.span)
    return pairs.assign(**dict(zip(["questions", "value", "other_value", *_TEST], results.T, strict=True)))


def _fitted(pairs: pd.DataFrame, fits: Sequence[FittedBoard]) -> pd.DataFrame:
    """The pairs that a fit holds, with its differences in place of the paired ones."""
    found = []
    for pair in pairs.to_dict("records"):
        one, other = (pair["model"], pair["route"]), (pair["other_model"], pair["other_route"])
        for fit in (fit for fit in fits if one in fit.values and other in fit.values):
            value, other_value = fit.values[one], fit.values[other]
            _, *test = fit.difference(one, other) or [np.nan] * 4
            columns = dict(zip(_TEST, (round(value - other_value, DIGITS), *test), strict=True))
            found.append(pair | columns | {"measure": fit.measure, "value": value, "other_value": other_value})
    return pd.DataFrame(found)


def with_verdicts(groups: Sequence[pd.DataFrame], measure: Measure) -> pd.DataFrame:
    """Gives each pair the `verdict` of its own interval, and says whether it is still `separated` in its family.

    A family is one board, or all of an edition's other pairs of one sort. The values of a column are taken together.
    """
    if not (groups := [pairs for pairs in groups if len(pairs)]):
        return pd.DataFrame({"between": [], "row": [], "other_row": [], "difference": []}).assign(separated=False)
    pairs = pd.concat(groups, ignore_index=True)
    of_models, size = (pairs["between"] == "models").to_numpy(), pairs["difference"].abs()
    boards = [pairs[key].where(of_models, pairs[key].iloc[0]) for key in ("condition", "turn")]
    boards += [pairs["board"].where(of_models & measure.ranked, "")]
    passed = np.zeros(len(pairs), dtype=bool)
    p_values = pairs["p_value"].to_numpy(float)
    for family in pairs.groupby([pairs["between"], pairs["edition"], pairs["split_by"], *boards]).indices.values():
        passed[family] = holm(p_values[family])
    is_tied = of_models & (size <= (measure.tied_within or 0))
    is_flat = ~of_models & (size <= (-1 if measure.flat_within is None else measure.flat_within))
    above, below = ("ahead", "behind") if measure.ranked else ("higher", "lower")
    verdicts = np.select(
        [is_flat, pairs["low"] > 0, pairs["high"] < 0],
        ["flat", np.where(of_models, above, "up"), np.where(of_models, below, "down")],
        "unclear",
    )
    return pairs.assign(verdict=verdicts, separated=passed & ~is_tied & ~np.isin(verdicts, ["flat", "unclear"]))
