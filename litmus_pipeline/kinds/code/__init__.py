"""`code`: run each solution against hidden tests."""

from litmus_pipeline.kinds.code.kind import KIND

__all__ = ["KIND"]
