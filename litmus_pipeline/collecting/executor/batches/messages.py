"""What the user is told of batches."""

from collections import Counter
from collections.abc import Sequence

from litmus_pipeline.collecting.executor.batches.tracking import ClosedBatch
from litmus_pipeline.errors import Where
from litmus_pipeline.record.batches import Batch

ASKED_AGAIN = "The next run asks them again, unless they belong to a ledger's past day."


def named(batch: Batch) -> str:
    return f"Batch {batch.name} ({batch.asks:,} to {batch.model!r}, run {batch.run})"


def still_open(batches: Sequence[Batch]) -> list[str]:
    """Notes on the batches that need nothing but time."""
    notes = [
        f"{named(batch)} may or may not have reached the provider. It is not sent again until that is known."
        for batch in batches
        if not batch.id
    ]
    if batches:
        count = "1 batch is" if len(batches) == 1 else f"{len(batches):,} batches are"
        notes.append(f"{count} still open. Run again later to collect; `litmus batches` lists what is open.")
    return notes


def trouble(batch: Batch) -> str:
    endings = "--id ID` if it is there, `--never-sent` if it is not, or `--lost` to give it up"
    return (
        f"{named(batch)} needs you: {batch.trouble}. Nothing in it is asked again meanwhile. Look in the provider's "
        f"console for a batch made at {batch.sent_at:%Y-%m-%d %H:%M} UTC, then run "
        f"`litmus batches settle {batch.name} {endings}."
    )


def too_large(batch: Batch) -> str:
    return f"{named(batch)} did not fit in the provider's queue, and cost nothing. Smaller ones go in turn."


def left_unsent(closed: ClosedBatch) -> list[str]:
    """With the commonest cause. Asks that are about to get their second try are left out."""
    causes = Counter(r.record.cause for r in closed.results if r.record.outcome == "unsent" and not r.again)
    if not causes:
        return []
    cause = causes.most_common(1)[0][0].rstrip(".")
    return [f"{named(closed.batch)} left {causes.total():,} unsent: {cause}. {ASKED_AGAIN}"]


def strays(closed: ClosedBatch) -> list[str]:
    if not closed.strays:
        return []
    return [f"{named(closed.batch)} had results with unknown or repeated ids. They are in {Where(closed.strays)}."]
