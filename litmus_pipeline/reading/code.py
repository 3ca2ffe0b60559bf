"""Which part of a reply is run. The code that is chosen is never tidied: clean-ups break right solutions."""

import re
import textwrap
from collections.abc import Iterator

# A fence may follow words on its line ("Here it is: ```python"), and may be indented inside a list.
_OPENING = re.compile(r"(?P<lead>[^`~]*?)(?P<fence>`{3,}|~{3,})[ \t]*(?P<language>[\w+#.-]*)[^`]*")
_FENCE_LINE = re.compile(r"^ {0,3}(?:`{3,}|~{3,})[ \t]*[\w+#.-]*[ \t]*$\n?", re.MULTILINE)
_FUTURE = re.compile(r"^from __future__ import [\w, ]+$", re.MULTILINE)
_PYTHON = ("", "py", "python", "python3")
_MOST_FENCE_LINE = 500


def extract(reply: str, entry_point: str) -> str:
    """The last block that defines `entry_point`, or else the unfenced reply, or else the last block of Python."""
    reply = reply.replace("\r\n", "\n")
    blocks = [(language, code) for language, code in _blocks(reply) if code.strip()]
    for _, code in reversed(blocks):
        for form in (code, textwrap.dedent(code)):
            if defines(form, entry_point):
                return form
    unfenced = _FENCE_LINE.sub("", reply).strip("\n")
    if not blocks or defines(unfenced, entry_point):
        return unfenced if unfenced.strip() else ""
    # It may be the body that continues a prelude, or name its function in some other way.
    return next((code for language, code in reversed(blocks) if language in _PYTHON), blocks[-1][1])


def defines(code: str, name: str) -> bool:
    """Whether `code` defines `name` at its top level. A method or an inner function of that name is not it."""
    pattern = rf"^(?:(?:(?:async[ \t]+)?def|class)[ \t]+{name}\b|{name}[ \t]*=[ \t]*lambda\b)"
    return re.search(pattern, code, re.MULTILINE) is not None


def assemble(prelude: str, solution: str, entry_point: str) -> str:
    """The whole program: the prelude, then the solution."""
    if not prelude:
        return solution
    if defines(prelude, entry_point) and not defines(solution, entry_point) and _lost_its_indent(solution):
        solution = f"    {solution}"
    # A future import is legal only at the very top.
    return "\n".join([*_FUTURE.findall(solution), prelude, _FUTURE.sub("", solution)])


def _lost_its_indent(body: str) -> bool:
    """Replies are stored stripped, which takes the indent off the first line of a bare function body."""
    first, *rest = body.split("\n")
    is_statement = not first.startswith((" ", "\t", "def ", "class "))
    return is_statement and all(line[0] in " \t" for line in rest if line)


def _blocks(reply: str) -> Iterator[tuple[str, str]]:
    """Each fenced block's language and code. A block that is never closed runs to the end of the reply."""
    lines = iter(reply.split("\n"))
    for line in lines:
        if len(line) <= _MOST_FENCE_LINE and (opening := _OPENING.fullmatch(line)):
            indent = _indent(line)
            code = [inner[min(indent, _indent(inner)) :] for inner in _until_closed(lines, opening["fence"], indent)]
            yield opening["language"].lower(), "\n".join(code)


def _until_closed(lines: Iterator[str], fence: str, indent: int) -> Iterator[str]:
    for line in lines:
        before = line.rstrip().rstrip(fence[0])
        if not line.rstrip().endswith(fence):
            yield line
        elif not before.strip():
            if _indent(line) < indent + 4:
                return
            yield line  # deeper in, it belongs to a docstring
        elif fence[0] == "`" and "`" not in before and "#" not in before:
            yield before  # the fence was put on the last line of code
            return
        else:
            yield line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
