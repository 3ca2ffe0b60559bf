"""The ledger: the same YES/NO questions, every day."""

from litmus_pipeline.kinds.ledger.kind import KIND

__all__ = ["KIND"]
