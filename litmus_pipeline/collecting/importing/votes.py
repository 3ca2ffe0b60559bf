"""Which rows of a votes file are new. A vote is filed in the run of the reply that it judges."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from itertools import chain, groupby, starmap
from pathlib import Path
from typing import Any, NamedTuple

from litmus_pipeline.collecting.importing.held import HeldCalls, live_runs
from litmus_pipeline.collecting.importing.records import Recorder, content_of, is_same_call
from litmus_pipeline.collecting.importing.replies import check_date
from litmus_pipeline.collecting.importing.rows import Facts, filled_columns, take_repeats, typed_rows
from litmus_pipeline.collecting.importing.spool import SpooledTable, scratch_database
from litmus_pipeline.collecting.importing.staging import StagedRecords
from litmus_pipeline.config.fields import column_name
from litmus_pipeline.config.readers.tables import Cells, read_table
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.reasoning import without_reasoning
from litmus_pipeline.record.editions import period_of
from litmus_pipeline.record.types import Call, Record, Slot

_COLUMNS = ("item", "model", "judge", "repeat", "text", "first", "second", "verdict")
_Rows = list[tuple[Where, Cells, Facts]]


class NewVotes(NamedTuple):
    records: StagedRecords[Slot]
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


def read_votes(path: Path, repeat_from: str | None) -> SpooledTable:
    table = SpooledTable(path, read_table(path, _COLUMNS, exact=["text"]))
    # Votes may number their repeats as the replies do, or in `repeat`; ballots need none.
    take_repeats(table, repeat_from, required=False)
    return table


def new_votes(
    lab: Lab, study: Study, table: SpooledTable, arriving: Callable[[str], Iterable[Call]], recorder: Recorder
) -> NewVotes:
    """`arriving` gives the replies to an item that come in with these votes. A kind gets one item's rows at a time."""
    kind, held = kind_named(study.kind), HeldCalls(lab, study, live_runs(lab.archive, study.name))
    staged, invalid = StagedRecords(table.path, Slot), []
    groups = (
        each
        for item, rows in _by_item(table)
        for each in _by_edition(study, lab.today(), rows, [*held.replies_to(item), *arriving(item)])
    )

    def placed(group: _Rows, replies: list[Call]) -> Iterator[tuple[Slot, Where, Record]]:
        rows = [(where, _Columns(cells | {"repeat": own.repeat, "turn": own.turn})) for where, cells, own in group]
        for (where, _, facts), (slot, text) in zip(group, kind.imported_votes(study, rows, replies), strict=True):
            member = study.roster.get(slot.model)
            record = recorder.record(slot, member.id if member else slot.model, text, facts)
            yield slot, where, record
            if not (old := held.at(slot)):
                if record.outcome == "reply" and not _is_valid(lab, study, slot, text):
                    invalid.append(where)
            elif not is_same_call(old.content, content_of(record)):
                cause = f"run {slot.run} already holds another vote of {slot.model!r} on this."
                raise BadInput(f"{cause} Remove the row, or drop that run and import it anew.", where)

    staged.fill(
        chain.from_iterable(starmap(placed, groups)),
        lambda slot, first: f"{slot.model!r} already cast this vote on line {first}. Remove one.",
    )
    invalid.sort()
    if len(invalid) == len(table):
        message = "no vote in this file can be read. Give a column for each of the study's fields, with its values."
        raise BadInput(message, invalid[0])
    for entry in staged.entries():
        if held.at(entry.place):
            staged.leave_out(entry)
    return NewVotes(staged, invalid)


def _by_edition(study: Study, today: date, rows: _Rows, replies: list[Call]) -> Iterator[tuple[_Rows, list[Call]]]:
    """One item's votes, with the replies that they can be about. In a study that recurs, their dates say which."""
    by_period: dict[date | None, tuple[_Rows, list[Call]]] = defaultdict(lambda: ([], []))
    for reply in replies:
        by_period[study.every and period_of(study.every, reply.day)][1].append(reply)
    for where, cells, facts in rows:
        check_date(facts, study, today, where)
        period = period_of(study.every, facts.asked_at.date()) if study.every and facts.asked_at else None
        if period and period not in by_period:
            cause = f"this question has no reply in the {study.every} of {period}, which the vote's asked_at picks."
            raise BadInput(f"{cause} Give the vote its reply's date.", where)
        by_period[period][0].append((where, cells, facts))
    return (each for each in by_period.values() if each[0])


def _by_item(table: SpooledTable) -> Iterator[tuple[str, _Rows]]:
    filled = {name: where for name, where in filled_columns(table).items() if name in Facts.model_fields}
    database = scratch_database(table, "create table votes (item text, row blob); create index by_item on votes (item)")
    rows = (
        (str(cells.get("item") or "").strip(), pickle.dumps((where.line, cells, fact)))
        for cells, (where, fact) in zip(table.rows(), typed_rows(table, Facts, filled), strict=True)
    )
    database.executemany("insert into votes values (?, ?)", rows)
    for item, group in groupby(database.execute("select item, row from votes order by item, rowid"), lambda r: r[0]):
        loaded = (pickle.loads(row) for _, row in group)
        yield item, [(Where(table.path, line), cells, fact) for line, cells, fact in loaded]


def _is_valid(lab: Lab, study: Study, slot: Slot, text: str) -> bool:
    call = Call.of(slot, lab.today(), outcome="reply", text=without_reasoning(text), source="import")
    return kind_named(study.kind).parse(study, call) not in (None, OTHER)
