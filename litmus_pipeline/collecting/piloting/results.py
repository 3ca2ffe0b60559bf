"""What a pilot's calls came to: each model's flaws and results, and the facts about each reply."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from msgspec import Struct

from litmus_pipeline.collecting.piloting.pilot import Pilot
from litmus_pipeline.collecting.probe_asks import MadeUpHistory
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.measures import fact_names
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.types import REVIEW_ROLES, Call

# The title and columns of the built-in kinds' facts; None for one that the calls show already. Others are shown whole.
_TABLES: dict[str, tuple[str, tuple[str, ...]] | None] = {
    "rubric_asks": ("Score", ("status", "score", "before_caps", "cap", "valid_votes")),
    "rubric_check_points": ("Points", ("name", "found", "points", "out_of")),
    "rubric_decisions": ("Facts", ("field", "value", "words", "decided_by", "agreed", "votes")),
    "rubric_badge_hits": ("Badges", ("badge",)),
    "rubric_cast_votes": None,
    "rubric_field_votes": None,
    "code_verdicts": ("Verdict", ("verdict", "failure")),
    "counts_reply_marks": ("Marks", ("mark", "author", "why", "quote")),
    "measures": ("Measures", ("measure", "value")),
    "conversations": ("Conversations", ("item", "model", "condition", "status", "turn", "held")),
    "arena_played": ("Result", ("type", "a", "b", "status", "winner", "why")),
    "arena_votes": ("Ballots", ("judge", "first", "verdict", "a_score", "b_score", "reason")),
}
_SUBJECTS = ("match", "call", "reply")  # the field that says what a row is about
_MOST_ANSWERS = 4


class TextTable(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


class ReplyCounts(Struct):
    """One model in one role. The last three counts are of its replies."""

    model: str
    role: str
    replies: int
    errors: int
    unsent: int
    cut_off: int
    refused: int
    unreadable: int  # no answer or vote could be read, and it was not refused
    result: str


class Results:
    def __init__(self, pilot: Pilot) -> None:
        self._calls = pilot.calls
        names = fact_names(pilot.study)
        self._facts: dict[str, list[Any]] = defaultdict(list)
        for row in _facts(pilot):
            self._facts[names[type(row)]].append(row)

    def flaws(self) -> list[ReplyCounts]:
        groups: dict[tuple[str, str], list[Call]] = defaultdict(list)
        for call in self._calls:
            if call.role != "execution":
                groups[call.model, "answer" if call.role == "turn" else call.role].append(call)
        return [self._flaws(*key, groups[key]) for key in sorted(groups, key=by_role)]

    def tables(self) -> dict[str, list[TextTable]]:
        """By the id of the call or match that they are about. Those about neither are under ""."""
        found: dict[str, list[TextTable]] = defaultdict(list)
        for name in dict.fromkeys(name for name in (*_TABLES, *self._facts) if self._facts.get(name)):
            fields = self._facts[name][0].__struct_fields__
            subject = next((field for field in _SUBJECTS if field in fields), "")
            if not (shown := _TABLES.get(name, (name, tuple(field for field in fields if field != subject)))):
                continue
            title, columns = shown
            rows = defaultdict(list)
            for row in self._facts[name]:
                rows[getattr(row, subject, "")].append([getattr(row, column) for column in columns])
            for about, its_rows in rows.items():
                found[about].append(TextTable(title, [column.replace("_", " ") for column in columns], its_rows))
        return found

    def _flaws(self, model: str, role: str, calls: Sequence[Call]) -> ReplyCounts:
        outcomes, replies = Counter(call.outcome for call in calls), [c for c in calls if c.outcome == "reply"]
        return ReplyCounts(
            model=model,
            role=role,
            replies=len(replies),
            errors=outcomes["error"],
            unsent=outcomes["unsent"],
            cut_off=sum(call.truncated for call in replies),
            refused=sum(map(is_refused, replies)),
            unreadable=sum(map(is_unreadable, replies)),
            result=self._result(model, replies) if role == "answer" and replies else "",
        )

    def _result(self, model: str, replies: Sequence[Call]) -> str:
        ids = {call.id for call in replies}
        if asks := [row for row in self._facts["rubric_asks"] if row.call in ids]:
            scores = [row.score for row in asks if row.score is not None]
            return (f"mean score {fmean(scores):.2f}; " if scores else "") + f"{len(scores)} of {len(asks)} scored"
        if verdicts := [row.verdict for row in self._facts["code_verdicts"] if row.call in ids]:
            return f"{verdicts.count('pass')} of {len(verdicts)} passed"
        items = {call.item for call in replies}
        if matches := [row for row in self._facts["arena_played"] if row.match in items]:
            return f"won {sum(row.winner == model for row in matches)} of {len(matches)}"
        spellings = {call.answer: call.spelling for call in replies if call.answer != OTHER}
        answers = Counter(spellings.get(call.answer) or call.answer for call in replies if call.answer is not None)
        listed = [f"{' '.join(answer.split())[:24]} {count}" for answer, count in answers.most_common(_MOST_ANSWERS)]
        return ", ".join(listed + ["..."] * (len(answers) > _MOST_ANSWERS))


def by_role(subject: tuple[str, str]) -> tuple[bool, str, str]:
    """A sort key for a model and its role, with answers first and reviews last."""
    model, role = subject
    return role in REVIEW_ROLES, role, model


def is_refused(reply: Call) -> bool:
    return reply.refused or reply.other_reason == "refused"


def is_unreadable(reply: Call) -> bool:
    is_lost = reply.answer == OTHER or not reply.text.strip() or (reply.role == "judge" and reply.answer is None)
    return is_lost and not is_refused(reply)


def share(count: int, out_of: int) -> str:
    return f"{count} of {out_of} ({int(100 * count / out_of + 0.5)}%)" if out_of else "no data"


def _facts(pilot: Pilot) -> Iterable[Struct]:
    history: Any = MadeUpHistory(pilot.study)
    history.runs, history.replies = [pilot.sample.run], {call.id: call for call in pilot.calls}
    return kind_named(pilot.study.kind).pilot_facts(pilot.study, pilot.sample.run, history)
