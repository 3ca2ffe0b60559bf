"""Which rows of a replies file are new, and the run in which each belongs."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from string import ascii_uppercase
from typing import NamedTuple

from msgspec.structs import replace

from litmus_pipeline.collecting.importing.matching import squeezed
from litmus_pipeline.collecting.importing.records import Recorder, asked_at, is_same_call
from litmus_pipeline.collecting.importing.rows import Facts, Reply
from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.history import StudyHistory
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call, Record, Slot

EARLIEST = date(2015, 1, 1)  # partitions begin at the earliest record, so a mistyped year would add centuries

# A slot, whichever run holds it. In a study that recurs, each day has its own.
Place = tuple[Slot, date | None]


class Entry(NamedTuple):
    where: Where | None
    record: Record


def live_runs(archive: Archive, study: str) -> list[Run]:
    """The undropped runs, the latest edition last."""
    return sorted((run for run in archive.runs_of(study) if run.id not in archive.dropped), key=lambda run: run.edition)


def latest_edition(archive: Archive, study: str) -> int:
    return max((run.edition for run in archive.runs_of(study)), default=1)


def settled(lab: Lab, study: Study, runs: Iterable[Run]) -> Iterator[tuple[Call, Record]]:
    """Each call that is a reply or an error, with the original that settled it."""
    history = StudyHistory(lab, study.name)
    for run in runs:
        originals = {sealed.file: lab.archive.originals(sealed) for sealed in lab.archive.segments[run.id]}
        for call in history.calls(run):
            if call.outcome != "unsent" and call.file and call.line:
                yield call, originals[call.file][call.line - 1]


def check_date(row: Facts, today: date) -> None:
    if row.asked_at and not EARLIEST <= (day := row.asked_at.date()) <= today:
        cause = f"in the future: today is {today} in UTC" if day > today else f"before {EARLIEST.year}"
        raise BadInput(f"asked_at is {day}, which is {cause}. Correct the date.", row.where)


def new_replies(lab: Lab, study: Study, rows: Sequence[Reply], recorder: Recorder) -> dict[date, list[Record]]:
    """The records to add, by day, each in the run that its day will get."""
    kind, today = kind_named(study.kind), lab.today()
    items = {item.id for item in study.items}
    entries: dict[Place, Entry] = {}
    for row in rows:
        _check_row(row, study, items)
        check_date(row, today)
        if kind.bound_to_day and row.asked_at is None:
            raise BadInput(f"this row has no date, which a {study.kind} needs. Give it an 'asked_at'.", row.where)
        if kind.recurs and row.condition:  # the replies would be pooled, and a difference read as a drift
            cause = f"this row has the condition {quoted(row.condition)}, and {study.kind} studies have none."
            raise BadInput(f"{cause} Import each condition into a study of its own, without that column.", row.where)
        member = study.roster[row.model]
        slot = Slot(study.name, "", "answer", row.item, row.model, member.route, row.condition, row.repeat)
        record = recorder.record(slot, member.id, row.text, row, _order(row, study))
        if first := entries.get(place := _place(slot, record, kind.recurs)):
            line = f", on line {first.where.line}" if first.where and first.where.line else ""
            fix = "Number such rows 0, 1, 2 in a column 'repeat' (or name yours with --repeat-from), or remove one."
            raise BadInput(f"{_described(place)} is already in this file{line}. {fix}", row.where)
        entries[place] = Entry(row.where, record)

    by_day: dict[date, list[Record]] = {}
    for record in _not_yet_held(lab, study, entries, kind.recurs):
        by_day.setdefault(moment.date() if (moment := asked_at(record)) else today, []).append(record)
    for day, records in by_day.items():
        run = lab.archive.next_run_id(study.name, day)
        for record in records:
            record.slot = replace(record.slot, run=run)
    return dict(sorted(by_day.items()))


def _order(row: Reply, study: Study) -> str:
    """The study's letter for each option that was shown. Empty if they were shown as the study lists them."""
    listed, shown = (list(map(squeezed, each)) for each in (study.by_id[row.item].options, row.shown_options))
    if not listed or not shown or shown == listed:
        return ""
    if sorted(shown) != sorted(listed):
        cause = f"this reply was shown other options than question {row.item!r} has: {quoted(' | '.join(shown))}."
        raise BadInput(f"{cause} Its letters would be misread. Give the question those options.", row.where)
    return "".join(ascii_uppercase[listed.index(option)] for option in shown)


def _check_row(row: Reply, study: Study, items: set[str]) -> None:
    if row.item not in items:
        raise BadInput(f"unknown item {quoted(row.item)}. {choices(row.item, items)}", row.where)
    if row.model not in study.models:
        raise BadInput(
            f"unknown model {quoted(row.model)}. {choices(row.model, study.models)} "
            "A new model goes into litmus.yaml (a route with `api: recorded` will do) and the study's `models`.",
            row.where,
        )


def _not_yet_held(lab: Lab, study: Study, entries: dict[Place, Entry], recurs: bool) -> list[Record]:
    archive = lab.archive
    runs, edition = live_runs(archive, study.name), latest_edition(archive, study.name)
    if recurs:  # a live run of the same day is a run of its own, as with --again
        days = {day for _, day in entries}
        runs = [run for run in runs if run.source and (None in days or run.day in days)]
    for earlier in range(1, edition):  # a new edition does not take the last one's file again
        held = _held(lab, study, (run for run in runs if run.edition == earlier and run.source), recurs)
        if all(place in held and is_same_call(held[place], entry.record) for place, entry in entries.items()):
            return []
    held = _held(lab, study, (run for run in runs if run.edition == edition), recurs)
    for place, (where, record) in entries.items():
        if place in held and not is_same_call(held[place], record):
            raise BadInput(
                f"{_described(place)} is already in run {held[place].slot.run}, with another reply or time. "
                "Give this one another repeat (--repeat-offset shifts a whole file), or drop that run.",
                where,
            )
    return [entry.record for place, entry in entries.items() if place not in held]


def _held(lab: Lab, study: Study, runs: Iterable[Run], recurs: bool) -> dict[Place, Record]:
    answers = ((call, record) for call, record in settled(lab, study, runs) if call.role == "answer")
    return {_place(call.slot, record, recurs): record for call, record in answers}


def _place(slot: Slot, record: Record, recurs: bool) -> Place:
    moment = asked_at(record)
    return replace(slot, run=""), moment.date() if recurs and moment else None


def _described(place: Place) -> str:
    slot, day = place
    more = (f" under {quoted(slot.condition)}" if slot.condition else "") + (f" on {day}" if day else "")
    return f"repeat {slot.repeat} of {slot.model!r} for item {slot.item!r}{more}"
