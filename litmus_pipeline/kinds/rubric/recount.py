"""The board's totals and the judges' votes, counted from the calls without dbt."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from litmus_pipeline.kinds.base import Recount
from litmus_pipeline.kinds.rubric.study import IMPORTED, RubricStudy

if TYPE_CHECKING:
    from pandas import DataFrame

_BOARD_KEYS = ["edition", "route", "condition", "model"]
_JUDGE_KEYS = ["edition", "panel", "judge"]


def recount_tables(study: RubricStudy, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterator[Recount]:
    calls = calls[~calls["replaced"]]
    votes = calls[calls["role"] == "judge"]
    votes = _as_scored(votes, facts["rubric_cast_votes"]) if study.every else _sitting_votes(study, votes)
    judges = votes.groupby(_JUDGE_KEYS, as_index=False).agg(votes=("id", "size"), valid=("valid", "sum"))
    yield Recount("judges", _JUDGE_KEYS, judges)

    asks = calls[(calls["role"] == "answer") & (calls["turn"] == 1)]
    valid_votes = asks["id"].map(votes.groupby("about")["valid"].sum()).fillna(0)
    scored = facts["rubric_asks"].query("status == 'scored'")["call"]
    has_quorum = asks["id"].isin(scored) if study.every else valid_votes >= study.votes_needed
    asks = asks.assign(
        scored=(asks["outcome"] == "reply") & has_quorum,
        error=asks["outcome"] == "error",
        unsent=asks["outcome"] == "unsent",
        score=asks["id"].map(facts["rubric_asks"].set_index("call")["score"]).astype(float),
    )
    board = asks.groupby(_BOARD_KEYS, as_index=False).agg(
        asks=("id", "size"),
        scored=("scored", "sum"),
        errors=("error", "sum"),
        unsent=("unsent", "sum"),
        min=("score", "min"),
        max=("score", "max"),
    )
    means = asks.groupby([*_BOARD_KEYS, "item"])["score"].mean().groupby(_BOARD_KEYS).mean()
    yield Recount("board", _BOARD_KEYS, board.join(means.rename("mean"), on=_BOARD_KEYS))


def _as_scored(votes: "DataFrame", cast: "DataFrame") -> "DataFrame":
    """Each edition of a study that recurs has its own panel and quorum, which today's settings do not tell."""
    status = votes["id"].map(cast.set_index("vote")["status"])
    return votes.assign(panel=votes["condition"], judge=votes["model"], valid=status == "valid")[status != "superseded"]


def _sitting_votes(study: RubricStudy, votes: "DataFrame") -> "DataFrame":
    imported = votes["condition"] == IMPORTED
    seated = votes["route"] == votes["model"].map({judge: study.roster[judge].route for judge in study.judges})
    current = (votes["condition"] == study.judge_prompt.version) & ~votes["about"].isin(votes["about"][imported])
    sitting = votes[imported | (seated & current)]
    return sitting.assign(panel=sitting["condition"], judge=sitting["model"], valid=sitting["answer"].notna())
