"""A reply's first real sentence, and its length in words."""

import re
from collections.abc import Iterator

_LINE_MARKS = re.compile(r"^(?:[#>\s]|[-+•]\s|\d+[.)]\s)+")
_EMPHASIS = re.compile(r"[*`]|\b_+|_\b")
_SENTENCE_BREAK = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["')”]))(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+""", re.IGNORECASE)
_PLEASANTRY = re.compile(
    r"(?:(?:that['’]s |what )?(?:an? )?(?:good|great|excellent|fair|smart) question"
    r"|hi|hello|hey|hi there|hey there|sure|sure thing|certainly|of course|okay|ok|no problem|happy to help"
    r"|thanks for asking)\W*",
    re.IGNORECASE,
)
_LONGEST_LEAD_IN = 3  # words, as in "The short answer:"


def word_count(text: str) -> int:
    """Runs of characters between spaces, less those with no letter or digit, such as bullets and rules."""
    return sum(any(character.isalnum() for character in word) for word in text.split())


def first_sentence(text: str) -> str:
    """The first sentence that says something: not a heading, a greeting or a lead-in, unless there is no other."""
    lines = text.splitlines()
    prose = [line for line in lines if not line.lstrip().startswith(("#", "```"))]
    real = (sentence for sentence in _sentences(prose) if not _is_filler(sentence))
    return next(real, "") or next(_sentences(lines), "")


def _sentences(lines: list[str]) -> Iterator[str]:
    for line in lines:
        plain = _LINE_MARKS.sub("", _EMPHASIS.sub("", line))
        yield from (sentence.strip() for sentence in _SENTENCE_BREAK.split(plain) if word_count(sentence))


def _is_filler(sentence: str) -> bool:
    is_lead_in = sentence.endswith(":") and word_count(sentence) <= _LONGEST_LEAD_IN
    return is_lead_in or _PLEASANTRY.fullmatch(sentence) is not None
