"""Running a lab on Celery workers that share its folder.

The command leads: it holds the lab's lock and plans. The workers ask, and materialize the assets that only read.
"""

from importlib.util import find_spec

from litmus_pipeline.errors import BadInput

_EXTRA = ("dagster_celery", "dagster_postgres", "redis")


def require_extra() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise BadInput("a cluster needs Litmus's `cluster` extra. Run `pip install 'litmus-pipeline[cluster]'`.")
