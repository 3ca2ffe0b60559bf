"""A row of MBPP as a task. Its text does not name the function, so the prompt adds the signature and shows no test."""

import ast
import builtins

from litmus_pipeline.config.lists import structure_in
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.reading.python_source import parsed


def from_mbpp(row: dict[str, object]) -> dict[str, object]:
    text, asserts = row.get("text") or row.get("prompt"), _lines(row["test_list"])
    setup = [*_lines(row.get("test_imports")), *_lines(row.get("test_setup_code"))]
    reference = str(row.get("code") or "").replace("\r\n", "\n")
    tests = "\n".join([*setup, *asserts]).replace("\r\n", "\n")
    tree = parsed(reference)
    defined = {n.name: n for n in (tree.body if tree else ()) if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    called = [
        name for name in _called("\n".join(asserts)) if name in defined or not (defined or hasattr(builtins, name))
    ]
    if not isinstance(text, str) or not called:
        raise BadSetting(
            "a row with a 'test_list' is in MBPP's format. It needs a 'text', and tests that call a function."
        )
    needed = dict.fromkeys([*called, *(name for name in _called("\n".join(setup)) if name in defined)])
    signatures = ", ".join(f"`{_signature(name, defined.get(name))}`" for name in needed)
    return {
        "id": str(row.get("task_id", row.get("id"))),
        "text": f"{text.strip()}\n\nDefine {signatures}.",
        "entry_point": called[0],
        "tests": f"{tests}\n",
        "reference": reference,
        "retired": row.get("retired") or False,
    }


def _lines(cell: object) -> list[str]:
    """A list of statements, which a CSV file holds in one cell."""
    listed = structure_in(cell) if isinstance(cell, str) else cell
    return [str(line) for line in listed] if isinstance(listed, list) else [str(cell)] if cell else []


def _called(code: str) -> list[str]:
    """The names that `code` calls, the outermost first."""
    calls = (node.func for node in ast.walk(parsed(code) or ast.Pass()) if isinstance(node, ast.Call))
    return [function.id for function in calls if isinstance(function, ast.Name)]


def _signature(name: str, node: ast.FunctionDef | ast.ClassDef | None) -> str:
    if isinstance(node, ast.ClassDef):
        makers = (each for each in node.body if isinstance(each, ast.FunctionDef) and each.name == "__init__")
        return f"class {name}({', '.join(arg.arg for maker in makers for arg in maker.args.args[1:])})"
    return f"{name}({ast.unparse(node.args)})" if node else name
