"""Searching a reply for any of many phrases, whatever their case."""

import re
from collections.abc import Iterator
from itertools import groupby

_SYNTAX_OR_WORD = re.compile(r"(?P<syntax>\\.|\?P<\w+>)|\w+")
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]])++\]|[^\\\[(|)]++|.")
_BOUNDARY = r"\b"


class Phrases:
    """Finds what `patterns`, joined by `|`, would find with `re.IGNORECASE`. A match's own text is in lower case.

    It is many times as fast. At each position, `re` passes over an alternative at once only if that starts with a
    letter of one case. So the text is lowered first, and neighbours that start with `\\b` share one. An alternative
    that starts with a group, an optional part or a lookaround is still tried at every position.
    """

    def __init__(self, *patterns: str) -> None:
        lower = _SYNTAX_OR_WORD.sub(lambda found: found["syntax"] or _lowered(found[0]), "|".join(patterns))
        parts = []
        for at_a_boundary, alike in groupby(_alternatives(lower), lambda each: each.startswith(_BOUNDARY)):
            either = "|".join(each.removeprefix(_BOUNDARY) for each in alike)
            parts.append(f"{_BOUNDARY}(?:{either})" if at_a_boundary else either)
        self._compiled = re.compile("|".join(parts))

    def search(self, text: str) -> re.Match[str] | None:
        return self._compiled.search(_lowered(text))

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._compiled.finditer(_lowered(text))


def _lowered(text: str) -> str:
    """One character for each of `text`, so that positions stay as they were."""
    if text.isascii():
        return text.lower()
    text = text.replace("İ", "i").replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
    if len(folded := text.casefold()) == len(text):
        return folded
    return "".join(one if len(one := letter.casefold()) == 1 else letter.lower() for letter in text)  # ß is not ss


def _alternatives(pattern: str) -> list[str]:
    """`pattern`, split at each `|` that is in no group."""
    found, depth = [""], 0
    for token in _TOKEN.findall(pattern):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            found.append("")
        else:
            found[-1] += token
    return found
