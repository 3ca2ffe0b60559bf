"""Ballots recorded elsewhere.

A ballot's slot names the reply shown first in `about` and the one shown second in `condition`, so the two orders of a
pair are two slots.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.arena.ballots import VERDICTS
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.base import ImportedVote
from litmus_pipeline.record.types import Call, Slot

COLUMNS = ("item", "judge", "first", "second", "verdict")
Replies = Mapping[tuple[str, str], Sequence[Call]]


def votes_from(
    study: ArenaStudy, rows: Sequence[tuple[Where, Mapping[str, Any]]], replies: Sequence[Call]
) -> Iterator[ImportedVote]:
    by_author = defaultdict(list)
    for reply in replies:
        by_author[reply.item, reply.model].append(reply)
    for where, row in rows:
        try:
            yield _vote(study, {key: str(value).strip() for key, value in row.items() if value is not None}, by_author)
        except BadInput as fault:
            raise BadInput(fault.message, where) from None


def _vote(study: ArenaStudy, row: Mapping[str, str], replies: Replies) -> ImportedVote:
    if missing := [column for column in COLUMNS if not row.get(column)]:
        raise BadInput(f"this ballot has no {missing[0]!r}. Each needs {', '.join(COLUMNS)}.")
    item, judge, verdict, repeat = row["item"], row["judge"], row["verdict"].casefold(), row.get("repeat") or "0"
    if verdict not in VERDICTS:
        raise BadInput(f"unknown verdict {row['verdict']!r}. Use one of: {', '.join(VERDICTS)}.")
    if item not in study.by_id:
        raise BadInput(f"unknown item {item!r}. {choices(item, study.by_id)}")
    if judge not in study.roster:
        raise BadInput(f"unknown judge {judge!r}. Define it in litmus.yaml and list it in the study's `judges`.")
    if row["first"] == row["second"]:
        raise BadInput(f"{row['first']!r} is both first and second. A ballot compares two models.")
    if not repeat.isdecimal() or len(repeat) > 9:
        raise BadInput(f"repeat is {repeat!r}. Give a whole number from 0, or leave it out.")
    first, second = (_only_reply(replies, item, row[place]) for place in ("first", "second"))
    route = study.roster[judge].route
    slot = Slot(study.name, first.run, "judge", item, judge, route, second.id, int(repeat), first.id)
    return ImportedVote(slot, json.dumps({"reason": row.get("reason", ""), "verdict": verdict}))


def _only_reply(replies: Replies, item: str, model: str) -> Call:
    found = replies.get((item, model), [])
    if not found:
        raise BadInput(f"there is no reply of {model!r} to item {item!r}. Add it to the replies file.")
    if len(found) > 1:
        raise BadInput(f"{model!r} has {len(found)} replies to item {item!r}, so this ballot is unclear. Keep one.")
    return found[0]
