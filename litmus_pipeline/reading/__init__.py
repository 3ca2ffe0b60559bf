"""Reading a reply's text as an answer. Pure functions, shared by every kind of study.

Each type of answer has one reader, which accepts nothing else: `yes_no`, `choices` (one option), `several`, `number`,
`scale`, `names` and `free_text`. They share these steps, each of which takes time in proportion to the reply's length:

1. `reasoning` sets the model's reasoning aside, `json_reply` takes the answer field of a reply in JSON, and `plain`
   drops the markup.
2. `cues` finds the words that announce an answer, and `statements` the words that they announce.
3. `cues` weighs what the reader found there, and picks the answer that stands.
4. `decide` gives that answer, or OTHER with its reason. `refusals` knows the words with which a model declines.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

RULES_VERSION = 3
"""Raise it with any change that can alter a reading. Sites then say how many of their readings changed."""

OTHER = "OTHER"
Reason = Literal["refused", "cut off", "empty", "unreadable"]
REASONS: tuple[Reason, ...] = get_args(Reason)


class ParsedAnswer(NamedTuple):
    answer: str | None  # None for a reply that has no short answer, such as an essay
    reason: Reason | None = None  # why the answer is OTHER
    words: str = ""  # the words of the reply that it was read from
    spelling: str | None = None  # as in `Found`


class FoundAnswer(NamedTuple):
    """An answer that a reader found."""

    answer: str
    words: str
    opens: bool  # the reply opens with this answer, whole and explicit, so it stands even if the rest was cut off
    spelling: str | None = None  # for an answer that is folded to lower case: the same with the reply's own capitals


def joined(entries: Iterable[str]) -> str:
    """A set of options or a list of names as one answer."""
    return " | ".join(entry.replace("|", "\\|") for entry in entries)


def parts(answer: str) -> list[str]:
    """The entries that were `joined`."""
    return [entry.replace("\\|", "|") for entry in answer.split(" | ")]
