"""What the viewer shows of each reply and vote of a rubric study, and selects them by."""

import re
from collections import Counter, defaultdict

from litmus_pipeline.kinds.pagekit import ReplyFacts, Rows, conversations, formats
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
    def rows(sql: str) -> Rows:
        return view.published.query(sql, [view.name, run.id])

    label = Labels(view.study)
    facts: dict[str, dict[str, str | None]] = defaultdict(dict)
    for row in rows(_SCORES):
        facts[row["call"]] = {
            "Score": None if row["score"] is None else formats.brief(row["score"], 6),
            "Status": row["status"],
            "Capped": row["cap"],
            label.headline_fact: {True: "yes", False: "no"}.get(row["headline"]),
            "Panel": row["panel"],
        }
    for row in rows(_VERDICTS):
        own = facts[row["call"]]
        own[label(row["field"])], own[label.agreement(row["field"])] = label.value(row["value"]), row["agreement"]
    for row in rows(_POINTS):
        earned = f"{formats.brief(row['points'])} of {formats.brief(row['out_of'])}"
        facts[row["call"]][f"Points for {label(row['name'])}"] = earned
    for row in rows(_VOTES):
        facts[row["vote"]] = {"Vote": row["status"], "Panel": row["panel"], "Reply by": row["model"]}
        facts[row["vote"]]["Own reply"] = "yes" if row["own"] else None
    for row in rows(_VOTE_FIELDS):
        facts[row["vote"]][label(row["field"])] = label.value(row["value"])
    return conversations.with_facts(view, run, facts)


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
