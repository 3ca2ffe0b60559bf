"""How the record's files stand on a site: compressed, and in pieces that a static host takes.

The log fingerprints a file's content, since compressed bytes differ between versions of zlib.
"""

import gzip
import zlib
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from zlib_ng import gzip_ng, zlib_ng

PIECE_BYTES = 24 * 1024 * 1024  # of content. Cloudflare Pages refuses a file over 25 MiB
_ZLIB_NG_ERRORS: Any = (gzip_ng.BadGzipFile, zlib_ng.error)  # its stubs give the second as an instance
DAMAGED: tuple[type[Exception], ...] = (gzip.BadGzipFile, EOFError, zlib.error, *_ZLIB_NG_ERRORS)


def published_name(file: str) -> str:
    """The name below a site's `raw` of a file that the log names. Plans and records are compressed."""
    return f"{file}.gz" if file.startswith("runs/") else file


def compressed(data: bytes) -> bytes:
    """As gzip with no time in it, so that the same content gives the same bytes."""
    return bytes(gzip_ng.compress(data, compresslevel=5, mtime=0))


def pack(file: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """The names and bytes under which a logged file is published. A long one goes on in `FILE.2.gz` and so on."""
    for number, start in enumerate(range(0, len(data) or 1, PIECE_BYTES), start=1):
        name, piece = published_name(file) if number == 1 else f"{file}.{number}.gz", data[start : start + PIECE_BYTES]
        yield name, piece if name == file else compressed(piece)


def pieces(path: Path) -> list[Path]:
    """The files that hold the content of a logged file, in order. A lab, or a site of version 0.1.0, has it plain."""
    first = path if path.is_file() else Path(f"{path}.gz")
    return [first, *takewhile(Path.is_file, (Path(f"{path}.{n}.gz") for n in count(2)))] if first.is_file() else []


def unpack(path: Path) -> bytes:
    """The content of a logged file, in a lab or on a site."""
    if not (found := pieces(path)):
        raise FileNotFoundError(path)
    return b"".join(piece.read_bytes() if piece == path else gzip_ng.decompress(piece.read_bytes()) for piece in found)
