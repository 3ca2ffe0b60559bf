"""Pictures in the record. Each is one file, and a request holds `[[picture ID]]` in place of its bytes.

An id is `SHA256-WIDTHxHEIGHT.ENDING`, so it gives all that a request or a reservation needs without the file.
"""

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from litmus_pipeline.common.files import sha256
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.types import Ask, Json

FOLDER = "pictures"
PICTURE_ID = re.compile(r"([0-9a-f]{64})-(\d{1,5})x(\d{1,5})\.(png|jpeg|webp)")
NO_COPY = "picture"  # as `Redacted.withheld`

_MARKED = re.compile(r"(data:image/\w+;base64,)?\[\[picture (\S+)\]\]")
_PICTURE_FIELDS = ("url", "image_url", "data")  # a prompt's text is in none of these, whatever it says


def picture_id(data: bytes, size: tuple[int, int], ending: str) -> str:
    return f"{sha256(data)}-{size[0]}x{size[1]}.{ending}"


def digest_of(picture: str) -> str:
    return picture.partition("-")[0]


def size_of(picture: str) -> tuple[int, int]:
    found = PICTURE_ID.fullmatch(picture)
    assert found
    return int(found[2]), int(found[3])


def media_type(picture: str) -> str:
    return f"image/{picture.rpartition('.')[2]}"


def file_of(picture: str) -> str:
    """Its name in the log."""
    return f"{FOLDER}/{picture}"


def marker(picture: str) -> str:
    return f"[[picture {picture}]]"


def pictures_of(ask: Ask) -> Iterator[str]:
    return (picture for message in ask.messages for picture in message.pictures)


def with_pictures(request: Json, ask: Ask, read: Callable[[str], bytes]) -> Json:
    """The request as it is sent, with each picture's bytes in place of its marker."""
    if not (encoded := {picture: base64.b64encode(read(picture)).decode() for picture in pictures_of(ask)}):
        return request

    def filled(value: Any, field: str) -> Any:
        if isinstance(value, dict):
            return {name: filled(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [filled(each, field) for each in value]
        found = _MARKED.fullmatch(value) if field in _PICTURE_FIELDS and isinstance(value, str) else None
        return (found[1] or "") + encoded[found[2]] if found and found[2] in encoded else value

    return {name: filled(value, name) for name, value in request.items()}


def shown_pictures(archive: Archive, pictures: Iterable[str]) -> list[str]:
    """The logged files of those that have a published copy."""
    copies = (archive.redactions.get(file_of(picture)) for picture in pictures)
    return [copy.file for copy in copies if copy and not copy.withheld]


# A white square, for a canary that stands in for an ask with pictures.
BLANK_PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAAAAACPAi4CAAAAK0lEQVR42u3MMREAAAgEoNf+nTWEmwcBqMlNRyAQCAQCgUAgEAgE"
    "AsHzYAFQLQF/OJ8+2wAAAABJRU5ErkJggg=="
)
BLANK = picture_id(BLANK_PNG, (64, 64), "png")
