"""Finding a batch whose id was never heard. Nothing is taken on likeness: only its label or its results' ids count."""

from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import islice
from typing import Literal, NamedTuple

from litmus_pipeline.collecting.executor.batches.sending import label_of
from litmus_pipeline.record.batches import Batch
from litmus_pipeline.routes.batching.base import BatchApi, BatchRow, NoAnswer, RemoteBatch

GRACE = timedelta(minutes=2)  # for a provider to show what it has taken in
LONG_AGO = timedelta(hours=6)  # no request is still on its way after this
LISTED_FOR = timedelta(days=28)
MOST_PAGES = 100


class Search(NamedTuple):
    verdict: Literal["found", "absent", "too_soon", "unclear"]
    detail: str = ""  # the id if found; why if unclear


def find(server: BatchApi, batch: Batch, taken: Collection[str], now: datetime, *, same_key: bool) -> Search:
    """`taken` are the ids of the lab's other batches. What is learned is noted in `batch`."""
    listed, is_whole = _listed_since(server, batch)
    if labelled := next((remote for remote in listed if remote.label == label_of(batch)), None):
        return Search("found", labelled.id)
    shows_earlier = not batch.not_ours or any(remote.id in batch.not_ours for remote in listed)
    alike = [remote for remote in listed if _may_be(remote, batch) and remote.id not in taken]
    silent = []
    for remote in (remote for remote in alike if remote.state != "running"):
        rows = _rows(server, remote)
        if any(is_own(row, batch) for row in rows):
            return Search("found", remote.id)
        if any(row.id for row in rows) or (remote.state == "failed" and not remote.answered):
            batch.not_ours.append(remote.id)  # or it was, and cost nothing
        else:
            silent.append(remote.id)
    if any(remote.state == "running" for remote in alike):
        return Search("too_soon")
    doubts = {
        f"it may be {' or '.join(silent)}, which has no results to tell by": silent,
        "the key is not the one that sent it, and may be another account's": not same_key,
        "the provider's list of batches may not reach back to it": not (is_whole and shows_earlier),
        "it was sent too long ago for the provider's list to be relied on": now - batch.sent_at > LISTED_FOR,
    }
    if doubt := next((doubt for doubt, holds in doubts.items() if holds), None):
        return Search("unclear", doubt)
    return Search("absent" if has_stayed_missing(batch, now) or now - batch.sent_at > LONG_AGO else "too_soon")


def is_own(row: BatchRow, batch: Batch) -> bool:
    return row.id.startswith(f"{batch.name}-")


def has_stayed_missing(batch: Batch, now: datetime) -> bool:
    """Note that something is missing. Returns whether it was already so a while ago."""
    batch.missing_since = batch.missing_since or now
    return now - batch.missing_since >= GRACE


def _listed_since(server: BatchApi, batch: Batch) -> tuple[list[RemoteBatch], bool]:
    """At least all that were made since the batch was sent, and whether the list was read that far."""
    listed, pages = list[RemoteBatch](), server.pages()
    for page in islice(pages, MOST_PAGES):
        listed += page
        times = [remote.created for remote in listed]
        if times and times == sorted(times, reverse=True) and times[-1] < min(times[0], batch.listed_until):
            return listed, True
    return listed, next(pages, None) is None


def _may_be(remote: RemoteBatch, batch: Batch) -> bool:
    is_new = remote.created >= batch.listed_until and remote.id not in batch.not_ours
    return is_new and not remote.label and remote.asks in (0, batch.asks)


def _rows(server: BatchApi, remote: RemoteBatch) -> list[BatchRow]:
    try:
        return server.results(server.status(remote.id))
    except NoAnswer as error:
        if error.is_gone:
            return []
        raise
