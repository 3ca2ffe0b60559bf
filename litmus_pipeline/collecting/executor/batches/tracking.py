"""One look at an open batch: find it if need be, and once it has ended, seal its records and close it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from litmus_pipeline import redaction
from litmus_pipeline.collecting.executor.batches.accounts import Accounts, key_check
from litmus_pipeline.collecting.executor.batches.earlier import EarlierRecords
from litmus_pipeline.collecting.executor.batches.finding import find, has_stayed_missing, is_own
from litmus_pipeline.collecting.executor.batches.results import (
    BatchResult,
    MatchedRows,
    match,
    results_of,
    settle_failures,
)
from litmus_pipeline.collecting.executor.batches.sending import TOO_LARGE
from litmus_pipeline.collecting.executor.budget import Budget
from litmus_pipeline.collecting.executor.executor import Executor
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import batches, segments
from litmus_pipeline.record.batches import Batch, BatchEntry
from litmus_pipeline.record.types import Ask, Slot
from litmus_pipeline.routes.batching.base import NoAnswer, RemoteBatch


@dataclass
class ClosedBatch:
    """What a batch came to. One that never ran has no results."""

    batch: Batch
    results: list[BatchResult] = field(default_factory=list)
    strays: Path | None = None
    not_run: list[Slot] = field(default_factory=list)  # all of its asks, if it never ran
    canaries: Report = field(default_factory=Report)


class Tracker:
    """The caller holds the lab's lock."""

    def __init__(self, lab: Lab, budget: Budget, accounts: Accounts, earlier: EarlierRecords) -> None:
        self._lab = lab
        self._archive = lab.archive
        self._budget = budget
        self._accounts = accounts
        self._earlier = earlier

    def close_if_recorded(self, batch: Batch) -> bool:
        """For a batch whose records were sealed just before a kill."""
        recorded = self._earlier.recorded_since(batch)
        if not recorded or not recorded.issuperset(batches.slots_of(self._archive, batch)):
            return False
        self._close_unused(batch, "collected")
        return True

    def look(self, batch: Batch) -> ClosedBatch | None:
        """None while it stays open; `batch` then says why. May raise `NoAnswer` or `RouteUnavailable`."""
        before, batch.trouble = msgspec.json.encode(batch), ""
        closed = None if batch.id else self._find(batch)
        if batch.id:
            try:
                closed = self._collect(batch)
            except NoAnswer as error:
                if not error.is_gone:
                    raise
                batch.trouble = self._accounts.cause(batch.api, error, batch)
        if not closed and msgspec.json.encode(batch) != before:
            batches.save(self._archive, batch)
        return closed

    def never_sent(self, batch: Batch) -> ClosedBatch:
        return self._close_unused(batch, "never sent")

    def give_up(self, batch: Batch) -> ClosedBatch:
        """Its asks become unsent, and its reservation counts as spent."""
        return self._record(batch, RemoteBatch(id=batch.id, state="completed"), MatchedRows({}, [], 1.0), "lost")

    def _find(self, batch: Batch) -> ClosedBatch | None:
        taken = {each.id for each in (*batches.open_batches(self._archive), *batches.closed_batches(self._archive))}
        same_key = key_check(self._accounts.key(batch)) == batch.key_check
        search = find(self._accounts.of_batch(batch), batch, taken, self._lab.clock(), same_key=same_key)
        if search.verdict == "absent":
            return self.never_sent(batch)
        batch.state = "unconfirmed"
        if search.verdict == "found":
            batch.id, batch.not_ours, batch.missing_since = search.detail, [], None
        elif search.verdict == "unclear":
            batch.trouble = f"its id was never heard, and {self._accounts.mask(search.detail, batch)}"
        return None

    def _collect(self, batch: Batch) -> ClosedBatch | None:
        server = self._accounts.of_batch(batch)
        if (remote := server.status(batch.id)).state == "running":
            batch.state = "cancelling" if batch.state == "cancelling" else "running"
            return None
        if remote.too_large and batch.asks > 1:
            return self._close_unused(batch, TOO_LARGE)
        batch.state, rows = "ended", server.results(remote)
        if any(row.id for row in rows) and not any(is_own(row, batch) for row in rows):
            batch.trouble = f"none of the results of {batch.id} has the id of one of its asks"
            return None
        matched = match(batch, remote, rows)
        # A provider may say that a batch has ended before all of its results can be read.
        is_short = matched.lost and len(rows) < batch.asks
        if is_short and not has_stayed_missing(batch, self._lab.clock()):
            return None
        return self._record(batch, remote, matched, remote.state)

    def _record(self, batch: Batch, remote: RemoteBatch, matched: MatchedRows, state: str) -> ClosedBatch:
        entries, recorded = batches.entries_of(self._archive, batch), self._earlier.recorded_since(batch)
        results = [each for each in results_of(batch, entries, remote, matched) if each.record.slot not in recorded]
        closed, keys = ClosedBatch(batch, results), self._accounts.keys(batch)
        # First, so that what the batch did not spend leaves room for a canary.
        self._end_reservation(batch, entries, sum((r.record.cost_usd or 0) + (r.record.held_usd or 0) for r in results))
        settle_failures(results, self._earlier, lambda ask: self._answers_canary(closed, ask))
        for result in results:
            result.record = redaction.mask_keys(result.record, keys)
        if matched.strays:
            lines = "".join(json.dumps(msgspec.structs.asdict(row)) + "\n" for row in matched.strays)
            closed.strays = batches.keep_strays(self._archive, batch, self._accounts.mask(lines, batch).encode())
        # A kill at any point leaves the batch open or its records sealed, or both.
        self._archive.append(*segments.store(self._archive, batch.run, [result.record for result in results]))
        self._close(batch, state)
        return closed

    def _answers_canary(self, closed: ClosedBatch, ask: Ask) -> bool:
        """False too where the lab can no longer call the batch's model at the same address."""
        batch, settings = closed.batch, self._lab.settings
        if batch.model not in settings.models or (member := settings.member(batch.model)).route != batch.route:
            return False
        route, model_id = settings.routes[batch.route], closed.results[0].record.model_id
        if (route.api, route.base_url, member.id) != (batch.api, batch.base_url, model_id):
            return False
        with suppress(BadInput), Executor(self._lab, budget=self._budget) as executor:
            answered = executor.answers_canary(ask)
            closed.canaries += msgspec.structs.replace(executor.report, replies=0, errors=0, unsent=0)
            return answered
        return False  # a cap has since been set, and the model has no price

    def _close_unused(self, batch: Batch, state: str) -> ClosedBatch:
        """Close a batch that leaves nothing to record or to pay."""
        entries = batches.entries_of(self._archive, batch)
        self._end_reservation(batch, entries, 0)
        self._close(batch, state)
        return ClosedBatch(batch, not_run=[entry.blank.slot for entry in entries])

    def _end_reservation(self, batch: Batch, entries: Sequence[BatchEntry], usd: float) -> None:
        self._budget.settle(self._budget.resume(entries[0].ask, batch.day, batch.reserved), usd)

    def _close(self, batch: Batch, state: str) -> None:
        batch.state, batch.trouble, batch.not_ours = state, "", []
        batches.close(self._archive, batch)
