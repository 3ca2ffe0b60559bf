"""The published copy of a record, and of a model's settings, by its protocol's allow-lists."""

from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import replace

from litmus_pipeline.config.models import Member
from litmus_pipeline.record.types import WITHHELD, Attempt, Record, WithheldResult
from litmus_pipeline.redaction.allow import Redaction, asked_model
from litmus_pipeline.redaction.masking import mask_absolute_paths, path_masker, paths_of_model
from litmus_pipeline.redaction.names import public_id, without_folders
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.api import FAILURE_FIELD, Api, public_cause
from litmus_pipeline.routes.citations import could_search

RULES = 4
"""Raise it with any change to what is published, or to what is read as a failure or as a reply's text.

Labs then copy anew.
"""

_UNEXPLAINED = {"reply": "", "error": "no answer came", "unsent": "the run stopped before this ask was answered"}


def redact(
    record: Record,
    *,
    costs: bool,
    private: Sequence[str] = (),
    masked: bool = True,
    withheld: WithheldResult | None = None,
    with_prompt: bool = False,
) -> Record:
    """The record as it is published. `private` are further paths to mask: those of the replies that it was shown.

    With `withheld`, all that the model wrote goes, and so does the prompt unless `with_prompt`.
    With `masked` false, prompts and replies keep their local paths. Such a copy is for the lab's own use.
    """
    mask = path_masker((*record.private, *paths_of_model(record.model_id), *private))
    # A probe with a condition asked a study's own question, which may yet be withheld.
    words = not (record.slot.role == "probe" and record.slot.condition)
    redaction = Redaction(costs, mask, record.model_id, words and (with_prompt or not withheld))
    redaction.masks_text, redaction.searched = masked, could_search(record)
    if withheld:
        redaction.stand_in = WITHHELD
    api = api_named(record.api)
    request = api.safe.request(record.request, "request", redaction)
    redaction.words = words and not withheld
    attempts, cause = [], ""
    for attempt in record.attempts:
        copy, cause = _attempt(attempt, api, redaction)
        attempts.append(copy)
    cause = (cause or _UNEXPLAINED[record.outcome]) if record.cause else ""
    if cause != record.cause:
        redaction.remove("cause")
    if not costs:
        redaction.removed.update(name for name in ("cost_usd", "held_usd") if getattr(record, name) is not None)
        record = replace(record, cost_usd=None, held_usd=None, cost_basis="unknown")
    model_id = asked_model(record.model_id, "model_id", redaction)
    source = redaction.note("source", record.source, without_folders(record.source)) if record.source else ""
    return replace(
        record,
        model_id=model_id,
        request=request,
        attempts=attempts,
        cause=cause,
        source=source,
        address="",
        private=[],
        withheld=withheld,
        removed=sorted(redaction.removed.union(record.removed)),
        masked=sorted(redaction.masked.union(record.masked)),
    )


def private_words_of(record: Record) -> list[str]:
    """All that `redact` masks in a record's reply."""
    words, api = [*record.private, *paths_of_model(record.model_id)], api_named(record.api)
    for attempt in record.attempts:
        body = api.parse(attempt.body)
        words += [*paths_of_model(api.interpret(attempt, body).served_model or ""), *api.private_words(attempt, body)]
    return words


def _attempt(attempt: Attempt, api: Api, redaction: Redaction) -> tuple[Attempt, str]:
    """The attempt's copy, and the cause that may be given for it."""
    body = api.parse(attempt.body)
    reading = api.interpret(attempt, body)
    redaction.answered = reading.failure is None
    body.pop(FAILURE_FIELD, None)
    if told := [*paths_of_model(reading.served_model or ""), *api.private_words(attempt, body)]:
        redaction.mask = _also_masking(redaction, told)
    kept = api.safe.body(body, "body", redaction)
    if attempt.body and not body:
        redaction.remove("body")
    api.state_cost(kept, reading.billed_usd if redaction.costs else None)
    if reading.failure and not attempt.fault:
        kept[FAILURE_FIELD] = reading.failure
    copy = replace(
        attempt,
        headers=api.safe.headers(attempt.headers, "headers", redaction),
        body=msgspec.json.encode(kept).decode() if kept else "",
    )
    return copy, public_cause(reading.failure, attempt) if reading.failure else ""


def _also_masking(redaction: Redaction, words: list[str]) -> Callable[[str], str]:
    first, second = path_masker(tuple(words)), redaction.mask
    return lambda text: second(first(text))


def public_member(member: Member, *, costs: bool) -> Member:
    """Without a local path, any `extra` field that is not known to be safe, or a price that the lab withholds."""
    extra = api_named(member.api).safe.request(member.extra, "extra", Redaction(costs, mask_absolute_paths))
    price = member.price if costs else None
    return member.model_copy(update={"id": public_id(member.id), "extra": extra, "price": price})
