"""Libraries are used through their public names only."""

import ast
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
# Modules that have no underscore, but that their libraries neither export nor document.
INTERNAL = ("dagster_shared", "dagster_celery.", "dbt.parser", "dbt.task", "dbt_common")
DOCUMENTED = ("dagster_celery.app", "dagster_celery.celery_executor")


def private_imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                hidden = any(part.startswith("_") and not part.endswith("__") for part in name.split("."))
                internal = name.startswith(INTERNAL) and not name.startswith(DOCUMENTED)
                if (hidden or internal) and name.partition(".")[0] not in {"litmus_pipeline", *sys.stdlib_module_names}:
                    yield name


@pytest.mark.parametrize(
    "line", ["from dagster._core import x", "from a import _b", "import a._b", "from dagster_celery.tasks import x"]
)
def test_the_scan_finds_a_private_import(line):
    assert list(private_imports(f"def f():\n    {line}"))


def test_no_module_imports_a_private_name_of_a_library():
    folders = ("litmus_pipeline", "assets", "resources")
    files = {path.resolve() for folder in folders for path in (REPOSITORY / folder).rglob("*.py")}
    assert REPOSITORY / "assets" / "marts.py" in files
    assert [(path.name, name) for path in sorted(files) for name in private_imports(path.read_bytes())] == []
