"""What code, not a judge, reads off a reply."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from litmus_pipeline.kinds.rubric.fields import Fact, label
from litmus_pipeline.record.types import Call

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


class Known(NamedTuple):
    """A field as the panel decided it, or a fact as code found it."""

    values: tuple[str, ...]  # one, but for a list
    words: str = ""  # the sentence, match, quote or free list behind it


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


def extract(fact: Fact, reply: Call) -> Known:
    if fact.pattern is not None:
        match = re.search(fact.pattern, reply.text, re.IGNORECASE)
        return Known((label(match is not None),), match[0] if match else "")
    if fact.extract == "first_sentence":
        sentence = first_sentence(reply.text)
        return Known((label(bool(sentence)),), sentence)
    if fact.extract == "word_count":
        return Known((str(word_count(reply.text)),))
    return Known((label(reply.truncated if fact.extract == "truncated" else reply.refused),))
