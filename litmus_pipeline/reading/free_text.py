"""The reader for free text: a reply that is a short answer, or marks one. Its spellings are folded together."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from litmus_pipeline.reading import OTHER, FoundAnswer, cues
from litmus_pipeline.reading.cues import Cue, Rank
from litmus_pipeline.reading.plain import PlainText
from litmus_pipeline.reading.refusals import refusal_in
from litmus_pipeline.reading.sentences import is_filler
from litmus_pipeline.reading.votes import means_nothing

_LONGEST_ANSWER = 2000  # characters
_QUOTES = re.compile(r"\"|'(?:(?<![^\W_]')'*+|'*+(?![^\W_]))")
_FINAL_PUNCTUATION = " .!?,;:…"
_NUMBER = re.compile(r"(?P<sign>[-$€£]?)\+?(?P<whole>[1-9]\d{0,2}(?:[, ]\d{3})++|\d++)(?:\.00?|(?P<fraction>\.\d++))?")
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
    r"|\.(?<!\b[A-Z]\.)(?<!\b(?:[DMS]r|[SM]t|vs|No)\.)(?<!\b(?:Mrs|Vol)\.)[\"')]? (?=[A-Z])"
    r"|[!?][\"')]? (?=[A-Z][a-z']* [a-z])| (?:[—–]|-) (?:an?|the) [a-z]"
)
_END_OF_BARE = re.compile(rf"(?=\W)(?:{_REASONS})")
_END_OF_ANNOUNCED = re.compile(
    rf"(?=\W)(?:{_REASONS}|,? (?:which|but|although|as an?|directed by)\b|, (?:an?|the) [a-z])"
)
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
# Words that stand where an answer would, and name nothing.
_NO_ANSWER = re.compile(
    r"(?:\w+ly |very |quite |so |too )?(?:subjective|debat\w+|unclear|unknown|impossible|(?:hard|difficult|tough) to"
    r"|a (?:matter|question|topic|subject) (?:of|for)|an? (?:\w+ )?(?:subjective|difficult|tough|hard|personal) |often"
    r"|(?:considered|regarded|cited)\b|open to|up (?:to|for))|.*[{};]|.*\? |[Ss]orry,|[Nn]ot sure|[Uu]nsure"
)
_HEADING = re.compile(
    r"(?:overview|introduction|summary|analysis|solution|explanation|background|reasoning|working|step|note|title)\b"
    r"|.*(?:=|: \d)",
    re.IGNORECASE,
)
_GIVES_REASONS = re.compile(
    r"[\s.!\"')]*+(?:[,;:—–(-]|because\b|since\b|as it\b|for its\b|due to\b|hands down\b|$"
    r"|(?:Its|Because|Reason|Explanation|(?<!\n\n)An?|I (?:chose|picked|love|like))\b|(?:This|That) (?:is|was|one)\b"
    r"|It\b(?! varies| depends|(?:'s| is) (?:hard|difficult|impossible|subjective|important)))"
)
_LETTERS = re.compile(r"[^\s\d\"(),.:!?]+")
_WORDS_OF_A_SENTENCE = 3  # in lower case; a full stop counts as one
_SMALL_WORDS = frozenset(_WORD.findall("the and for from with der die das des und les del los las van von della"))
_DENIAL = re.compile(
    r"\b(?:nicht|niet|geen|kein\w*|pas|non?|não|nie|nem|nu|inte|ikke|ei|tidak|hindi|không|değil|не|нет|δεν|sorry)\b"
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, Japanese and Chinese
_LONGEST_UNSPACED = 14  # characters of a name in those scripts; half as many if a full stop follows


Aliases = Mapping[str, str | None]
"""The answer that each folded spelling counts as. None marks a spelling that is known to be an answer as it stands."""


class ShortAnswer(NamedTuple):
    folded: str  # or the answer that an alias gives
    spelling: str | None  # with the reply's own capitals; None where an alias decides the spelling


def fold(text: str, *, keep_case: bool = False) -> str:
    """Without case, emphasis, quotation marks, final punctuation, or the separators of a number's thousands."""
    words = _bare_words(text)
    return _trimmed(words if keep_case else words.casefold())


def _bare_words(text: str) -> str:
    return " ".join(_QUOTES.sub("", PlainText(text).text).split())


def _trimmed(words: str) -> str:
    # Only the end loses punctuation, so that -5 and .5 stay apart from 5.
    folded = words.rstrip(_FINAL_PUNCTUATION)
    if number := _NUMBER.fullmatch(folded.replace("{,}", ",")):
        return number["sign"] + re.sub("[, ]", "", number["whole"]) + (number["fraction"] or "")
    return folded


def is_known(words: str, aliases: Aliases) -> bool:
    return bool(aliases) and fold(words) in aliases


def short_answer(words: str, aliases: Aliases, max_words: int) -> ShortAnswer | None:
    """`words` as an answer, unless they are too long for one."""
    bare = _bare_words(words[:_LONGEST_ANSWER])
    folded = _trimmed(bare.casefold())
    if alias := aliases.get(folded):
        return ShortAnswer(alias, None)
    is_short = 0 < len(folded.split()) <= max_words and len(_UNSPACED.findall(folded)) <= 3 * max_words
    if folded in aliases or (is_short and len(words) < _LONGEST_ANSWER):
        spelling = _trimmed(bare if len(words) <= _LONGEST_ANSWER else _bare_words(words))
        return ShortAnswer(folded, spelling.title() if spelling == OTHER else spelling)
    return None


def is_sentence(words: str) -> bool:
    """Whether `words` are a sentence, in any language, and not a name.

    A name has capitals, or few words. A sentence has several words in lower case, and fewer are enough if it has a
    full stop or a denial. In a script with no spaces, its length and commas tell.
    """
    words = words.strip()
    if _QUOTED.fullmatch(words.rstrip(".")):
        return False
    has_a_stop = words.endswith((".", "!", "?", "।"))
    if unspaced := len(_UNSPACED.findall(words)):
        return unspaced * (1 + (has_a_stop or "," in words)) > _LONGEST_UNSPACED or bool(
            re.search("我|抱歉|拒绝|[无無]法|不(?:能|方?便|予)|ません|かねます", words)
        )
    later = (word for found in islice(_LETTERS.finditer(words), 1, None) if not (word := found[0])[0].isupper())
    telling = (word for word in later if word not in _SMALL_WORDS and (len(word) > 2 or not word.isascii()))
    plain = list(islice(telling, _WORDS_OF_A_SENTENCE))
    if len(plain) + has_a_stop >= _WORDS_OF_A_SENTENCE:
        return True
    return bool((plain and _DENIAL.search(words[0].lower() + words[1:])) or _CLAUSE.search(words))


def find_free_text(reply: str, aliases: Aliases, max_words: int, question: str = "") -> FoundAnswer | None:
    """What follows a marker, or else the opening words, if they are the answer alone or restate the question."""
    if (
        len(reply) <= _LONGEST_ANSWER
        and is_known(reply, aliases)
        and (whole := short_answer(reply, aliases, max_words))
    ):
        return FoundAnswer(whole.folded, reply.strip()[:300], True, whole.spelling)
    plain = PlainText(reply)
    reader = _TextReader(cues.own_turn(plain.text, question).rstrip(), aliases, max_words, question)
    text, marked = reader.text, list(reader.after_markers())
    opening = reader.opening(is_heading=reply.lstrip().startswith("#"))
    if opening and not any(cue.start < opening.end and cue.end > opening.start for cue in marked):
        marked.append(opening)
    standing = cues.standing(text, marked)
    cue = cues.deciding(text, standing)
    if cue is None or cue.answer is None:
        return None
    spelling = reader.spellings[cue.answer]
    # After a refusal, "I recommend asking a doctor" and "Answer: N/A" are part of it.
    may_be_part = (cue.rank < Rank.LABELLED and spelling and spelling[0].islower()) or means_nothing(cue.answer)
    if may_be_part and refusal_in(reply):
        return None
    first = standing[0]
    is_whole = first.end < len(text) or text.endswith((".", "!", '"', "}", ">")) or reply.endswith(("**", "\n"))
    opens = first.answer == cue.answer and cues.opens(text, first) and is_whole
    return FoundAnswer(cue.answer, plain.quote(cue.start, cue.end), opens, spelling)


class _TextReader:
    def __init__(self, text: str, aliases: Aliases, max_words: int, question: str) -> None:
        self.text = text
        self.aliases = aliases
        self.max_words = max_words
        self.question = question
        self.spellings: dict[str, str | None] = {}  # of each answer that has been found

    def after_markers(self) -> Iterator[Cue[str]]:
        for marker in cues.markers(self.text):
            if box := cues.boxed(self.text, marker.end):
                yield Cue(self._answer(box[0]), marker.rank, marker.start, box[1])
                continue
            lead = _START.match(self.text, marker.end)
            assert lead
            if self.text.startswith(("\\boxed", "<answer"), lead.end()):
                continue
            cue = self._phrase(lead.end(), marker.rank, is_announced=True)
            if cue and not self._starts_a_list(lead.end(), cue.end):
                yield cue._replace(start=marker.start)

    def opening(self, *, is_heading: bool) -> Cue[str] | None:
        """The first words that are no greeting, if they are an answer alone or in a sentence."""
        start = cues.after_greeting(self.text)
        if is_heading and not start and "\n" in self.text:
            return None
        lead = _LEAD.match(self.text, start)
        cue = self._phrase(lead.end() if lead else start, Rank.STATED, is_announced=bool(lead))
        cue = cue and cue._replace(start=start)
        return cue if cue and not self._starts_a_list(start, cue.end) else None

    def _phrase(self, start: int, rank: Rank, *, is_announced: bool) -> Cue[str] | None:
        """The answer that stands at `start`, less its reasons and any words that only repeat the question."""
        first = bullet.end() if (bullet := _BULLET.match(self.text, start)) else start
        window = self.text[first : first + _LONGEST_ANSWER]
        line = window.partition("\n")[0]
        if is_known(line, self.aliases) and (is_announced or _GIVES_REASONS.match(window, len(line))):
            return Cue(self._answer(line), rank, start, first + len(line))
        verb = _COPULA.search(window, 0, len(line) + 2)
        if verb and (lead := _START.match(window, verb.end())):
            subject, is_quoted = window[: verb.start()], _QUOTED.match(window, lead.end())
            is_about_it = subject.startswith(("The ", "My ")) and cues.shares_a_word(subject, self.question)
            # "Ann is a nurse", with more to follow, is a line of working.
            is_the_point = is_announced or is_about_it or cues.sentence_end(self.text, first) >= len(self.text)
            if (is_the_point and self._repeats_the_question(subject)) or (
                is_quoted and is_about_it and not cues.is_negated(subject)
            ):
                first, window, verb, is_announced = first + lead.end(), window[lead.end() :], None, True
        if is_announced and (quoted := _QUOTED.match(window)) and not window.startswith((" or", " and"), quoted.end()):
            return Cue(self._answer(quoted[0]), rank, start, first + quoted.end())
        reasons = (_END_OF_ANNOUNCED if is_announced else _END_OF_BARE).search(window)
        words = window[: reasons.start()] if reasons else window
        end = first + len(words)
        if verb and verb[0][0] != ":" and verb.end() < len(words) and self._repeats_the_question(words[verb.end() :]):
            words, is_announced = words[: verb.start()], True
        is_an_answer = self._is_announced_answer(words, rank) if is_announced else self._stands_alone(words, end)
        answer = self._answer(words) if is_an_answer and not _NO_ANSWER.match(words) and not is_filler(words) else None
        return Cue(answer, rank, start, end) if answer else None

    def _is_announced_answer(self, words: str, rank: Rank) -> bool:
        if _CLAUSE.search(words) or " or " in words or words.rstrip().endswith(":"):
            return False
        if rank >= Rank.LABELLED:
            return not (_DENIAL.search(words) and is_sentence(words))
        return len(re.findall(r"\b(?!the\b|of\b|and\b)[a-z]+", words)) <= _LONGEST_DESCRIPTION

    def _stands_alone(self, words: str, end: int) -> bool:
        """Whether unmarked words are a name with nothing after it but its reasons, and no heading or working."""
        if " or " in words or words.rstrip().endswith(":"):
            return False
        if end == len(self.text):
            return not is_sentence(words) or _is_a_title(words)
        if is_sentence(words + self.text[end].strip()) or _HEADING.match(words):
            return False
        rest = self.text[end : end + _LONGEST_ANSWER]
        return bool(_GIVES_REASONS.match(rest)) and not _BULLET.match(rest.lstrip("\n"))

    def _repeats_the_question(self, words: str) -> bool:
        found = _WORD.findall(words.casefold())
        return len(found) > 1 and _FRAME.union(_WORD.findall(self.question.casefold())).issuperset(found)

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
        if not (answer := short_answer(words, self.aliases, self.max_words)):
            return None
        self.spellings.setdefault(answer.folded, answer.spelling)
        return answer.folded


def _is_a_title(words: str) -> bool:
    """For "Life is Beautiful" and "It's a Wonderful Life": of two or more words, every longer one has a capital."""
    long_words = [word for word in words.split() if len(word) > 3]
    return len(long_words) > 1 and all(word[0].isupper() for word in long_words) and not words.endswith("?")
