"""Carrying out a study's withholdings: from the true text in the originals to what is published in its place."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.calls import read_calls, reply_text
from litmus_pipeline.lab.snapshots import study_from_json
from litmus_pipeline.lab.subjects import Subjects
from litmus_pipeline.lab.withheld import bearing_on, withheld_calls
from litmus_pipeline.reading import RULES_VERSION
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run, Withheld
from litmus_pipeline.record.types import Call, Json, Kept, Record, Slot
from litmus_pipeline.routes.copies import redact


class WithheldCopies(NamedTuple):
    """What the copies of one run's withheld records hold."""

    taken: Mapping[Slot, Withheld]
    kept: Mapping[tuple[str, int], Kept]  # by the file and line of each reply
    with_prompt: set[Slot]

    def copy(self, record: Record, file: str, line: int, *, costs: bool) -> Record:
        kept = self.kept.get((file, line)) or Kept(reason=self.taken[record.slot].reason)
        return redact(record, costs=costs, withheld=kept, with_prompt=record.slot in self.with_prompt)


def takedown_of(archive: Archive, study: str, as_of: Archive | None = None) -> "Takedown | None":
    """None if nothing of the study is withheld. `as_of` is a site of the lab, whose log then decides."""
    logged = as_of or archive
    return _takedown(archive, study, logged, logged.log.head) if logged.withheld[study] else None


@lru_cache(maxsize=2)
def _takedown(archive: Archive, study: str, logged: Archive, head: str) -> "Takedown":
    return Takedown(archive, study, logged)


class Takedown:
    def __init__(self, archive: Archive, name: str, logged: Archive) -> None:
        self._archive = archive
        self._logged = logged
        self._events = list(logged.withheld[name].values())
        self._config = logged.configs[name][-1].sha256
        self.study = study_from_json(archive.original_config(self._config))
        self.items: Mapping[str, str] = {event.item: event.reason for event in self._events if event.item}
        self._kind = kind_named(self.study.kind)
        self.veil = self._kind.veil_type(self.study, self)

    def key(self, run: Run) -> str:
        """Changes whenever the run's copies could. It is empty if no withholding can reach the run."""
        events = [[event.call, event.item, event.reason] for event in bearing_on(self._logged, run)]
        return fingerprint([events, self._reading])[:16] if events else ""

    def copies(self, run: Run) -> WithheldCopies:
        taken = withheld_calls(self._logged, run, bearing_on(self._logged, run))
        calls = {call.id: call for call in self._read(run, taken, {slot.item for slot in taken})} if taken else {}
        kept = {
            (call.file or "", call.line or 0): self.veil.kept(call, calls.get(call.about))
            for call in calls.values()
            if call.withheld and call.outcome == "reply"
        }
        # A reply that is named keeps its own request, unless that quotes other withheld text.
        own = [slot for slot, event in taken.items() if event.call == slot.id]
        return WithheldCopies(taken, kept, {slot for slot in own if not self._quotes(slot, taken)})

    def hide(self, then: Study, fields: Json) -> None:
        """Take the withheld words out of `fields`, the JSON of the logged configuration `then`."""
        veil = self.veil if then.kind == self.study.kind else kind_named(then.kind).veil_type(then, self)
        veil.hide(then, fields)

    @cached_property
    def texts(self) -> Sequence[str]:
        return [text for event in self._events for text in true_words(self._archive, event, self._logged)]

    @cached_property
    def calls(self) -> Sequence[Call]:
        found: list[Call] = []
        for run in self._logged.runs_of(self.study.name):
            found += self._read(run, withheld_calls(self._logged, run, bearing_on(self._logged, run)))
        return found

    @cached_property
    def _reading(self) -> str:
        """A fingerprint of all that decides what a withheld reply keeps."""
        if not self.veil.spans_runs:
            return fingerprint([RULES_VERSION, self._kind.rules(self.study)])
        sealed = [
            each.sha256 for run in self._logged.runs_of(self.study.name) for each in self._logged.segments[run.id]
        ]
        return fingerprint([RULES_VERSION, self._config, sealed, [event.call or event.item for event in self._events]])

    def _quotes(self, slot: Slot, taken: Mapping[Slot, Withheld]) -> bool:
        return any(other.item == slot.item and self._kind.was_shown(slot, other) for other in taken)

    def _read(self, run: Run, taken: Mapping[Slot, Withheld], items: set[str] | None = None) -> list[Call]:
        """The run's calls with their true text. With `items`, those of any other read as unsent."""

        def files() -> Iterator[tuple[str, list[Record]]]:
            for sealed in self._logged.segments[run.id]:
                originals = self._archive.originals(sealed)
                wanted = (items is None or record.slot.item in items for record in originals)
                yield (
                    sealed.file,
                    [
                        redact(record, costs=False) if is_wanted else replace(record, outcome="unsent")
                        for record, is_wanted in zip(originals, wanted, strict=True)
                    ],
                )

        calls = read_calls(self._logged, run, Subjects(self._logged, self.study), files())
        reasons = {slot.id: event.reason for slot, event in taken.items()}
        for call in calls:
            call.withheld = reasons.get(call.id)
        return calls


def true_words(archive: Archive, event: Withheld, logged: Archive) -> list[str]:
    """The text that a withholding names: a reply's, or each wording that a question has had."""
    if event.item:
        studies = (study_from_json(archive.original_config(each.sha256)) for each in logged.configs[event.study])
        return list(dict.fromkeys(study.by_id[event.item].text for study in studies if event.item in study.by_id))
    records = (record for sealed in logged.segments[event.run] for record in archive.originals(sealed))
    reply = next((each for each in records if each.outcome == "reply" and each.slot.id == event.call), None)
    return [reply_text(redact(reply, costs=False))] if reply else []
