"""Masks for the two things that may be changed even in a prompt or a reply: keys and this machine's paths."""

import os
import re
import socket
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from litmus_pipeline.record.types import Attempt, Record

KEY_MASK = "[key]"
PATH_MASK = "[path]"

# JSON text spells a line break `\n`, so a letter may stand right before what starts a line.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_END = r"(?![A-Za-z0-9])"
_ABSOLUTE_PATH = re.compile(
    r"""(?: file:/+ | (?<![\w/.~<-]) (?: ~/ | /(?=[\w.~@+-]+/[\w.]) ) | (?<!\w)[A-Za-z]:[\\/](?=\w) | \\\\(?=\w+\\) )
    [^\s"'`<>|,;()\[\]{}]* [\w/\\]""",
    re.VERBOSE,
)


def mask_absolute_paths(text: str) -> str:
    """For settings and messages. In a prompt or a reply, a path such as /etc/hosts is part of what was said."""
    return _ABSOLUTE_PATH.sub(PATH_MASK, text)


@lru_cache(maxsize=1024)
def paths_of_model(name: str) -> tuple[str, ...]:
    """The absolute path that a model's name holds, and its folder, to be masked where a reply repeats them."""
    start = re.search(r"(?:^|(?<=[\s:=(@,]))/(?!/)|(?<=[^:]/)/", name)
    path = name[start.start() :].rstrip("/") if start else ""
    return tuple(each for each in (path, path.rpartition("/")[0]) if each.count("/") > 1)


def private_words(lab_root: Path) -> list[str]:
    """This machine's own folders, and its `user@host`. A bare user or host name is often an ordinary word."""
    folders = {path for folder in (lab_root, Path.home()) for path in (folder.absolute(), folder.resolve())}
    if len((temporary := Path(tempfile.gettempdir())).parts) > 2:
        folders.add(temporary)
    login = f"{os.environ.get('USER') or Path.home().name}@{socket.gethostname()}"
    return sorted({login, *(str(folder) for folder in folders if folder.name)})


@lru_cache(maxsize=64)
def path_masker(private: tuple[str, ...]) -> Callable[[str], str]:
    # Claude Code names a project's folder after its path, with dashes for slashes.
    dashed = [word.replace("/", "-") for word in private if word.count("/") > 1]
    words = sorted(filter(None, {*private, *dashed}), key=lambda word: (-len(word), word))
    # `/root` or `/app` alone says nothing of this machine, and replies about Linux mention it.
    forms = [re.escape(word) + (r"(?=/[\w.])" if word.rfind("/") == 0 else _END) for word in words]
    pattern = re.compile(f"{_START}(?:{'|'.join(forms)})")

    def mask(text: str) -> str:
        for word in words:
            if word in text:
                return pattern.sub(PATH_MASK, text)
        return text

    return mask


def is_ordinary(key: str) -> bool:
    """Whether a reply could hold it by chance, as with the `ollama` or `EMPTY` that local servers are given."""
    return len(key) < 8 or (len(key) < 16 and (key.isalpha() or key.isdigit()))


@lru_cache(maxsize=64)
def _key_pattern(key: str) -> re.Pattern[str]:
    """The key, with any of its characters escaped as JSON allows."""
    literals = (r"\\?/" if letter == "/" else re.escape(letter) for letter in key)
    spelled = "".join(rf"(?:{plain}|\\u(?i:{ord(letter):04x}))" for plain, letter in zip(literals, key, strict=True))
    if is_ordinary(key):
        return re.compile(rf"((?i:bearer|key|token|provided)[ :='`]{{1,3}}){spelled}{_END}")
    return re.compile(f"(){spelled}")


def _without_keys(text: str, keys: Iterable[str]) -> str:
    for key in keys:
        if key in text or "\\u00" in text or "\\/" in text:
            text = _key_pattern(key).sub(rf"\1{KEY_MASK}", text)
    return text


def _longest_first(keys: Iterable[str]) -> list[str]:
    return sorted(filter(None, keys), key=len, reverse=True)


def mask_text(text: str, keys: Sequence[str], private: Sequence[str]) -> str:
    secrets = [key for key in _longest_first(keys) if not is_ordinary(key)]
    return path_masker(tuple(private))(_without_keys(text, secrets))


def mask_keys(record: Record, keys: Sequence[str]) -> Record:
    """The record without any of the lab's keys, ready to be written as an original."""
    if not keys:
        return record
    every = _longest_first(keys)
    secrets = [key for key in every if not is_ordinary(key)]
    fields = {
        "request": map_strings(record.request, lambda text: _without_keys(text, secrets)),
        "attempts": [_masked_attempt(attempt, every, secrets) for attempt in record.attempts],
        "cause": _without_keys(record.cause, every),
    }
    places = [f"key in {name}" for name, value in fields.items() if value != getattr(record, name)]
    return replace(record, **fields, masked=sorted({*record.masked, *places})) if places else record


def _masked_attempt(attempt: Attempt, every: list[str], secrets: list[str]) -> Attempt:
    is_error = (attempt.status or 0) >= 400
    return replace(
        attempt,
        headers=map_strings(attempt.headers, lambda text: _without_keys(text, every)),
        body=_without_keys(attempt.body, every if is_error else secrets),
    )


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with `change` applied to every string in it, names too."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {change(name): map_strings(each, change) for name, each in value.items()}
    if isinstance(value, list):
        return [map_strings(each, change) for each in value]
    return value
