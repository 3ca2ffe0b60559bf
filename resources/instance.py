"""The folder of a lab's Dagster instance, which the command line and the UI share."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from litmus_pipeline.common.files import write_whole

LOCATION = "litmus"
SETTINGS = """\
# Litmus writes this file only when it is missing.
telemetry:
  enabled: false
nux:
  enabled: false
python_logs:
  python_log_level: WARNING  # for the terminal: the UI still gets every event
concurrency:
  runs:
    max_concurrent_runs: 1
code_servers:
  local_startup_timeout: 600
  reload_timeout: 600
retention:
  sensor:
    purge_after_days: {skipped: 1, failure: 30, success: 365}
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def home_of(root: Path) -> Path:
    return root / "data" / "dagster"


def dagster_home(root: Path) -> Path:
    """The folder, made ready for use."""
    home = home_of(root)
    if not (home / "dagster.yaml").is_file():
        write_whole(home / "dagster.yaml", SETTINGS.encode())
    return home


@contextmanager
def event_log_kept_open(home: Path, run_id: str) -> Iterator[None]:
    """Dagster opens its SQLite files anew for each event, and SQLite checkpoints a file whenever its last user leaves.

    An idle connection to each saves those checkpoints, and changes nothing that is stored.
    """
    folder = home / "history" / "runs"
    with ExitStack() as stack:
        for name in ("index", run_id) if folder.is_dir() else ():
            connection = stack.enter_context(closing(sqlite3.connect(folder / f"{name}.db")))
            connection.execute("pragma journal_mode = wal")
            connection.execute("select count(*) from sqlite_master").fetchall()
        yield
