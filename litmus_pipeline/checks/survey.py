"""An independent look at the files: fingerprints and line counts, without the readers or the kinds."""

from collections import Counter
from pathlib import Path

import msgspec
from msgspec import Struct

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.record.types import REVIEW_ROLES

_KEPT = "survey-2.json"


class Look(Struct, array_like=True):
    size: int = 0
    modified_ns: int = 0
    sha256: str = "missing"
    lines: int = 0
    settled: int = 0  # records that are replies or errors
    reviews: int = 0  # of those, the votes and executions
    roles: dict[str, int] = {}  # how many records, settled or not, each role has


class _Role(Struct):
    role: str


class _Line(Struct):
    slot: _Role
    outcome: str


def distrust(cache: Path) -> None:
    """Have every file hashed afresh."""
    (cache / _KEPT).unlink(missing_ok=True)


class Survey:
    """Trusts its last look at a file whose size and modification time are unchanged."""

    def __init__(self, cache: Path) -> None:
        self._path = cache / _KEPT
        self._changed = False
        try:
            self._looks = msgspec.json.decode(self._path.read_bytes(), type=dict[str, Look])
        except (FileNotFoundError, msgspec.DecodeError):
            self._looks = {}

    def __enter__(self) -> "Survey":
        return self

    def __exit__(self, *error: object) -> None:
        if self._changed:
            write_whole(self._path, msgspec.json.encode(self._looks), durable=False)

    def look(self, path: Path, *, segment: bool = False) -> Look:
        if not path.is_file():
            return Look()
        stat, last = path.stat(), self._looks.get(str(path))
        if last and (last.size, last.modified_ns) == (stat.st_size, stat.st_mtime_ns):
            return last
        data = path.read_bytes()
        look = Look(stat.st_size, stat.st_mtime_ns, sha256(data), data.count(b"\n"))
        if segment:
            lines = _lines(data)
            settled = [line.slot.role for line in lines if line.outcome != "unsent"]
            look.settled, look.reviews = len(settled), sum(role in REVIEW_ROLES for role in settled)
            look.roles = dict(Counter(line.slot.role for line in lines))
        self._looks[str(path)], self._changed = look, True
        return look


def _lines(data: bytes) -> list[_Line]:
    try:
        return msgspec.json.Decoder(_Line).decode_lines(data)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return []  # the fingerprint names the damage
