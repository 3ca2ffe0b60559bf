"""The published copy of a record, and of a model's settings."""

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from litmus_pipeline.config.models import Member
from litmus_pipeline.record.types import Attempt, Json, Record
from litmus_pipeline.redaction.masking import mask_absolute_paths, path_masker, paths_of_model
from litmus_pipeline.redaction.names import public_id, without_folders
from litmus_pipeline.redaction.safe_requests import REQUESTS
from litmus_pipeline.redaction.safe_responses import BODIES, HEADERS
from litmus_pipeline.redaction.sieve import Sieve, asked_model
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.base import Reading
from litmus_pipeline.routes.bodies import string
from litmus_pipeline.routes.reader import FAILURE_FIELD, public_cause

RULES = 2
"""Raise it with any change to what is published or to what a reader takes for a failure: labs then copy anew."""

_UNEXPLAINED = {"reply": "", "error": "no answer came", "unsent": "the run stopped before this ask was answered"}


def redact(record: Record, *, costs: bool) -> Record:
    mask = path_masker((*record.private, *paths_of_model(record.model_id)))
    # A probe with a condition asked a study's own question, which may yet be withheld.
    words = not (record.slot.role == "probe" and record.slot.condition)
    sieve = Sieve(costs, mask, record.model_id, words)
    request = REQUESTS[record.api](record.request, "request", sieve)
    attempts, cause = [], ""
    for attempt in record.attempts:
        copy, cause = _attempt(attempt, record.api, sieve)
        attempts.append(copy)
    cause = (cause or _UNEXPLAINED[record.outcome]) if record.cause else ""
    if cause != record.cause:
        sieve.remove("cause")
    if not costs:
        sieve.removed.update(name for name in ("cost_usd", "held_usd") if getattr(record, name) is not None)
        record = replace(record, cost_usd=None, held_usd=None, cost_basis="unknown")
    model_id = asked_model(record.model_id, "model_id", sieve)
    source = sieve.note("source", record.source, without_folders(record.source)) if record.source else ""
    return replace(
        record,
        model_id=model_id,
        request=request,
        attempts=attempts,
        cause=cause,
        source=source,
        address="",
        private=[],
        removed=sorted(sieve.removed.union(record.removed)),
        masked=sorted(sieve.masked.union(record.masked)),
    )


def _attempt(attempt: Attempt, api_name: str, sieve: Sieve) -> tuple[Attempt, str]:
    """The attempt's copy, and the cause that may be given for it."""
    api = api_named(api_name)
    body = api.parse(attempt.body)
    reading = api.interpret(attempt, body)
    sieve.answered = reading.failure is None
    body.pop(FAILURE_FIELD, None)
    told = paths_of_model(reading.served_model or "")
    if api_name == "claude-code":
        folder, kernel = string(body.get("cwd")), attempt.headers.get("kernel", "")
        release = kernel.partition(" ")[2]
        told += [folder if folder.startswith("/") else "", kernel, release if "-" in release else ""]
    if told:
        sieve.mask = _also_masking(sieve, told)
    kept = BODIES[api_name](body, "body", sieve)
    if attempt.body and not body:
        sieve.remove("body")
    if api_name in ("openai", "openrouter", "local"):
        _state_cost(kept, reading, sieve)
    if reading.failure and not attempt.fault:
        kept[FAILURE_FIELD] = reading.failure
    copy = replace(
        attempt,
        headers=HEADERS(attempt.headers, "headers", sieve),
        body=msgspec.json.encode(kept).decode() if kept else "",
    )
    return copy, public_cause(reading.failure, attempt) if reading.failure else ""


def _also_masking(sieve: Sieve, words: list[str]) -> Callable[[str], str]:
    first, second = path_masker(tuple(words)), sieve.mask
    return lambda text: second(first(text))


def _state_cost(body: Json, reading: Reading, sieve: Sieve) -> None:
    """One figure in dollars stands for the provider's own, whose parts show how the account is billed."""
    usage = body.get("usage") or {}
    usage.pop("cost", None)
    if sieve.costs and reading.billed_usd is not None:
        usage["cost"] = reading.billed_usd
        body["usage"] = usage


def public_member(member: Member, *, costs: bool) -> Member:
    """Without a local path, any `extra` field that is not known to be safe, or a price that the lab withholds."""
    extra = REQUESTS[member.api](member.extra, "extra", Sieve(costs, mask_absolute_paths))
    price = member.price if costs else None
    return member.model_copy(update={"id": public_id(member.id), "extra": extra, "price": price})
