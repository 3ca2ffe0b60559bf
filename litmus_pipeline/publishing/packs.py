"""A pack is JSON for the browser: gzipped, and wrapped in a script, since a page opened from disk cannot fetch."""

import base64
import binascii
import re
import zlib

import msgspec

from litmus_pipeline.record.packing import compressed

SUFFIX = ".pack.js"
MOST_CONTENT = 2**28  # bytes; a pack from a stranger's site must not fill the memory

_WRAPPING = b'document.currentScript.pack="%s";\n'
_WRAPPED = re.compile(rb'document\.currentScript\.pack="([A-Za-z0-9+/=]*)";\n')


def encoded(value: object) -> bytes:
    return msgspec.json.encode(value)


def packed(content: bytes) -> bytes:
    return _WRAPPING % base64.b64encode(compressed(content))


def is_pack(name: str) -> bool:
    return name.endswith(SUFFIX)


def content_of(data: bytes) -> bytes:
    """The JSON in a pack, which is the same whatever version of zlib packed it.

    Raises `ValueError` if the file holds anything else, since a browser would run that.
    """
    if not (wrapped := _WRAPPED.fullmatch(data)):
        raise ValueError("it is not a pack of data")
    unpacker = zlib.decompressobj(wbits=31)
    try:
        content = unpacker.decompress(base64.b64decode(wrapped[1], validate=True), MOST_CONTENT)
    except (zlib.error, binascii.Error) as error:
        raise ValueError(f"its data is damaged: {error}") from None
    if not unpacker.eof or unpacker.unused_data:
        raise ValueError("its data is cut short, too large or followed by other data")
    return content
