"""Taking the text of a reply or a question out of the site, and putting it back. Each takes effect at a publish."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.veil import SHORTEST_SOUGHT
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.history import StudyHistory
from litmus_pipeline.lab.snapshots import LAB, latest_configs, logged_study
from litmus_pipeline.lab.takedown import true_words
from litmus_pipeline.lab.withheld import bearing_on, withheld_calls
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record import segments
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run, Withheld
from litmus_pipeline.record.types import Slot
from litmus_pipeline.redaction import mask_absolute_paths

LONGEST_REASON = 300  # characters. It stands in every call that loses its text.
_QUOTATION = 5  # words in a row


class Standing(NamedTuple):
    event: Withheld
    calls: int  # how many lose their text by it


def withhold(lab: Lab, study: str, reason: str, *, call: str = "", item: str = "") -> Withheld:
    """Log that one call's reply, or one question, is withheld. Doing so again gives it a new reason."""
    with lab.locked():
        archive = lab.archive
        segments.recover(archive)
        event = replace(_target(archive, study, call, item), reason=_public(lab, reason))
        if not (texts := true_words(archive, event, archive)):
            raise BadInput(f"call {call} has no reply, so it has no text to withhold. Check the id.")
        if any(_quotes(event.reason, text) for text in (*texts, *_free_answers(lab, event))):
            raise BadInput(
                "the reason quotes the text, and a reason stays in the published log for good. "
                "Say why in other words, such as: it names a private person."
            )
        if archive.withheld[study].get((call, item)) != event:
            archive.append(event)
    return event


def put_back(lab: Lab, study: str, reason: str = "", *, call: str = "", item: str = "") -> None:
    with lab.locked():
        target = _target(lab.archive, study, call, item)
        if (call, item) not in lab.archive.withheld[study]:
            raise BadInput(_why_not_undone(lab.archive, target))
        lab.archive.append(replace(target, reason=_public(lab, reason) if reason.strip() else "", undone=True))


def standing(archive: Archive, study: str) -> Iterator[Standing]:
    """The study's withholdings, in the order made."""
    _require_study(archive, study)
    counts = dict.fromkeys(archive.withheld[study].values(), 0)
    for run in archive.runs_of(study):
        for event in withheld_calls(archive, run, bearing_on(archive, run)).values():
            counts[event] += 1
    return map(Standing._make, counts.items())


def named(event: Withheld) -> str:
    return f"question {event.item}" if event.item else f"call {event.call}"


def _target(archive: Archive, study: str, call: str, item: str) -> Withheld:
    _require_study(archive, study)
    if bool(call) == bool(item):
        raise BadInput("name one thing: a reply with --call ID, or a question with --item ID.")
    if call:
        run, slot = _planned(archive, study, call)
        if slot.role == "execution":
            raise BadInput(f"call {call} is an execution, which has no text. Its solution is call {slot.about}.")
        return Withheld(study=study, reason="", call=call, run=run.id)
    known = {name for config in archive.configs[study] for name in logged_study(archive, config.sha256).by_id}
    if item not in known:
        fix = choices(item, known) if known else "Its tasks are written by models: withhold that reply with --call."
        raise BadInput(f"study {study!r} has never published a question {item!r}. {fix}")
    return Withheld(study=study, reason="", item=item)


def _require_study(archive: Archive, study: str) -> None:
    if study not in (known := {name for name, configs in archive.configs.items() if configs} - {LAB}):
        raise BadInput(f"the record has no study {study!r}. {choices(study, latest_configs(archive).keys() & known)}")


def _planned(archive: Archive, study: str, call: str) -> tuple[Run, Slot]:
    for run in reversed(archive.runs_of(study)):
        for slot in archive.slots(run.id):
            if slot.id == call:
                return run, slot
    raise BadInput(
        f"study {study!r} has no call {call!r}. Copy the 16 characters that the site shows beside the reply, "
        "or the column `call` of the table `answers`."
    )


def _why_not_undone(archive: Archive, target: Withheld) -> str:
    if run := archive.runs.get(target.run):
        for slot, event in withheld_calls(archive, run, bearing_on(archive, run)).items():
            if slot.id == target.call:
                return f"{named(target)} is withheld with {named(event)}. Undo that one."
    return f"{named(target)} is not withheld. `litmus withhold {target.study}` lists what is."


def _public(lab: Lab, reason: str) -> str:
    reason = " ".join(reason.encode(errors="replace").decode().split())
    if not reason:
        raise BadInput("the reason is empty. Say why with --reason; readers will see it in place of the text.")
    if len(reason) > LONGEST_REASON:
        raise BadInput(f"the reason has {len(reason):,} characters, and the limit is {LONGEST_REASON}. Shorten it.")
    return mask_absolute_paths(lab.masked(reason))


def _free_answers(lab: Lab, event: Withheld) -> Iterator[str]:
    """A reply's answer in its own words, such as a name. That may be the very thing to take down."""
    study = logged_study(lab.archive, lab.archive.configs[event.study][-1].sha256)
    if event.call and study.kind == "counts":
        calls = StudyHistory(lab, event.study).columns(lab.archive.runs[event.run], "id", "item", "answer")
        for call, item, answer in calls:
            if call == event.call and answer not in (None, OTHER) and not study.by_id[item].options:
                yield answer


def _quotes(reason: str, text: str) -> bool:
    """Whether the reason holds some words of the text in a row, or all of a short text."""
    own, words = _words(reason), _words(text)
    size = min(_QUOTATION, len(words))
    passages = {" ".join(words[start : start + size]) for start in range(len(words) - size + 1)}
    if any(len(each) >= 4 and f" {each} " in f" {' '.join(own)} " for each in passages):
        return True
    # Chinese, Japanese and Thai put no space between words.
    unspaced = (reason[start : start + SHORTEST_SOUGHT // 2] for start in range(len(reason) - SHORTEST_SOUGHT // 2 + 1))
    return any(each.isalpha() and min(each) >= "\u0e00" and each in text for each in unspaced)


def _words(text: str) -> list[str]:
    return "".join(letter if letter.isalnum() else " " for letter in text.casefold()).split()
