"""The rows in which editions, shifts and hosts reach dbt. `changes.yml` describes their columns."""

import datetime

from msgspec import Struct


class EditionRow(Struct):
    edition: int
    day: datetime.date
    run: str  # its first
    break_reason: str | None  # why it is not compared with the editions before it


class EditionShiftRow(Struct, kw_only=True):
    key: str  # of its finding
    lasting: bool  # False for an unusual edition
    item: str
    model: str
    route: str
    condition: str
    turn: int
    measure: str
    edition: int
    date: datetime.date
    run: str
    towards: str
    before: float
    after: float
    questions: int
    rose: int
    fell: int
    before_from: datetime.date
    before_to: datetime.date
    after_to: datetime.date
    first_edition: int
    last_edition: int
    p_value: float
    version_changed: bool | None
    hosts_changed: bool | None


class MovedQuestionRow(Struct):
    key: str
    place: int
    item: str
    measure: str
    condition: str
    turn: int
    before: float
    after: float


class HostEstimateRow(Struct):
    edition: int
    measure: str
    model: str
    route: str
    condition: str
    turn: int
    host: str
    split_by: str
    split_value: str
    value: float
    low: float | None
    high: float | None
    questions: int
    replies: int


class HostComparisonRow(Struct):
    edition: int
    measure: str
    model: str
    route: str
    condition: str
    turn: int
    host: str
    other_host: str
    split_by: str
    split_value: str
    questions: int
    value: float
    other_value: float
    difference: float
    low: float | None
    high: float | None
    p_value: float | None
    separated: bool


CHANGE_FACTS: dict[str, type[Struct]] = {
    "editions": EditionRow,
    "edition_shifts": EditionShiftRow,
    "edition_moves": MovedQuestionRow,
    "host_estimated": HostEstimateRow,
    "host_compared": HostComparisonRow,
}
