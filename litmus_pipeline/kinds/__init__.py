"""The registry of kinds of study: the packages here, and those added under the entry point group `litmus.kinds`."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.base import Kind

BUILT_IN = ("ledger", "counts", "rubric", "code", "arena")
_PLUGINS = entry_points(group="litmus.kinds")
KIND_NAMES = (*BUILT_IN, *sorted(_PLUGINS.names - set(BUILT_IN)))


@cache
def kind_named(name: str) -> Kind[Any]:
    if name not in KIND_NAMES:
        raise BadInput(f"the record holds a study of the kind {name!r}. Install the package that adds this kind.")
    kind: Kind[Any] = import_module(f"{__name__}.{name}").KIND if name in BUILT_IN else _PLUGINS[name].load()
    return kind


@cache
def source_fingerprint() -> str:
    """A fingerprint of all of Litmus's code and templates, and every kind's. Caches are stale once it changes."""
    package = Path(__file__).parents[1]
    plugins = sorted(kind_named(name).folder for name in KIND_NAMES if name not in BUILT_IN)
    files = (path for folder in (package, *plugins) for path in sorted(folder.rglob("*")))
    return sha256(b"".join(path.read_bytes() for path in files if path.suffix in (".py", ".html")))
