"""From a row to the record of its call, and whether two records tell of the same call."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import msgspec

from litmus_pipeline.collecting.importing.rows import Facts
from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.readers.text import unix_lines
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.editions import Every, period_of
from litmus_pipeline.record.types import FORMAT, Attempt, Outcome, Record, Slot
from litmus_pipeline.redaction import mask_keys

_CUT_OFF = ("length", "max_tokens", "model_length", "max_output_tokens")
_FILTERED = (
    *("content_filter", "content_filtered", "refusal", "guardrail_intervened"),
    *("safety", "recitation", "blocklist", "prohibited_content", "spii"),  # Gemini's
)
_IN_BODY = ("served_model", "host", "error", "input_tokens", "output_tokens", "reasoning_tokens", "cost_usd")


class Place(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A reply's slot, whichever run holds it. In a study that recurs, each period has its own."""

    item: str
    model: str
    route: str
    condition: str
    repeat: int
    about: str
    turn: int
    period: date | None


class ReplyContent(NamedTuple):
    """As much of a record as tells whether another is of the same call."""

    outcome: Outcome
    text: str | None  # its fingerprint; None for a call that was asked here
    at: datetime | None


@dataclass(frozen=True)
class Recorder:
    source: str
    keys: Sequence[str]
    private: list[str]
    simulated: bool = False

    def record(self, slot: Slot, model_id: str, text: str, facts: Facts, order: str = "") -> Record:
        given = vars(facts)
        body = {"text": text} | {name: given[name] for name in _IN_BODY if given[name] is not None}
        if (finish := (facts.finish_reason or "").lower().replace(" ", "_").replace("-", "_")) in _CUT_OFF:
            body["truncated"] = True
        elif finish in _FILTERED:
            body["refused"] = True
        record = Record(
            format=FORMAT,
            slot=slot,
            api="simulated" if self.simulated else "recorded",
            model_id=model_id,
            outcome="error" if facts.error else "reply",
            attempts=[Attempt(at=facts.asked_at, seconds=facts.latency_s, body=msgspec.json.encode(body).decode())],
            cause="imported" if facts.error else "",
            cost_usd=facts.cost_usd,
            cost_basis="unknown" if facts.cost_usd is None else "billed",
            source=self.source,
            order=order,
            private=self.private,
        )
        return mask_keys(record, self.keys)


def asked_at(record: Record) -> datetime | None:
    return record.attempts[-1].at if record.attempts else None


def place_of(slot: Slot, day: date | None, study: Study) -> Place:
    every: Every | None = "day" if kind_named(study.kind).recurs else study.every
    period = period_of(every, day) if every and day else None
    return Place(slot.item, slot.model, slot.route, slot.condition, slot.repeat, slot.about, slot.turn, period)


def content_of(record: Record) -> ReplyContent:
    text = sha256(text_of(record).encode()) if record.source else None
    return ReplyContent(record.outcome, text, asked_at(record))


def is_same_call(old: ReplyContent, new: ReplyContent) -> bool:
    """Saving in another format may round numbers, drop seconds or the time of day, and change line ends."""
    if (old.outcome, old.text) != (new.outcome, new.text):
        return False
    if old.at is None or new.at is None:
        return True
    if time.min in (old.at.time(), new.at.time()):
        return old.at.date() == new.at.date()
    return abs(old.at - new.at) < timedelta(minutes=1)


def text_of(record: Record) -> str:
    return unix_lines(msgspec.json.decode(record.attempts[-1].body)["text"])
