"""A reply that a later request quotes stands as `[[reply ID]]`, so that it is stored once."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from litmus_pipeline.record.types import Json, Record

_MARKER = re.compile(r"\[\[reply ([0-9a-f]{16})\]\]")


def request_as_sent(record: Record, texts: Mapping[str, str]) -> Json:
    """A record's request with each quoted reply put back. `texts` has the `Call.text` of the run's calls, by id."""

    def put_back(marker: re.Match[str]) -> str:
        return texts.get(marker[1], marker[0]) if marker[1] in record.quotes else marker[0]

    return _each_text(record.request, lambda text: _MARKER.sub(put_back, text)) if record.quotes else record.request


def with_markers(record: Record, replies: Mapping[str, str]) -> Record:
    """The record with a marker in place of each of `replies`, by id, wherever that is shorter and loses nothing."""
    marked, sent = record, request_as_sent(record, replies)
    for reply, words in sorted(replies.items(), key=lambda each: (-len(each[1]), each[0])):
        if len(words) > len(marker := f"[[reply {reply}]]"):
            request = _replaced(marked.request, words, marker)
            tried = replace(marked, request=request, quotes=sorted({*marked.quotes, reply}))
            # The request may hold this very marker as text of its own.
            if request != marked.request and request_as_sent(tried, replies) == sent:
                marked = tried
    return marked


def _replaced(request: Json, words: str, marker: str) -> Json:
    return _each_text(request, lambda text: text.replace(words, marker))


def _each_text(request: Json, change: Callable[[str], str]) -> Json:
    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return _each_text(value, change)
        if isinstance(value, list):
            return [changed(each) for each in value]
        return change(value) if isinstance(value, str) else value

    return {name: changed(value) for name, value in request.items()}
