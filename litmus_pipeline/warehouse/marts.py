"""Parse, compile and run the dbt project, with dbt in this process."""

import os
import pickle
import tempfile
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
_LIBRARIES = ("dbt-core", "dbt-common", "dbt-adapters", "dbt-duckdb")
_PARSED = "parsed.pickle"  # what dbt's `parse` returned, which its runner takes in place of parsing again

_COMPILED = ["staging", "marts.shared", *(f"marts.{kind}" for kind in BUILT_IN)]


class NodeResult(NamedTuple):
    unique_id: str
    passed: bool
    message: str
    seconds: float


@cache
def manifest_path() -> Path:
    """dbt's manifest. It is the same for every lab, so each version of the project is compiled once."""
    sources = _sources()
    key = fingerprint([*map(version, _LIBRARIES), _COMPILED, sources])
    folder = user_cache_path("litmus") / "dbt" / key[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not (folder / "manifest.json").is_file():
            for name, text in sources.items():
                write_whole(folder / "project" / name, text.encode())
            _compile(folder)
    return folder / "manifest.json"


def _compile(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name, connect(scratch := Path(name)):
        manifest = _invoke(folder / "project", scratch, None, "parse", "--no-write-json")
        write_whole(folder / _PARSED, pickle.dumps(manifest.to_dict()))
        options = ["--exclude", "test_type:unit", "--no-populate-cache", "--no-introspect", "--write-json"]
        _invoke(folder / "project", scratch, manifest, "compile", "--select", *_COMPILED, *options)
        write_whole(folder / "manifest.json", (scratch / "dbt" / "manifest.json").read_bytes())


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
        if not result.passed and result.message:
            raise CheckFailed(f"dbt: {result.unique_id} failed: {result.message}")


def run_dbt(cache: Path, *arguments: str) -> list[NodeResult]:
    from dbt.contracts.graph.manifest import Manifest  # the type that dbt documents for its runner

    manifest = Manifest.from_dict(pickle.loads(manifest_path().with_name(_PARSED).read_bytes()))
    project = manifest_path().with_name("project")
    # While this is open, dbt shares it. Otherwise dbt opens the file, and checkpoints it, for every model and test.
    with connect(cache):
        results = _invoke(project, cache, manifest, *arguments, "--no-write-json", "--no-populate-cache")
    return [
        NodeResult(
            result.node.unique_id, result.status in ("success", "pass"), result.message or "", result.execution_time
        )
        for result in results
    ]


def _invoke(project: Path, cache: Path, manifest: Any, *arguments: str) -> Any:
    with _environment(LITMUS_WAREHOUSE=str(working_file(cache)), DO_NOT_TRACK="1"):
        from dbt.cli.main import dbtRunner

        places = ["--project-dir", str(project), "--profiles-dir", str(project)]
        places += ["--target-path", str(cache / "dbt"), "--log-path", str(cache / "dbt")]
        quiet = ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats"]
        outcome = dbtRunner(manifest=manifest).invoke([*arguments, *places, *quiet])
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
