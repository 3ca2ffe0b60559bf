"""The rows that a rubric study hands to dbt. `call` is always the id of the reply that a row is about."""

from msgspec import Struct

from litmus_pipeline.kinds import calibration, flips


class ScoredAsk(Struct, kw_only=True):
    call: str
    status: str  # scored, unscored, error or unsent
    score: float | None = None
    before_caps: float | None = None
    cap: str | None = None
    words: int | None = None
    panel: str | None = None  # the judge prompt's version, or `imported`
    valid_votes: int = 0
    headline: bool | None = None
    out_of: float = 0  # the top score of the rubric that its edition keeps


class CastVote(Struct, kw_only=True):
    call: str
    vote: str
    judge: str
    panel: str
    status: str  # valid, invalid, error, unsent, or superseded by another version or panel
    own: bool


class FieldVote(Struct, kw_only=True):
    call: str
    vote: str
    field: str
    value: str
    words: str
    is_list: bool
    with_rest: bool | None  # None on an unscored reply, or with no other judge


class FieldVerdict(Struct, kw_only=True):
    call: str
    position: int
    field: str
    decided_by: str  # majority, middle or code
    value: str
    words: str
    agreed: int | None = None  # None with a single vote, which has nothing to agree with
    votes: int | None = None


class CheckPoints(Struct, kw_only=True):
    call: str
    position: int
    name: str
    found: str
    points: float
    out_of: float


class BadgeHit(Struct, kw_only=True):
    call: str
    badge: str


class BadgeRule(Struct, kw_only=True):
    position: int
    badge: str
    why: str
    rule: str  # most, least or when
    measure: str | None
    at_least: int


class AgreementInterval(Struct, kw_only=True):
    """The 95% interval of one figure about the judges. It has the keys that the figure has."""

    figure: str
    edition: int
    route: str | None = None
    condition: str | None = None
    model: str | None = None
    panel: str | None = None
    judge: str | None = None
    other_judge: str | None = None
    field: str | None = None
    value: str | None = None
    low: float
    high: float


FACTS: dict[str, type[Struct]] = {
    "rubric_asks": ScoredAsk,
    "rubric_cast_votes": CastVote,
    "rubric_field_votes": FieldVote,
    "rubric_decisions": FieldVerdict,
    "rubric_check_points": CheckPoints,
    "rubric_badge_hits": BadgeHit,
    "rubric_badge_rules": BadgeRule,
    "rubric_agreement_intervals": AgreementInterval,
    **calibration.FACTS,
    **flips.FACTS,
}
