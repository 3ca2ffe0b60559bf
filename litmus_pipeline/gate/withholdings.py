"""A lab's withholdings, with the true text behind them and the results that are published in its place."""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from litmus_pipeline.calls.reading import read_calls, reply_text
from litmus_pipeline.calls.subjects import Subjects
from litmus_pipeline.common.cache import Cache
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.gate.copies import private_words_of, redact
from litmus_pipeline.gate.texts import Wording, plain, strings_in, words_of
from litmus_pipeline.gate.withheld_calls import withheld_calls, withholdings_on
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.kinds.withheld import WithheldFields
from litmus_pipeline.lab.folder import cache_of
from litmus_pipeline.lab.snapshots import LAB, study_from_json
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Run, Withheld
from litmus_pipeline.record.types import Call, Json, Record, Slot, WithheldResult

_SHORT_ANSWER = 12  # words
_SHORT_LABEL = 3  # words, as in a rubric's option
_NAMES = ("", "id", "pattern")  # the fields that identify or match something. A field's own name has none.


def withholdings_of(archive: Archive, as_of: Archive | None = None) -> "Withholdings":
    """`as_of` is a site of the lab, whose log then says what is withheld."""
    logged = as_of or archive
    return _withholdings(archive, logged, logged.revision)


@lru_cache(maxsize=2)
def _withholdings(archive: Archive, logged: Archive, revision: int) -> "Withholdings":
    return Withholdings(archive, logged)


class Withholdings:
    """`archive` has the originals, and `logged` has the log that decides."""

    def __init__(self, archive: Archive, logged: Archive) -> None:
        self.archive = archive
        self.logged = logged
        self.cache = Cache(cache_of(archive.root.parents[1]))
        names = [name for name, events in logged.withheld.items() if events]
        self.studies = {name: WithheldStudy(archive, logged, name) for name in names}
        # Those that the lab made itself. Every other follows one of these.
        self.made = [event for name in names for event in logged.withheld[name].values() if not event.follows]

    @cached_property
    def sought(self) -> Mapping[Wording, Withheld]:
        """The texts that must be in no setting, request or table, each with its withholding."""
        found = ((each, event) for event in self.made for each in self.studies[event.study].wordings(event))
        return {each: event for each, event in found if each.is_long_enough and not self._stays_anyway(each, event)}

    @cached_property
    def key(self) -> str:
        """Changes with the texts that are sought. It could confirm a guess at them, so it is never published."""
        return fingerprint([[each.text, each.blanks] for each in self.sought])

    def hide(self, config: Configured, fields: Json) -> None:
        """Let the study's kind take what is withheld out of `fields`, the JSON of a logged configuration."""
        if study := self.studies.get(config.study):
            study.fields_under(config.sha256).hide(fields)

    def _stays_anyway(self, wording: Wording, event: Withheld) -> bool:
        """Whether the text is also a name or an answer that stays published, and cannot be told from that.

        Examples are a reply that only repeats an option, and a question that is its own id. Taking such words out of
        the settings would change how other replies are read.
        """
        text, study = plain(wording.text), self.studies[event.study]
        is_short = len(text.split()) <= _SHORT_ANSWER and "\n" not in wording.text.strip()
        if is_short and any(text in value for field, value in self._settings if field in _NAMES):
            return True
        if (reply := study.reply(event)) is None:
            return study.is_asked_of_other_pictures(event, text)
        if wording.is_in(json.dumps(redact(reply, costs=False).request)):
            return True
        result = study.results(self.logged.runs[event.run]).get(event.call)
        answer = result.answer if result and not result.other_reason else None
        if answer and "".join(words_of(text)) in "".join(words_of(answer)):
            return True
        cells = (value for field, value in self._settings if field != "text")
        if is_short and answer:
            return any(text in cell for cell in cells)
        return len(text.split()) <= _SHORT_LABEL and text in cells

    @cached_property
    def _settings(self) -> set[tuple[str, str]]:
        """Each name, and each value in a list or a table, of the studies' published configurations: after its field."""
        found = set[tuple[str, str]]()
        for config in dict.fromkeys(each for each in self.logged.log.events(Configured) if each.study != LAB):
            self.hide(config, fields := json.loads(self.archive.original_config(config.sha256)))
            nested = {name: None if isinstance(value, str) else value for name, value in fields.items()}
            found.update((field, plain(value)) for field, value in strings_in(nested | {"id": config.study}))
        return found


class WithheldStudy:
    """One study that withholds something. It is the `PrivateStudy` that the study's kind is given."""

    def __init__(self, archive: Archive, logged: Archive, name: str) -> None:
        self._archive, self._logged, self._name = archive, logged, name
        self._events = list(logged.withheld[name].values())
        self._digests = [config.sha256 for config in logged.configs[name]]
        self._fields: dict[str, WithheldFields[Any]] = {}
        self._replies: dict[str, Record | None] = {}
        self._calls: dict[str, list[Call]] = {}
        self.items: Mapping[str, str] = {event.item: event.reason for event in self._events if event.item}
        self.fields = self.fields_under(self._digests[-1])

    def fields_under(self, digest: str) -> WithheldFields[Any]:
        if digest not in self._fields:
            study = study_from_json(self._archive.original_config(digest))
            self._fields[digest] = kind_named(study.kind).withheld_fields(study, self)
        return self._fields[digest]

    @cached_property
    def configurations(self) -> Sequence[Study]:
        return [self.fields_under(digest).study for digest in self._of_this_kind]

    @cached_property
    def imported_conditions(self) -> Sequence[tuple[str, str]]:
        imports = (run for run in self._logged.runs.values() if run.study == self._name and run.source)
        slots = (slot for run in imports for plan in self._logged.plans[run.id] for slot in self._archive.planned(plan))
        return list(dict.fromkeys((slot.item, slot.condition) for slot in slots))

    def calls(self, study: Study) -> Sequence[Call]:
        if study.kind != self.fields.study.kind:  # a study can change its kind only before its first run
            return []
        if (rules := _rules(study)) not in self._calls:
            self._calls[rules] = [call for run, files in self._every_run for call in self._read(run, files, study)]
        return self._calls[rules]

    def reply(self, event: Withheld) -> Record | None:
        """The original of the reply that a withholding names."""
        if event.call and event.call not in self._replies:
            records = (each for sealed in self._logged.segments[event.run] for each in self._archive.originals(sealed))
            replies = [each for each in records if each.outcome == "reply" and each.slot.id == event.call]
            self._replies[event.call] = replies[-1] if replies else None
        return self._replies.get(event.call)

    def wordings(self, event: Withheld) -> list[Wording]:
        """The text that a withholding names: a reply's, or each wording that a question has had."""
        if event.call:
            return [Wording(reply_text(redact(reply, costs=False)))] if (reply := self.reply(event)) else []
        return list(dict.fromkeys(wording_of(study, item) for study, item in self.questions(event)))

    def questions(self, event: Withheld) -> list[tuple[Study, Item]]:
        """The question that a withholding names, in each configuration that has it."""
        studies = (self.fields_under(digest).study for digest in self._digests)
        return [(study, study.by_id[event.item]) for study in studies if event.item in study.by_id]

    def is_asked_of_other_pictures(self, event: Withheld, text: str) -> bool:
        """Whether a question with pictures shares its words with a published one, as many share "What time is it?"."""
        own = [item.picture_ids for _, item in self.questions(event) if item.picture_ids]
        others = (item for item in self.fields.study.items if item.id not in self.items and item.picture_ids)
        return bool(own) and any(plain(item.text) == text and item.picture_ids not in own for item in others)

    def free_answer(self, event: Withheld) -> Call | None:
        """The reply that a withholding names, if its answer is in its own words. That may be the thing to take down."""
        study = self.fields.study
        for call in self.calls(study) if event.call and self.fields.depends_on_other_runs else ():
            if call.id == event.call and call.role == "answer" and call.answer and not call.other_reason:
                return None if study.by_id[call.item].options else call
        return None

    def key(self, run: Run) -> object:
        """Changes whenever the run's results or conditions could. It is None if no withholding can reach the run."""
        events = [[event.call, event.item, event.reason] for event in withholdings_on(self._logged, run)]
        return [events, self._reading] if events else None

    def results(self, run: Run) -> dict[str, WithheldResult]:
        """By id, for each withheld reply of the run. Articles show past days, so earlier rules are applied too."""
        files = self._files(run, {slot.item for slot in withheld_calls(self._logged, run)})
        by_rules: dict[str, dict[str, WithheldResult]] = {}
        by_config = {}
        for digest in reversed(self._of_this_kind[self._of_this_kind.index(run.config) :]):
            fields = self._fields_scoring(run, digest)
            if (rules := _rules(fields.study)) not in by_rules:
                calls = {call.id: call for call in self._read(run, files, fields.study)}
                replies = (call for call in calls.values() if call.withheld and call.outcome == "reply")
                by_rules[rules] = {call.id: fields.result(call, calls.get(call.about)) for call in replies}
            by_config[digest] = by_rules[rules]
        return {
            call: replace(
                today, earlier={d: then[call] for d, then in by_config.items() if then.get(call, today) != today}
            )
            for call, today in by_config[self._digests[-1]].items()
        }

    def _fields_scoring(self, run: Run, digest: str) -> WithheldFields[Any]:
        """Those of a configuration, with the judges and fields that it leaves to a past edition."""
        fields, segments = self.fields_under(digest), self._logged.segments[run.id]
        if not (segments and fields.study.keeps_judges_of(run)):
            return fields
        sealed_under = self._logged.sealed_under[segments[-1].file]
        if self._digests.index(digest) < self._digests.index(sealed_under):
            return fields
        then = self.fields_under(sealed_under).study
        names = {name: (name, member.route) for name, member in then.roster.items()}
        return type(fields)(fields.study.judged_as(then, names), self)

    def published_slot(self, slot: Slot) -> Slot:
        condition = self.fields.condition(slot.item, slot.condition)
        return slot if condition == slot.condition else replace(slot, condition=condition, original_id=slot.id)

    @cached_property
    def _of_this_kind(self) -> list[str]:
        return [each for each in self._digests if self.fields_under(each).study.kind == self.fields.study.kind]

    @cached_property
    def _reading(self) -> str:
        """A fingerprint of all that decides what a withheld reply keeps."""
        if not any(self.fields_under(digest).depends_on_other_runs for digest in self._of_this_kind):
            return fingerprint([rules for rules, _ in groupby(map(_rules, self.configurations))])
        sealed = [each.sha256 for run in self._logged.runs_of(self._name) for each in self._logged.segments[run.id]]
        return fingerprint([self._digests, sealed, [each.call or each.item for each in self._events]])

    @cached_property
    def _every_run(self) -> list[tuple[Run, dict[str, list[Record]]]]:
        return [(run, self._files(run)) for run in self._logged.runs_of(self._name)]

    def _files(self, run: Run, items: Collection[str] | None = None) -> dict[str, list[Record]]:
        """By segment, the run's records with their text, masked as if published. With `items`, only those about one."""
        files: dict[str, list[Record]] = {}
        private: dict[str, list[str]] = {}
        for sealed in self._logged.segments[run.id]:
            records = [each for each in self._archive.originals(sealed) if items is None or each.slot.item in items]
            private |= {each.slot.id: private_words_of(each) for each in records if not each.slot.about}
            files[sealed.file] = [
                redact(each, costs=False, private=private.get(each.slot.about, ())) for each in records
            ]
        return files

    def _read(self, run: Run, files: Mapping[str, list[Record]], study: Study) -> list[Call]:
        """The run's calls as `study` reads them. Those about a question that it does not have yet read as unsent."""
        later = self.fields.study.by_id.keys() - study.by_id.keys()
        known = ((file, [each for each in records if each.slot.item not in later]) for file, records in files.items())
        calls = read_calls(self._archive, run, Subjects(self._logged, study), known, published=False)
        reasons = {slot.id: event.reason for slot, event in withheld_calls(self._logged, run).items()}
        for call in calls:
            call.withheld = reasons.get(call.id)
        return calls


def wording_of(study: Study, item: Item) -> Wording:
    blanks = kind_named(study.kind).withheld_fields.blanks(study, item)
    return Wording(item.text, tuple((blank, tuple(words)) for blank, words in blanks.items() if blank in item.text))


def _rules(study: Study) -> str:
    return fingerprint(kind_named(study.kind).rules(study))
