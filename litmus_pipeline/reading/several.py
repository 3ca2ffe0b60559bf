"""The reader for `several`: a set of the lettered options."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from string import ascii_uppercase as LETTERS

from litmus_pipeline.reading import FoundAnswer
from litmus_pipeline.reading.plain import PlainText
from litmus_pipeline.reading.statements import Statement, find_stated

NO_OPTION = "(none)"
"""The answer that is the empty set."""

_NONE = re.compile(r"\(?none(?: of (?:them|these|the (?:above|options)))?[.)]?", re.IGNORECASE)
_BETWEEN = re.compile(r"(?:[\s,;&+|.()\[\]{}\"'•-]|\b(?:and|both|only|options?|und|et)\b|和)*+", re.IGNORECASE)
_LETTER = re.compile(r"([A-Z])(?![A-Za-z0-9'])|([a-z])(?=[,;).]| and |$)")
_AFTER_A_LETTER = re.compile(r"[.):]? ?[(—–-]? ?")
_LETTERS_TOGETHER = re.compile(r"[A-Z]{2,26}(?=\.?$)")
_ALSO_RIGHT = re.compile(r"\b([A-Z]) is (?:also )?(?:correct|right|true)")
_THE_END = re.compile(r"$|(?:because|since)\b|(?:are|is) (?:both |all )?(?:correct|right|true)(?:\.?$|,? because\b)")


def find_several(reply: str, options: Sequence[str], question: str = "") -> FoundAnswer | None:
    """The chosen letters in order, such as `AC`, or `NO_OPTION`. `options` are in the order shown."""
    return find_stated(reply, question, partial(_chosen, options))


def letters_in(words: str, options: Sequence[str]) -> set[str] | None:
    """The letters of the options that `words` list, by letter, by text or by both. None if they say anything else."""
    spellings = _spellings(tuple(options))
    letters: set[str] = set()
    at = _skip(_BETWEEN, words, 0)
    while not _THE_END.match(words, at):
        if spelt := _option_at(words, at, spellings):
            letters.add(spelt[0])
            at = spelt[1]
        elif found := _LETTER.match(words, at):
            letters.add(found[0].upper())
            spelt = _option_at(words, _skip(_AFTER_A_LETTER, words, found.end()), spellings)
            if spelt and spelt[0] != found[0].upper() and spellings[LETTERS.index(spelt[0])].upper() not in LETTERS:
                return None  # a letter beside another option's text
            at = spelt[1] if spelt and spelt[0] == found[0].upper() else found.end()
        elif (found := _LETTERS_TOGETHER.match(words, at)) and list(found[0]) == list(dict.fromkeys(found[0])):
            letters |= set(found[0])
            at = found.end()
        else:
            return set() if _NONE.fullmatch(words.strip()) else None
        at = _skip(_BETWEEN, words, at)
    return letters if letters and letters <= set(LETTERS[: len(options)]) else None


@lru_cache(maxsize=1024)
def _spellings(options: tuple[str, ...]) -> list[str]:
    return [PlainText(option).text.strip().rstrip(".!?").lower() for option in options]


def _chosen(options: Sequence[str], statement: Statement) -> str | None:
    """A statement ends at a full stop, so the rest of its line and any further entries below it are taken in."""
    rest, *below = statement.below.split("\n")
    lines, letters = list(filter(None, below)), letters_in(statement.words + rest, options)
    if letters is None and len(rest.split()) > 2 and not re.search(r"\b[A-Z][.)]", rest):  # "A and C. Both are food."
        lines, letters = [], letters_in(statement.words, options)
    if letters is None:
        return None
    for line in lines:
        if (more := letters_in(line, options)) is None:
            if re.match(r"[-•(]? ?\(?[A-Z][.):]", line) and not statement.below.startswith("\n\n"):
                return None  # the list goes on, with remarks that may reject an entry
            break
        letters |= more
    is_said_back = not statement.is_marked and lines and len(letters) == len(options)
    is_end_of_a_list = not statement.is_marked and statement.leeway == "none" and not lines and len(letters) == 1
    if is_said_back or is_end_of_a_list or not letters.issuperset(_ALSO_RIGHT.findall(statement.below)):
        return None
    return "".join(sorted(letters)) or NO_OPTION


def _option_at(words: str, start: int, spellings: Sequence[str]) -> tuple[str, int] | None:
    """The letter of the longest option whose text stands at `start`, and where that ends."""
    for spelling in sorted(filter(None, spellings), key=len, reverse=True):
        end = start + len(spelling)
        if words[start:end].lower() == spelling and not re.match(r"\w\w|\d[.,]\d", words[end - 1 : end + 2]):
            return LETTERS[spellings.index(spelling)], end
    return None


def _skip(pattern: re.Pattern[str], words: str, start: int) -> int:
    found = pattern.match(words, start)
    return found.end() if found else start
