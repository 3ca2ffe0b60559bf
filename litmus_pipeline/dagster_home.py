"""The folder of a lab's Dagster instance, which the command line and the UI share."""

from pathlib import Path

from litmus_pipeline.files import write_whole

SETTINGS = """\
# Litmus writes this file only when it is missing.
telemetry:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 1
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def dagster_home(root: Path) -> Path:
    home = root / "data" / "dagster"
    if not (home / "dagster.yaml").is_file():
        write_whole(home / "dagster.yaml", SETTINGS.encode())
    return home
