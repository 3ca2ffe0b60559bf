"""A rubric's judges against people's labels."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.calibration import Cell, Draws, LabelledValues, accuracy, calibration, labeller_pairs
from litmus_pipeline.kinds.labels import Values
from litmus_pipeline.kinds.rubric.fields import NO, YES, JudgedField
from litmus_pipeline.kinds.rubric.study import RubricStudy
from litmus_pipeline.record.types import Call

_NOTHING = "none"
_AS_SAVED = {"true": YES, "false": NO}  # a spreadsheet's own words


def allowed(field: JudgedField) -> str:
    values = ", ".join(field.values)
    return f"any of {values}, joined by |, or {_NOTHING}" if field.list_of else f"one of {values}"


def read_cell(field: JudgedField, cell: str) -> Values | None:
    known = {value.casefold(): value for value in field.values}

    def value_of(word: str) -> str | None:
        word = word.strip().removeprefix("'").casefold()
        return known.get(word) or known.get(_AS_SAVED.get(word, re.sub(r"[.,]0+$", "", word)))

    if value := value_of(cell):
        return (value,)
    if not field.list_of:
        return None
    chosen = (
        set() if cell.casefold() == _NOTHING else set(map(value_of, re.split(r"\|" if "|" in cell else "[,;]", cell)))
    )
    return None if None in chosen else tuple(value for value in field.values if value in chosen)


def against_labels(study: RubricStudy, said: LabelledValues, evidence: Evidence) -> Iterator[Struct]:
    replies, editions = evidence.replies()
    draws = Draws(evidence.samples, replies)
    yield from labeller_pairs(said, replies)
    decisions = evidence.facts("rubric_decisions")
    votes = evidence.facts("rubric_field_votes").merge(
        evidence.facts("rubric_cast_votes")[["vote", "judge"]], on="vote"
    )
    for name in sorted({field for field, _ in said}):
        field = study.fields[name]

        def values(text: str, field: JudgedField = field) -> Values:
            return tuple(value for value in field.values if value in text.split("|")) if field.list_of else (text,)

        for judge, own in votes[votes["field"] == name].groupby("judge"):
            read = dict(zip(own["call"], map(values, own["value"]), strict=True))
            yield from accuracy(said, replies, name, str(judge), "judge", read)
        own = decisions[decisions["field"] == name]
        panel = dict(zip(own["call"], map(values, own["value"]), strict=True))
        yield from accuracy(said, replies, name, "panel", "panel", panel)
        cells: dict[Cell, list[tuple[Call, Values]]] = defaultdict(list)
        for reply in (replies[call] for call in sorted(panel)):
            cell = Cell(editions[reply.run], "", reply.condition, reply.model, reply.route, reply.turn)
            cells[cell].append((reply, panel[reply.id]))
        for cell, judged in cells.items():
            yield from calibration(said, draws, cell, name, field.values, judged)
