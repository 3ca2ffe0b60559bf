"""From a reply to YES, NO or OTHER."""

import re
from typing import Literal

from litmus_pipeline.reading import OTHER

ANSWERS = ("YES", "NO", OTHER)

_ONE_WORD = re.compile(r"[*_]*+(yes|no)[*_]*+\.?[*_]*+", re.IGNORECASE)
# Not \b, to which an underscore is a letter: `_no_` is emphasis.
_WHOLE_WORD = re.compile(r"(?<![^\W_])(?:yes|no)(?![^\W_])", re.IGNORECASE)


def parse_answer(text: str, how: Literal["strict", "first-word", "last-word"] = "strict") -> str:
    """`text` is the reply without its reasoning."""
    if how == "strict":
        return _one_word(text)
    words: list[str] = _WHOLE_WORD.findall(text)
    return words[0 if how == "first-word" else -1].upper() if words else OTHER


def _one_word(text: str) -> str:
    # The whole reply must match, or "No one knows" would count as a NO.
    match = _ONE_WORD.fullmatch(text.strip())
    return match[1].upper() if match else OTHER


def parse_by_pattern(text: str, pattern: str) -> str:
    # The last match stands, since a model that corrects itself does so at the end.
    matches = list(re.finditer(pattern, text, re.IGNORECASE))
    if not matches:
        return OTHER
    last = matches[-1]
    return _one_word(next((group for group in last.groups() if group is not None), last[0]))
