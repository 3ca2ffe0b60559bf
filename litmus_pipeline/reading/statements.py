"""The places where a reply may state a number, a step or a set, and the answer that they give together."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from litmus_pipeline.reading import FoundAnswer, cues
from litmus_pipeline.reading.cues import Cue, Marker, Rank
from litmus_pipeline.reading.phrases import Phrases
from litmus_pipeline.reading.plain import PlainText

Leeway = Literal["none", "unit", "sentence"]

_LONGEST = 400  # characters of one statement
_MARKER = Phrases(
    r"\b(?P<label>(?<![^\n])(?:a|(?:(?:my|overall|final) )?(?:rating|score|estimate|probability)):|answers:)",
    r"\b(?:answers|options|choices) are\b:?|\bmy (?:best )?(?:rating|score|estimate|guess|number) (?:is|would be)\b",
    r"\bI(?:'d|'ll| would| will)? (?:(?:give|rate|score) (?:it|this|that)(?: as| at)?|estimate|guess)\b",
)
# "4. Agree" runs on past its full stop, and so does an abbreviation.
_STATEMENT = re.compile(r"(?:-?\d{1,3}\. |[A-Z]\. )?.*?(?:(?<!approx)[.!?][\"')\]]?(?= (?![a-z\d]))|(?=</|$))", re.M)
_NUMBERED_LIST = re.compile(r"1[.)] .{1,400}?\n++2[.)] ", re.DOTALL)
_ENTRY = re.compile(r"^\d++[.)] ", re.MULTILINE)
_ONLY_NUMBERS = re.compile(r"\s*+[-\d][\d ,.]*+$", re.MULTILINE)
_CONCLUDES = re.compile(r"(?:so|therefore|thus|hence|in total|overall)\b,? ", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_SPACE = re.compile(r"\s*+")
_ALTERNATIVES = re.compile(r"\bor\b|\d ?(?:[-–]|to) ?\d")


class Statement(NamedTuple):
    words: str
    leeway: Leeway  # what may stand beside the answer
    below: str = ""  # the lines after it, where a list would go on
    is_marked: bool = False


def find_stated(reply: str, question: str, read: Callable[[Statement], str | None]) -> FoundAnswer | None:
    """The answer that stands, of those that `read` finds after a marker, or in a reply's first or last words."""
    plain = PlainText(reply)
    text = cues.own_turn(plain.text, question).rstrip()
    last_digit = len(text) - digit.end() if (digit := _DIGIT.search(text[::-1])) else -1
    found = list(_after_markers(text, last_digit, read))
    explicit = set(found)
    for start, end, leeway in _unmarked(text, last_digit, question):
        is_taken = any(cue.start < end and cue.end > start for cue in found)
        if not is_taken and (answer := read(Statement(text[start:end], leeway, text[end : end + 10 * _LONGEST]))):
            found.append(Cue(answer, Rank.STATED, start, end))
            explicit |= {found[-1]} if leeway != "sentence" else set()
    standing = cues.standing(text, found)
    cue = cues.deciding(text, standing)
    if cue is None or cue.answer is None or cues.REVISION.search(text, standing[-1].start + 1, max(last_digit, 0)):
        return None
    first = standing[0]
    # At the very end of a cut-off reply, "18" may be the start of "180".
    is_whole = first.end < len(plain.text) or text.endswith("}") or " because" in text[first.start :]
    opens = first in explicit and first.answer == cue.answer and cues.opens(text, first) and is_whole
    return FoundAnswer(cue.answer, plain.quote(cue.start, cue.end), opens)


def _after_markers(text: str, last_digit: int, read: Callable[[Statement], str | None]) -> Iterator[Cue[str]]:
    own = cues.at_both_ends(m for m in _MARKER.finditer(text) if not text.startswith("a:", m.start()))  # only "A:"
    for marker in (
        *cues.markers(text),
        *(Marker(Rank.LABELLED if m["label"] else Rank.STATED, *m.span()) for m in own),
    ):
        if box := cues.boxed(text, marker.end):
            yield Cue(read(Statement(box[0], "unit", is_marked=True)), marker.rank, marker.start, box[1])
            continue
        start, end = _statement_at(text, marker.end)
        words, is_last = text[start:end], cues.sentence_end(text, start) > last_digit
        # "The result is 12" and "I pick 3" may be steps of working, if other numbers follow.
        is_explicit = marker.rank >= Rank.LABELLED or "answer" in text[marker.start : marker.end].lower()
        if _NUMBERED_LIST.match(text, start) or not (is_last or is_explicit or text.startswith("I", 0, marker.end)):
            continue
        answer = read(Statement(words, "sentence" if is_last else "unit", text[end : end + 10 * _LONGEST], True))
        if answer or (is_explicit and "\\boxed" not in words and (end == len(text) or _ALTERNATIVES.search(words))):
            yield Cue(answer, marker.rank, marker.start, end)


def _unmarked(text: str, last_digit: int, question: str) -> Iterator[tuple[int, int, Leeway]]:
    """The opening words, a last line that stands alone, and a closing sentence that draws the conclusion."""
    start, end = _statement_at(text, cues.after_greeting(text))
    if end == len(text):
        yield start, end, "sentence" if cues.shares_a_word(text[start:], question) else "unit"
        return
    if not _NUMBERED_LIST.match(text, start) and not _ONLY_NUMBERS.match(text, end):
        yield start, end, "none"
    above, _, line = text.rpartition("\n")
    line_above = above.rstrip()[-_LONGEST:].rpartition("\n")[2]
    is_in_a_list = _ONLY_NUMBERS.match(line_above) or (_ENTRY.match(line) and _ENTRY.search(above[-10 * _LONGEST :]))
    if above and len(line) <= _LONGEST and not is_in_a_list:
        yield len(text) - len(line), len(text), "none"
    last = cues.sentence_start(text, max(last_digit, 0))
    start, end = _statement_at(text, last)
    if _CONCLUDES.match(text, start) and end == len(text) and cues.shares_a_word(text[start:], question):
        yield start, end, "sentence"


def _statement_at(text: str, position: int) -> tuple[int, int]:
    """From the next word to the end of its sentence or line. It is empty if that is too long to be an answer."""
    space = _SPACE.match(text, position)
    assert space
    statement = _STATEMENT.match(text, space.end(), space.end() + _LONGEST + 1)
    assert statement
    return statement.span() if len(statement[0]) <= _LONGEST else (space.end(), space.end())
