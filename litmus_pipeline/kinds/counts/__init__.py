"""`counts`: one plain question, asked many times."""

from litmus_pipeline.kinds.counts.kind import Counts

KIND = Counts()
