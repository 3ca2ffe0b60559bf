"""Which part of a reply is run. The code that is chosen is never tidied: clean-ups break right solutions."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from litmus_pipeline.reading.python_source import is_stub, needed_from, parsed, without_prose

# A fence may follow words on its line ("Here it is: ```python"), and may be indented inside a list.
_OPENING = re.compile(r"(?P<lead>[^`~]*+)(?P<fence>`{3,}+|~{3,}+)[ \t]*+(?P<language>[\w+#.-]*+)(?P<rest>[^`]*+)")
_ONE_LINE = re.compile(r"[^`]*+`{3,}+(?:(?:python3?|py)\b)?[ \t]*+(?P<code>[^`]++)`{3,}+[^`]*+", re.IGNORECASE)
_STATEMENT = re.compile(r"(?:async def|def|class|import|from|return) |\w++ ?= ?lambda\b")
_FENCE_LINE = re.compile(r"^ {0,3}+(?:`{3,}+|~{3,}+)[ \t]*+(?P<language>[\w+#.-]*+)[ \t]*+$\n?", re.MULTILINE)
_FUTURE = re.compile(r"^from __future__ import [\w, ]+$", re.MULTILINE)
_PYTHON = ("", "py", "python", "python3")
_MAY_BE_PYTHON = re.compile(r"|i?py.*|(?:plain)?te?xt|code")
_QUOTED_FENCE = re.compile(r" {0,3}+(?P<marks>(?:> ?)++) *+(?:```|~~~)")
_JSON_CODE_FIELD = re.compile(r"code|solution|answer|python|function|program|implementation|completion", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?]\s+(?=\w)")
_NAMES_OLD_CODE = re.compile(
    r"\b(?:original(?:ly)?|old|buggy|broken|faulty|(?:wrong|incorrect) (?:version|code|way|approach|solution)"
    r"|(?:do not|don['’]t) (?:do|write|use) (?:this|it)|you (?:had|wrote))\b|^\W*+(?:before|wrong|incorrect)\W*+$",
    re.IGNORECASE,
)
_NAMES_A_CORRECTION = re.compile(
    r"(?<!before the )(?<!without the )\b(?:fix(?:e[sd]|ing)?|correct(?:ed|ion|ing)?|right|instead(?! of)|should"
    r"|updated?|revised?|rewrit\w+|improve\w*|optimi[sz]\w+|better|faster|new|replace\w*|change[sd]?|modif\w+|becomes"
    r"|so|now|let['’]s|try|keep\w*|preserv\w+|unlike|back to)\b",
    re.IGNORECASE,
)


class CodeBlock(NamedTuple):
    language: str
    code: str
    lead_in: str = ""  # the last line of words before it


def extract(reply: str, entry_point: str) -> str:
    """The last solution that defines `entry_point`, after what it needs from the other blocks.

    Failing that, the unfenced reply less its prose, or else the last block of Python.
    """
    reply = _without_quote_marks(reply.replace("\r\n", "\n"))
    reply = _code_in_json(reply, entry_point) or reply
    blocks = [inner for block in _blocks(_with_opening_fence(reply)) for inner in _unwrapped(block, entry_point)]
    defining = {
        index: code
        for index, block in enumerate(blocks)
        for code in (textwrap.dedent(block.code), block.code)
        if defines(code, entry_point)
    }
    if defining:
        last = max(defining, key=lambda index: (_is_solution(blocks[index], defining[index], entry_point), index))
        return _with_what_it_needs(defining[last], blocks[:last], blocks[last + 1 :], entry_point)
    unfenced = without_prose(_FENCE_LINE.sub("", reply).strip("\n"))
    if not blocks or defines(unfenced, entry_point):
        return unfenced if unfenced.strip() else ""
    # It may be the body that continues a prelude, or name its function in some other way.
    python = [block.code for block in blocks if block.language in _PYTHON] or [blocks[-1].code]
    return next((code for code in reversed(python) if re.search(r"\b(?:return|yield)\b", code)), python[-1])


def _is_solution(block: CodeBlock, code: str, entry_point: str) -> bool:
    """False for another language, a stub, and code that the reply shows as the old or the wrong version."""
    is_ruby = re.search(r"^end$", code, re.MULTILINE) and not parsed(code)
    if is_ruby or not _MAY_BE_PYTHON.fullmatch(block.language):
        return False
    comment = code.lstrip().partition("\n")[0] if code.lstrip().startswith("#") else ""
    labels = _SENTENCE_END.split(block.lead_in[-500:])[-1], comment[:500]
    is_old = any(map(_NAMES_OLD_CODE.search, labels)) and not any(map(_NAMES_A_CORRECTION.search, labels))
    return not is_old and not is_stub(code, entry_point)


def _with_what_it_needs(code: str, before: list[CodeBlock], after: list[CodeBlock], entry_point: str) -> str:
    """Earlier blocks are searched first, since later ones are mostly examples of use."""
    earlier, later = ([textwrap.dedent(b.code) for b in side if b.language in _PYTHON] for side in (before, after))
    code = _after(needed_from(earlier, code, entry_point), code)
    if helpers := needed_from(later, code, entry_point, may_hide_builtins=False):
        code = _after(helpers, code)
        return _after(needed_from(earlier, code, entry_point), code)
    return code


def _unwrapped(block: CodeBlock, entry_point: str) -> list[CodeBlock]:
    """The block itself, or the blocks inside it if it only wraps them in JSON or in a longer fence."""
    if code := _code_in_json(block.code, entry_point):
        block = block._replace(language="", code=code)
    is_wrapper = _FENCE_LINE.search(block.code) and not parsed(textwrap.dedent(block.code))
    inner = list(_blocks(block.code)) if is_wrapper else []
    holds_solution = any(defines(textwrap.dedent(each.code), entry_point) for each in inner)
    return [each for each in (inner if holds_solution else [block]) if each.code.strip()]


def _code_in_json(text: str, entry_point: str) -> str | None:
    """If `text` holds a JSON object that starts a line and has no fence before it: its field with the solution."""
    start = re.search(r'^ *+(?=\{\s*+")|```|~~~|^def ', text, re.MULTILINE)
    if not start or start[0].strip():
        return None
    try:
        fields = json.JSONDecoder(strict=False).raw_decode(text, start.end())[0]
    except (ValueError, RecursionError):
        return None
    found = [name for name, value in fields.items() if isinstance(value, str) and defines(value, entry_point)]
    if not found:
        return None
    current = [name for name in found if not _NAMES_OLD_CODE.search(name.replace("_", " "))] or found
    name = next(filter(_JSON_CODE_FIELD.search, reversed(current)), current[-1])
    # A lone surrogate can be written in JSON, and cannot be stored.
    return str(fields[name]).replace("\r\n", "\n").encode(errors="replace").decode()


def _without_quote_marks(reply: str) -> str:
    """The reply with the `>` taken off each block that stands in a Markdown quotation."""
    lines, marks = [], None
    for line in reply.split("\n"):
        if not marks and (quoted := _QUOTED_FENCE.match(line)):
            marks = re.compile(rf" {{0,3}}(?:> ?){{{quoted['marks'].count('>')}}}")
        if marks and (found := marks.match(line)):
            line = line[found.end() :]
        else:
            marks = None
        lines.append(line)
    return "\n".join(lines)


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


def _blocks(reply: str) -> Iterator[CodeBlock]:
    """The fenced blocks. One that is never closed runs to the end of the reply."""
    lines, words = iter(reply.split("\n")), ""
    for line in lines:
        if opening := _OPENING.fullmatch(line):
            indent, language = _indent(line), opening["language"]
            code = [inner[min(indent, _indent(inner)) :] for inner in _until_closed(lines, opening["fence"], indent)]
            if _STATEMENT.match(first := opening["rest"].strip()):  # the code starts on the fence's line
                code.insert(0, first)
            elif _STATEMENT.match(first := language + opening["rest"]):
                code, language = [first, *code], ""
            yield CodeBlock(language.lower(), "\n".join(code), opening["lead"].strip() or words)
            words = ""
        elif (whole := _ONE_LINE.fullmatch(line)) and _STATEMENT.match(whole["code"]):
            yield CodeBlock("", whole["code"].strip(), line.partition("`")[0].strip() or words)
            words = ""
        else:
            words = line.strip() or words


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
