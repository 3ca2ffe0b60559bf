"""Whether a build would change anything. A command that has nothing to do need not load Dagster and dbt."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from litmus_pipeline.common.cache import Cache
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.writing import is_sound

# What a build reads or checks, and what it leaves.
_FOLDERS = ("data/raw", "data/redacted", "articles", "static", "site")
_FILES = ("data/warehouse.duckdb", "data/dagster/dagster.yaml")
_LAST_BUILD = "last build"


def warnings_if_fresh(lab: Lab) -> list[str] | None:
    """The last good build's warnings, or None if the log, the code, or any file's size or time has changed since."""
    warnings = Cache(lab.cache).get(_LAST_BUILD, _inputs(lab), list[str])
    # An article with a fault is not logged, so only a build would tell of it.
    return warnings if warnings is not None and is_sound(lab) else None


def note_built(lab: Lab, warnings: Sequence[str]) -> None:
    Cache(lab.cache).put(_LAST_BUILD, _inputs(lab), warnings)


def _inputs(lab: Lab) -> object:
    paths = [path for name in _FOLDERS for path in _files(lab.root / name)] + [str(lab.root / name) for name in _FILES]
    return [lab.archive.log.head, lab.settings.timestamps, sorted(map(_stat, paths))]


def _files(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        if ".git" in folders:
            folders.remove(".git")
        yield from (f"{parent}/{name}" for name in names if not name.endswith(".lock"))


def _stat(path: str) -> str:
    try:
        stat = os.stat(path)  # noqa: PTH116 - a `Path` for each of 20,000 files would double the time
    except FileNotFoundError:
        return ""
    return ascii((path, stat.st_size, stat.st_mtime_ns))
