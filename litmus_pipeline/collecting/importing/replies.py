"""Which rows of a replies file are new, and the run in which each belongs."""

from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from string import ascii_uppercase

from litmus_pipeline.collecting.importing.held import Held, latest_edition, live_runs
from litmus_pipeline.collecting.importing.matching import squeezed
from litmus_pipeline.collecting.importing.records import Place, Recorder, is_same_call, place_of
from litmus_pipeline.collecting.importing.rows import Facts, Reply
from litmus_pipeline.collecting.importing.staging import Entry, Staged
from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.conversations import follow_ups_to
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.editions import period_of
from litmus_pipeline.record.types import Slot

EARLIEST = date(2015, 1, 1)  # partitions begin at the earliest record, so a mistyped year would add centuries


def check_date(row: Facts, study: Study, today: date, where: Where | None) -> None:
    if study.every and row.asked_at is None:
        cause = f"this row has no date, and the study has an edition for every {study.every}."
        raise BadInput(f"{cause} Give it an 'asked_at' in the {study.every} of the reply.", where)
    if row.asked_at and not EARLIEST <= (day := row.asked_at.date()) <= today:
        cause = f"in the future: today is {today} in UTC" if day > today else f"before {EARLIEST.year}"
        raise BadInput(f"asked_at is {day}, which is {cause}. Correct the date.", where)


def new_replies(lab: Lab, study: Study, path: Path, rows: Iterable[Reply], recorder: Recorder) -> Staged:
    """The records to add, by day. Their slots name no run yet."""
    kind, today = kind_named(study.kind), lab.today()
    items = {item.id for item in study.items}
    staged = Staged(path)
    for row in rows:
        _check_row(row, study, items)
        check_date(row, study, today, row.where)
        if kind.bound_to_day and row.asked_at is None:
            raise BadInput(f"this row has no date, which a {study.kind} needs. Give it an 'asked_at'.", row.where)
        if kind.recurs and row.condition:  # the replies would be pooled, and a difference read as a drift
            cause = f"this row has the condition {quoted(row.condition)}, and {study.kind} studies have none."
            raise BadInput(f"{cause} Import each condition into a study of its own, without that column.", row.where)
        member = study.roster[row.model]
        slot = Slot(study.name, "", "answer", row.item, row.model, member.route, row.condition, row.repeat)
        slot = slot.at_turn(row.turn)
        record = recorder.record(slot, member.id, row.text, row, _order(row, study))
        day = row.asked_at.date() if row.asked_at else None
        place = place_of(slot, day, study)
        if first := staged.add(place, row.where or Where(path), day or today, record):
            line = f", on line {first.line}" if first.line else ""
            fix = "Number such rows 0, 1, 2 in a column 'repeat' (or name yours with --repeat-from), or remove one."
            raise BadInput(f"{_described(place)} is already in this file{line}. {fix}", row.where)
    for entry in _already_held(lab, study, staged, kind.recurs):
        staged.leave_out(entry)
    _join_conversations(staged)
    return staged


def _join_conversations(staged: Staged) -> None:
    """File each later turn after the one before it, in the run of the first, even if it came on the next day."""
    later = (entry for entry in staged.entries() if entry.place[0].turn > 1 and staged.folder_at(entry.place))
    for entry in sorted(later, key=lambda entry: entry.place[0].turn):
        slot, day = entry.place
        if not (folder := staged.folder_at((slot.at_turn(slot.turn - 1), day))):
            raise BadInput(
                f"{_described(entry.place)} has no turn {slot.turn - 1} before it among this file's new rows. "
                "Import a conversation's turns together, and first drop any run that holds a part of it.",
                entry.where,
            )
        staged.move_to_end(entry, folder)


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
    if row.turn > 1 and row.turn > (turns := 1 + len(follow_ups_to(study, row.item))):
        fix = "Give a counts or rubric study its later turns, as `follow_ups` or as the question's `turns`."
        raise BadInput(f"this is turn {row.turn}, and question {row.item!r} has only {turns}. {fix}", row.where)
    if row.model not in study.models:
        raise BadInput(
            f"unknown model {quoted(row.model)}. {choices(row.model, study.models)} "
            "A new model goes into litmus.yaml (a route with `api: recorded` will do) and the study's `models`.",
            row.where,
        )


def _already_held(lab: Lab, study: Study, staged: Staged, recurs: bool) -> Iterator[Entry]:
    runs, edition = live_runs(lab.archive, study.name), latest_edition(lab.archive, study.name)
    if recurs:  # a live run of the same day is a run of its own, as with --again
        days = {entry.place[1] for entry in staged.entries()}
        runs = [run for run in runs if run.source and (None in days or run.day in days)]
    elif study.every:
        periods = {entry.place[1] for entry in staged.entries()}
        runs = [run for run in runs if period_of(study.every, run.day) in periods]
    if not runs:
        return
    for earlier in () if study.every else range(1, edition):  # a new edition does not take the last one's file again
        held = Held(lab, study, (run for run in runs if run.edition == earlier and run.source))
        if all(
            (old := held.reply_at(new.place)) and is_same_call(old.content, new.content) for new in staged.entries()
        ):
            yield from staged.entries()
            return
    held = Held(lab, study, (run for run in runs if study.every or run.edition == edition))
    for entry in staged.entries():
        if old := held.reply_at(entry.place):
            if not is_same_call(old.content, entry.content):
                raise BadInput(
                    f"{_described(entry.place)} is already in run {old.slot.run}, with another reply or time. "
                    "Give this one another repeat (--repeat-offset shifts a whole file), or drop that run.",
                    entry.where,
                )
            yield entry


def _described(place: Place) -> str:
    slot, day = place
    more = (f" under {quoted(slot.condition)}" if slot.condition else "") + (f" on {day}" if day else "")
    return (
        f"turn {slot.turn} of " * (slot.turn > 1)
        + f"repeat {slot.repeat} of {slot.model!r} for item {slot.item!r}{more}"
    )
