"""A published request, taken apart for readers: the system prompt, the messages and the settings."""

from typing import Any, NamedTuple

from litmus_pipeline.publishing.packs import encoded
from litmus_pipeline.record.types import Record

Pieces = tuple[str, ...]  # a text, cut at each place where its question stands


class SentPrompt(NamedTuple):
    """With the question cut out, most of a study's prompts are equal, and a pack holds each of them once."""

    system: Pieces = ()
    messages: tuple[tuple[str, Pieces], ...] = ()  # with who speaks
    settings: tuple[tuple[str, str], ...] = ()
    removed: tuple[str, ...] = ()  # the fields that the published copy leaves out
    quotes: tuple[str, ...] = ()  # the calls whose reply stands in it as `[[reply ID]]`


def prompt_of(record: Record, question: str | None) -> SentPrompt:
    """Whatever is not known as a protocol's way to send words is listed among the settings, so all of it shows."""
    turns: list[tuple[str, str]] = []
    settings = []
    for name, value in record.request.items():
        if (found := _turns(name, value)) is None:
            settings.append((name, value if isinstance(value, str) else encoded(value).decode()))
        else:
            turns += found
    cut = [(role, tuple(text.split(question)) if question else (text,)) for role, text in turns]
    system = cut.pop(0)[1] if cut and cut[0][0] == "system" else ()
    removed = tuple(name.removeprefix("request.") for name in record.removed if name.startswith("request."))
    return SentPrompt(system, tuple(cut), tuple(settings), removed, tuple(record.quotes))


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
