"""Which rows of a votes file are new. A vote is filed in the run of the reply that it judges."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from litmus_pipeline.collecting.importing.records import Recorder, is_same_call
from litmus_pipeline.collecting.importing.replies import check_date, live_runs, settled
from litmus_pipeline.collecting.importing.rows import Facts, Table, typed_rows, with_repeats
from litmus_pipeline.config.readers.grids import column_name
from litmus_pipeline.config.readers.tables import Cells, read_table
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.reasoning import without_reasoning
from litmus_pipeline.record.types import Call, Record, Slot

_COLUMNS = ("item", "model", "judge", "repeat", "text", "first", "second", "verdict")


class NewVotes(NamedTuple):
    records: list[Record]
    invalid: list[Where]  # those among them that cannot be read, and so abstain


class _Columns(Mapping[str, Any]):
    """A row as a kind sees it. The field `first-line` finds the column `First Line`; an empty cell is no words."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells

    def __getitem__(self, name: str) -> Any:
        value = self.cells[column_name(name)]
        return "" if value is None else value

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)


def read_votes(path: Path, repeat_from: str | None) -> Table:
    table = read_table(path, _COLUMNS, exact=["text"])
    # Votes may number their repeats as the replies do, or in `repeat`; ballots need none.
    return with_repeats(path, table, repeat_from, required=False)


def new_votes(
    lab: Lab, study: Study, path: Path, table: Table, arriving: Sequence[Slot], recorder: Recorder
) -> NewVotes:
    """`arriving` are the replies that come in with these votes."""
    facts = typed_rows(path, [(w, {name: row.get(name) for name in Facts.model_fields}) for w, row in table], Facts)
    rows = [(where, _Columns(row | {"repeat": fact.repeat})) for (where, row), fact in zip(table, facts, strict=True)]
    replies, held = _replies_and_votes(lab, study)
    votes = kind_named(study.kind).imported_votes(
        study, rows, [*replies, *(Call.of(slot, lab.today()) for slot in arriving)]
    )
    seen: dict[Slot, Where] = {}
    records, invalid = [], []
    for (where, _), fact, (slot, text) in zip(table, facts, votes, strict=True):
        check_date(fact, lab.today())
        if slot in seen:
            raise BadInput(f"{slot.model!r} already cast this vote on line {seen[slot].line}. Remove one.", where)
        seen[slot] = where
        member = study.roster.get(slot.model)
        record = recorder.record(slot, member.id if member else slot.model, text, fact)
        if slot not in held:
            records.append(record)
            if record.outcome == "reply" and not _is_valid(lab, study, slot, text):
                invalid.append(where)
        elif not is_same_call(held[slot], record):
            cause = f"run {slot.run} already holds another vote of {slot.model!r} on this."
            raise BadInput(f"{cause} Remove the row, or drop that run and import it anew.", where)
    if len(invalid) == len(table):
        message = "no vote in this file can be read. Give a column for each of the study's fields, with its values."
        raise BadInput(message, invalid[0])
    return NewVotes(records, invalid)


def _is_valid(lab: Lab, study: Study, slot: Slot, text: str) -> bool:
    call = Call.of(slot, lab.today(), outcome="reply", text=without_reasoning(text), source="import")
    return kind_named(study.kind).parse(study, call) not in (None, OTHER)


def _replies_and_votes(lab: Lab, study: Study) -> tuple[list[Call], dict[Slot, Record]]:
    replies, votes = [], {}
    for call, record in settled(lab, study, live_runs(lab.archive, study.name)):
        if call.role == "answer":
            replies.append(call)
        elif call.source:
            votes[call.slot] = record
    return replies, votes
