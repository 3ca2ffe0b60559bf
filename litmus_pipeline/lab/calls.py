"""Join a run's plan with its records: one `Call` for each planned slot."""

from collections.abc import Iterable, Sequence

from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call, CostBasis, Record, Slot
from litmus_pipeline.routes import api_named

_SUREST_FIRST: tuple[CostBasis, ...] = ("billed", "priced", "estimated", "unknown")


def read_calls(
    run: Run, study: Study | None, slots: Iterable[Slot], files: Iterable[tuple[str, Sequence[Record]]]
) -> list[Call]:
    """`files` are the redacted segments in the order sealed. A run of probes has no study."""
    calls = {slot: _unsent(run, study, slot) for slot in slots}
    for file, records in files:
        for line, record in enumerate(records, start=1):
            call = calls.get(record.slot)
            if call is None:
                raise CheckFailed(f"{file}:{line}: this call is not in the plan of run {run.id}.")
            if call.outcome != "unsent":
                raise CheckFailed(f"{file}:{line}: this slot was already settled at {call.file}:{call.line}.")
            _add_cost(call, record)
            _take(call, record)
            call.file, call.line, call.records = file, line, call.records + 1
            call.settled += record.outcome != "unsent"
    if study:
        parse = kind_named(study.kind).parse
        for call in calls.values():
            if call.outcome == "reply":
                call.answer = parse(study, call)
    return list(calls.values())


def _unsent(run: Run, study: Study | None, slot: Slot) -> Call:
    member = study.roster.get(slot.model) if study else None
    return Call(
        id=slot.id,
        study=slot.study,
        run=slot.run,
        day=run.day,
        role=slot.role,
        item=slot.item,
        model=slot.model,
        route=slot.route,
        condition=slot.condition,
        repeat=slot.repeat,
        about=slot.about,
        api=member.api if member else "",
    )


def _take(call: Call, record: Record) -> None:
    call.api, call.model_id, call.source = record.api, record.model_id, record.source
    call.cause, call.resent = record.cause, record.resent
    if record.outcome == "unsent":
        return
    # The stored body decides, not the verdict of the day, so a mended reader corrects history.
    attempt = record.attempts[-1]
    reading = api_named(record.api).read(attempt)
    call.asked_at, call.latency_s, call.served_model = attempt.at, attempt.seconds, reading.served_model
    call.input_tokens, call.output_tokens = reading.input_tokens, reading.output_tokens
    call.reasoning_tokens = reading.reasoning_tokens
    if reading.verdict == "reply":
        call.outcome, call.text, call.cause = "reply", reading.text or "", ""
        call.truncated, call.refused = reading.truncated, reading.refused
    else:
        call.outcome, call.cause = "error", record.cause or reading.cause


def _add_cost(call: Call, record: Record) -> None:
    """A slot's cost covers all of its records, on the least sure of their bases."""
    if record.held_usd is not None:
        call.held_usd = (call.held_usd or 0.0) + record.held_usd
    if record.cost_usd is not None and call.cost_usd is not None:
        call.cost_usd += record.cost_usd
        call.cost_basis = max(call.cost_basis, record.cost_basis, key=_SUREST_FIRST.index)
    elif record.cost_usd is not None:
        call.cost_usd, call.cost_basis = record.cost_usd, record.cost_basis
