"""Whether a build would change anything. A command that has nothing to do need not load Dagster and dbt."""

import os
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from litmus_pipeline.common.files import fingerprint, write_whole
from litmus_pipeline.kinds import source_fingerprint
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.writing import is_sound

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("dbt-core", "duckdb", "great-expectations", "numpy", "plotly", "scipy")
# What a build reads or checks, and what it leaves.
_FOLDERS = ("data/raw", "data/redacted", "articles", "static", "site")
_FILES = ("data/warehouse.duckdb", "data/dagster/dagster.yaml")


def standing_warnings(lab: Lab) -> list[str] | None:
    """The last good build's warnings, or None if the log, the code, or any file's size or time has changed since."""
    state, *warnings = _receipt(lab).read_text("utf-8", "replace").split("\n") if _receipt(lab).is_file() else [""]
    # Writing with a fault is not logged, so only a build would tell of it.
    return warnings if state == _state(lab) and is_sound(lab) else None


def note_built(lab: Lab, warnings: Sequence[str]) -> None:
    write_whole(_receipt(lab), "\n".join([_state(lab), *warnings]).encode(errors="replace"), durable=False)


def _receipt(lab: Lab) -> Path:
    return lab.cache / "fresh"


def _state(lab: Lab) -> str:
    folders = [*(lab.root / name for name in _FOLDERS), _PACKAGE / "dbt", _PACKAGE / "publishing" / "static"]
    paths = [*(path for folder in folders for path in _files(folder)), *(str(lab.root / name) for name in _FILES)]
    code = [source_fingerprint(), *map(version, _LIBRARIES)]
    return fingerprint([lab.archive.log.head, code, sorted(map(_stat, paths))])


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
