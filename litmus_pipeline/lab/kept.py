"""Work on past runs that is kept in the cache. A file that is missing, damaged or of another key counts as none."""

from pathlib import Path
from typing import TypeVar

import msgspec

from litmus_pipeline.common.files import sha256, write_whole

T = TypeVar("T")
_SEAL_BYTES = 64


def keep(path: Path, key: str, value: object) -> None:
    data = msgspec.msgpack.encode(value)
    write_whole(path, _seal(key, data) + data, durable=False)


def recall(path: Path, key: str, shape: type[T]) -> T | None:
    """`key` must change whenever `shape` does."""
    try:
        whole = path.read_bytes()
    except FileNotFoundError:
        return None
    seal, data = whole[:_SEAL_BYTES], whole[_SEAL_BYTES:]
    return msgspec.msgpack.decode(data, type=shape) if seal == _seal(key, data) else None


def _seal(key: str, data: bytes) -> bytes:
    return sha256(f"{key} {sha256(data)}".encode()).encode()
