"""A row of the table `comparisons` in words, for the Compare page and the pages by a column."""

from typing import Any, NamedTuple

from litmus_pipeline.kinds.pagekit import formats, results
from litmus_pipeline.kinds.pagekit.tables import Row
from litmus_pipeline.kinds.pagekit.view import StudyView

SIDE = ("model", "route", "condition", "edition", "turn")

_UNCORRECTED = "Alone, this pair would seem to differ, but not once the number of comparisons is allowed for."


class ComparisonText(NamedTuple):
    first: str
    second: str
    values: tuple[str, str]  # each side's mean on the questions that both have
    difference: str
    interval: str  # empty where the questions are too few
    verdict: str
    caution: str


def side_of(row: Row, prefix: str = "") -> dict[str, Any]:
    """The first side of a comparison, or with `other_` the second."""
    return {name: row[prefix + name] for name in SIDE}


def described(view: StudyView[Any], row: Row) -> ComparisonText:
    assert view.measure
    is_fitted = row["measure"] != view.measure.name  # an arena's ratings
    is_share = view.measure.is_share and not is_fitted
    scale, places = (100, 1) if is_share else (1, 0 if is_fitted else 2)
    difference, low, high = (
        None if row[name] is None else formats.signed(row[name] * scale, places)
        for name in ("difference", "low", "high")
    )
    first, second = (
        formats.percent(row[name]) if is_share else formats.number(row[name], places)
        for name in ("value", "other_value")
    )
    is_doubtful = not row["separated"] and row["verdict"] not in ("unclear", "flat")
    is_tied = is_doubtful and abs(row["difference"]) <= (view.measure.tied_within or 0) and row["between"] == "models"
    return ComparisonText(
        first=_name(view, row, ""),
        second=_name(view, row, "other_"),
        values=(first, second),
        difference=f"{difference}{' points' * (is_share or is_fitted)}",
        interval=f"{low} to {high}" if low else "",
        # A board gives a condition's change by its own interval, and separates models only after the correction.
        verdict="unclear" if is_doubtful and row["between"] == "models" else row["verdict"],
        caution="The study counts so small a difference as a tie." if is_tied else _UNCORRECTED * is_doubtful,
    )


def sentence(view: StudyView[Any], row: Row) -> tuple[str, str]:
    """What the test found, and the figures behind that."""
    assert view.measure
    words = described(view, row)
    # Opposite answers cancel out in a mean that is no score, so two models that often disagree can have the same.
    scope = "" if view.measure.ranked else f" by their overall {view.measure.label}"
    claim = {
        "unclear": f"The data cannot separate {words.first} from {words.second}{scope}.",
        "flat": f"{words.first} is level with {words.second}.",
        "ahead": f"{words.first} is clearly ahead of {words.second}.",
        "behind": f"{words.first} is clearly behind {words.second}.",
    }.get(words.verdict, f"{words.first} is {'above' if row['difference'] > 0 else 'below'} {words.second}.")
    interval = f"95% interval {words.interval}" if words.interval else "too few for an interval"
    if row["measure"] == view.measure.name:
        basis = f"On {formats.plural(row['questions'], 'shared question')}, the {view.measure.label}"
    else:
        basis = f"From their matches against all models, the {row['measure']}"
    both = f"{words.values[0]} for {words.first} and {words.values[1]} for {words.second}"
    figures = f"{basis} is {both}: a difference of {words.difference} ({interval})."
    return claim, f"{figures} {words.caution}".strip()


def link(view: StudyView[Any], row: Row) -> str:
    """The Compare page, with the questions that make this difference."""
    telling = [name for name in SIDE if name == "model" or len(view.grouped("estimates", name)) > 1]
    first, second = ({name: row[prefix + name] for name in telling} for prefix in ("", "other_"))
    return view.compare(first, second, questions={row["split_by"]: row["split_value"]} if row["split_by"] else None)


def _name(view: StudyView[Any], row: Row, prefix: str) -> str:
    """A side's model, and whatever else the study has more than one of."""
    side = side_of(row, prefix)
    has_routes = len(view.grouped("models", "model").get(side["model"], ())) > 1
    parts = [
        side["route"] * has_routes,
        results.condition_name(view, side["condition"]) * bool(row["condition"] or row["other_condition"]),
        view.edition_name(side["edition"]) * (len(view.grouped("estimates", "edition")) > 1),
        f"turn {side['turn']}" * (len(view.grouped("estimates", "turn")) > 1),
    ]
    details = ", ".join(filter(None, parts))
    return f"{side['model']} ({details})" if details else str(side["model"])
