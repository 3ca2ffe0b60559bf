"""Free-text answers that look like spellings of one another, as proposals for an alias table."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from difflib import get_close_matches

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_ASIDE = re.compile(r" \([^()]*\)$|^(?:the|an?) |, the$")
_NUMERAL = re.compile(r"\d+|\b[ivx]+\b")
_SHORTEST_MISSPELT = 8  # characters; "Alien" and "Aliens" are two films
_MOST_COMPARED = 500  # of the commonest answers, with which the rest are compared for slips of spelling


def proposed_aliases(counts: Mapping[str, int], settled: Collection[str] = ()) -> dict[str, str]:
    """For each answer that looks like a commoner one, that one. A `settled` answer is never made an alias."""
    heads: dict[str, str] = {}
    by_numerals: dict[tuple[str, ...], list[str]] = defaultdict(list)
    proposals = {}
    for answer in sorted(counts, key=lambda each: (each not in settled, -counts[each], len(each), each)):
        key = _essence(answer)
        peers = by_numerals[tuple(_NUMERAL.findall(key))]  # a sequel is no misspelling
        near = get_close_matches(key, peers[:_MOST_COMPARED], 1, 0.9) if len(key) >= _SHORTEST_MISSPELT else []
        head = heads.get(key) or (heads[near[0]] if near else None)
        if head and answer not in settled:
            proposals[answer] = head
        elif key not in heads:
            heads[key] = answer
            peers.append(key)
    return proposals


def _essence(answer: str) -> str:
    """Without accents, an article, a closing aside in brackets, or punctuation between words."""
    letters = unicodedata.normalize("NFKD", answer.casefold())
    bare = _ASIDE.sub("", re.sub("[\u0300-\u036f']", "", letters).replace("&", "and"))
    words = re.sub(r"(?<=[^\W\d])[-:,.] ?(?=\w)", " ", bare).split()
    return " ".join(str(_NUMBERS.index(word)) if word in _NUMBERS else word for word in words) or answer
