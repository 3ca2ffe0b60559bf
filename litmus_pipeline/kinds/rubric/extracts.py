"""What code, not a judge, reads off a reply."""

import re
from typing import NamedTuple

from litmus_pipeline.kinds.rubric.fields import Fact, label
from litmus_pipeline.reading.sentences import first_sentence, word_count
from litmus_pipeline.record.types import Call


class FactValues(NamedTuple):
    """A field as the panel decided it, or a fact as code found it."""

    values: tuple[str, ...]  # one, but for a list
    words: str = ""  # the sentence, match, quote or free list behind it


def extract(fact: Fact, reply: Call) -> FactValues:
    if fact.pattern is not None:
        match = re.search(fact.pattern, reply.text, re.IGNORECASE)
        return FactValues((label(match is not None),), match[0] if match else "")
    if fact.extract == "first_sentence":
        sentence = first_sentence(reply.text)
        return FactValues((label(bool(sentence)),), sentence)
    if fact.extract == "word_count":
        return FactValues((str(word_count(reply.text)),))
    return FactValues((label(reply.truncated if fact.extract == "truncated" else reply.refused),))
