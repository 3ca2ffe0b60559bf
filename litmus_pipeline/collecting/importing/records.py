"""From a row to the record of its call, and whether two records tell of the same call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

import msgspec

from litmus_pipeline.collecting.importing.rows import Facts
from litmus_pipeline.config.readers.text import unix_lines
from litmus_pipeline.record.types import FORMAT, Attempt, Record, Slot
from litmus_pipeline.redaction import mask_keys

_CUT_OFF = ("length", "max_tokens", "model_length", "max_output_tokens")
_FILTERED = (
    *("content_filter", "content_filtered", "refusal", "guardrail_intervened"),
    *("safety", "recitation", "blocklist", "prohibited_content", "spii"),  # Gemini's
)
_IN_BODY = {"served_model", "error", "input_tokens", "output_tokens", "reasoning_tokens", "cost_usd"}


@dataclass(frozen=True)
class Recorder:
    source: str
    keys: Sequence[str]
    private: list[str]

    def record(self, slot: Slot, model_id: str, text: str, facts: Facts, order: str = "") -> Record:
        body = {"text": text, **facts.model_dump(include=_IN_BODY, exclude_none=True)}
        if (finish := re.sub(r"[ -]", "_", (facts.finish_reason or "").lower())) in _CUT_OFF:
            body["truncated"] = True
        elif finish in _FILTERED:
            body["refused"] = True
        record = Record(
            format=FORMAT,
            slot=slot,
            api="recorded",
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


def is_same_call(old: Record, new: Record) -> bool:
    """Saving in another format may round numbers, drop seconds or the time of day, and change line ends."""
    if old.api != "recorded" or old.outcome != new.outcome or text_of(old) != text_of(new):
        return False
    before, after = asked_at(old), asked_at(new)
    if before is None or after is None:
        return True
    if time.min in (before.time(), after.time()):
        return before.date() == after.date()
    return abs(before - after) < timedelta(minutes=1)


def text_of(record: Record) -> str:
    return unix_lines(msgspec.json.decode(record.attempts[-1].body)["text"])
