"""Allow-lists and masking. Each route brings its own list; docs/redaction.md states the rule."""

from importlib import import_module
from typing import Any

from litmus_pipeline.redaction.masking import mask_absolute_paths, mask_keys, mask_text, private_words

__all__ = ["mask_absolute_paths", "mask_keys", "mask_text", "private_words"]


def __getattr__(name: str) -> Any:
    if name not in ("RULES", "public_member", "redact"):
        raise AttributeError(name)
    return getattr(import_module("litmus_pipeline.routes.copies"), name)
