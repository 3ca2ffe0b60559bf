"""The registry of kinds of study. Each is a package here that exports `KIND`."""

from importlib import import_module
from typing import Any

from litmus_pipeline.kinds.base import Kind

KIND_NAMES = ("ledger", "counts", "rubric", "code", "arena")


def kind_named(name: str) -> Kind[Any]:
    kind: Kind[Any] = import_module(f"{__name__}.{name}").KIND
    return kind
