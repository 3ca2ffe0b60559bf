"""A study's pilot calls. Each is filed under the fingerprint of its request, so the same request is paid for once."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from litmus_pipeline.calls.reading import read_calls
from litmus_pipeline.collecting.planning import MOST_ERRORS
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.base import Program
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call, Record, Slot
from litmus_pipeline.routes import api_named

_BEST_LAST = ("unsent", "error", "reply")


class CachedCall(NamedTuple):
    call: Call  # unread, and under the slot at which it is filed
    record: Record | None


class PilotCache:
    """`lab` is the pilots' own: its archive is the private one."""

    def __init__(self, lab: Lab, study: str, *, dated: bool) -> None:
        self._lab = lab
        self._study = study
        self._dated = dated
        self._runs = study, f"{study}.executions"
        self._found: dict[str, CachedCall] = {}
        self.refresh()

    def filed_ask(self, ask: Ask) -> Ask:
        """The ask under the slot that its record fills. The date in a ledger's prompt makes no new request."""
        route, member = self._lab.settings.routes[ask.slot.route], self._lab.settings.member(ask.slot.model)
        undated = replace(ask, system=ask.system.replace(str(ask.day), "{date}")) if self._dated and ask.system else ask
        request = api_named(route.api).request(route, member, undated)
        # The replies that it quotes are filed under other ids, so its record holds them in full.
        return replace(ask, slot=self._slot(ask.slot, [route.api, route.base_url, member.id, request]), quoted={})

    def filed_program(self, program: Program) -> Program:
        what = [program.code, program.tests, program.cpu_s, program.sandbox]
        return dataclasses.replace(program, slot=replace(self._slot(program.slot, what), run=self._runs[1]))

    def find(self, filed: Slot) -> CachedCall:
        return self._found.get(filed.item) or CachedCall(Call.of(filed, self._lab.today()), None)

    def is_due(self, filed: Slot) -> bool:
        """As in a run, an error that might pass is asked again."""
        call = self.find(filed).call
        return call.outcome == "unsent" or (call.outcome == "error" and call.transient and call.settled < MOST_ERRORS)

    def plan(self, slots: Sequence[Slot]) -> None:
        archive = self._lab.archive
        for run in self._runs:
            planned = set(archive.slots(run))
            archive.append(*archive.store_plan(run, [s for s in slots if s.run == run and s not in planned]))

    def refresh(self) -> None:
        self._lab.archive.refresh()
        found = (each for run in self._runs for each in self._read(run))
        self._found = {
            each.call.item: each for each in sorted(found, key=lambda each: _BEST_LAST.index(each.call.outcome))
        }

    def _read(self, name: str) -> Iterable[CachedCall]:
        archive = self._lab.archive
        files = {sealed.file: archive.originals(sealed) for sealed in archive.segments[name]}
        run = Run(id=name, study=self._study, day=self._lab.today(), config="", seed=0)
        for call in read_calls(archive, run, None, files.items()):
            yield CachedCall(call, files[call.file][call.line - 1] if call.file and call.line else None)

    def _slot(self, slot: Slot, what: object) -> Slot:
        return Slot(self._study, self._runs[0], slot.role, fingerprint(what)[:32], slot.model, slot.route)
