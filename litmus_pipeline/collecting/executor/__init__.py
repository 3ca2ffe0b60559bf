"""The one part of Litmus that spends money: concurrency, rate limits, retries and the budget."""

from litmus_pipeline.collecting.executor.budget import check_cap
from litmus_pipeline.collecting.executor.executor import Executor
from litmus_pipeline.collecting.executor.report import Report, Watcher

__all__ = ["Executor", "Report", "Watcher", "check_cap"]
