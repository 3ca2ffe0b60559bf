"""A reply that a later request quotes stands as `[[reply ID]]`, so that it is stored once."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from msgspec.structs import replace

from litmus_pipeline.record.types import Json, Record

_MARKER = re.compile(r"\[\[reply ([0-9a-f]{16})\]\]")
_OPENING = "[[reply "
_MARKER_LENGTH = len("[[reply 0123456789abcdef]]")


def request_as_sent(record: Record, texts: Mapping[str, str]) -> Json:
    """A record's request with each quoted reply put back. `texts` has the `Call.text` of the run's calls, by id."""
    if not record.quotes:
        return record.request
    request: Json = _each_text(record.request, lambda text: _put_back(text, record.quotes, texts))
    return request


def with_markers(record: Record, replies: Mapping[str, str]) -> Record:
    """The record with a marker in place of each of `replies`, by id, wherever that is shorter and loses nothing."""
    texts = _texts_in(record.request) if replies else set()
    marked, quotes = {text: text for text in texts}, record.quotes
    for reply, words in sorted(replies.items(), key=lambda each: (-len(each[1]), each[0])):
        if len(words) > len(marker := f"[[reply {reply}]]") and any(words in text for text in marked.values()):
            tried = {text: now.replace(words, marker) for text, now in marked.items()}
            more = sorted({*quotes, reply})
            # The request may hold this very marker as text of its own.
            if all(_put_back(tried[text], more, replies) == _put_back(text, record.quotes, replies) for text in texts):
                marked, quotes = tried, more
    if quotes is record.quotes:
        return record
    return replace(record, request=_each_text(record.request, lambda text: marked.get(text, text)), quotes=quotes)


def _put_back(text: str, quotes: Collection[str], replies: Mapping[str, str]) -> str:
    if _OPENING not in text:
        return text
    return _MARKER.sub(lambda marker: replies.get(marker[1], marker[0]) if marker[1] in quotes else marker[0], text)


def _texts_in(request: Json) -> set[str]:
    """Those that are long enough to hold a marker."""
    texts, waiting = set(), list(request.values())
    for value in waiting:
        if isinstance(value, str):
            if len(value) >= _MARKER_LENGTH:
                texts.add(value)
        elif isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
    return texts


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if type(value) is dict:
        return {name: change(each) if type(each) is str else _each_text(each, change) for name, each in value.items()}
    if type(value) is list:
        return [change(each) if type(each) is str else _each_text(each, change) for each in value]
    return value
