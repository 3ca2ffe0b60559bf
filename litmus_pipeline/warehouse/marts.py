"""The dbt project: its manifest, and dbt's own runner for it, in this process."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from litmus_pipeline.common.cache import TOP_FOLDERS
from litmus_pipeline.common.files import fingerprint, write_whole
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import BUILT_IN, KIND_NAMES, kind_named
from litmus_pipeline.warehouse.database import connect, working_file

PROJECT = TOP_FOLDERS / "dbt"


class NodeResult(NamedTuple):
    """What dbt reports of one model or test."""

    name: str
    passed: bool
    skipped: bool  # since something that it reads had failed
    failures: int  # the rows that a test found
    message: str
    seconds: float


@cache
def manifest() -> dict[str, Any]:
    """dbt's manifest.json. It is the same for every lab, so dbt is loaded for it only if the project has changed."""
    found: dict[str, Any] = json.loads((_project() / "manifest.json").read_bytes())
    return found


@cache
def parsed_project() -> Any:
    """The manifest as dbt's runner takes it, which dbt reads from its own saved parse."""
    return _invoke(_project(), _project(), None, "parse", "--no-write-json")


def selection_of(kinds: Iterable[str]) -> list[str]:
    """dbt's selectors for the shared models and those of `kinds`, with all that they read. A kind may have none."""
    folders = {"/".join(node["fqn"][1:3]) for node in manifest()["nodes"].values()}
    return ["staging", *(f"+marts.{name}" for name in ("shared", *sorted(kinds)) if f"marts/{name}" in folders)]


@cache
def _project() -> Path:
    """Litmus's dbt project joined with the plug-ins' models, and parsed, in a folder that is named by those files."""
    sources = _sources()
    folder = user_cache_path("litmus") / "dbt" / fingerprint([version("dbt-core"), version("dbt-duckdb"), sources])[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not (folder / "manifest.json").is_file():
            for name, text in sources.items():
                write_whole(folder / name, text.encode())
            _invoke(folder, folder, None, "parse", "--write-json")
            write_whole(folder / "manifest.json", (folder / "dbt" / "manifest.json").read_bytes())
    return folder


def _sources() -> dict[str, str]:
    """The files of the project, by their paths in it. A kind from another package brings its own marts."""
    added = {f"models/marts/{name}/": kind_named(name).folder / "models" for name in KIND_NAMES if name not in BUILT_IN}
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for prefix, folder in ({"": PROJECT} | added).items()
        for path in sorted(folder.rglob("*"))
        if path.suffix in {".sql", ".yml", ".md"}
    }


def require_passed(results: Iterable[NodeResult]) -> None:
    for result in results:
        if not (result.passed or result.skipped):
            raise CheckFailed(f"dbt: {result.name} failed: {result.message}")


def run_dbt(cache: Path, *arguments: str) -> list[NodeResult]:
    """Run a dbt command on the warehouse in a lab's cache folder."""
    # While this is open, dbt shares it. Otherwise dbt opens the file, and checkpoints it, for every model and test.
    with connect(cache):
        results = _invoke(_project(), cache, parsed_project(), *arguments, "--no-write-json")
    return [
        NodeResult(
            name=result.node.name,
            passed=result.status in ("success", "pass", "warn"),
            skipped=result.status == "skipped",
            failures=result.failures or 0,
            message=result.message or "",
            seconds=result.execution_time,
        )
        for result in results
    ]


def _invoke(project: Path, cache: Path, parsed: Any, *arguments: str) -> Any:
    with _environment(LITMUS_WAREHOUSE=str(working_file(cache)), DO_NOT_TRACK="1"):
        from dbt.cli.main import dbtRunner

        places = ["--project-dir", str(project), "--profiles-dir", str(project)]
        places += ["--target-path", str(cache / "dbt"), "--log-path", str(cache / "dbt")]
        quiet = ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats"]
        outcome = dbtRunner(manifest=parsed).invoke([*arguments, *places, *quiet])
    if outcome.exception and not isinstance(outcome.exception, Exception):
        raise outcome.exception  # dbt catches even an interrupt
    if outcome.exception:
        raise CheckFailed(f"dbt could not run: {outcome.exception}") from outcome.exception
    return outcome.result


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    """dbt's flags for a user's own projects, such as DBT_TARGET, must not reach this one."""
    before = dict(os.environ)
    for name in before:
        if name.startswith("DBT_"):
            del os.environ[name]
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
