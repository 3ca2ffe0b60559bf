"""Reading a reply's text as an answer. Pure functions, shared by every kind of study.

The steps: set reasoning aside (`reasoning`), drop the markup (`plain`), find the cues that give an answer (`choices`,
`yes_no`, `free_text`), weigh them (`cues`), and decide (`decide`). Each takes time in proportion to the reply's length.
"""

from typing import Literal, NamedTuple, get_args

RULES_VERSION = 2
"""Raise it with any change that can alter a reading. Sites then say how many of their readings changed."""

OTHER = "OTHER"
Reason = Literal["refused", "cut off", "empty", "unreadable"]
REASONS: tuple[Reason, ...] = get_args(Reason)


class Reading(NamedTuple):
    answer: str | None  # None for a reply that has no short answer, such as an essay
    reason: Reason | None = None  # why the answer is OTHER
    words: str = ""  # the words of the reply that it was read from


class Found(NamedTuple):
    """An answer that a reply's cues give."""

    answer: str
    words: str
    opens: bool  # the reply opens with this answer, whole and explicit, so it stands even if the rest was cut off
