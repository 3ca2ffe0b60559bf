"""Asking through the providers' batch APIs, under the same caps and into the same record as single calls."""

from litmus_pipeline.collecting.executor.batches.batcher import Batcher

__all__ = ["Batcher"]
