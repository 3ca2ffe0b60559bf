"""A list that is written in one cell of a table."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

_STRING = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')(?P<gap>\s++(?=["']))?|array\(|, dtype=\w+\)""")
_BAR_OR_BRACKET = re.compile(r"\\\||[|()\[\]{}]")


def structure_in(cell: str) -> Any:
    """The list or mapping that the cell spells, as JSON, Python or NumPy writes it. None if it spells none."""
    cell = cell.strip()
    if not cell.startswith(("[", "{")):
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(cell, parse_int=str, parse_float=str)
    as_python = _STRING.sub(lambda part: part[0] + "," * bool(part["gap"]) if part[0][0] in "\"'" else "", cell)
    with (
        suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return value if isinstance(value := ast.literal_eval(as_python), list | dict) else None
    return None


def list_in(cell: str) -> list[Any]:
    """The entries of `["a", "b"]` or of `a|b`. A bar inside brackets, or written `\\|`, is part of its entry."""
    if isinstance(listed := structure_in(cell), list):
        return [str(entry) if isinstance(entry, int | float) else entry for entry in listed]
    bars, depth = [], 0
    for mark in _BAR_OR_BRACKET.finditer(cell):
        depth = max(0, depth + (mark[0] in "([{") - (mark[0] in ")]}"))
        bars += [mark.start()] if mark[0] == "|" and not depth else []
    if depth:  # a bracket that never closes, as in `:(`, holds no bar
        bars = [bar.start() for bar in re.finditer(r"(?<!\\)\|", cell)]
    entries = [cell[start + 1 : end].strip() for start, end in zip([-1, *bars], [*bars, len(cell)], strict=True)]
    if "" in entries[1:-1] and any(entries[entries.index("", 1) :]):
        raise ValueError(
            'two bars in a row could be an empty option, or part of one such as |x|. Write a list, as in ["|x|", "x"].'
        )
    return [entry.replace("\\|", "|") for entry in entries if entry]
