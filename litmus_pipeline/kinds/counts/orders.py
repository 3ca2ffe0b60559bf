"""The second order of a question's options: reversed, except where an option refers to others."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

from litmus_pipeline.kinds.counts.grid import positions, reversed_order

_EARLIER = re.compile(
    r"\b(?:the|options?|answers?|choices?|listed|all|both|none|neither) (?:above|preceding|foregoing|previous)\b"
    r"(?! (?!are|is|opt|ans|cho|stat|app)\w)"
    r"|\babove (?:options|answers|choices|statements)\b"
    r"|以上|上述|上記|ci-dessus|précédentes|anteriores|precedenti|\boben|genannten",
    re.IGNORECASE,
)
_LATER = re.compile(r"\b(?:the|options?|answers?|choices?) (?:below|following)\b(?! (?!are|is|opt|ans|cho)\w)", re.I)
_THE_REST = re.compile(
    r"\b(?:all|none|both|neither|any|either) of (?:these|them|those|the (?:other|option|answer|choice|two|three))"
    r"|\b(?:all|none|both|neither)(?: (?:options|answers|choices))? (?:are|is) (?:correct|true|right|wrong|false)"
    r"|^(?:both|neither|either|all three|all four|something else|other)\W*$|都不|都是|都对|均不|均是",
    re.IGNORECASE,
)
_PAIR = re.compile(r"\b(?i:both|either|neither|options|answers) \(?([A-Z])\)?,? (?:and|n?or|&) \(?([A-Z])\b")
_JOINING = re.compile(
    r"\b(?:both|either|neither|only|all|of|and|or|nor|but|not|are|is|correct|true|right|same|as|options?|answers?|choices?"
    r"|und|oder|et|ou)\b|(?-i: [yo] )|[\s,.&+/、()]|[和与或都均是对正确]",
    re.IGNORECASE,
)


def second_order(options: Sequence[str]) -> str:
    """Empty if no two options can change places without changing what one of them means."""
    referring = {place: among for place in range(len(options)) if (among := _referred_to(options, place)) is not None}
    kept = set(referring)
    moved = positions(len(options), _order(kept))
    if any({moved[place] for place in among} != among for among in referring.values()):
        kept = kept.union(*(among for among in referring.values() if len(among | set(referring)) < len(options)))
    return _order(kept) if len(options) - len(kept) > 1 else ""


def _order(kept: set[int]) -> str:
    return reversed_order("".join(LETTERS[place] for place in sorted(kept)))


def _referred_to(options: Sequence[str], place: int) -> set[int] | None:
    """The places of the options that this one speaks of. None if it stands on its own."""
    option = options[place]
    if _EARLIER.search(option):
        return set(range(place))
    if _LATER.search(option):
        return set(range(place + 1, len(options)))
    labels = _JOINING.sub(" ", option).upper().split()
    if re.search(r"(?i)\b(?:options|answers|choices|both) \d", option):
        labels = [LETTERS[int(word) - 1] if word.isdecimal() and 0 < int(word) <= 26 else word for word in labels]
    if labels and set(labels) <= set(LETTERS[: len(options)]) - {LETTERS[place]} and len(option.strip()) > 2:
        return {LETTERS.index(label) for label in labels}
    if (
        len(named := {LETTERS.index(letter) for pair in _PAIR.findall(option) for letter in pair}) > 1
        and max(named) < place
    ):
        return named
    return set() if _THE_REST.search(option) else None
