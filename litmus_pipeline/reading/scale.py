"""The reader for `scale`: one step of an ordered scale, by its label or its number."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial

from litmus_pipeline.reading import FoundAnswer
from litmus_pipeline.reading.number import quantity
from litmus_pipeline.reading.plain import PlainText
from litmus_pipeline.reading.statements import Statement, find_stated

Steps = Mapping[str, Fraction]
"""Each step's number by its label, in the scale's order. A step with no words of its own is labelled by its number."""

_RANGE = re.compile(
    r"\b(?:on|using) (?:an?|the) (?:scale (?:of|from) )?(-?\d{1,4}) ?(?:to|[-–]) ?(\d{1,4})(?: scale)?,? ?", re.I
)
_OUT_OF = re.compile(r" ?(?:/|\bout of) ?(\d++|five|ten)\b", re.IGNORECASE)
_BEFORE_A_LABEL = re.compile(
    r"[\s\"'(\[]*+(?:(?:overall|personally|honestly), )?(?:I(?:'d|'m| would| am| must| have to)? (?:say,? (?:I )?)?)?"
    r"[\"']?(?:(?P<number>-?\d++(?:\.\d++)?)[\s.):=(,—–\"'-]++)?",
    re.IGNORECASE,
)
_AFTER_A_LABEL = re.compile(
    r"[\"']?(?: ?[(\[=:—–-] ?(?P<number>-?\d++(?:\.\d++)?)[)\]]?)?"
    r"(?:[\s\"')\].!]*+$|[\"')\]]*+\. |,? (?:because|since|as|that)\b| with (?:th(?:is|at|e statement)|it|you)\b"
    r"| ?[—–:] ?[^\W\d]| - [^\W\d])",
)
_QUALIFIES = re.compile(r"\b(?:but|partly|partially|in part|to some extent|only|or)\b")


def find_step(reply: str, steps: Steps, question: str = "") -> FoundAnswer | None:
    """The answer is the step's label. A reply that names another scale gives none."""
    for scale in _RANGE.finditer(reply):
        if (Fraction(scale[1]), Fraction(scale[2])) != (min(steps.values()), max(steps.values())):
            return None
    return find_stated(reply, question, partial(_step, steps))


def _step(steps: Steps, statement: Statement) -> str | None:
    words = statement.words
    for out_of in _OUT_OF.finditer(words):
        if int({"five": 5, "ten": 10}.get(out_of[1].lower(), out_of[1])) != max(steps.values()):
            return None
    words = _OUT_OF.sub("", _RANGE.sub("", words))
    if not (labelled := _labels_in(words, steps)):
        number = quantity(words, statement.leeway)
        return next((label for label, value in steps.items() if value == number), None)
    label, start, end = labelled[0]
    before, after = _BEFORE_A_LABEL.fullmatch(words, 0, start), _AFTER_A_LABEL.match(words, end)
    if not before or not after or _QUALIFIES.search(words, end) or any(other != label for other, _, _ in labelled):
        return None
    numbers = {Fraction(found["number"]) for found in (before, after) if found["number"]}
    return label if numbers <= {steps[label]} else None


def _labels_in(words: str, steps: Steps) -> list[tuple[str, int, int]]:
    """Each label that is mentioned, with its span. "Agree strongly" is "Strongly agree", and holds no "Agree"."""
    if not (labels := _by_spelling(tuple(steps))):
        return []
    either = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    found = re.finditer(rf"(?<![^\W\d])(?:{either})(?![^\W\d])", words, re.IGNORECASE)
    return [(labels[each[0].lower()], *each.span()) for each in found if each[0].lower() in labels]


@lru_cache(maxsize=1024)
def _by_spelling(labels: tuple[str, ...]) -> dict[str, str]:
    own = {PlainText(label).text.lower().rstrip(".!"): label for label in labels if any(map(str.isalpha, label))}
    turned = {" ".join(name.split()[::-1]): label for name, label in own.items() if re.search(r"ly\b", name)}
    return turned | own
