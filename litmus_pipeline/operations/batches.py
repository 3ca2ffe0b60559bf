"""What a user or a sensor does to open batches between runs. Nothing here sends an ask."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from litmus_pipeline.collecting.executor.batches import Batcher
from litmus_pipeline.collecting.executor.batches.accounts import Accounts
from litmus_pipeline.collecting.executor.batches.earlier import EarlierRecords
from litmus_pipeline.collecting.executor.batches.sending import label_of
from litmus_pipeline.collecting.executor.batches.tracking import Tracker
from litmus_pipeline.collecting.executor.budget import Budget
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.continuity import mark_record, require_whole_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import batches, segments
from litmus_pipeline.record.batches import Batch
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.batching.base import NoAnswer


def batch_named(lab: Lab, name: str) -> Batch:
    found = {batch.name: batch for batch in batches.open_batches(lab.archive)}
    if name not in found:
        raise BadInput(f"there is no open batch {name!r}. {choices(name, found) if found else 'None is open.'}")
    return found[name]


def ready_batch(lab: Lab) -> Batch | None:
    """An open batch that a run could take further: it has ended, or has yet to be found. This needs no lock."""
    with Accounts(lab) as accounts:
        for batch in (batch for batch in batches.open_batches(lab.archive) if not batch.trouble):
            with suppress(NoAnswer, RouteUnavailable):  # the scheduled run reports these
                if not batch.id or accounts.of_batch(batch).status(batch.id).state != "running":
                    return batch
    return None


def cancel(lab: Lab, name: str) -> Report:
    """Have the provider stop a batch, and collect it if it has ended by then."""
    batch = batch_named(lab, name)
    if not batch.id:
        raise BadInput(f"the provider's id for batch {name} is not known yet. Run `litmus run`, which looks for it.")
    # Before the lock is taken: a run that waits for this batch holds it.
    with Accounts(lab) as accounts, _explained(accounts, batch, "cancelled"):
        if (server := accounts.of_batch(batch)).status(batch.id).state == "running":
            server.cancel(batch.id)
    with _working(lab) as budget, Batcher(lab, budget, None, lambda: None) as batcher:
        for each in batches.open_batches(lab.archive):
            if each.name == name:
                each.state = "cancelling"
                batches.save(lab.archive, each)
        batcher.collect(lambda each: each.name == name, wait=False)
        return batcher.report


def identify(lab: Lab, name: str, batch_id: str) -> None:
    """Take the user's word for a batch's id. Its results must still bear its asks' ids."""
    with _working(lab), Accounts(lab) as accounts:
        batch = _unsettled(lab, name)
        others = (*batches.open_batches(lab.archive), *batches.closed_batches(lab.archive))
        with _explained(accounts, batch, "looked up"):
            remote = accounts.of_batch(batch).status(batch_id)
        is_taken = any(other.id == remote.id and other.name != name for other in others)
        if is_taken or remote.label not in ("", label_of(batch)) or remote.asks not in (0, batch.asks):
            raise BadInput(f"{batch_id} is another batch. Look for one of {batch.asks:,} requests to {batch.model!r}.")
        batch.id, batch.state, batch.trouble, batch.missing_since = remote.id, "running", "", None
        batches.save(lab.archive, batch)


def give_up(lab: Lab, name: str, *, was_sent: bool) -> None:
    """Free a batch's asks. If it was or may have been sent, its reservation counts as spent."""
    with _working(lab) as budget, Accounts(lab) as accounts:
        batch, tracker = _unsettled(lab, name), Tracker(lab, budget, accounts, EarlierRecords(lab.archive))
        if was_sent:
            tracker.give_up(batch)
        else:
            tracker.never_sent(batch)


def _unsettled(lab: Lab, name: str) -> Batch:
    """Settling is for a batch that cannot be collected. Any other would be paid for twice."""
    batch = batch_named(lab, name)
    if batch.id and not batch.trouble:
        raise BadInput(
            f"batch {name} is known to the provider as {batch.id}, and needs no settling. "
            f"Collect it with `litmus run`, or stop it with `litmus batches cancel {name}`."
        )
    return batch


@contextmanager
def _working(lab: Lab) -> Iterator[Budget]:
    require_whole_record(lab)
    with lab.locked(), closing(Budget(lab, None, "")) as budget:
        segments.recover(lab.archive)
        yield budget
        mark_record(lab)


@contextmanager
def _explained(accounts: Accounts, batch: Batch, done: str) -> Iterator[None]:
    try:
        yield
    except (NoAnswer, RouteUnavailable) as error:
        cause = accounts.cause(batch.api, error, batch)
        raise CheckFailed(f"batch {batch.name} could not be {done}: {cause}. It stays open.") from None
