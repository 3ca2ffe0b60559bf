"""Asking a sample of a study, with all that its replies bring, through the executor and under the lab's caps."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from litmus_pipeline.collecting.executor import Executor, Report, Watcher, check_cap
from litmus_pipeline.collecting.month import set_aside
from litmus_pipeline.collecting.piloting.cache import PilotCache
from litmus_pipeline.collecting.piloting.sample import Sample, draw_sample
from litmus_pipeline.collecting.planning import Planner
from litmus_pipeline.collecting.probe_asks import MadeUpHistory
from litmus_pipeline.collecting.solutions import check_references, run_programs
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.base import Program
from litmus_pipeline.kinds.conversations import most_turns
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.kinds.turns import ready
from litmus_pipeline.lab.continuity import mark_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.reading.decide import take_extraction
from litmus_pipeline.record.types import SLOT_NAMES, Ask, Call, Record, Slot
from litmus_pipeline.studies import drafts
from litmus_pipeline.studies.loading import chosen_studies, require_keys


class PilotCall(NamedTuple):
    call: Call  # under its slot in the study, and read by today's rules
    ask: Ask | None  # None for an execution
    record: Record | None
    reused: bool  # an earlier pilot paid for it


@dataclass(frozen=True)
class Pilot:
    study: Study
    sample: Sample
    tried: Sequence[PilotCall]
    report: Report  # of what this pilot sent
    notes: Sequence[str]  # whether the study's wording is private, and what happens to it next

    @property
    def calls(self) -> list[Call]:
        return [each.call for each in self.tried]

    @property
    def unsent(self) -> int:
        return sum(each.call.outcome == "unsent" for each in self.tried)


def run_pilot(
    lab: Lab, name: str, size: int, seed: int = 0, max_usd: float | None = None, watcher: Watcher | None = None
) -> Pilot:
    """No study's configuration is logged. The lab's log gets the number of new asks, once the study is public."""
    (study,) = chosen_studies(whole := drafts.with_drafts(lab), [name])
    private, planner = dataclasses.replace(whole, piloting=True), Planner(lab, study)
    sample = draw_sample(planner, size, seed)
    _preflight(whole, planner, sample, max_usd)
    with lab.locked():
        drafts.update_holds(lab)
        is_held, notes = _hold_back(lab, planner)
        mark_record(lab)
        others = (Planner(lab, other) for other in lab.studies.values() if not (is_held and other is study))
        try:
            with Executor(private, max_usd=max_usd, watcher=watcher) as executor:
                rounds = _Rounds(private, planner, sample, executor, [each for each in others if each.kind.recurs])
                report = rounds.run(watcher)
        finally:
            drafts.log_pilot_asks(lab)
    return Pilot(study, sample, list(rounds.tried.values()), report, notes)


def _preflight(lab: Lab, planner: Planner, sample: Sample, max_usd: float | None) -> None:
    study = planner.study
    if not sample.weights:
        message = "this study has nothing to ask. It needs a question and a model that are not retired or recorded."
        raise BadInput(message, _settings_of(lab, study))
    asks = [study.ask(sample.run, "", model, "") for model in study.live(study.roster)]
    require_keys(lab, (ask.slot.route for ask in asks))
    check_cap(lab, asks, max_usd)
    if references := [each for each in planner.kind.references(study) if each.slot.item in sample.weights]:
        check_references(lab, references)


def _hold_back(lab: Lab, planner: Planner) -> tuple[bool, list[str]]:
    """Keep other commands from publishing a wording that is still private. Returns whether the study is a draft."""
    study = planner.study
    if study.name not in lab.drafts and (drafts.is_running(lab, study) or study.draft is False):
        # Holding it back unasked would cost it days that cannot come back, or overrule its own setting.
        fix = "To try wordings at leisure, pilot a copy of its folder under another name."
        return False, [f"Study {study.name} is no draft: the next run asks and publishes it as it then stands. {fix}"]
    if study.draft is None:
        drafts.hold(lab, study)
    if study.name not in drafts.draft_names(lab):
        return False, [f"Any change to study {study.name} now stays private until you run `litmus run {study.name}`."]
    notes = [f"Study {drafts.why_held(study)}"]
    if lab.archive.configs.get(study.name):
        notes.append("An earlier command has logged its settings, and the version that it logged stays public.")
    return True, notes


def _settings_of(lab: Lab, study: Study) -> Where:
    return Where(lab.root / "studies" / study.name / "study.yaml")


class _Rounds:
    """One pilot's rounds: answers, then reviews, then executions."""

    def __init__(
        self, lab: Lab, planner: Planner, sample: Sample, executor: Executor, urgent: Sequence[Planner]
    ) -> None:
        self.tried: dict[Slot, PilotCall] = {}
        self._lab, self._planner, self._sample, self._executor = lab, planner, sample, executor
        self._study, self._kind = planner.study, planner.kind
        self._cache = PilotCache(lab, self._study.name, dated=self._kind.bound_to_day)
        self._aside = set_aside(lab, urgent)
        self._sent: set[str] = set()

    def run(self, watcher: Watcher | None) -> Report:
        history, study, run = MadeUpHistory(self._study), self._study, self._sample.run
        while self._ask(ask for ask in self._kind.plan(study, run, history) if self._sample.holds(ask.slot)):
            if not self._kind.in_rounds and most_turns(study) == 1:
                break
            history.replies = {call.id: call for call in self._calls()}
        self._ask(self._kind.review(study, run, self._calls()))
        self._take_extractions()
        return self._executor.report + self._execute(self._kind.programs(study, run, self._calls()), watcher)

    def _ask(self, wanted: Iterable[Ask]) -> bool:
        """Find each new ask's call in the cache, or make it. Returns whether there was any."""
        asks = [ask for ask in ready(self._planner.askable(wanted), self._calls()) if ask.slot not in self.tried]
        filed = [self._cache.filed_ask(ask) for ask in asks]
        if due := self._due([ask.slot for ask in filed]):
            self._executor.run(list({ask.slot: ask for ask in filed if ask.slot in due}.values()), self._aside)
            self._cache.refresh()
        for ask, its_filed in zip(asks, filed, strict=True):
            self._take(ask.slot, its_filed.slot, ask)
        return bool(asks)

    def _execute(self, wanted: Iterable[Program], watcher: Watcher | None) -> Report:
        filed, report = {program.slot: self._cache.filed_program(program) for program in wanted}, Report()
        if due := self._due([program.slot for program in filed.values()]):
            programs = {program.slot: program for program in filed.values() if program.slot in due}
            report = run_programs(self._lab, list(programs.values()), watcher)
            self._cache.refresh()
        for slot, program in filed.items():
            self._take(slot, program.slot, None)
        return report

    def _due(self, filed: Sequence[Slot]) -> set[Slot]:
        """Plan one slot for each request that has no outcome yet, and that this pilot has not sent."""
        due = {slot.item: slot for slot in filed if self._cache.is_due(slot) and slot.item not in self._sent}
        if self._executor.interrupted:
            return set()
        self._sent.update(due)
        self._cache.plan(list(due.values()))
        return set(due.values())

    def _take(self, slot: Slot, filed: Slot, ask: Ask | None) -> None:
        found = self._cache.find(filed)
        call = replace(found.call, id=slot.id, **{name: getattr(slot, name) for name in SLOT_NAMES})
        if call.outcome == "reply":
            call.answer, call.other_reason, words, call.spelling = self._kind.read(self._study, call)
            call.read_from, call.read_by = words or None, None if call.answer is None else "rules"
        self.tried[slot] = PilotCall(call, ask, found.record, call.outcome != "unsent" and filed.item not in self._sent)

    def _take_extractions(self) -> None:
        by_id = {call.id: call for call in self._calls()}
        for call in (call for call in by_id.values() if call.role == "extractor" and call.outcome == "reply"):
            if reading := self._kind.extracted(self._study, reply := by_id[call.about], call):
                take_extraction(reply, reading, call.model, counts=self._study.extractions_count)

    def _calls(self) -> list[Call]:
        return [each.call for each in self.tried.values()]
