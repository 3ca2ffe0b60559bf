"""The README and the docs, taken apart."""

import shlex
from itertools import takewhile
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name_of(page):
    return str(page.relative_to(ROOT))


def tokens(page):
    for token in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        yield token
        yield from token.children or ()


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def commands_in(script):
    """The arguments of each `litmus` command, without the variables before it or a pipe after it."""
    for line in script.replace("\\\n", " ").splitlines():
        if "litmus " not in line:
            continue
        words = shlex.split(line.replace("$(date -u +%F)", "DATE"), comments=True)
        words = [word for place, word in enumerate(words) if not all("=" in each for each in words[: place + 1])]
        if words and words[0].rpartition("/")[2] == "litmus":
            yield list(takewhile(lambda word: word not in ("|", "&", "&&", ">"), words[1:]))


def scripted(page):
    return [command for block in blocks(page, "sh") for command in commands_in(block)]


def mentioned(page):
    return [command for token in tokens(page) if token.type == "code_inline" for command in commands_in(token.content)]
