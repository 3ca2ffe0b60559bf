"""Rows of a votes file as votes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.base import ImportedVote
from litmus_pipeline.kinds.rubric.fields import JudgedField, label
from litmus_pipeline.kinds.rubric.study import IMPORTED, RubricStudy
from litmus_pipeline.record.types import Call, Slot

Row = Mapping[str, Any]


def votes_from_rows(
    study: RubricStudy, rows: Sequence[tuple[Where, Row]], replies: Sequence[Call]
) -> Iterator[ImportedVote]:
    # Where editions repeat a slot, the vote goes to the latest.
    by_key = {(reply.item, reply.model, reply.condition, str(reply.repeat), reply.turn): reply for reply in replies}
    seen: dict[Slot, Where] = {}
    for where, row in rows:
        item, model, judge = (_required(row, key, where) for key in ("item", "model", "judge"))
        condition, repeat = label(row.get("condition") or ""), label(row.get("repeat") or 0)
        reply = by_key.get((item, model, condition, repeat, turn := row.get("turn") or 1))
        if reply is None:
            under = f" under {condition!r}" if condition else ""
            under += f" at turn {turn}" if turn > 1 else ""
            cause = f"there is no reply of {model!r} to {item!r}{under} with repeat {repeat}."
            raise BadInput(f"{cause} Mend the row, or import the reply with it.", where)
        route = study.roster[judge].route if judge in study.roster else IMPORTED
        slot = Slot(study.name, reply.run, "judge", item, judge, route, IMPORTED, reply.repeat, reply.id)
        if slot in seen:
            raise BadInput(f"{judge!r} already voted on this reply on line {seen[slot].line}. Remove one.", where)
        seen[slot] = where
        yield ImportedVote(slot, _as_judge_text(study, row, where))


def _required(row: Row, key: str, where: Where) -> str:
    if row.get(key) in (None, ""):
        raise BadInput(f"this vote has no {key!r}. Every vote needs item, model and judge.", where)
    return label(row[key])


def _as_judge_text(study: RubricStudy, row: Row, where: Where) -> str:
    if not any(key in row for key in (*study.fields, "text", "error")):
        fields = ", ".join(study.fields)
        raise BadInput(f"this row holds no vote. Give the fields ({fields}), or the judge's raw `text`.", where)
    text = str(row.get("text") or "")
    if all(row.get(name) in (None, "") for name in study.fields):
        return text
    # The last object is the vote, so the fields win and the judge's own words are kept.
    fields_given = {name: _from_cell(field, row[name]) for name, field in study.fields.items() if name in row}
    return f"{text}\n\nVote: {json.dumps(fields_given, ensure_ascii=False, default=str)}".lstrip()


def _from_cell(field: JudgedField, cell: object) -> object:
    is_list = field.list_of is not None or field.type == "free_list"
    return [part for part in cell.split("|") if part.strip()] if is_list and isinstance(cell, str) else cell
