"""Sending asks as batches: split at the provider's limits, reserved, written down, and only then sent."""

import math
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache

import msgspec
from msgspec.structs import replace

from litmus_pipeline import redaction
from litmus_pipeline.collecting.executor.batches.accounts import Accounts, key_check
from litmus_pipeline.collecting.executor.batches.earlier import EarlierRecords
from litmus_pipeline.collecting.executor.budget import Budget, CapReached
from litmus_pipeline.collecting.executor.control import POLL_S
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record import batches
from litmus_pipeline.record.batches import Batch, BatchEntry
from litmus_pipeline.record.pictures import pictures_of, with_pictures
from litmus_pipeline.record.quotes import with_markers
from litmus_pipeline.record.types import FORMAT, REVIEW_ROLES, Ask, Json, Record, Slot
from litmus_pipeline.routes import api_named, prices
from litmus_pipeline.routes.batching.base import BatchApi, NoAnswer

ENVELOPE_BYTES = 200  # more than a request's id and wrapping take in any protocol
TOO_LARGE = "too large"  # the state of a closed batch that the provider had no room to queue

Part = list[tuple[Ask, Json]]  # the asks of one batch, each with its request


def label_of(batch: Batch) -> str:
    return f"litmus-{batch.name}"


def id_of(batch: Batch, number: int) -> str:
    """No other batch has this id, even one with the same asks."""
    return f"{batch.name}-{number}"


class BatchSender:
    def __init__(self, lab: Lab, budget: Budget, accounts: Accounts, earlier: EarlierRecords) -> None:
        self._lab = lab
        self._budget = budget
        self._accounts = accounts
        self._earlier = earlier
        self._member = cache(lab.settings.member)
        self._encoded_size = cache(lambda picture: 4 * math.ceil(len(lab.picture(picture)) / 3))

    def split(self, name: str, asks: Sequence[Ask]) -> Iterator[Part]:
        """One route's asks, by run and model. Replies and reviews go apart.

        Where the provider's queue has proved too small, only one batch of a run and model is open at a time.
        """
        route, server = self._lab.settings.routes[name], self._accounts.of_route(name)
        archive, groups = self._lab.archive, defaultdict[Hashable, Part](list)
        for ask in asks:
            request = server.as_sent(api_named(route.api).request(route, self._member(ask.slot.model), ask))
            key = ask.slot.run, ask.slot.model, ask.slot.role in REVIEW_ROLES, server.group(request)
            groups[key].append((ask, request))
        closed = sorted(batches.closed_batches(archive), key=lambda batch: (batch.sent_at, -batch.asks))
        for group in groups.values():
            slot = group[0][0].slot
            room = _room_in_queue(closed, slot)
            most_asks = min(limit for limit in (route.batch_size, server.most_asks, room) if limit)
            for part in _within(group, most_asks, server.most_bytes, self._encoded_size):
                if room and any((b.run, b.model) == (slot.run, slot.model) for b in batches.open_batches(archive)):
                    break
                yield part

    def reserve(self, part: Part) -> tuple[list[int], str]:
        """The picodollars set aside for as many of the first asks as the caps allow, and why no more, if so."""
        amounts: list[int] = []
        share, reached = prices.share(self._lab.settings, part[0][0].slot.model), self._budget.reached
        try:
            for ask, _ in part:
                while not (reservation := self._budget.reserve(ask, share)):
                    time.sleep(POLL_S)  # a cluster's worker has a call in flight
                self._budget.park(reservation)
                amounts.append(reservation.amount)
        except CapReached as refusal:
            self._budget.reached = reached  # a batch that ends may yet make room
            return amounts, str(refusal)
        return amounts, ""

    def send(self, part: Part, amounts: Sequence[int]) -> Batch:
        """The open batch, with no id if no answer came. Raises `NoAnswer` only if no batch can have been made."""
        archive, first = self._lab.archive, part[0][0]
        server, batch = self._accounts.of_route(first.slot.route), self._batch(part, amounts)
        try:
            requests = (with_pictures(request, ask, self._lab.picture) for ask, request in part)
            create = server.prepare(label_of(batch), [(id_of(batch, n), each) for n, each in enumerate(requests)])
            _note_earlier(server, batch)
            batch.sent_at = self._lab.clock()
            batches.begin(archive, batch, self._entries(part, amounts))
        except (NoAnswer, OSError):
            self._budget.release(self._budget.resume(first, batch.day, batch.reserved))
            raise
        try:
            batch.id = create().id
        except NoAnswer as error:
            if error.changed_nothing:
                self._budget.release(self._budget.resume(first, batch.day, batch.reserved))
                batches.close(archive, replace(batch, state="refused", not_ours=[]))
                raise
        if batch.id:
            batch.state, batch.not_ours = "running", []
            batches.save(archive, batch)
        return batch

    def _batch(self, part: Part, amounts: Sequence[int]) -> Batch:
        slot = part[0][0].slot
        route = self._lab.settings.routes[slot.route]
        price = prices.scaled(self._budget.price(slot.model), prices.share(self._lab.settings, slot.model))
        self._earlier.read(slot.run)
        return Batch(
            name=secrets.token_hex(6),
            study=slot.study,
            run=slot.run,
            model=slot.model,
            route=slot.route,
            api=route.api,
            base_url=route.base_url,
            key_env=route.key_env,
            key_check=key_check(self._lab.key(slot.route)),
            reviews=slot.role in REVIEW_ROLES,
            asks=len(part),
            sent_at=self._lab.clock(),
            reserved=sum(amounts),
            price=price.model_dump() if price else None,
            segments_before=len(self._lab.archive.segments[slot.run]),
        )

    def _entries(self, part: Part, amounts: Sequence[int]) -> list[BatchEntry]:
        route, keys, entries = self._lab.settings.routes[part[0][0].slot.route], self._lab.all_keys(), []
        for (ask, request), amount in zip(part, amounts, strict=True):
            blank = Record(
                format=FORMAT,
                slot=ask.recorded_slot,
                api=route.api,
                model_id=self._member(ask.slot.model).id,
                outcome="unsent",
                request=request,
                service="batch",
                resent=ask.recorded_slot in self._earlier.lost,
                address=route.base_url or "",
                private=self._lab.private_words,
            )
            blank = redaction.mask_keys(with_markers(blank, ask.quoted), keys)
            entries.append(BatchEntry(_to_keep(ask, keys), blank, amount))
        return entries


def _room_in_queue(closed: Sequence[Batch], like: Slot) -> int | None:
    """How many such asks to queue at once, if the provider has ever had no room for a batch of them.

    That halves the number. Each full batch that goes through adds a quarter, as the limit may have been raised.
    """
    room, alike = None, (like.study, like.model, like.role in REVIEW_ROLES)
    for batch in (batch for batch in closed if (batch.study, batch.model, batch.reviews) == alike):
        if batch.state == TOO_LARGE:
            room = batch.asks // 2
        elif room and batch.state == "completed" and batch.asks >= room:
            room += math.ceil(room / 4)
    return room


def _within(group: Part, most_asks: int, most_bytes: int, picture_size: Callable[[str], int]) -> Iterator[Part]:
    part: Part = []
    size = ENVELOPE_BYTES
    for ask, request in group:
        own = len(msgspec.json.encode(request)) + sum(map(picture_size, pictures_of(ask))) + ENVELOPE_BYTES
        if part and (len(part) == most_asks or size + own > most_bytes):
            yield part
            part, size = [], ENVELOPE_BYTES
        part.append((ask, request))
        size += own
    yield part


def _note_earlier(server: BatchApi, batch: Batch) -> None:
    """Mark where the account's list stands now, so that finding the batch again needs no trust in this clock."""
    listed = next(server.pages())
    batch.not_ours = [remote.id for remote in listed]
    batch.listed_until = max((remote.created for remote in listed), default=0.0)


def _to_keep(ask: Ask, keys: Sequence[str]) -> Ask:
    """The ask as its batch's file holds it: to estimate its cost if no tokens are counted, and to model a canary on."""
    messages = [replace(each, content=redaction.mask_text(each.content, keys, [])) for each in ask.messages]
    system = ask.system and redaction.mask_text(ask.system, keys, [])
    return replace(ask, messages=messages, system=system, quoted={}, rehearsal=())
