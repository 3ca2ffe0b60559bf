"""Taking the text of a reply or a question out of the site, and putting it back. Each takes effect at a publish."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput
from litmus_pipeline.gate.following import follow_imports, follow_questions
from litmus_pipeline.gate.texts import SHORTEST_SOUGHT, words_of
from litmus_pipeline.gate.withheld_calls import withheld_calls
from litmus_pipeline.gate.withholdings import WithheldStudy
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import LAB, latest_configs, logged_study
from litmus_pipeline.record import segments
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run, Withheld
from litmus_pipeline.record.types import Slot
from litmus_pipeline.redaction import mask_absolute_paths

LONGEST_REASON = 300  # characters. It stands in every call that loses its text.
_QUOTATION = 5  # words in a row


class WithheldCount(NamedTuple):
    event: Withheld
    calls: int  # how many lose their text by it


def withhold(lab: Lab, study: str, reason: str, *, call: str = "", item: str = "") -> Withheld:
    """Log that a reply or a question is withheld, with all that holds its text. A repeat changes the reason."""
    with lab.locked():
        archive = lab.archive
        segments.recover(archive)
        event = replace(_target(archive, study, call, item), reason=_public(lab, reason))
        private = WithheldStudy(archive, archive, study)
        if not (texts := [wording.text for wording in private.wordings(event)]):
            raise BadInput(f"call {call} has no reply, so it has no text to withhold. Check the id.")
        if reply := private.free_answer(event):
            texts.append(reply.answer or "")
        if any(_quotes(event.reason, text) for text in texts):
            raise BadInput(
                "the reason quotes the text, and a reason stays in the published log for good. "
                "Say why in other words, such as: it names a private person."
            )
        if archive.withheld[study].get((call, item)) != event:
            archive.append(event, *(replace(each, reason=event.reason) for each in followers_of(archive, event)))
        follow_questions(archive)
        follow_imports(archive)
    return event


def put_back(lab: Lab, study: str, reason: str = "", *, call: str = "", item: str = "") -> None:
    with lab.locked():
        target = _target(lab.archive, study, call, item)
        if (event := lab.archive.withheld[study].get((call, item))) is None:
            raise BadInput(_why_not_undone(lab.archive, target))
        if event.follows:
            raise BadInput(f"{event.target} is withheld with {event.follows}, whose text it holds. Undo that one.")
        reason = _public(lab, reason) if reason.strip() else ""
        undone = (event, *followers_of(lab.archive, event))
        lab.archive.append(*(replace(each, reason=reason, undone=True) for each in undone))


def standing(archive: Archive, study: str) -> Iterator[WithheldCount]:
    """The study's withholdings, in the order made."""
    _require_study(archive, study)
    counts = dict.fromkeys(archive.withheld[study].values(), 0)
    for run in archive.runs_of(study):
        for event in withheld_calls(archive, run).values():
            counts[event] += 1
    return map(WithheldCount._make, counts.items())


def followers_of(archive: Archive, event: Withheld) -> list[Withheld]:
    """The withholdings that stand because they hold the same text as this one."""
    return [each for events in archive.withheld.values() for each in events.values() if each.follows == event.name]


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
        for slot, event in withheld_calls(archive, run).items():
            if slot.id == target.call:
                return f"{target.target} is withheld with {event.follows or event.target}. Undo that one."
    return f"{target.target} is not withheld. `litmus withhold {target.study}` lists what is."


def _public(lab: Lab, reason: str) -> str:
    reason = " ".join(reason.encode(errors="replace").decode().split())
    if not reason:
        raise BadInput("the reason is empty. Say why with --reason; readers will see it in place of the text.")
    if len(reason) > LONGEST_REASON:
        raise BadInput(f"the reason has {len(reason):,} characters, and the limit is {LONGEST_REASON}. Shorten it.")
    return mask_absolute_paths(lab.masked(reason))


def _quotes(reason: str, text: str) -> bool:
    """Whether the reason holds some words of the text in a row, or all of a short text."""
    own, words = words_of(reason), words_of(text)
    size = min(_QUOTATION, len(words))
    passages = {" ".join(words[start : start + size]) for start in range(len(words) - size + 1)}
    if any(len(each) >= 4 and f" {each} " in f" {' '.join(own)} " for each in passages):
        return True
    # Chinese, Japanese and Thai put no space between words.
    unspaced = (reason[start : start + SHORTEST_SOUGHT // 2] for start in range(len(reason) - SHORTEST_SOUGHT // 2 + 1))
    return any(each.isalpha() and min(each) >= "\u0e00" and each in text for each in unspaced)
