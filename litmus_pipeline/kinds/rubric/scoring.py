"""A run's calls as rows: every ask's score, and every step that led to it."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence

from msgspec import Struct

from litmus_pipeline.kinds.flips import TurnResult, scored_conversations
from litmus_pipeline.kinds.measures import measured
from litmus_pipeline.kinds.rubric import points, rows
from litmus_pipeline.kinds.rubric.ballots import Ballot, read_ballot
from litmus_pipeline.kinds.rubric.extracts import FactValues, extract
from litmus_pipeline.kinds.rubric.panel import commonest_words, decide, stance, with_rest
from litmus_pipeline.kinds.rubric.study import IMPORTED, RubricStudy
from litmus_pipeline.reading.sentences import word_count
from litmus_pipeline.record.types import Call


def score_run(study: RubricStudy, calls: Sequence[Call]) -> Iterator[Struct]:
    votes: defaultdict[str, list[Call]] = defaultdict(list)
    for call in calls:
        if call.role == "judge":
            votes[call.about].append(call)
    results, out_of = {}, points.out_of(study)
    best = [float(points.best_points(study, check)) for check in study.checks]
    for call in calls:
        if call.role == "answer" and (result := (yield from _score_ask(study, call, votes[call.id], out_of, best))):
            results[call.id] = result
    if study.longest_conversation > 1:
        yield from scored_conversations(study, calls, results)


def describe_rules(study: RubricStudy) -> Iterator[Struct]:
    for position, badge in enumerate(study.badges):
        yield rows.BadgeRule(
            position=position,
            badge=badge.label,
            why=badge.why,
            rule="when" if badge.when else "most" if badge.most else "least",
            measure=badge.most or badge.least,
            at_least=badge.at_least,
        )


def _score_ask(
    study: RubricStudy, ask: Call, votes: list[Call], out_of: float, best: list[float]
) -> Generator[Struct, None, TurnResult | None]:
    """Returns a scored reply's answer for its conversation: whether it meets the headline, or else its score.

    `best` has the most that each check can give.
    """
    panel = IMPORTED if any(vote.condition == IMPORTED for vote in votes) else study.judge_prompt.version
    ballots: dict[str, Ballot] = {}
    for vote in votes:
        status: str = vote.outcome
        if not _sits_on(study, panel, vote):
            status = "superseded"
        elif vote.outcome == "reply":
            ballot = read_ballot(study.fields, vote)
            status = "invalid" if ballot is None else "valid"
            if ballot is not None:
                ballots[vote.id] = ballot
        own = _is_same_model(study, vote.model, ask.model)
        yield rows.CastVote(call=ask.id, vote=vote.id, judge=vote.model, panel=vote.condition, status=status, own=own)

    if ask.outcome == "reply":
        row = yield from _score_reply(study, ask, panel, ballots, {vote.id: vote for vote in votes}, best)
    elif ask.outcome == "error" and study.errors == "zero":
        row = rows.ScoredAsk(call=ask.id, status="error", score=0.0, headline=False if study.headline else None)
    else:
        row = rows.ScoredAsk(call=ask.id, status=ask.outcome)
    row.out_of = out_of
    yield row
    simulated = any(vote.api == "simulated" for vote in votes if vote.id in ballots)
    yield from measured(ask, {"score": row.score, "headline": row.headline}, simulated=simulated)
    if row.status != "scored":
        return None
    answer = f"{row.score:g}" if row.headline is None else "yes" if row.headline else "no"
    return TurnResult(answer, row.headline, simulated)


def _sits_on(study: RubricStudy, panel: str, vote: Call) -> bool:
    # A judge who left the panel, or moved to another route, must not vote beside their successor.
    is_seated = vote.model in study.judges and study.roster[vote.model].route == vote.route
    return vote.condition == panel and (panel == IMPORTED or is_seated)


def _is_same_model(study: RubricStudy, judge: str, model: str) -> bool:
    both_known = judge in study.roster and model in study.roster
    return judge == model or (both_known and study.roster[judge].id == study.roster[model].id)


def _score_reply(
    study: RubricStudy, reply: Call, panel: str, ballots: dict[str, Ballot], votes: dict[str, Call], best: list[float]
) -> Generator[Struct, None, rows.ScoredAsk]:
    has_quorum = len(ballots) >= study.votes_needed
    kept = reply.facts
    words = kept["words"] if kept else word_count(reply.text)
    row = rows.ScoredAsk(call=reply.id, status="unscored", words=words, panel=panel, valid_votes=len(ballots))
    known: dict[str, FactValues] = {}
    quoted = {vote: votes[vote].facts.get("quoted", reply.text) for vote in ballots}
    for position, (name, field) in enumerate(study.fields.items()):
        held = {vote: stance(field, ballot[name], quoted[vote]) for vote, ballot in ballots.items()}
        yield from _field_votes(study, reply, name, held, has_quorum)
        if has_quorum:
            stances = [judge.values for judge in held.values()]
            decision = decide(field, stances)
            known[name] = FactValues(decision.values, commonest_words(decision, list(held.values())))
            verdict = _verdict(reply, position, name, known[name], "majority" if decision.by_majority else "middle")
            verdict.votes = len(stances)
            verdict.agreed = stances.count(decision.values) if len(stances) > 1 else None
            yield verdict
    for position, (name, fact) in enumerate(study.facts.items(), len(study.fields)):
        known[name] = FactValues(tuple(kept["found"][name])) if kept else extract(fact, reply)
        yield _verdict(reply, position, name, known[name], "code")

    if has_quorum:
        total = points.total(study, known)
        row.status, row.score, row.before_caps = "scored", float(total.score), float(total.before_caps)
        row.cap = total.cap
        row.headline = points.holds(study.headline, known) if study.headline else None
        yield from _check_points(study, reply, total, best)
        earned = [badge for badge in study.badges if badge.when and points.holds(badge.when, known)]
        yield from (rows.BadgeHit(call=reply.id, badge=badge.label) for badge in earned)
    return row


def _field_votes(
    study: RubricStudy, reply: Call, name: str, held: dict[str, FactValues], has_quorum: bool
) -> Iterator[rows.FieldVote]:
    is_list, stances = study.is_list(name), [own.values for own in held.values()]
    agrees = with_rest(study.fields[name], stances) if len(held) > 1 and has_quorum else [None] * len(held)
    for (vote, own), is_with_rest in zip(held.items(), agrees, strict=True):
        yield rows.FieldVote(
            call=reply.id,
            vote=vote,
            field=name,
            value="|".join(own.values),
            words=own.words,
            is_list=is_list,
            with_rest=is_with_rest,
        )


def _verdict(reply: Call, position: int, name: str, known: FactValues, decided_by: str) -> rows.FieldVerdict:
    value = "|".join(known.values)
    return rows.FieldVerdict(
        call=reply.id, position=position, field=name, decided_by=decided_by, value=value, words=known.words
    )


def _check_points(
    study: RubricStudy, reply: Call, total: points.Total, best: list[float]
) -> Iterator[rows.CheckPoints]:
    for position, (check, earned, out_of) in enumerate(zip(study.checks, total.checks, best, strict=True), 1):
        yield rows.CheckPoints(
            call=reply.id,
            position=position,
            name=check.name or check.field,
            found=earned.found,
            points=float(earned.points),
            out_of=out_of,
        )
