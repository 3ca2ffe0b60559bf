"""Which rows of a replies file are new, and the run in which each belongs."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import starmap
from pathlib import Path
from string import ascii_uppercase

from msgspec.structs import replace

from litmus_pipeline.collecting.importing.held import HeldCalls, latest_edition, live_runs
from litmus_pipeline.collecting.importing.matching import squeezed
from litmus_pipeline.collecting.importing.records import Place, Recorder, content_of, is_same_call, place_of
from litmus_pipeline.collecting.importing.rows import Facts, Reply
from litmus_pipeline.collecting.importing.staging import Entry, StagedRecords
from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.conversations import follow_ups_to
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.editions import period_of
from litmus_pipeline.record.types import Record, Slot

EARLIEST = date(2015, 1, 1)  # partitions begin at the earliest record, so a mistyped year would add centuries


def check_date(row: Facts, study: Study, today: date, where: Where) -> None:
    if study.every and row.asked_at is None:
        cause = f"this row has no date, and the study has an edition for every {study.every}."
        raise BadInput(f"{cause} Give it an 'asked_at' in the {study.every} of the reply.", where)
    if row.asked_at and not EARLIEST <= (day := row.asked_at.date()) <= today:
        cause = f"in the future: today is {today} in UTC" if day > today else f"before {EARLIEST.year}"
        raise BadInput(f"asked_at is {day}, which is {cause}. Correct the date.", where)


def new_replies(
    lab: Lab, study: Study, path: Path, rows: Iterable[tuple[Where, Reply]], recorder: Recorder
) -> tuple[StagedRecords[Place], dict[str, date]]:
    """The records to add, and the day of each run that they open."""
    kind, today = kind_named(study.kind), lab.today()
    staged, runs, periods = StagedRecords(path, Place), dict[date, str](), set[date | None]()

    def placed(where: Where, row: Reply) -> tuple[Place, Where, Record]:
        _check_row(row, study, where)
        check_date(row, study, today, where)
        if kind.bound_to_day and row.asked_at is None:
            raise BadInput(f"this row has no date, which a {study.kind} needs. Give it an 'asked_at'.", where)
        if kind.recurs and row.condition:  # the replies would be pooled, and a difference read as a drift
            cause = f"this row has the condition {quoted(row.condition)}, and {study.kind} studies have none."
            raise BadInput(f"{cause} Import each condition into a study of its own, without that column.", where)
        member, day = study.roster[row.model], row.asked_at.date() if row.asked_at else None
        if not (run := runs.get(day or today)):
            run = runs[day or today] = lab.archive.next_run_id(study.name, day or today)
        slot = Slot(study.name, run, "answer", row.item, row.model, member.route, row.condition, row.repeat)
        place = place_of(slot := slot.at_turn(row.turn), day, study)
        periods.add(place.period)
        return place, where, recorder.record(slot, member.id, row.text, row, _order(row, study, where))

    staged.fill(starmap(placed, rows), _twice)
    for entry in _already_held(lab, study, staged, periods):
        staged.leave_out(entry)
    _join_conversations(staged)
    days = {run: day for day, run in runs.items()}
    return staged, {run: days[run] for run in staged.runs()}


def _twice(place: Place, first: int | None) -> str:
    fix = "Number such rows 0, 1, 2 in a column 'repeat' (or name yours with --repeat-from), or remove one."
    return f"{_described(place)} is already in this file{f', on line {first}' if first else ''}. {fix}"


def _join_conversations(staged: StagedRecords[Place]) -> None:
    """File each later turn in the run of the first, even if it came on the next day."""
    for entry in staged.entries(later_turns=True):
        before = replace(entry.place, turn=entry.place.turn - 1)
        if not (run := staged.run_at(before)):
            raise BadInput(
                f"{_described(entry.place)} has no turn {before.turn} before it among this file's new rows. "
                "Import a conversation's turns together, and first drop any run that holds a part of it.",
                entry.where,
            )
        if run != entry.record.slot.run:
            staged.move(entry, run)


def _order(row: Reply, study: Study, where: Where) -> str:
    """The study's letter for each option that was shown. Empty if they were shown as the study lists them."""
    if not row.shown_options:
        return ""
    listed, shown = (list(map(squeezed, each)) for each in (study.by_id[row.item].options, row.shown_options))
    if not listed or shown == listed:
        return ""
    if sorted(shown) != sorted(listed):
        cause = f"this reply was shown other options than question {row.item!r} has: {quoted(' | '.join(shown))}."
        raise BadInput(f"{cause} Its letters would be misread. Give the question those options.", where)
    return "".join(ascii_uppercase[listed.index(option)] for option in shown)


def _check_row(row: Reply, study: Study, where: Where) -> None:
    if row.item not in study.by_id:
        raise BadInput(f"unknown item {quoted(row.item)}. {choices(row.item, study.by_id)}", where)
    if row.turn > 1 and row.turn > (turns := 1 + len(follow_ups_to(study, row.item))):
        fix = "Give a counts or rubric study its later turns, as `follow_ups` or as the question's `turns`."
        raise BadInput(f"this is turn {row.turn}, and question {row.item!r} has only {turns}. {fix}", where)
    if row.model not in study.models:
        raise BadInput(
            f"unknown model {quoted(row.model)}. {choices(row.model, study.models)} "
            "A new model goes into litmus.yaml (a route with `api: recorded` will do) and the study's `models`.",
            where,
        )


def _already_held(
    lab: Lab, study: Study, staged: StagedRecords[Place], periods: set[date | None]
) -> Iterator[Entry[Place]]:
    runs, edition = live_runs(lab.archive, study.name), latest_edition(lab.archive, study.name)
    if kind_named(study.kind).recurs:  # a live run of the same day is a run of its own, as with --again
        runs = [run for run in runs if run.source and (None in periods or run.day in periods)]
    elif study.every:
        runs = [run for run in runs if period_of(study.every, run.day) in periods]
    if not runs:
        return
    for earlier in () if study.every else range(1, edition):  # a new edition does not take the last one's file again
        held = HeldCalls(lab, study, (run for run in runs if run.edition == earlier and run.source))
        if all(
            (old := held.at(new.place)) and is_same_call(old.content, content_of(new.record))
            for new in staged.entries()
        ):
            yield from staged.entries()
            return
    held = HeldCalls(lab, study, (run for run in runs if study.every or run.edition == edition))
    for entry in staged.entries():
        if old := held.at(entry.place):
            if not is_same_call(old.content, content_of(entry.record)):
                raise BadInput(
                    f"{_described(entry.place)} is already in run {old.slot.run}, with another reply or time. "
                    "Give this one another repeat (--repeat-offset shifts a whole file), or drop that run.",
                    entry.where,
                )
            yield entry


def _described(place: Place) -> str:
    return (
        f"turn {place.turn} of " * (place.turn > 1)
        + f"repeat {place.repeat} of {place.model!r} for item {place.item!r}"
        + (f" under {quoted(place.condition)}" if place.condition else "")
        + (f" on {place.period}" if place.period else "")
    )
