"""Allow-lists and masking. Each route brings its own list; docs/redaction.md states the rule."""

from litmus_pipeline.redaction.masking import mask_absolute_paths, mask_keys, mask_text, private_words

__all__ = ["mask_absolute_paths", "mask_keys", "mask_text", "private_words"]
