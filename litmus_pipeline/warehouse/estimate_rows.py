"""The rows in which intervals, ranks and comparisons reach dbt. `shared.yml` describes their columns."""

from msgspec import Struct


class SplitRow(Struct):
    item: str
    split_by: str
    split_value: str


class EstimateRow(Struct):
    edition: int
    measure: str
    model: str
    route: str
    model_id: str
    served_model: str
    settings: str
    condition: str
    turn: int
    split_by: str
    split_value: str
    value: float  # dbt works out these three again, and a check compares the two
    questions: int
    replies: int
    low: float | None
    high: float | None
    is_latest_version: bool
    retired: bool
    board: str
    place: int | None
    rank_best: int | None
    rank_worst: int | None
    tied_with: str | None


class ComparisonRow(Struct):
    between: str
    measure: str
    split_by: str
    split_value: str
    edition: int
    model: str
    route: str
    condition: str
    turn: int
    other_edition: int
    other_model: str
    other_route: str
    other_condition: str
    other_turn: int
    questions: int
    value: float
    other_value: float
    difference: float
    low: float | None
    high: float | None
    p_value: float | None
    verdict: str
    separated: bool


ESTIMATE_FACTS: dict[str, type[Struct]] = {"splits": SplitRow, "estimated": EstimateRow, "compared": ComparisonRow}
