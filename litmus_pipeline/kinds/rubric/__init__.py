"""`rubric`: a blind panel turns replies into facts, and code turns facts into points."""

from litmus_pipeline.kinds.rubric.kind import KIND

__all__ = ["KIND"]
