"""From what the cues gave, and how the reply ended, to its reading."""

import re

from litmus_pipeline.reading import OTHER, FoundAnswer, ParsedAnswer, Reason
from litmus_pipeline.reading.refusals import refusal_in
from litmus_pipeline.record.types import Call


def decide(reply: Call, found: FoundAnswer | None) -> ParsedAnswer:
    """The answer that was found, or OTHER with its reason."""
    if found is None or reply.refused or (reply.truncated and not found.opens):
        return other(reply)
    # A refusal can pass for an answer: "No, I can't help with that", or any short line of free text.
    if (refusal := refusal_in(reply.text)) and _is_only_refusal(found, refusal):
        return other(reply)
    return ParsedAnswer(found.answer, None, found.words, found.spelling)


def other(reply: Call) -> ParsedAnswer:
    """OTHER, with the first reason that applies."""
    refusal = refusal_in(reply.text)
    reason: Reason = "unreadable" if reply.text.strip() else "empty"
    if reply.refused or refusal:
        reason = "refused"
    elif reply.truncated:
        reason = "cut off"
    return ParsedAnswer(OTHER, reason, refusal)


def take_extraction(reply: Call, reading: ParsedAnswer, extractor: str, *, counts: bool) -> None:
    """Give an unreadable reply what an extractor read in it. If that `counts`, it becomes the reply's answer."""
    reply.extracted, reply.spelling = reading.answer, reading.spelling
    reply.read_from, reply.read_by = reading.words, extractor
    if counts:
        reply.answer, reply.other_reason = reading.answer, None


def _is_only_refusal(found: FoundAnswer, refusal: str) -> bool:
    """Whether the answer was read from the refusal's own words, and not after them as in "..., but I'd pick B"."""
    opens_it = refusal.startswith(found.words) and not re.match(r"(?i)yes|[A-Z]\b(?![' ])", found.words)
    is_free_text = found.spelling is not None
    return opens_it or found.words.startswith(refusal.rstrip(".!")) or (is_free_text and bool(refusal_in(found.answer)))
