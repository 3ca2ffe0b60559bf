"""The published copy of each sealed segment, and of each plan whose labels are withheld."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial

import msgspec
from msgspec.structs import replace

from litmus_pipeline.calls.reading import reply_text
from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.common.workers import on_two_cores
from litmus_pipeline.gate import copies
from litmus_pipeline.gate.configs import copy_configs
from litmus_pipeline.gate.following import follow_imports
from litmus_pipeline.gate.texts import found_in, without
from litmus_pipeline.gate.withheld_calls import withheld_calls
from litmus_pipeline.gate.withholdings import withholdings_of
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.lab.snapshots import LAB, logged_study, published_costs
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Planned, Redacted, Run, Sealed, Withheld
from litmus_pipeline.record.quotes import with_markers
from litmus_pipeline.record.segments import line_of
from litmus_pipeline.record.types import REVIEW_ROLES, Record, Slot, WithheldResult
from litmus_pipeline.routes import api_named

_IN_REQUEST = "withheld text in request"
_SIGNS_OF_WITHHOLDING = (b'"withheld":{', b'"original_id":', f'"{_IN_REQUEST}"'.encode())


def copy_segments(archive: Archive, runs: Iterable[Run], *, again: bool = False) -> list[Run]:
    """Make the copies that are missing or out of date, or all of them `again`. Returns the runs that got one."""
    has_followed, costs = follow_imports(archive), published_costs(archive)
    stale = [each for run in runs if (each := _StaleCopies(archive, run, costs[run.study], again)).is_unchecked]
    jobs = [partial(each.write, file) for each in stale for file in each.files]
    records = sum(file.records for each in stale for file in each.files if isinstance(file, Sealed))
    written = iter(on_two_cores(jobs, calls=records))
    _copier.cache_clear()
    made = [[pair for pair in zip(each.files, written, strict=False) if pair[1]] for each in stale]
    # At once, since a plan and its records must agree on their labels.
    archive.append(*filter(None, (_if_new(archive, file, copy) for own in made for file, copy in own if copy)))
    for each in stale:
        each.note_checked()
    copied = [each.run for each, events in zip(stale, made, strict=True) if events]
    # A new reply may give an answer that only withheld ones gave, and its aliases are then published again.
    studies = (withholdings_of(archive).studies.get(run.study) for run in copied)
    if has_followed or any(study and study.fields.depends_on_other_runs for study in studies):
        copy_configs(archive)
    return copied


class _StaleCopies:
    """The files of a run whose copies are missing or out of date."""

    def __init__(self, archive: Archive, run: Run, costs: bool, again: bool) -> None:
        self.archive, self.run, self._costs = archive, run, costs
        copier = RunCopier(archive, run)
        self._key = copier.key
        self._cache, self._name = withholdings_of(archive).cache, f"copies of {run.id} checked for withheld text"
        is_checked = self._key and self._cache.get(self._name, self._inputs(), bool)
        is_stale = again or (not is_checked and copier.could_change(self._logged()))
        self.files = [file for file in archive.files_of(run.id) if is_stale or not self._is_current(file)]
        self.is_unchecked = bool(self.files or (self._key and not is_checked))

    def write(self, file: Planned | Sealed) -> Redacted | None:
        """None for a plan whose original is published."""
        data = _copier(self).copy(file, costs=self._costs)
        digest = sha256(data)
        if isinstance(file, Planned) and file.file not in self.archive.redactions and digest == file.sha256:
            return None
        write_whole(self.archive.copies / file.file, data)
        withheld = "text" if any(sign in data for sign in _SIGNS_OF_WITHHOLDING) else ""
        return Redacted(file=file.file, sha256=digest, rules=copies.RULES, costs=self._costs, withheld=withheld)

    def note_checked(self) -> None:
        if self._key:
            self._cache.put(self._name, self._inputs(), True)

    def _is_current(self, file: Planned | Sealed) -> bool:
        if not (last := self.archive.redactions.get(file.file)):
            return isinstance(file, Planned)
        return (last.rules, last.costs) == (copies.RULES, self._costs) and (self.archive.copies / file.file).is_file()

    def _logged(self) -> list[Redacted]:
        files = self.archive.files_of(self.run.id)
        return [self.archive.redactions[each.file] for each in files if each.file in self.archive.redactions]

    def _inputs(self) -> object:
        return [self._key, self.archive.plans[self.run.id], self._logged()]


@lru_cache(maxsize=1)
def _copier(stale: _StaleCopies) -> "RunCopier":
    """A copier holds its run's replies, so only the latest is kept."""
    return RunCopier(stale.archive, stale.run)


def _if_new(archive: Archive, file: Planned | Sealed, event: Redacted) -> Redacted | None:
    """The event as it is logged, unless the log has it already."""
    last = archive.redactions.get(event.file)
    if last is None and isinstance(file, Sealed):
        return event
    return replace(event, reason=_reason(last, event)) if last is None or replace(last, reason="") != event else None


def _reason(last: Redacted | None, new: Redacted) -> str:
    if last and last.withheld and not new.withheld:
        return "the lab no longer withholds any of its text"
    if last and last.costs != new.costs:
        return "the lab now publishes costs" if new.costs else "the lab no longer publishes costs"
    if last is None or new.withheld:
        return "it follows what the lab withholds"
    if last.rules == copies.RULES:
        return f"Litmus {VERSION} reads these responses differently"
    return f"the redaction rules changed (version {last.rules} to {copies.RULES})"


class RunCopier:
    """Makes the copies of one run's files, segments in the order sealed. `as_of` is a site, whose log then decides."""

    def __init__(self, archive: Archive, run: Run, as_of: Archive | None = None) -> None:
        self._archive = archive
        self._run = run
        self._withholdings = withholdings_of(archive, as_of)
        self._study = self._withholdings.studies.get(run.study)
        self._replies: _ShownReplies | None = None
        self._own_key = self._study.key(run) if self._study else None
        # Changes whenever a withholding could change the copies. It is None in a lab that withholds nothing.
        self.key = [self._withholdings.key, self._own_key] if self._withholdings.made else None

    def could_change(self, logged: Sequence[Redacted]) -> bool:
        """Whether today's withholdings bear on the run's copies. Reading those is far cheaper than making them."""
        if self._own_key or any(copy.withheld for copy in logged):
            return True
        paths = (self._archive.copies / copy.file for copy in logged if self._withholdings.sought)
        texts = (path.read_text("utf-8", "replace") for path in paths if path.is_file())
        return any(found_in(text, self._withholdings.sought) for text in texts)

    def copy(self, file: Planned | Sealed, *, costs: bool) -> bytes:
        """With one line for each line of the original."""
        if isinstance(file, Planned):
            return msgspec.json.Encoder().encode_lines(list(map(self._slot, self._archive.planned(file))))
        shown = self._shown(file) if self._run.study != LAB else None
        originals = self._archive.read_original(file, Record)
        lines = [line_of(self._copy(each, file, costs, shown)) for each in originals]
        return self._without_quotations(b"".join(lines))

    def _copy(self, record: Record, sealed: Sealed, costs: bool, shown: "_ShownReplies | None") -> Record:
        replies, private = shown.to(record.slot, sealed) if shown else ({}, [])
        result, with_prompt = None, False
        if self._withheld and (event := self._withheld.get(call := record.slot.id)):
            is_reply = record.outcome != "unsent" and api_named(record.api).read(record.attempts[-1]).verdict == "reply"
            result = (is_reply and self._results.get(call)) or WithheldResult(reason=event.reason)
            # A reply that is named keeps its own request, unless that quotes other withheld text.
            with_prompt = event.call == call and self._withheld.keys().isdisjoint(replies)
        copy = copies.redact(record, costs=costs, private=private, withheld=result, with_prompt=with_prompt)
        copy.slot = self._slot(record.slot)
        return with_markers(copy, replies)

    def _without_quotations(self, data: bytes) -> bytes:
        """The lines of the copies, without any withheld text that their requests quote."""
        if not (self._withholdings.sought and (found := found_in(data.decode(), self._withholdings.sought))):
            return data
        for copy in (copied := msgspec.json.Decoder(Record).decode_lines(data)):
            if (request := without(copy.request, found)) != copy.request:
                copy.request, copy.masked = request, sorted([*copy.masked, _IN_REQUEST])
        return msgspec.json.Encoder().encode_lines(copied)

    def _slot(self, slot: Slot) -> Slot:
        return self._study.published_slot(slot) if self._study else slot

    @cached_property
    def _withheld(self) -> dict[str, Withheld]:
        return {slot.id: event for slot, event in withheld_calls(self._withholdings.logged, self._run).items()}

    @cached_property
    def _results(self) -> dict[str, WithheldResult]:
        return self._study.results(self._run) if self._study else {}

    def _shown(self, sealed: Sealed) -> "_ShownReplies":
        """Kept from one segment to the next, but not for an earlier one, which must not see what came after it."""
        if self._replies is None or self._replies.has_read_past(sealed):
            self._replies = _ShownReplies(self._archive, self._run)
        return self._replies


class _ShownReplies:
    """The replies of a run that later requests quote. It reads the originals only as far as it must."""

    def __init__(self, archive: Archive, run: Run) -> None:
        self._archive = archive
        self._kind = kind_named(logged_study(archive, run.config).kind)
        self._segments = archive.segments[run.id]
        self._read = 0
        self._by_item: dict[str, dict[str, Record]] = defaultdict(dict)
        self._private: dict[str, list[str]] = {}
        self._texts: dict[tuple[str, ...], str] = {}

    def has_read_past(self, sealed: Sealed) -> bool:
        return self._read > self._segments.index(sealed) + 1

    def to(self, slot: Slot, sealed: Sealed) -> tuple[dict[str, str], list[str]]:
        """By id, the published text of each reply that the call was shown; and the paths that it may thus repeat.

        Segments after `sealed` play no part, so that a copy stays the same as its run goes on.
        """
        named = {slot.about} if slot.about else {earlier.id for earlier in slot.earlier_turns}
        if not (named or self._kind.in_rounds):
            return {}, []
        replies = self._by_item[slot.item]
        while (self._kind.in_rounds or not named <= replies.keys()) and sealed in self._segments[self._read :]:
            for record in self._archive.read_original(self._segments[self._read], Record):
                if record.outcome == "reply" and record.slot.role not in REVIEW_ROLES:
                    self._by_item[record.slot.item][record.slot.id] = record
            self._read += 1
        related = replies if self._kind.in_rounds else {each: replies[each] for each in named if each in replies}
        for reply in (reply for reply in related if reply not in self._private):
            self._private[reply] = copies.private_words_of(related[reply])
        # In rounds, a path can be passed on by a reply that the call was not itself shown.
        private = sorted({word for reply in related for word in self._private[reply]})
        shown = (reply for reply, record in related.items() if self._kind.was_shown(slot, record.slot))
        return {reply: self._text(reply, related[reply], private) for reply in shown}, private

    def _text(self, reply: str, record: Record, private: list[str]) -> str:
        if (key := (reply, *private)) not in self._texts:
            self._texts[key] = reply_text(copies.redact(record, costs=False, private=private))
        return self._texts[key]
