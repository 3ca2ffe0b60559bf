"""Estimate, compare and rank any measures, for the whole of a study and for each group of its questions.

The input has a row for each estimate and question, with the `replies`, `mean`, `variance` and mean `slack` of its
values, and their `first_day` and `last_day`. An estimate is the mean of its questions' means.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from litmus_pipeline.statistics.comparisons import MODEL, Pairing, compare, with_verdicts
from litmus_pipeline.statistics.intervals import DIGITS, fixed_question_intervals, mean_intervals
from litmus_pipeline.statistics.measures import MIN_COVERAGE, FittedBoard, Measure, Subject

_VERSION = ["model_id", "served_model", "settings"]
_ESTIMATE = ["measure", "edition", *MODEL, *_VERSION, "condition", "turn"]
_BOARD = ["measure", "edition", "board", "condition", "turn", "split_by", "split_value"]


@dataclass(frozen=True)
class Design:
    """What the figures depend on, beside the measured values."""

    measures: Sequence[Measure]
    current: Collection[Subject]
    has_main: bool = True  # whether the first measure is a main one, by which comparisons are made
    boards: Mapping[str, str] = field(default_factory=dict)  # by route; the default is the route's own name
    splits: Mapping[tuple[str, str], Collection[str]] = field(default_factory=dict)  # each column and value's questions
    retired_questions: Collection[str] = ()
    min_coverage: float = MIN_COVERAGE
    succeeds: Mapping[str, str] = field(default_factory=dict)
    worths: Mapping[Subject, float] = field(default_factory=dict)  # of a repeat, in independent replies
    fits: Callable[[Collection[str] | None], Sequence[FittedBoard] | None] = lambda questions: None


def estimate(questions: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of the tables `estimates` (for every version) and `comparisons`."""
    main = design.measures[0]
    questions = _with_latest_version(questions)
    estimates, comparisons, numbered = [], [], 0
    for (column, value), items in {("", ""): None, **design.splits}.items():
        own = questions if items is None else questions[questions["item"].isin(items)]
        if own.empty:
            continue
        # `row` is the number of the estimate, by which questions and comparisons refer to it.
        own = own.assign(row=own.groupby(_ESTIMATE).ngroup() + numbered)
        numbered = own["row"].max() + 1
        fits = design.fits(items)
        rows = _estimates(own, design, is_whole=items is None).assign(split_by=column, split_value=value)
        # A retired model leaves the latest board. A past edition's stays as it was.
        rows = rows.assign(has_left=rows["retired"] & (rows["edition"] == questions["edition"].max()))
        rows = _on_boards(rows, own, design, fits)
        estimates.append(rows)
        compared = rows[(rows["measure"] == main.name) & rows["is_latest_version"]]
        if design.has_main and len(compared) > 1:
            comparisons.append(compare(compared, own, Pairing(main, design.succeeds, fits)))
    pairs = with_verdicts(comparisons, main)
    return _with_ranks(pd.concat(estimates), pairs), pairs


def _with_latest_version(questions: pd.DataFrame) -> pd.DataFrame:
    """A model's latest version is the one that replied last, or of two on that day, the one that came later."""
    versions = questions.groupby([*MODEL, *_VERSION], as_index=False).agg(
        last=("last_day", "max"), first=("first_day", "min")
    )
    versions = versions.sort_values(["last", "first"], kind="stable")
    versions["is_latest_version"] = ~versions.duplicated(MODEL, keep="last")
    return questions.merge(versions[[*MODEL, *_VERSION, "is_latest_version"]], on=[*MODEL, *_VERSION])


def _estimates(questions: pd.DataFrame, design: Design, *, is_whole: bool) -> pd.DataFrame:
    """Each estimate with its interval, indexed by `row`."""
    grouped = questions.assign(noise=questions["variance"] / questions["replies"]).groupby("row")
    rows = grouped[[*_ESTIMATE, "is_latest_version"]].first()
    rows = rows.join(
        grouped.agg(
            value=("mean", "mean"),
            questions=("mean", "size"),
            replies=("replies", "sum"),
            fewest=("replies", "min"),
            between=("mean", "var"),
            within=("variance", "first"),
            noise=("noise", "sum"),
            slack=("slack", "mean"),
        )
    )
    subjects = list(zip(rows["model"], rows["route"], strict=True))
    rows["retired"] = [subject not in design.current for subject in subjects]
    # One question says nothing of others. Its replies are then the units, and the interval speaks of it alone.
    alone = rows["questions"] == 1
    rows["size"] = rows["replies"].where(alone, rows["questions"])
    rows["variance"] = rows["within"].where(alone, rows["between"]).astype(float)
    rows["worth"] = np.where(alone, [design.worths.get(subject, 1.0) for subject in subjects], 1.0)
    measures = {measure.name: measure for measure in design.measures}
    if unknown := set(rows["measure"]) - measures.keys():
        raise ValueError(f"the kind gave values of {min(unknown)!r}, which its `measures` does not declare.")
    return pd.concat(_with_intervals(own, measures[str(name)], is_whole) for name, own in rows.groupby("measure"))


def _with_intervals(rows: pd.DataFrame, measure: Measure, is_whole: bool) -> pd.DataFrame:
    if measure.fixed_questions:
        rows = rows[(rows["questions"] == measure.fixed_questions) & is_whole]
    value, variance, size, worth, slack = rows[["value", "variance", "size", "worth", "slack"]].to_numpy(float).T
    least, most = measure.least, measure.most
    low, high = mean_intervals(
        value, variance, size, least=least, most=most, can_collapse=measure.can_collapse, worths=worth
    )
    if measure.fixed_questions:
        # Without repeats, the spread between the questions is all that there is to go by.
        repeated = (rows["fewest"] > 1).to_numpy()
        noise, freedom = rows["noise"] / rows["questions"] ** 2, rows["replies"] - rows["questions"]
        variances, freedoms, replies = (each.to_numpy(float) for each in (noise, freedom, rows["replies"]))
        ends = fixed_question_intervals(value, variances, freedoms, replies, least or 0, most or 0)
        low, high = np.where(repeated, ends, (low, high))
    low, high = np.round(np.clip([low - slack, high + slack], -np.inf if least is None else least, most), DIGITS)
    return rows.assign(low=low, high=high)


def _on_boards(
    rows: pd.DataFrame, questions: pd.DataFrame, design: Design, fits: Sequence[FittedBoard] | None
) -> pd.DataFrame:
    """Gives each estimate its `board`, says whether it `is_ranked` there, and numbers its `place`."""
    main = design.measures[0]
    rows = rows.assign(board=[design.boards.get(route, route) for route in rows["route"]], strength=rows["value"])
    is_main = (rows["measure"] == main.name) & design.has_main
    stands = is_main & rows["is_latest_version"] & ~rows["has_left"]
    if fits is None:
        asked = questions.loc[questions["row"].isin(rows.index[stands]), ["row", "item"]].join(rows[_BOARD], on="row")
        # A retired question cannot be asked of a new model, so it is not held against one.
        open_ = ~asked["item"].isin(design.retired_questions)
        asked = asked[open_ | ~open_.groupby([asked[key] for key in _BOARD]).transform("any")]
        shares = (1 / asked.groupby(_BOARD)["item"].transform("nunique")).groupby(asked["row"]).sum()
        stands &= shares.reindex(rows.index, fill_value=0).round(DIGITS) >= design.min_coverage
    for fit in fits or ():
        strengths = pd.Series([fit.values.get(each) for each in zip(rows["model"], rows["route"], strict=True)])
        strengths = strengths.set_axis(rows.index).astype(float)
        rows.loc[strengths.notna(), "board"] = fit.board
        rows.loc[strengths.notna() & is_main, "strength"] = strengths
    rows = rows.assign(is_ranked=stands & main.ranked, strength=rows["strength"].round(DIGITS))
    rows = rows.sort_values(["has_left", "is_ranked", "strength", *MODEL], ascending=[True, False, False, True, True])
    return rows.assign(place=rows[rows["is_latest_version"]].groupby(_BOARD).cumcount() + 1)


def _with_ranks(rows: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """A rank runs from just below the models that are clearly ahead to just above those that are clearly behind."""
    ranked = rows[rows["is_ranked"]]
    pairs = pairs[pairs["between"] == "models"]
    pairs = pairs[pairs["row"].isin(ranked.index) & pairs["other_row"].isin(ranked.index)]
    clear = pairs[pairs["separated"]]
    leads = clear["difference"] > 0
    ahead, behind = (
        clear["row"].where(first, clear["other_row"]).value_counts().reindex(ranked.index, fill_value=0)
        for first in (~leads, leads)
    )
    rivals = ranked[_BOARD].reset_index().merge(ranked[[*_BOARD, "model"]].reset_index(names="other_row"), on=_BOARD)
    parted = {frozenset(pair) for pair in zip(clear["row"], clear["other_row"], strict=True)}
    is_tie = [
        a != b and frozenset((a, b)) not in parted for a, b in zip(rivals["row"], rivals["other_row"], strict=True)
    ]
    return rows.assign(
        rank_best=1 + ahead,
        rank_worst=ranked.groupby(_BOARD)["model"].transform("size") - behind,
        tied_with=rivals.loc[is_tie].groupby("row")["model"].agg("|".join).astype(object),
    )
