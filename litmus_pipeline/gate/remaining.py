"""Where a withheld text will still stand after the next publish, for `litmus withhold` to say."""

from collections.abc import Iterator, Sequence

from litmus_pipeline.calls.reading import reply_text
from litmus_pipeline.gate.copies import redact
from litmus_pipeline.gate.texts import Wording, found_in
from litmus_pipeline.gate.withheld_calls import withheld_calls
from litmus_pipeline.gate.withholdings import WithheldStudy, withholdings_of
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import LAB
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Withheld

_MOST_NAMED = 10


def places_left(lab: Lab, event: Withheld) -> Iterator[str]:
    """One sentence for each kind of place, with what to do about it."""
    withholdings = withholdings_of(lab.archive)
    study = withholdings.studies[event.study]
    wordings = [each for each in study.wordings(event) if each.is_long_enough]
    if calls := list(_other_replies(lab.archive, event, wordings)):
        yield f"Other replies hold the same words. Withhold each with --call: {some_of(calls)}."
    if calls := _same_answer(study, event):
        yield f"Its answer is still shown, because other replies give it too: {some_of(calls)}."
    if not all(each in withholdings.sought for each in study.wordings(event)):
        yield "Any setting or request with the same words. They are too few, or they are also a name or an answer."
    if own := [name for name in _own_files(lab) if found_in((lab.root / name).read_text("utf-8", "replace"), wordings)]:
        yield f"The lab's own files hold the words, and are published as they are. Edit them: {some_of(own)}."
    log = lab.archive.log.path.read_text("utf-8", "replace").split("\n")
    if lines := [str(number) for number, line in enumerate(log, start=1) if found_in(line, wordings)]:
        yield f"The log holds the words, and cannot change. In raw/log.jsonl, see line {some_of(lines)}."
    if event.item:
        yield f"The question's id stays, in addresses and in the log: {event.item}."


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _own_files(lab: Lab) -> list[str]:
    paths = (path for folder in ("articles", "static") for path in sorted((lab.root / folder).rglob("*")))
    names = [*(str(path.relative_to(lab.root)) for path in paths), lab.settings.notes]
    return [name for name in names if name and (lab.root / name).is_file()]


def _other_replies(archive: Archive, event: Withheld, wordings: Sequence[Wording]) -> Iterator[str]:
    for run in (run for run in archive.runs.values() if wordings and run.study != LAB):
        for sealed in archive.segments[run.id]:
            if not found_in((archive.root / sealed.file).read_text("utf-8", "replace"), wordings):
                continue
            withheld = withheld_calls(archive, run)
            for record in archive.originals(sealed):
                is_published = record.outcome == "reply" and record.slot not in withheld
                if is_published and found_in(reply_text(redact(record, costs=False)), wordings):
                    yield record.slot.id + (f" (study {run.study})" if run.study != event.study else "")


def _same_answer(study: WithheldStudy, event: Withheld) -> list[str]:
    """The published replies that give the same answer in free text."""
    if (own := study.free_answer(event)) is None:
        return []
    replies = (call for call in study.calls(study.fields.study) if call.role == "answer" and not call.withheld)
    return [each.id for each in replies if (each.item, each.answer) == (own.item, own.answer)]
