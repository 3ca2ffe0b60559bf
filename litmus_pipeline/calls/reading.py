"""Join a run's plan with its records: one `Call` for each planned slot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from litmus_pipeline.calls.subjects import Subjects
from litmus_pipeline.common.workers import on_two_cores
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.reading import ParsedAnswer
from litmus_pipeline.reading.decide import take_extraction
from litmus_pipeline.reading.reasoning import without_reasoning
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES, WITHHELD, Call, CostBasis, Record, Slot
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.citations import citations_json

_READ_AT_ONCE = 2000  # replies
_SUREST_FIRST: tuple[CostBasis, ...] = ("billed", "priced", "estimated", "unknown")


def read_calls(
    archive: Archive,
    run: Run,
    subjects: Subjects | None,
    files: Iterable[tuple[str, Iterable[Record]]],
    judged_as: Study | None = None,
    *,
    published: bool = True,
) -> list[Call]:
    """In the order planned. `files` are the segments in the order sealed. A live check has no subjects.

    Unless they are the `published` copies, their slots are those of the original plans. `judged_as` is the study by
    which a past edition's votes are read, if it keeps other fields than today's.
    """
    config = configs[-1].sha256 if (configs := archive.configs.get(run.study)) else ""
    calls: dict[Slot, Call] = {}
    for plan in archive.plans[run.id]:
        for slot in archive.planned(plan, published=published):
            call = calls[slot] = Call.of(slot, run.day)
            if subjects:
                call.model, call.route = subjects.renamed((slot.model, slot.route), plan.file)
    is_final = subjects is not None and kind_named(subjects.study.kind).bound_to_day
    closed: set[Slot] = set()
    reopened: set[Slot] = set()  # until the model replies
    for file, records in files:
        for line, record in enumerate(records, start=1):
            if record.slot not in calls:
                raise CheckFailed(f"{file}:{line}: this call is not in the plan of run {run.id}.")
            if record.reopens:
                reopened.add(record.slot)
                _make_unsent(calls, closed, record.slot)
            elif record.slot in reopened and record.outcome == "reply" and subjects and _is_models_own(record):
                # What judges said of the refusal stands if it is refused again, but not of a reply.
                reopened.remove(record.slot)
                was_shown = kind_named(subjects.study.kind).was_shown
                for later in [s for s in calls if s.item == record.slot.item and was_shown(s, record.slot)]:
                    reopened.add(later)
                    _make_unsent(calls, closed, later)
            call = calls[record.slot]
            if record.slot in closed:
                raise CheckFailed(f"{file}:{line}: this slot was already settled at {call.file}:{call.line}.")
            if record.outcome == "reply" or (record.outcome == "error" and is_final and record.slot.role == "answer"):
                closed.add(record.slot)
            if record.withheld:  # an archive that ends on a past day has that day's configuration last
                record = replace(record, withheld=record.withheld.earlier.get(config, record.withheld))
            _add_record(call, record, file, line)
    if subjects:
        _name_and_read(list(calls.values()), judged_as or subjects.study, subjects)
        _mark_blocked(list(calls.values()), subjects.study)
    return list(calls.values())


def _is_models_own(record: Record) -> bool:
    return api_named(record.api).read(record.attempts[-1]).failure is None


def _make_unsent(calls: dict[Slot, Call], closed: set[Slot], slot: Slot) -> None:
    """The call keeps only its names, its counts of records and what it has cost."""
    kept = ("model", "route", "records", "settled", "cost_usd", "cost_basis", "held_usd", "withheld")
    calls[slot] = Call.of(slot, calls[slot].day, **{name: getattr(calls[slot], name) for name in kept})
    closed.discard(slot)


def reply_text(record: Record) -> str:
    """The `Call.text` that a settled record gives."""
    reading = api_named(record.api).read(record.attempts[-1])
    return without_reasoning(reading.text or "") if reading.verdict == "reply" else ""


def _name_and_read(calls: Sequence[Call], study: Study, subjects: Subjects) -> None:
    kind = kind_named(study.kind)
    by_id = {call.id: call for call in calls}
    for call in calls:
        if not call.api and call.model in study.roster:
            call.api = study.roster[call.model].api
        if call.role == "execution" and (reply := by_id.get(call.about)):  # it stands under the author of the code
            call.model, call.route = reply.model, reply.route
        elif call.outcome != "unsent":
            subjects.identify(call)
        call.replaced = call.item in study.replaced
    replies = [call for call in calls if call.outcome == "reply" and not call.withheld]

    def read_from(start: int) -> list[tuple[Any, ...]]:
        return [tuple(kind.read(study, call)) for call in replies[start : start + _READ_AT_ONCE]]

    jobs = [partial(read_from, start) for start in range(0, len(replies), _READ_AT_ONCE)]
    readings = chain.from_iterable(on_two_cores(jobs, calls=len(replies) // 4))
    for call, (answer, reason, words, spelling) in zip(replies, readings, strict=True):
        call.answer, call.other_reason, call.spelling = answer, reason, spelling
        call.read_from, call.read_by = words or None, None if call.answer is None else "rules"
    for call in calls:
        reply = by_id.get(call.about) if call.role == "extractor" and call.outcome == "reply" else None
        if reply and reply.other_reason == "unreadable" and (reading := _extracted(study, reply, call)):
            take_extraction(reply, reading, call.model, counts=study.extractions_count)


def _mark_blocked(calls: Sequence[Call], study: Study) -> None:
    """A turn is not sent without the replies before it."""
    was_shown, failed = kind_named(study.kind).was_shown, defaultdict[str, list[Slot]](list)
    for call in (call for call in calls if call.role not in REVIEW_ROLES):
        if call.outcome == "error":
            failed[call.item].append(call.slot)
        elif call.outcome == "unsent" and any(was_shown(call.slot, earlier) for earlier in failed[call.item]):
            call.blocked, call.cause = True, "an earlier turn ended in an error"


def _extracted(study: Study, reply: Call, extraction: Call) -> ParsedAnswer | None:
    if not extraction.withheld:
        return kind_named(study.kind).extracted(study, reply, extraction)
    return ParsedAnswer(answer, words=WITHHELD) if (answer := extraction.facts.get("extracted")) else None


def _add_record(call: Call, record: Record, file: str, line: int) -> None:
    call.records += 1
    call.settled += record.outcome != "unsent"
    _add_cost(call, record)
    if record.withheld:
        call.withheld = record.withheld.reason
    # The first reply stands, and so does an error until a later try is settled.
    if call.outcome == "unsent" or (call.outcome == "error" and record.outcome != "unsent"):
        _take_outcome(call, record)
        call.file, call.line = file, line


def _take_outcome(call: Call, record: Record) -> None:
    call.api, call.source = record.api, record.source
    call.cause, call.resent = record.cause, record.resent
    if record.outcome == "unsent":
        return
    call.format, call.order, call.service = record.format, record.order, record.service
    if call.role == "execution":
        call.code_sha256 = str(record.request.get("code_sha256", ""))
    # The stored body decides, not the verdict of the day, so a mended reader corrects history.
    attempt = record.attempts[-1]
    reading = api_named(record.api).read(attempt)
    # What was recorded as a reply is asked again only once it has been reopened, however it reads today.
    call.model_id, call.transient = record.model_id, reading.may_pass and record.outcome == "error"
    call.asked_at, call.latency_s, call.served_model = attempt.at, attempt.seconds, reading.served_model
    call.input_tokens, call.output_tokens = reading.input_tokens, reading.output_tokens
    call.reasoning_tokens, call.host = reading.reasoning_tokens, reading.host
    if reading.verdict == "reply":
        call.outcome, call.text, call.cause = "reply", without_reasoning(reading.text or ""), ""
        call.truncated, call.refused = reading.truncated, reading.refused
        call.citations = citations_json(record, reading)
        if kept := record.withheld:
            call.text, call.withheld_facts = "", msgspec.json.encode(kept.facts).decode()
            call.answer, call.other_reason = kept.answer, kept.other_reason
            call.read_by = None if kept.answer is None else "rules"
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
