"""A published request, taken apart for readers: the system prompt, the messages and the settings."""

import sys
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from litmus_pipeline.publishing.packs import encoded
from litmus_pipeline.record.types import Record

Pieces = tuple[str, ...]  # a text, cut at each place where its question stands
Messages = tuple[tuple[str, Pieces], ...]  # with who speaks
Settings = tuple[tuple[str, str], ...]


class SentPrompt(Struct, frozen=True, gc=False):
    """With the question cut out, most of a study's prompts are equal, and a pack holds each of them once."""

    system: Pieces = ()
    messages: Messages = ()
    settings: Settings = ()
    removed: tuple[str, ...] = ()  # the fields that the published copy leaves out
    quotes: tuple[str, ...] = ()  # the calls whose reply stands in it as `[[reply ID]]`
    texts: tuple[str, ...] = ()  # every piece, and each setting's value


class RecordedRequest(Struct, gc=False):
    """As much of a record as its prompt needs. The request's fields stay JSON, since most are those of others too."""

    request: dict[str, Raw] = {}
    removed: tuple[str, ...] = ()
    quotes: tuple[str, ...] = ()

    @classmethod
    def of(cls, record: Record) -> "RecordedRequest":
        return msgspec.json.decode(encoded(record), type=cls)


def prompt_of(record: RecordedRequest, question: str | None) -> SentPrompt:
    """Whatever is not known as a protocol's way to send words is listed among the settings, so all of it shows."""
    turns: Messages = ()
    settings: Settings = ()
    texts: tuple[str, ...] = ()
    for name, value in record.request.items():
        own_turns, own_settings, own_texts = _field(name, bytes(value), question)
        turns, settings, texts = turns + own_turns, settings + own_settings, texts + own_texts
    system, messages = (turns[0][1], turns[1:]) if turns and turns[0][0] == "system" else ((), turns)
    return SentPrompt(system, messages, settings, _left_out(record.removed), record.quotes, texts)


@lru_cache(maxsize=256)
def _field(name: str, data: bytes, question: str | None) -> tuple[Messages, Settings, tuple[str, ...]]:
    """Equal texts become one object, so that a run's prompts take little memory."""
    if (turns := _turns(name, value := msgspec.json.decode(data))) is None:
        text = sys.intern(value if isinstance(value, str) else encoded(value).decode())
        return (), ((name, text),), (text,)
    cut = tuple((role, tuple(map(sys.intern, text.split(question) if question else [text]))) for role, text in turns)
    return cut, (), tuple(piece for _, pieces in cut for piece in pieces)


@lru_cache(maxsize=256)
def _left_out(removed: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.removeprefix("request.") for name in removed if name.startswith("request."))


def _turns(name: str, value: Any) -> list[tuple[str, str]] | None:
    match name, value:
        case ("system" | "instructions", str(text)) | ("systemInstruction", {"parts": [{"text": str(text)}]}):
            return [("system", text)]
        case "prompt", str(text):
            return [("user", text)]
        case (("messages" | "contents" | "input"), list()):
            turns = [turn for message in value if (turn := _turn(message))]
            return turns if len(turns) == len(value) else None
    return None


def _turn(message: Any) -> tuple[str, str] | None:
    match message:
        case {"role": str(role), "content": str(text)}:
            return role, text
        case {"role": str(role), "content": list(parts)} | {"role": str(role), "parts": list(parts)}:
            texts = [words for part in parts if (words := _part(part)) is not None]
            return (role, "\n".join(texts)) if len(texts) == len(parts) else None
    return None


def _part(part: Any) -> str | None:
    """Its text, or the marker of its picture."""
    match part:
        case {"text": str(text)}:
            return text
        case (
            {"image_url": {"url": str(url)} | str(url)}
            | {"source": {"data": str(url)}}
            | {"inlineData": {"data": str(url)}}
        ):
            return url.rpartition(",")[2]
    return None
