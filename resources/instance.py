"""The folder of a lab's Dagster instance, which the command line and the UI share."""

import glob
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import yaml
from platformdirs import user_cache_path

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.errors import BadInput

if TYPE_CHECKING:
    from dagster import DagsterInstance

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


def open_instance(home: Path) -> "DagsterInstance":
    """The instance that is stored in `home`. Its settings are read here, for the reason that `home_variable` gives."""
    from dagster import DagsterInstance

    return DagsterInstance.local_temp(str(home), yaml.safe_load((home / "dagster.yaml").read_bytes()))


def home_variable(home: Path) -> str:
    """The value of DAGSTER_HOME for Dagster's own programs.

    They take the path of dagster.yaml for a glob, and silently use their defaults, telemetry included, if it matches
    nothing. So a folder with brackets in its path is reached through a link in the user's cache.
    """
    link = user_cache_path("litmus") / "dagster" / sha256(bytes(home))[:16]
    if _matches_itself(home):
        return str(home)
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(home)
    if not _matches_itself(link):
        raise BadInput(f"Dagster cannot read its settings from {home}. Move the lab to a path without brackets.")
    return str(link)


def _matches_itself(home: Path) -> bool:
    return glob.glob(settings := str(home / "dagster.yaml")) == [settings]  # noqa: PTH207 - as Dagster calls it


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
