"""From a file to its text, within a size limit."""

import codecs
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from litmus_pipeline.errors import BadInput, Where

MB = 1_000_000
MAX_TEXT_BYTES = 5 * MB  # settings, prompts and every other YAML or text file
MAX_TABLE_BYTES = 250 * MB
CHUNK = 2**18  # how much of a table is read at a time

_KEY_LIKE = re.compile(r"\b(sk-|xai-|gsk_|hf_|AIza)[\w-]{6,}|[A-Za-z0-9]{32,}")


def check_file(path: Path, limit: int) -> None:
    if not path.is_file():
        cause = "this is not an ordinary file" if path.exists() else "there is no such file"
        raise BadInput(f"{cause}. Check its name and its folder.", Where(path))
    if not os.access(path, os.R_OK):
        raise BadInput("this file cannot be read. Check its permissions.", Where(path))
    check_size(path, path.stat().st_size, limit)


def check_zip(path: Path) -> None:
    """Refuse a zip file, such as a workbook, whose content is over the limit for tables."""
    check_file(path, MAX_TABLE_BYTES)
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile:
        message = f"this is not a readable {path.suffix} file. Save it again, without a password."
        raise BadInput(message, Where(path)) from None
    check_size(path, size, MAX_TABLE_BYTES)


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The file's text, with its line ends as they are."""
    check_file(path, limit)
    return decode(path.read_bytes(), path)


def open_text(path: Path) -> TextIO:
    """A table's text, to be read a little at a time. All of it is first checked, as `decode` checks it."""
    check_file(path, MAX_TABLE_BYTES)
    with path.open("rb") as file:
        for _ in _decoded(iter(lambda: file.read(CHUNK), b""), path):
            pass
    return path.open(encoding="utf-8-sig", newline="")


def decode(data: bytes, path: Path) -> str:
    return "".join(_decoded([data], path))


def _decoded(chunks: Iterable[bytes], path: Path) -> Iterator[str]:
    message = 'this is not UTF-8 text. Save the file with the encoding UTF-8 (in Excel: "CSV UTF-8").'
    decoder, line = codecs.getincrementaldecoder("utf-8")(), 1
    for number, chunk in enumerate(chain(chunks, [b""])):
        try:
            text = decoder.decode(chunk if number else chunk.removeprefix(codecs.BOM_UTF8), final=not chunk)
        except UnicodeDecodeError as error:
            raise BadInput(message, Where(path, line + error.object.count(b"\n", 0, error.start))) from None
        if (null := text.find("\0")) >= 0:
            if number or null > 1:  # UTF-16 has one in its first character
                message = "there is a NUL character on this line. Remove it, or save the file with the encoding UTF-8."
            raise BadInput(message, Where(path, line + text.count("\n", 0, null)))
        line += text.count("\n")
        yield text


def unix_lines(text: str) -> str:
    """The same text whichever system saved it, so that its fingerprint is the same too."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def prose(text: str) -> str:
    """A prompt or a plan, without the empty lines that editors add and remove around it."""
    return re.sub(r"\A\s*\n", "", unix_lines(text)).rstrip()


def quoted(value: object) -> str:
    """A user's word for a message: short, and left out if it could be a key."""
    text = str(value)
    if _KEY_LIKE.search(text):
        return "(not shown: it looks like a key)"
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        message = f"it holds {size / MB:,.1f} MB, over the limit of {limit // MB} MB. Split it or shorten it."
        raise BadInput(message, Where(path))
