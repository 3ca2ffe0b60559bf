"""Which part of a reply is run. The code that is chosen is never tidied: clean-ups break right solutions."""

import re
import textwrap
from collections.abc import Iterator

from litmus_pipeline.reading.python_source import needed_from, parsed, without_prose

# A fence may follow words on its line ("Here it is: ```python"), and may be indented inside a list.
_OPENING = re.compile(r"(?P<lead>[^`~]*+)(?P<fence>`{3,}+|~{3,}+)[ \t]*+(?P<language>[\w+#.-]*+)(?P<rest>[^`]*+)")
_ONE_LINE = re.compile(r"[^`]*+`{3,}+(?:(?:python3?|py)\b)?[ \t]*+(?P<code>[^`]++)`{3,}+[^`]*+", re.IGNORECASE)
_STATEMENT = re.compile(r"(?:async def|def|class|import|from|return) |\w++ ?= ?lambda\b")
_FENCE_LINE = re.compile(r"^ {0,3}+(?:`{3,}+|~{3,}+)[ \t]*+(?P<language>[\w+#.-]*+)[ \t]*+$\n?", re.MULTILINE)
_FUTURE = re.compile(r"^from __future__ import [\w, ]+$", re.MULTILINE)
_PYTHON = ("", "py", "python", "python3")


def extract(reply: str, entry_point: str) -> str:
    """The last block that defines `entry_point`, after what it needs from earlier blocks.

    Failing that, the unfenced reply less its prose, or else the last block of Python.
    """
    reply = reply.replace("\r\n", "\n")
    blocks = [(language, code) for language, code in _blocks(_with_opening_fence(reply)) if code.strip()]
    for index in reversed(range(len(blocks))):
        for form in (blocks[index][1], textwrap.dedent(blocks[index][1])):
            if defines(form, entry_point):
                earlier = [textwrap.dedent(code) for language, code in blocks[:index] if language in _PYTHON]
                return _after(needed_from(earlier, form, entry_point), form)
    unfenced = without_prose(_FENCE_LINE.sub("", reply).strip("\n"))
    if not blocks or defines(unfenced, entry_point):
        return unfenced if unfenced.strip() else ""
    # It may be the body that continues a prelude, or name its function in some other way.
    python = [code for language, code in blocks if language in _PYTHON] or [blocks[-1][1]]
    return next((code for code in reversed(python) if re.search(r"\b(?:return|yield)\b", code)), python[-1])


def _with_opening_fence(reply: str) -> str:
    """Where the prompt opened the block, the reply starts with code and its first fence closes it."""
    first = _FENCE_LINE.search(reply)
    if not first or first["language"] or "```" in (before := reply[: first.start()]):
        return reply
    is_code = re.search(r"\b(?:def|return|yield)\b", before) and (parsed(before) or parsed(f"def _():\n    {before}"))
    return f"```\n{reply}" if is_code else reply


def _after(helpers: str, code: str) -> str:
    # A future import is legal only at the very top.
    return "\n".join([*_FUTURE.findall(code), helpers, _FUTURE.sub("", code)]) if helpers else code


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
    return _after(prelude, solution)


def _lost_its_indent(body: str) -> bool:
    """Replies are stored stripped, which takes the indent off the first line of a bare function body."""
    first, *rest = body.split("\n")
    is_statement = not first.startswith((" ", "\t", "def ", "class "))
    return is_statement and all(line[0] in " \t" for line in rest if line)


def _blocks(reply: str) -> Iterator[tuple[str, str]]:
    """Each fenced block's language and code. A block that is never closed runs to the end of the reply."""
    lines = iter(reply.split("\n"))
    for line in lines:
        if opening := _OPENING.fullmatch(line):
            indent, language = _indent(line), opening["language"]
            code = [inner[min(indent, _indent(inner)) :] for inner in _until_closed(lines, opening["fence"], indent)]
            if _STATEMENT.match(first := opening["rest"].strip()):  # the code starts on the fence's line
                code.insert(0, first)
            elif _STATEMENT.match(first := language + opening["rest"]):
                code, language = [first, *code], ""
            yield language.lower(), "\n".join(code)
        elif (whole := _ONE_LINE.fullmatch(line)) and _STATEMENT.match(whole["code"]):
            yield "", whole["code"].strip()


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
