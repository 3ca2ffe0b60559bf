"""What a reply's Python needs from its other blocks, and which of its lines are not Python. Nothing here is run."""

import ast
import builtins
import keyword
import re
import symtable
import warnings
from collections.abc import Iterator, Sequence

_LONGEST_PARSED = 100_000  # characters
_MOST_BLOCKS = 20
_KEYWORDS = "|".join(
    sorted({*keyword.kwlist, "match"} - {"and", "or", "as", "in", "is", "not", "True", "False", "None"})
)
_CODE_LINE = re.compile(
    rf"(?:{_KEYWORDS})\b|[@#)\]}}]|[rbf]?(?:\"\"\"|''')"
    rf"|[^\W\d][\w.]*+(?:[(\[]|(?:, ?\w++)*+(?:: [^=]{{1,60}}+)? ?[-+*|]?=)"
)
_TRIPLE_QUOTE = re.compile(r"\"\"\"|'''")


def parsed(code: str) -> ast.Module | None:
    """None for what is not Python, or is too long to be a solution."""
    if len(code) > _LONGEST_PARSED:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def without_prose(reply: str) -> str:
    """An unfenced reply less its paragraphs of words. One that is Python already, or has none, is left as it is."""
    if parsed(reply) or parsed(f"def _():\n    {reply}"):
        return reply
    kept: list[str] = []
    in_string = in_prose = False
    for line in reply.split("\n"):
        if not in_string and line[:1].strip():
            in_prose = _CODE_LINE.match(line) is None
        elif not line.strip() and not kept:
            in_prose = False  # a function's body may follow the opening words
        if not in_prose and (kept or line.strip()):
            kept.append(line)
            in_string ^= len(_TRIPLE_QUOTE.findall(line)) % 2 == 1
    return "\n".join(kept).strip("\n") or reply


def is_stub(code: str, name: str) -> bool:
    """Whether the function `name` has nothing but a docstring, `pass`, `...` or a `raise` for its body."""
    tree = parsed(code) or parsed(f"{code}\n    pass")  # its body may be only a comment
    functions = (
        node for node in (tree.body if tree else ()) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    )
    bodies = [function.body for function in functions if function.name == name]
    return bool(bodies) and all(
        isinstance(node, ast.Pass | ast.Raise) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in bodies[-1]
    )


def needed_from(blocks: Sequence[str], code: str, entry_point: str, *, may_hide_builtins: bool = True) -> str:
    """The imports, helpers and constants of `blocks` that `code` uses, as written and in their order."""
    if not blocks:
        return ""
    bound, missing = _names(code)
    if not may_hide_builtins:
        bound |= vars(builtins).keys()
    taken: list[str] = []
    for block in reversed(blocks[-_MOST_BLOCKS:]):
        tree, lines = parsed(block), block.split("\n")
        left = {
            span: _names("\n".join(lines[span[0] : span[1]]), node)
            for node in (tree.body if tree else ())
            if (span := _lines_of(node))
        }
        chosen: list[tuple[int, int]] = []
        found: set[str] = set()
        for _ in range(_MOST_BLOCKS):  # each round takes what the last one's statements use
            wanted = missing - bound
            # An example of use, or a draft, mentions the entry point. Only a helper's body may.
            new = [
                span
                for span, (binds, uses) in left.items()
                if (binds & wanted or (wanted and "*" in binds))
                and (entry_point not in uses or re.match(r"def |class |@", lines[span[0]]))
                and entry_point not in binds
            ]
            if not new:
                break
            for span in new:
                binds, uses = left.pop(span)
                found, missing = found | binds, missing | uses
            chosen += new
        bound |= found
        taken = [*("\n".join(lines[start:end]) for start, end in sorted(chosen)), *taken]
    return "\n".join(taken)


def _lines_of(node: ast.stmt) -> tuple[int, int]:
    first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
    return first - 1, node.end_lineno or node.lineno


def _names(code: str, statement: ast.stmt | None = None) -> tuple[set[str], set[str]]:
    """The global names that `code` binds, and those that it uses. To fill a table counts as binding it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(code[:_LONGEST_PARSED], "reply", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set(), set()
    binds = {each.get_name() for each in top.get_symbols() if each.is_assigned() or each.is_imported()}
    uses = {
        each.get_name()
        for table in _tables(top)
        for each in table.get_symbols()
        if each.is_global() and each.is_referenced()
    }
    if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
        binds.add("*")
    elif statement and not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        stores = (node for node in ast.walk(statement) if isinstance(node, ast.Subscript | ast.Attribute))
        binds |= {
            node.value.id for node in stores if isinstance(node.ctx, ast.Store) and isinstance(node.value, ast.Name)
        }
    return binds, uses


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)
