"""What the viewer shows of each reply and vote of a rubric study, and selects them by."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from litmus_pipeline.kinds.pagekit import ReplyFacts, conversations, formats
from litmus_pipeline.kinds.rubric.charts import View
from litmus_pipeline.kinds.rubric.study import RubricStudy
from litmus_pipeline.record.events import Run

_TAKEN = ("Status", "Score", "Capped", "Panel", "Vote", "Reply by", "Own reply")
_OF_RUN = "study = $1 and call in (select call from rubric_scores where study = $1 and run = $2)"
_SCORES = f"select call, status, score, cap, headline, panel from rubric_scores where {_OF_RUN}"
_POINTS = f"select call, name, points, out_of from rubric_points where {_OF_RUN} order by position"
_VERDICTS = f"""
    select call, field, value,
        case when decided_by = 'code' then null when agreed = votes then 'unanimous'
            when decided_by = 'majority' then 'a majority' else 'split' end as agreement
    from rubric_verdicts where {_OF_RUN} order by position
"""
_VOTES = f"select vote, status, panel, model, own from rubric_votes where {_OF_RUN}"
_VOTE_FIELDS = f"select vote, field, value from rubric_vote_fields where {_OF_RUN} order by field"


class Labels:
    """The words for a study's fields and facts. No two are alike, so each can name a fact in the viewer."""

    def __init__(self, study: RubricStudy) -> None:
        given = {name: each.label for each_of in (study.fields, study.facts) for name, each in each_of.items()}
        words = {name: label or _capital(name.replace("_", " ")) for name, label in given.items()}
        uses = Counter([*_TAKEN, *words.values()])
        self._words = {name: own if uses[own] == 1 else f"{own} ({name})" for name, own in words.items()}
        self.headline = _capital(study.headline.label) if study.headline else ""
        self.headline_fact = f"Counts as “{self.headline}”"

    def __call__(self, name: str) -> str:
        return self._words.get(name, name)

    def in_words(self, found: str) -> str:
        """What a check found, where that names the field which voids it."""
        return re.sub(r"(?<=, but )[^:]+(?=:)", lambda name: self(name[0]), found)

    def agreement(self, name: str) -> str:
        return f"{self(name)}: the judges"

    @staticmethod
    def value(value: str) -> str:
        return value.replace("|", ", ") or "nothing"


def reply_facts(view: View, run: Run) -> ReplyFacts:
    def rows(sql: str) -> Iterator[tuple[Any, ...]]:
        return view.published.tuples(sql, [view.name, run.id])

    label = Labels(view.study)
    # Few of these words differ, and there are several for each vote.
    named, shown, agreement = cache(label), cache(label.value), cache(label.agreement)
    points_for = cache(lambda name: f"Points for {label(name)}")
    earned = cache(lambda points, out_of: f"{formats.brief(points)} of {formats.brief(out_of)}")
    facts: dict[str, dict[str, str | None]] = defaultdict(dict)
    for call, status, score, cap, headline, panel in rows(_SCORES):
        facts[call] = {
            "Score": None if score is None else formats.brief(score, 6),
            "Status": status,
            "Capped": cap,
            label.headline_fact: {True: "yes", False: "no"}.get(headline),
            "Panel": panel,
        }
    for call, field, value, judges in rows(_VERDICTS):
        facts[call] |= {named(field): shown(value), agreement(field): judges}
    for call, name, points, out_of in rows(_POINTS):
        facts[call][points_for(name)] = earned(points, out_of)
    for vote, status, panel, model, is_own in rows(_VOTES):
        facts[vote] = {"Vote": status, "Panel": panel, "Reply by": model, "Own reply": "yes" if is_own else None}
    for vote, field, value in rows(_VOTE_FIELDS):
        facts[vote][named(field)] = shown(value)
    return conversations.with_facts(view, run, facts)


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
