"""A withholding belongs to its text. This finds the text under other ids and names, and logs that it is withheld there.

So it outlasts a renamed folder, an amendment and a new import, while the log names only ids and never a hash of the
text.
"""

from collections.abc import Iterator
from datetime import date

from litmus_pipeline.calls.reading import reply_text
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.gate.texts import Wording, found_in, plain
from litmus_pipeline.gate.withholdings import Withholdings, withholdings_of, wording_of
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.lab.snapshots import LAB, study_from_json
from litmus_pipeline.record.archive import Archive, read_checked
from litmus_pipeline.record.events import Configured, Run, Sealed, Withheld
from litmus_pipeline.record.types import Record


def follow_questions(archive: Archive) -> None:
    """Withhold each question, in any study, that is a withheld one or that quotes a withheld text."""
    # Withholding a question can free a text that its options shared, so this goes on until nothing is new.
    while (withholdings := withholdings_of(archive)).made and (found := _new_questions(withholdings)):
        archive.append(*found)


def follow_imports(archive: Archive) -> bool:
    """Withhold each imported reply that is a withheld one again. Returns whether there was any."""
    withholdings = withholdings_of(archive)
    if not (events := [event for event in withholdings.made if event.call]):
        return False
    # An undoing also ends its followers, which another withholding may then have to take over.
    key = fingerprint([each for each in archive.log.events(Withheld) if not each.follows])
    imports = [sealed for run in archive.runs.values() if run.source for sealed in archive.segments[run.id]]
    checked = withholdings.cache.get("imports checked for withheld replies", key, set[str]) or set()
    if not (new := [sealed for sealed in imports if sealed.file not in checked]):
        return False
    replies = [_WithheldReply(withholdings, event) for event in events]
    found = {(each.study, each.call): each for sealed in new for each in _imported_again(archive, sealed, replies)}
    archive.append(*found.values())
    withholdings.cache.put("imports checked for withheld replies", key, {sealed.file for sealed in imports})
    return bool(found)


def _new_questions(withholdings: Withholdings) -> list[Withheld]:
    archive, found = withholdings.archive, {}
    named = ((event, withholdings.studies[event.study].questions(event)) for event in withholdings.made)
    same = {_identity(item): event for event, questions in named for _, item in questions}
    for config in dict.fromkeys(each for each in archive.log.events(Configured) if each.study != LAB):
        original = archive.original_config(config.sha256)
        study, quoted = study_from_json(original), found_in(original.decode(), withholdings.sought)
        for item in (item for item in study.items if ("", item.id) not in archive.withheld[study.name]):
            event = same.get(_identity(item)) or _quoted_by(study, item, quoted, withholdings)
            if event:
                found[study.name, item.id] = Withheld(
                    study=study.name, reason=event.reason, item=item.id, follows=event.name
                )
    return list(found.values())


def _identity(item: Item) -> tuple[str, ...]:
    return plain(item.text), *item.options, *item.picture_ids


def _quoted_by(study: Study, item: Item, quoted: list[Wording], withholdings: Withholdings) -> Withheld | None:
    """`quoted` are the withheld texts that stand somewhere in the study's configuration."""
    held = found_in(_sent_words(item), quoted) if quoted else []
    if "{" in item.text and (template := wording_of(study, item)).blanks:
        held += (each for each in withholdings.sought if template.pattern.fullmatch(each.text.strip()))
    return withholdings.sought[held[0]] if held else None


def _sent_words(item: Item) -> str:
    """A question's text and options, and each of its other columns that Litmus uses, such as a passage."""
    columns = (getattr(item, name) for name in type(item).model_fields if name not in item.kept_if_withheld)
    return "\0".join([*item.options, *(each for each in columns if isinstance(each, str))])


class _WithheldReply:
    def __init__(self, withholdings: Withholdings, event: Withheld) -> None:
        record = withholdings.studies[event.study].reply(event)
        assert record
        self.event, self._record, self._archive = event, record, withholdings.archive
        self.wording = Wording(reply_text(record))
        since = (entry.what for entry in self._archive.log.entries)
        next(each for each in since if isinstance(each, Withheld) and each.name == event.name)
        self._later_runs = {each.id for each in since if isinstance(each, Run)}

    def is_repeated_by(self, other: Record) -> bool:
        """Words that are imported after the withholding are enough, if they are too many to agree by chance.

        Otherwise it must also be the same model's reply to the same question on the same day. Any other reply that
        agrees is one of its own, which `litmus withhold` reports.
        """
        own, slot = self._record.slot, other.slot
        if slot.run == own.run or plain(reply_text(other)) != plain(self.wording.text):
            return False
        is_later = slot.run in self._later_runs
        if is_later and slot.role == "answer" and self.wording.is_long_enough:
            return True
        return (
            (is_later or (slot.condition, slot.repeat) == (own.condition, own.repeat))
            and (slot.model == own.model or other.model_id == self._record.model_id)
            and (slot.item == own.item or self._question(other) == self._question(self._record))
            and len({_day(other), _day(self._record)} - {None}) < 2
        )

    def _question(self, record: Record) -> str:
        study = study_from_json(self._archive.original_config(self._archive.runs[record.slot.run].config))
        return plain(item.text) if (item := study.by_id.get(record.slot.item)) else record.slot.item


def _imported_again(archive: Archive, sealed: Sealed, replies: list[_WithheldReply]) -> Iterator[Withheld]:
    lowered = read_checked(archive.root / sealed.file, sealed.sha256).decode().lower()
    likely = [reply for reply in replies if reply.wording.may_be_in(lowered)]
    for record in archive.originals(sealed) if likely else ():
        same = (each.event for each in likely if record.outcome == "reply" and each.is_repeated_by(record))
        if (event := next(same, None)) and ((slot := record.slot).id, "") not in archive.withheld[slot.study]:
            yield Withheld(study=slot.study, reason=event.reason, call=slot.id, run=slot.run, follows=event.name)


def _day(record: Record) -> date | None:
    return at.date() if (at := record.attempts[-1].at) else None
