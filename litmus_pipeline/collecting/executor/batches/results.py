"""An ended batch's results as records. This does no input or output."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean

from msgspec.structs import replace

from litmus_pipeline.collecting.executor.backlog import STREAK, settings_of
from litmus_pipeline.collecting.executor.batches.earlier import SECOND_TRY, EarlierRecords
from litmus_pipeline.collecting.executor.batches.sending import id_of
from litmus_pipeline.collecting.executor.pending import PendingRecord
from litmus_pipeline.collecting.executor.spent import PICO, pico
from litmus_pipeline.record.batches import Batch, BatchEntry
from litmus_pipeline.record.types import Ask, Attempt, Record
from litmus_pipeline.routes import api_named, prices
from litmus_pipeline.routes.api import FAILURE_FIELD
from litmus_pipeline.routes.base import MAX_REPLY_BYTES, Reading
from litmus_pipeline.routes.batching.base import BatchRow, RemoteBatch

_NOT_RUN = {"expired": "expired", "cancelled": "cancelled", "failed": "batch_failed"}
MAY_PASS = ("provider", "unreadable", "timeout")  # failures of one ask that another try may cure
NO_RESULT = "the batch gave no result that can be matched with it"


@dataclass
class BatchResult:
    ask: Ask
    record: Record
    reading: Reading
    again: bool = False  # its failure counted, and it gets one more try at once


@dataclass
class MatchedRows:
    """A batch's rows, by the number of their ask."""

    rows: dict[int, BatchRow]
    strays: list[BatchRow]  # with an id that is none of the batch's, or that another row with other content has too
    lost: float  # of the asks with no row: the share that may have been run and charged


def match(batch: Batch, remote: RemoteBatch, rows: Sequence[BatchRow]) -> MatchedRows:
    numbers = {id_of(batch, number): number for number in range(batch.asks)}
    by_id = defaultdict[str, list[BatchRow]](list)
    for row in rows:
        if row.id not in numbers or row not in by_id[row.id]:
            by_id[row.id].append(row)
    kept = {numbers[name]: own[0] for name, own in by_id.items() if name in numbers and len(own) == 1}
    strays = [row for name, own in by_id.items() if numbers.get(name) not in kept for row in own]
    absent = batch.asks - len(kept)
    answered = sum(row.failure is None and (row.status or 200) < 300 for row in kept.values())
    unaccounted = absent if remote.state == "completed" else max(remote.answered - answered, len(strays))
    return MatchedRows(kept, strays, min(unaccounted / absent, 1.0) if absent else 0.0)


def results_of(
    batch: Batch, entries: Sequence[BatchEntry], remote: RemoteBatch, matched: MatchedRows
) -> list[BatchResult]:
    """An ask without a model's reply is unsent, until `settle_failures` finds otherwise.

    Each record is dated when the batch was sent, and has no duration: the wait says nothing of the model.
    """
    api, price, pendings, readings = api_named(batch.api), batch.batch_price, [], []
    for number, entry in enumerate(entries):
        attempt = replace(_attempt(matched.rows.get(number), remote, matched.lost), at=batch.sent_at)
        pending, reading = PendingRecord(entry.blank, [attempt]), api.read(attempt)
        usd, basis = prices.cost_of(reading, entry.ask, price, batch.api)
        if usd is not None and (usd or reading.verdict == "reply"):
            pending.charge(usd, basis)
        elif attempt.fault == "lost":
            pending.held, reading.cause = round(entry.reserved * matched.lost), NO_RESULT
        elif _may_be_charged(reading):
            pending.held = entry.reserved
        pendings.append(pending)
        readings.append(reading)
    if remote.billed_usd is not None:
        _share_bill(pico(remote.billed_usd), pendings, readings, matched.lost)
    return [
        BatchResult(entry.ask, pending.record("unsent" if reading.failure else "reply", reading.cause), reading)
        for entry, pending, reading in zip(entries, pendings, readings, strict=True)
    ]


def settle_failures(
    results: Sequence[BatchResult], earlier: EarlierRecords, answers_canary: Callable[[Ask], bool]
) -> None:
    """As with single calls, a failure counts against its ask only if the model answers a later call.

    A batch's rows have no order in time, so that call is a canary. It may come a day later, when an account's trouble
    has been mended. So a rejection is final at once only if the batch also holds replies; else the ask is tried again.
    """
    by_settings = defaultdict[Hashable, list[BatchResult]](list)
    for result in results:
        by_settings[settings_of(result.ask)].append(result)
    for group in by_settings.values():
        failed = [each for each in group if each.reading.rejected or each.reading.failure in MAY_PASS]
        has_replies, slot = any(each.reading.failure is None for each in group), group[0].record.slot
        # The trouble may be the batch service's, which a canary does not go through.
        is_outage = len(failed) >= STREAK and not has_replies and (slot.run, slot.model) not in earlier.replying
        if not failed or is_outage or not answers_canary(failed[0].ask):
            continue
        for result in failed:
            record, reading = result.record, result.reading
            if record.slot not in earlier.failed and (reading.may_pass or not has_replies):
                record.cause, result.again = f"{record.cause} {SECOND_TRY}", True
            elif reading.verdict == "reply":
                record.outcome, record.cause = "reply", ""
            else:
                record.outcome = "error"


def _attempt(row: BatchRow | None, remote: RemoteBatch, lost: float) -> Attempt:
    if row is None and lost:
        return Attempt(fault="lost")
    if row is None:
        row = BatchRow("", {"error": {"message": remote.error}} if remote.error else {}, failure=_NOT_RUN[remote.state])
    # The standard encoder, unlike msgspec, can write half of a surrogate pair.
    body = json.dumps(row.body | {FAILURE_FIELD: row.failure} if row.failure else row.body, separators=(",", ":"))
    return Attempt(fault="too_large") if len(body) > 3 * MAX_REPLY_BYTES else Attempt(status=row.status, body=body)


def _may_be_charged(reading: Reading) -> bool:
    return reading.failure in (None, "cut_off", "unreadable", "too_large")


def _share_bill(bill: int, pendings: Sequence[PendingRecord], readings: Sequence[Reading], lost: float) -> None:
    """Divide one bill among the asks that ran: by their priced costs, or by their tokens where there is no price."""
    ran = {number: reading for number, reading in enumerate(readings) if _may_be_charged(reading)}
    weights = {number: float(pendings[number].cost or 0) for number in ran}
    if not all(weights.values()):
        weights = {n: float((r.input_tokens or 0) + (r.output_tokens or 0) or 1) for n, r in ran.items()}
    usual = fmean(weights.values()) if weights else 1.0
    weights |= {number: usual * lost for number, reading in enumerate(readings) if reading.failure == "lost"}
    if bill and not weights:
        weights = dict.fromkeys(range(len(pendings)), 1.0)
    for pending in pendings:
        pending.cost, pending.basis, pending.held = None, "unknown", 0
    total, passed, given = sum(weights.values()), 0.0, 0
    for number, weight in weights.items():
        passed += weight
        share = round(bill * passed / total) - given  # so that the shares add up to the bill
        pendings[number].charge(share / PICO, "billed")
        given += share
