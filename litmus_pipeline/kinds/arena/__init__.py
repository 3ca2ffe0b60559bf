"""`arena`: head-to-head matches, chosen fairly, every day."""

from litmus_pipeline.kinds.arena.kind import Arena

KIND = Arena()
