"""The registry of kinds of study: the packages here, and those added under the entry point group `litmus.kinds`."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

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
