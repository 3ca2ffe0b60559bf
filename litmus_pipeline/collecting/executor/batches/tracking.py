"""One look at an open batch: find it if need be, and once it has ended, seal its records and close it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from litmus_pipeline import redaction
from litmus_pipeline.collecting.executor.batches.accounts import Accounts, key_check
from litmus_pipeline.collecting.executor.batches.finding import find, has_stayed_missing, is_own
from litmus_pipeline.collecting.executor.batches.past import Past
from litmus_pipeline.collecting.executor.batches.results import Matched, Result, match, results_of
from litmus_pipeline.collecting.executor.budget import Budget
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import batches, segments
from litmus_pipeline.record.batches import Batch, Entry
from litmus_pipeline.routes.batching.base import NoAnswer, Remote


@dataclass
class Closed:
    """What a batch came to. One that was never made has no results."""

    batch: Batch
    results: list[Result] = field(default_factory=list)
    strays: Path | None = None


class Tracker:
    """The caller holds the lab's lock."""

    def __init__(self, lab: Lab, budget: Budget, accounts: Accounts, past: Past) -> None:
        self._lab = lab
        self._archive = lab.archive
        self._budget = budget
        self._accounts = accounts
        self._past = past

    def close_if_recorded(self, batch: Batch) -> bool:
        """For a batch whose records were sealed just before a kill."""
        recorded = self._past.recorded_since(batch)
        if not recorded or not recorded.issuperset(batches.slots_of(self._archive, batch)):
            return False
        self._close(batch, batches.entries_of(self._archive, batch), [], "collected")
        return True

    def look(self, batch: Batch) -> Closed | None:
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

    def never_sent(self, batch: Batch) -> Closed:
        self._close(batch, batches.entries_of(self._archive, batch), [], "never sent")
        return Closed(batch)

    def give_up(self, batch: Batch) -> Closed:
        """Its asks become unsent, and its reservation counts as spent."""
        return self._record(batch, Remote(id=batch.id, state="completed"), Matched({}, [], 1.0), "lost")

    def _find(self, batch: Batch) -> Closed | None:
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

    def _collect(self, batch: Batch) -> Closed | None:
        server = self._accounts.of_batch(batch)
        if (remote := server.status(batch.id)).state == "running":
            batch.state = "cancelling" if batch.state == "cancelling" else "running"
            return None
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

    def _record(self, batch: Batch, remote: Remote, matched: Matched, state: str) -> Closed:
        entries, recorded = batches.entries_of(self._archive, batch), self._past.recorded_since(batch)
        results = results_of(batch, entries, remote, matched, self._past)
        closed, keys = Closed(batch, [r for r in results if r.record.slot not in recorded]), self._accounts.keys(batch)
        for result in closed.results:
            result.record = redaction.mask_keys(result.record, keys)
        if matched.strays:
            lines = "".join(json.dumps(msgspec.structs.asdict(row)) + "\n" for row in matched.strays)
            closed.strays = batches.keep_strays(self._archive, batch, self._accounts.mask(lines, batch).encode())
        self._close(batch, entries, closed.results, state)
        return closed

    def _close(self, batch: Batch, entries: Sequence[Entry], results: Sequence[Result], state: str) -> None:
        """A kill at any point leaves the batch open or its records sealed, or both."""
        records = [result.record for result in results]
        hold = self._budget.resume(entries[0].ask, batch.day, batch.reserved)
        self._archive.append(*segments.store(self._archive, batch.run, records))
        batch.state, batch.trouble, batch.not_ours = state, "", []
        batches.close(self._archive, batch)
        self._budget.settle(hold, sum((record.cost_usd or 0) + (record.held_usd or 0) for record in records))
