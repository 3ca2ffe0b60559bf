"""An ended batch's results as records. This does no input or output."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from msgspec.structs import replace

from litmus_pipeline.collecting.executor.backlog import REJECTIONS
from litmus_pipeline.collecting.executor.batches.past import MAY_PASS, Past
from litmus_pipeline.collecting.executor.batches.sending import id_of
from litmus_pipeline.collecting.executor.draft import Draft
from litmus_pipeline.collecting.executor.spent import PICO, pico
from litmus_pipeline.record.batches import Batch, Entry
from litmus_pipeline.record.types import Attempt, Outcome, Record
from litmus_pipeline.routes import api_named, prices
from litmus_pipeline.routes.api import FAILURE_FIELD
from litmus_pipeline.routes.base import MAX_REPLY_BYTES, Reading
from litmus_pipeline.routes.batching.base import Remote, Row

_NOT_RUN = {"expired": "expired", "cancelled": "cancelled", "failed": "batch_failed"}
NO_RESULT = "the batch gave no result that can be matched with it"


@dataclass
class Result:
    record: Record
    failure: str | None
    again: bool  # it failed for the first time, while others did not


@dataclass
class Matched:
    """A batch's rows, by the number of their ask."""

    rows: dict[int, Row]
    strays: list[Row]  # with an id that is none of the batch's, or that another row with other content has too
    lost: float  # of the asks with no row: the share that may have been run and charged


def match(batch: Batch, remote: Remote, rows: Sequence[Row]) -> Matched:
    numbers = {id_of(batch, number): number for number in range(batch.asks)}
    by_id = defaultdict[str, list[Row]](list)
    for row in rows:
        if row.id not in numbers or row not in by_id[row.id]:
            by_id[row.id].append(row)
    kept = {numbers[name]: own[0] for name, own in by_id.items() if name in numbers and len(own) == 1}
    strays = [row for name, own in by_id.items() if numbers.get(name) not in kept for row in own]
    absent = batch.asks - len(kept)
    answered = sum(row.failure is None and (row.status or 200) < 300 for row in kept.values())
    unaccounted = absent if remote.state == "completed" else max(remote.answered - answered, len(strays))
    return Matched(kept, strays, min(unaccounted / absent, 1.0) if absent else 0.0)


def results_of(batch: Batch, entries: Sequence[Entry], remote: Remote, matched: Matched, past: Past) -> list[Result]:
    """Each record is dated when the batch was sent, and has no duration: the wait says nothing of the model."""
    api, price, drafts, readings = api_named(batch.api), batch.batch_price, [], []
    for number, entry in enumerate(entries):
        attempt = replace(_attempt(matched.rows.get(number), remote, matched.lost), at=batch.sent_at)
        draft, reading = Draft(entry.blank, [attempt]), api.read(attempt)
        usd, basis = prices.cost_of(reading, entry.ask, price, batch.api)
        if usd is not None and (usd or reading.verdict == "reply"):
            draft.charge(usd, basis)
        elif attempt.fault == "lost":
            draft.held, reading.cause = round(entry.reserved * matched.lost), NO_RESULT
        elif _may_be_charged(reading):
            draft.held = entry.reserved
        drafts.append(draft)
        readings.append(reading)
    if remote.billed_usd is not None:
        _share_bill(pico(remote.billed_usd), drafts, readings, matched.lost)
    works = (batch.run, entries[0].blank.slot.model) in past.replying or any(r.failure is None for r in readings)
    return [_result(draft, reading, works, past) for draft, reading in zip(drafts, readings, strict=True)]


def _attempt(row: Row | None, remote: Remote, lost: float) -> Attempt:
    if row is None and lost:
        return Attempt(fault="lost")
    if row is None:
        row = Row("", {"error": {"message": remote.error}} if remote.error else {}, failure=_NOT_RUN[remote.state])
    # The standard encoder, unlike msgspec, can write half of a surrogate pair.
    body = json.dumps(row.body | {FAILURE_FIELD: row.failure} if row.failure else row.body, separators=(",", ":"))
    return Attempt(fault="too_large") if len(body) > 3 * MAX_REPLY_BYTES else Attempt(status=row.status, body=body)


def _may_be_charged(reading: Reading) -> bool:
    return reading.failure in (None, "cut_off", "unreadable", "too_large")


def _share_bill(bill: int, drafts: Sequence[Draft], readings: Sequence[Reading], lost: float) -> None:
    """Divide one bill among the asks that ran: by their priced costs, or by their tokens where there is no price."""
    ran = {number: reading for number, reading in enumerate(readings) if _may_be_charged(reading)}
    weights = {number: float(drafts[number].cost or 0) for number in ran}
    if not all(weights.values()):
        weights = {n: float((r.input_tokens or 0) + (r.output_tokens or 0) or 1) for n, r in ran.items()}
    usual = fmean(weights.values()) if weights else 1.0
    weights |= {number: usual * lost for number, reading in enumerate(readings) if reading.failure == "lost"}
    if bill and not weights:
        weights = dict.fromkeys(range(len(drafts)), 1.0)
    for draft in drafts:
        draft.cost, draft.basis, draft.held = None, "unknown", 0
    total, passed, given = sum(weights.values()), 0.0, 0
    for number, weight in weights.items():
        passed += weight
        share = round(bill * passed / total) - given  # so that the shares add up to the bill
        drafts[number].charge(share / PICO, "billed")
        given += share


def _result(draft: Draft, reading: Reading, works: bool, past: Past) -> Result:
    """As with single calls, a failure counts against an ask only where the model is seen to answer others."""
    outcome: Outcome = "unsent"
    may_pass = works and reading.failure in MAY_PASS
    is_own_fault = (works and reading.failure in REJECTIONS) or (may_pass and draft.blank.slot in past.failed)
    if reading.verdict == "reply":
        outcome = "reply"
    elif reading.verdict == "error" or is_own_fault:
        outcome = "error"
    record = draft.record(outcome, "" if outcome == "reply" else reading.cause)
    return Result(record, reading.failure, again=may_pass and outcome == "unsent")
