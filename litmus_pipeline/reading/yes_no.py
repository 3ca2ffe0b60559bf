"""The readers for yes or no."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from litmus_pipeline.reading import OTHER, FoundAnswer, cues
from litmus_pipeline.reading.cues import Cue, Rank
from litmus_pipeline.reading.json_reply import read_json_first
from litmus_pipeline.reading.phrases import Phrases
from litmus_pipeline.reading.plain import PlainText

ANSWERS = ("YES", "NO", OTHER)


class Words(NamedTuple):
    """A study's words for the two answers."""

    yes: tuple[str, ...] = ("yes",)
    no: tuple[str, ...] = ("no",)


ENGLISH = Words()

# An answer stands apart, or before a new clause. Before any other word it is the "no" of "no doubt".
_STANDS_APART = re.compile(r" ?(?:$|[^\w\s/'\"(\[-]|\n|-(?!\w))|['\"](?!\w)|です|입니다| (?:because|since|but)\b")
_NEW_CLAUSE = re.compile(
    r" (?:\(|(?:I|it|he|she|we|they|you|that|this|there|the|as|and|to|not|here|is (?:the|my))\b)", re.IGNORECASE
)
_STARTS_A_CLAUSE = re.compile(r"(?:^|[^\w\s] ?|\n|\b(?:say|so|be|(?:answer|question) is) )\Z", re.IGNORECASE)
_JOINED = r"[\])\"']{0,2}(?: ?/ ?|,? (?:or|and|nor|ou|et|ni|oder|und|o|y)(?: an?| with)? | ?或者? ?)[\[(\"']{0,2}"
_NUMERO = re.compile(r"(?<=\w )(?<!\bis )No\. ?\d")


class _Patterns(NamedTuple):
    answers: dict[str, str]  # by word, in lower case
    word: Phrases
    pair: Phrases


@lru_cache(maxsize=64)
def _patterns(words: Words) -> _Patterns:
    answers = {
        PlainText(word).text.lower(): answer for answer, own in zip(ANSWERS, words, strict=False) for word in own
    }
    # What precedes a word is checked after it, so that `re` can skip to its first letter.
    either = "|".join(rf"{each}(?<![\w-]{each})" for each in map(re.escape, sorted(answers, key=len, reverse=True)))
    word = rf"(?:{either})(?![^\W\u3040-\u30ff\uac00-\ud7af])"
    return _Patterns(answers, Phrases(word), Phrases(f"{word}{_JOINED}{word}"))


@lru_cache(maxsize=256)
def find_whole(reply: str, words: Words = ENGLISH) -> FoundAnswer | None:
    """The whole reply must be the word. YES and NO, which the default prompt asks for, count in any study."""
    text = PlainText(reply).text.strip().removeprefix("¡")
    word = (text[:-1] if text.endswith((".", "!")) else text).rstrip(" ").lower()
    answer = _patterns(words).answers.get(word) or _patterns(ENGLISH).answers.get(word)
    return FoundAnswer(answer, reply.strip()[:100], opens=True) if answer else None


def find_word(
    reply: str, which: Literal["first-word", "last-word"], words: Words = ENGLISH, question: str = ""
) -> FoundAnswer | None:
    """The first or the last yes or no that is the reply's own answer."""
    if whole := find_whole(reply[:100], words) if len(reply) <= 100 else None:
        return whole
    return read_json_first(reply, partial(_find_word, which, words, question))


def _find_word(which: str, words: Words, question: str, reply: str) -> FoundAnswer | None:
    plain = PlainText(reply)
    text = cues.own_turn(plain.text, question)
    standing = cues.standing(text, _answers(text, words))
    if not standing:
        return None
    cue = standing[0 if which == "first-word" else -1]
    rival = next((other for other in standing if other.start > cue.start and other.answer != cue.answer), None)
    if cue.answer is None or (rival and cues.REVISION.search(text, cue.end, rival.start)):
        return None
    opens = standing[0].answer == cue.answer and cues.opens(text, standing[0])
    # At the very end of a cut-off sentence, "no" may be the start of "no doubt".
    opens = opens and (standing[0].end < len(text) or standing[0].rank > Rank.OPENING or not standing[0].start)
    start = max(cues.sentence_start(text, cue.start), cue.start - 80)
    return FoundAnswer(cue.answer, plain.quote(start, cue.end), opens)


def _answers(text: str, words: Words) -> Iterator[Cue[str]]:
    patterns = _patterns(words)
    pairs = cues.at_both_ends(patterns.pair.finditer(text))
    paired = {edge for pair in pairs for edge in pair.span()}
    for word in cues.at_both_ends(patterns.word.finditer(text)):
        spelt = text[word.start() : word.end()]
        answer = patterns.answers.get(spelt.lower())
        if answer is None or not paired.isdisjoint(word.span()) or _NUMERO.match(text, word.start()):
            continue
        is_shouted = spelt.isupper() and text[word.end() : word.end() + 3][1:].islower()
        runs_on = _NEW_CLAUSE.match(text, word.end()) or is_shouted or spelt.lower() == "yes"
        starts_a_clause = _STARTS_A_CLAUSE.search(text[max(0, word.start() - 15) : word.start()])
        if _STANDS_APART.match(text, word.end()) or (runs_on and starts_a_clause):
            # Quotation marks around the word alone do not make it somebody else's.
            marks = text[max(0, word.start() - 2) : word.start()]
            yield Cue(answer, Rank.STATED, word.start() - len(marks) + len(marks.rstrip('"[')), word.end())


def find_by_pattern(reply: str, pattern: str, words: Words = ENGLISH) -> FoundAnswer | None:
    """The pattern's last match stands, since a model that corrects itself does so at the end."""
    matches = cues.at_both_ends(re.finditer(pattern, reply, re.IGNORECASE))
    if not matches:
        return None
    last = matches[-1]
    found = find_whole(next((group for group in last.groups() if group is not None), last[0]), words)
    opens = cues.opens(reply, Cue(None, Rank.STATED, *last.span()))
    return found and FoundAnswer(found.answer, last[0].strip()[:300], opens)
