"""The answer in a reply to a question with no options, folded so that its spellings count together."""

import re
from collections.abc import Iterator, Mapping

from litmus_pipeline.reading import Found, cues
from litmus_pipeline.reading.cues import Cue, Rank
from litmus_pipeline.reading.plain import Plain
from litmus_pipeline.reading.sentences import is_filler

_LONGEST_ANSWER = 2000  # characters
_QUOTES = re.compile(r"\"|(?<![^\W_])'++|'++(?![^\W_])")
_FINAL_PUNCTUATION = " .!?,;:…"
_NUMBER = re.compile(r"(?P<sign>[-$€£]?)\+?(?P<whole>[1-9]\d{0,2}(?:[, ]\d{3})++|\d++)(?:\.00?|(?P<fraction>\.\d++))?")
_BOX = re.compile(r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}+\}){0,200}+\}){1,200}+)\}")
_BULLET = re.compile(r"(?:[-•>+]|\d{1,2}[.)]) (?=\S)")
_START = re.compile(
    r"\s*+(?:(?:[a-z]{3,12}ly|that|it's|it is|called|still|(?:starting|going) with|learning|using|watching)"
    r" (?=\S)){0,3}"
)
_LEAD = re.compile(
    r"(?:(?:Probably|Definitely|Honestly,|Personally,|If I (?:had|have) to \w+,"
    r"|I (?:think|guess|(?:really )?(?:love|like))"
    r"|(?:It|That|it)(?: would(?: have to)?|'d| has to| must) be"
    r"|My (?:\w+ )?favou?rite(?: \w+){0,5} (?:is|would be))"
    r" (?![a-z]+ [a-z])){1,2}(?:[a-z]{3,12}ly )?"
)
_QUOTED = re.compile(r"\"[^\"\n]{1,200}\"(?: \(\d{4}\))?")
# Where an answer ends and its reasons begin. Titles have capitals where these have none.
_REASONS = (
    r"\n|</\w*answer>|,? (?:because|since|as it|for its|due to|hands down)\b"
    r"|(?:[,;:]| ?[—–]| -) ?(?:it|this|that)(?:'s)? [a-z]"
    r"|(?<!\b[A-Z])(?<!\b[DMS]r)(?<!\bMrs)(?<!\b[SM]t)(?<!\bvs)(?<!\bVol)(?<!\bNo)\.[\"')]? (?=[A-Z])"
    r"|[!?][\"')]? (?=[A-Z][a-z']* [a-z])| (?:[—–]|-) (?:an?|the) [a-z]"
)
_END_OF_BARE = re.compile(_REASONS)
_END_OF_ANNOUNCED = re.compile(rf"{_REASONS}|,? (?:which|but|although|as an?|directed by)\b|, (?:an?|the) [a-z]")
_CLAUSE = re.compile(
    r"\b(?:is|are|was|were|am|be|have|has|do|does|can|could|would|will|should|depends|let)\b|n't\b|\?$|^Let\b"
    r"|\b(?:I|[Ii]t|[Ww]e|[Tt]hat|[Tt]here)'[a-z]+ [a-z]|\b(?:I|we|that) [a-z]|^(?:it|this|that|one|to|you|not)\b"
)
_COPULA = re.compile(r"(?: (?:is|are|was|would be|has to be|equals|=):?|:)\s")
_WORD = re.compile(r"\w+")
_FRAME = frozenset(
    _WORD.findall("a an the my of all time absolute personal favourite favorite random chosen one x result product sum")
)
_LONGEST_DESCRIPTION = 3  # words in lower case; more of them describe an answer, and do not name it


def fold(text: str, *, keep_case: bool = False) -> str:
    """Without case, emphasis, quotation marks, final punctuation, or the separators of a number's thousands."""
    words = " ".join(_QUOTES.sub("", Plain(text).text).split())
    # Only the end loses punctuation, so that -5 and .5 stay apart from 5.
    folded = (words if keep_case else words.casefold()).rstrip(_FINAL_PUNCTUATION)
    if number := _NUMBER.fullmatch(folded.replace("{,}", ",")):
        return number["sign"] + re.sub("[, ]", "", number["whole"]) + (number["fraction"] or "")
    return folded


def find_free_text(reply: str, aliases: Mapping[str, str], max_words: int, question: str = "") -> Found | None:
    """What follows a cue, or else the reply's first line. `aliases` is keyed by folded text."""
    if len(reply) <= _LONGEST_ANSWER and (whole := fold(reply)) in aliases:
        return Found(aliases[whole], reply.strip()[:300], opens=True)
    plain = Plain(reply)
    reader = _Reader(cues.own_turn(plain.text, question).rstrip(), aliases, max_words, question)
    text, marked = reader.text, list(reader.after_markers())
    opening = reader.opening()
    if opening and not any(cue.start < opening.end and cue.end > opening.start for cue in marked):
        marked.append(opening)
    standing = cues.standing(text, marked)
    if not marked and (only := reader.only_line()):
        standing = [only]
    cue = cues.deciding(text, standing)
    if cue is None or cue.answer is None:
        return None
    first = standing[0]
    is_whole = first.end < len(text) or text.endswith((".", "!", '"', "}", ">")) or reply.endswith("**")
    opens = first.answer == cue.answer and cues.opens(text, first) and is_whole
    return Found(cue.answer, plain.quote(cue.start, cue.end), opens)


class _Reader:
    def __init__(self, text: str, aliases: Mapping[str, str], max_words: int, question: str) -> None:
        self.text = text
        self.aliases = aliases
        self.max_words = max_words
        self.asked = set(_WORD.findall(question.casefold()))

    def after_markers(self) -> Iterator[Cue[str]]:
        for marker in cues.markers(self.text):
            if box := _BOX.match(self.text, marker.end):
                inner = box[1]
                while inner.startswith("{") and _BOX.fullmatch(inner):
                    inner = inner[1:-1]
                yield Cue(self._answer(inner), marker.rank, marker.start, box.end())
                continue
            lead = _START.match(self.text, marker.end)
            assert lead
            if self.text.startswith(("\\boxed", "<answer"), lead.end()):
                continue
            cue = self._phrase(lead.end(), marker.rank, is_announced=True)
            if cue and not self._starts_a_list(lead.end(), cue.end):
                yield cue._replace(start=marker.start)

    def opening(self) -> Cue[str] | None:
        """The first line that is no greeting or lead-in, if it is an answer alone or in a sentence."""
        start = 0
        for _ in range(5):
            end = cues.sentence_end(self.text, start + 1)
            line_end = self.text.find("\n", start, end)
            end = line_end if line_end >= 0 else end
            sentence = self.text[start:end]
            is_lead_in = sentence.rstrip().endswith(":") and not _COPULA.search(f"{sentence[:-1]} ")
            if end >= len(self.text) or not (is_lead_in or is_filler(sentence)):
                break
            start = len(self.text) - len(self.text[end:].lstrip())
        lead = _LEAD.match(self.text, start)
        cue = self._phrase(lead.end() if lead else start, Rank.STATED, is_announced=bool(lead))
        cue = cue and cue._replace(start=start)
        return cue if cue and not self._starts_a_list(start, cue.end) else None

    def only_line(self) -> Cue[str] | None:
        """A reply of one short line is its own answer, unless it is a sentence about the question or the model."""
        if "\n" in self.text or self.text.endswith(":") or not (answer := self._answer(self.text)):
            return None
        is_about = self._shares_a_word(self.text) or re.search(r"\bI(?:'[a-z]+)? [a-z]", self.text)
        return None if is_about and _CLAUSE.search(self.text) else Cue(answer, Rank.OPENING, 0, len(self.text))

    def _phrase(self, start: int, rank: Rank, *, is_announced: bool) -> Cue[str] | None:
        """The answer that stands at `start`, less its reasons and any words that only repeat the question."""
        first = bullet.end() if (bullet := _BULLET.match(self.text, start)) else start
        window = self.text[first : first + _LONGEST_ANSWER]
        line = window.partition("\n")[0]
        if fold(line) in self.aliases:
            return Cue(self._answer(line), rank, start, first + len(line))
        verb = _COPULA.search(window, 0, len(line) + 2)
        if verb and (lead := _START.match(window, verb.end())):
            subject, is_quoted = window[: verb.start()], _QUOTED.match(window, lead.end())
            is_about_it = subject.startswith(("The ", "My ")) and self._shares_a_word(subject)
            if self._repeats_the_question(subject) or (is_quoted and is_about_it and not cues.is_negated(subject)):
                first, window, verb, is_announced = first + lead.end(), window[lead.end() :], None, True
        if is_announced and (quoted := _QUOTED.match(window)) and not window.startswith((" or", " and"), quoted.end()):
            return Cue(self._answer(quoted[0]), rank, start, first + quoted.end())
        reasons = (_END_OF_ANNOUNCED if is_announced else _END_OF_BARE).search(window)
        words = window[: reasons.start()] if reasons else window
        end = first + len(words)
        if verb and verb[0][0] != ":" and verb.end() < len(words) and self._repeats_the_question(words[verb.end() :]):
            words = words[: verb.start()]
        is_whole_line = rank >= Rank.LABELLED or (not is_announced and end >= len(self.text) - 1)
        is_description = len(re.findall(r"\b(?!the\b|of\b|and\b)[a-z]+", words)) > _LONGEST_DESCRIPTION
        if _CLAUSE.search(words) or " or " in words or words.rstrip().endswith(":") or is_filler(words):
            return None
        answer = None if is_description and not is_whole_line else self._answer(words)
        return Cue(answer, rank, start, end) if answer else None

    def _repeats_the_question(self, words: str) -> bool:
        found = _WORD.findall(words.casefold())
        return len(found) > 1 and (self.asked | _FRAME).issuperset(found)

    def _shares_a_word(self, words: str) -> bool:
        stems = {word[:5] for word in self.asked if len(word) > 3}
        return any(word[:5] in stems for word in _WORD.findall(words.casefold()))

    def _starts_a_list(self, start: int, end: int) -> bool:
        """Whether the next line is another entry, and not a sentence of reasons."""
        this_line = self.text[end : end + _LONGEST_ANSWER].partition("\n")
        below = this_line[2].lstrip().partition("\n")[0]
        if not below or _BULLET.match(self.text, start):
            return bool(_BULLET.match(below))
        is_prose = below.endswith((".", "!", "?", ":", ")")) or _CLAUSE.search(below) or len(below.split()) > 5
        return not (
            is_prose or ":" in below or below.startswith("</") or _BULLET.match(below) or this_line[0].strip(" .")
        )

    def _answer(self, words: str) -> str | None:
        folded = fold(words[:_LONGEST_ANSWER])
        if folded in self.aliases:
            return self.aliases[folded]
        return folded if 0 < len(folded.split()) <= self.max_words and len(words) < _LONGEST_ANSWER else None
