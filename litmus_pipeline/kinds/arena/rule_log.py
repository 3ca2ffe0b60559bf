"""The dated list of the arena's rules, and of every change to them."""

from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.base import History


class RuleChange(Struct):
    day: date
    run: str
    rule: str
    before: str | None  # None when the rule first appears
    after: str | None


def rule_changes(history: History[ArenaStudy]) -> Iterator[RuleChange]:
    """A change is dated by the first drawn run that it governed."""
    rules: dict[str, str] = {}
    config = None
    for run in history.runs:
        if not run.draw or run.config == config:
            continue
        earlier, rules, config = rules, _rules(history.study_at(run)), run.config
        for rule in sorted(earlier.keys() | rules.keys()):
            if earlier.get(rule) != rules.get(rule):
                yield RuleChange(run.day, run.id, rule, earlier.get(rule), rules.get(rule))


def _rules(study: ArenaStudy) -> dict[str, str]:
    has_creators = not study.questions
    rules = {
        "contestants": ", ".join(sorted(name for name in study.models if not study.roster[name].retired)),
        "pool of judges": ", ".join(sorted(study.judges or study.models)),
        "creators, by priority": ", ".join(study.creators or study.models) if has_creators else None,
        "topics": ", ".join(sorted(study.topics)) if has_creators else None,
        "own tasks in use": sum(not question.retired for question in study.questions) or None,
        "matches a day": study.matches_per_day,
        "share of discussions": study.discussion_share,
        "turns each": study.turns if study.discussion_share else None,
        "temperature": study.temperature,
        "output limit": study.max_tokens,
        "output limit of a ballot": study.judge_max_tokens,
        "translations": f"{', '.join(study.languages)}, by {study.translator}" if study.languages else None,
    }
    for name, member in study.roster.items():
        rules[f"model {name}"] = (
            f"{member.id} by {member.maker or 'an unnamed maker'}, {member.tier}, over {member.route}"
        ) + ", retired" * member.retired
    return {
        rule: f"{value:g}" if isinstance(value, float) else str(value)
        for rule, value in rules.items()
        if value is not None
    }
