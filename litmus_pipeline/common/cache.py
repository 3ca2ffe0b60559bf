"""The one cache: a step's result, kept until the step's inputs or the code change."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points, version
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

import msgspec

from litmus_pipeline.common.files import fingerprint, sha256, sha256_of_file, write_whole

T = TypeVar("T")

PACKAGE = Path(__file__).parents[1]
# `assets`, `resources` and `dbt` are inside the installed package, and beside it in a checkout.
TOP_FOLDERS = PACKAGE if (PACKAGE / "assets").is_dir() else PACKAGE.parent

_PLUGIN_GROUPS = ("litmus.kinds", "litmus.routes")
# The libraries whose versions can change a table, a page or the verdict of a check.
_LIBRARIES = (
    *("dbt-core", "dbt-duckdb", "duckdb", "great-expectations", "jinja2", "json-repair", "markdown-it-py"),
    *("numpy", "pandas", "plotly", "pyarrow", "scipy"),
)
_DIGEST_BYTES = 64


@dataclass(frozen=True)
class Cache:
    """Holds one value for each name. A value that is damaged, or came from other inputs or code, counts as missing."""

    folder: Path

    def get(self, name: str, inputs: object, value_type: type[T]) -> T | None:
        try:
            stored = self._path(name).read_bytes()
        except FileNotFoundError:
            return None
        digest, data = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        return msgspec.msgpack.decode(data, type=value_type) if digest == _digest(inputs, data) else None

    def put(self, name: str, inputs: object, value: object) -> None:
        data = msgspec.msgpack.encode(value)
        write_whole(self._path(name), _digest(inputs, data) + data, durable=False)

    def drop(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self.folder.joinpath("results", sha256(name.encode())[:32])


def _digest(inputs: object, data: bytes) -> bytes:
    return fingerprint([code_fingerprint(), inputs, sha256(data)]).encode()


@cache
def code_fingerprint() -> str:
    """A fingerprint of all that can change a result: every file of Litmus and of its plug-ins, and some libraries."""
    places = [PACKAGE, *(TOP_FOLDERS / name for name in ("assets", "resources", "dbt")), *_plugin_places()]
    files = [{str(path.relative_to(place)): sha256_of_file(path) for path in _files(place)} for place in places]
    return fingerprint([files, [version(name) for name in _LIBRARIES]])


def _plugin_places() -> Iterator[Path]:
    """Each plug-in's package. A plug-in that is one module keeps its SQL and templates beside that module."""
    points = entry_points()
    for name in sorted(
        {each.module.partition(".")[0] for group in _PLUGIN_GROUPS for each in points.select(group=group)}
    ):
        if (spec := find_spec(name)) and spec.submodule_search_locations:
            yield from map(Path, spec.submodule_search_locations)
        elif spec and spec.origin:
            yield from (module := Path(spec.origin), module.with_name("models"), module.with_name("templates"))


def _files(place: Path) -> Iterator[Path]:
    if place.is_file():
        yield place
    for parent, folders, names in os.walk(place):
        folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
        yield from (Path(parent, name) for name in names if not name.startswith("."))
