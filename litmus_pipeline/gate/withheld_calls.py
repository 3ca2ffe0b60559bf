"""The calls that lose their text by a withholding. This needs only the log and the plans, so a reader can repeat it."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from litmus_pipeline.calls.subjects import Subjects
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.lab.snapshots import logged_study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run, Withheld
from litmus_pipeline.record.types import Slot


def withholdings_on(archive: Archive, run: Run) -> list[Withheld]:
    """The withholdings that can reach the run. An imported ballot may judge a reply of another import."""
    standing = archive.withheld[run.study].values()
    return [
        event
        for event in standing
        if event.item
        or event.run == run.id
        or (run.source and event.run in archive.runs and archive.runs[event.run].source)
    ]


def withheld_calls(archive: Archive, run: Run) -> dict[Slot, Withheld]:
    """Each planned call whose text goes, with the withholding that takes it.

    They are the calls that were named, all that were shown their text, and every call about a withheld question.
    An execution has no text.
    """
    if not (events := withholdings_on(archive, run)):
        return {}
    kind = kind_named(logged_study(archive, run.config).kind)
    items, questions = {event.item: event for event in events if event.item}, kind.questions_behind(run)
    named = {event.call: event for event in events if event.call}
    found: dict[Slot, Withheld] = {}
    by_item: dict[str, list[tuple[Slot, Slot]]] = defaultdict(list)
    for slot, today in _slots_with_text(archive, run):
        if event := items.get(questions.get(slot.item, slot.item)):
            found[slot] = event
        elif named:
            shown = (
                found[earlier]
                for earlier, earlier_today in by_item[slot.item]
                if kind.was_shown(slot, earlier) or today.follows(earlier_today)
            )
            if event := named.get(slot.id) or named.get(slot.condition) or next(shown, None):
                found[slot] = event
                by_item[slot.item].append((slot, today))
    return found


def _slots_with_text(archive: Archive, run: Run) -> Iterator[tuple[Slot, Slot]]:
    """Each slot as planned, and under today's names: a conversation can go on after its model was renamed."""
    subjects = Subjects(archive, logged_study(archive, run.config))
    for plan in archive.plans[run.id]:
        for slot in (slot for slot in archive.planned(plan) if slot.role != "execution"):
            model, route = subjects.renamed((slot.model, slot.route), plan.file)
            yield slot, replace(slot, model=model, route=route)
