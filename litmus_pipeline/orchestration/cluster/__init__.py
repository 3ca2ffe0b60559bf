"""Running a lab on Celery workers that share its folder.

The command leads: it holds the lab's lock and plans. The workers ask, and materialize the assets that only read.
"""

from importlib.util import find_spec
from pathlib import Path

from litmus_pipeline.common.extras import install_hint
from litmus_pipeline.errors import BadInput
from litmus_pipeline.resources.instance import home_of

_EXTRA = ("dagster_celery", "dagster_postgres", "redis")


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def require_extra() -> None:
    if not has_extra():
        raise BadInput(f"a cluster needs Litmus's `cluster` extra. Run `{install_hint('cluster')}`.")


def folder_of(root: Path) -> Path:
    return home_of(root) / "cluster"
