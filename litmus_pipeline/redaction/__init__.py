"""What may be published of a record. docs/redaction.md states the rule."""

from litmus_pipeline.redaction.copies import RULES, public_member, redact
from litmus_pipeline.redaction.masking import mask_absolute_paths, mask_keys, mask_text, private_words

__all__ = ["RULES", "mask_absolute_paths", "mask_keys", "mask_text", "private_words", "public_member", "redact"]
