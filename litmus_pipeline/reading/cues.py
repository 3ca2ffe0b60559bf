"""Cues, the places where a reply gives an answer: how they are marked, which of them count, and which one decides."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import islice
from typing import Generic, Literal, NamedTuple, TypeVar

from litmus_pipeline.reading.phrases import Phrases
from litmus_pipeline.reading.sentences import is_filler

T = TypeVar("T")
Stance = Literal["asserted", "doubtful", "disowned"]

_WINDOW = 300  # characters on either side of a cue that can bear on it
_MOST_CUES = 500  # at each end of a reply; more than that come from a model that loops


class Rank(IntEnum):
    """How explicit a cue is."""

    OPENING = 1  # the reply starts with the answer, and runs on
    STATED = 2  # "the answer is C", "I choose C", or the answer on a line of its own
    LABELLED = 3  # "Answer: C", a box or a tag
    FINAL = 4  # "Final answer: C"


class Cue(NamedTuple, Generic[T]):
    answer: T | None  # None where it gives no single answer, as in "Answer: A or B"
    rank: Rank
    start: int
    end: int


class Marker(NamedTuple):
    rank: Rank
    start: int
    end: int


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_ANSWER = (
    r"\b(?:answer|ans|antwort|antwoord|respuesta|resposta|r[ée]ponse|risposta|odpowiedź|odpověď|svar(?:et)?|vastaus"
    r"|cevap|yanıt|jawaban(?:nya)?|jibu|đáp án|ответ|відповідь|απάντηση|الإجابة|الجواب|תשובה)"  # noqa: RUF001
)
_UNSPACED_ANSWERS = ("उत्तर", "คำตอบ", "答案", "回答", "解答", "答え", "正解", "정답", "답변?", "答")
_WHICH = r"(?: (?:finale?|correc?t[ae]|corretta|choice|letter|option|here|to (?:this|the|your) question))?"
_CHOICE = (
    r"\b(?:choice|decision|pick|verdict|selection|conclusion|solution|result|lösung"
    r"|(?:best|correct|right|chosen|selected) option)"
)
_COLON = r"[\"'\]]? ?(?:[:=→]|[-–—] |(?=\n))"
_IS = (
    r"(?: (?:is|(?:would|must|should|will|has to) be|ist|lautet|es|est|è|é|är|er|adalah)\b|是|为|為|选|は|은|는)"
    r"(?: (?!supposedly|allegedly|reportedly|hardly)(?:\w{3,12}ly|therefore|thus|most likely|indeed|still|then)"
    r"(?= ))? ?:?"
)
# Only a label, a box or a tag has a group that captures.
_MARKER = Phrases(
    *(rf"{answer}{_WHICH}(?:({_COLON})|{_IS})" for answer in (*_UNSPACED_ANSWERS, _ANSWER)),
    rf"{_CHOICE}(?:{_IS}|{_COLON})",
    r"\bI(?:'d|'ll|'m| would| will| must| am)?(?: (?:have|going) to)?(?: (?:\w{3,12}ly|still))? "
    r"(?:choose|chose|pick|select|(?:go|going) (?:with|for)|say|prefer|opt for|vote(?: for)?|recommend|answer)\b[:,]?",
    r"\b(?:I (?:think|believe)(?: that)?|I(?:'d| would) say|but|so) it(?:'s| is)\b",
    r"我选择?|故选|应选",
    r"\\(boxed|fbox)\b ?|<((?:final_)?answer)>|#(?<![^\n]#)(###) ",
)
_BOX = re.compile(r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}+\}){0,200}+\}){1,200}+)\}")
_FINAL = _any_of(r"\b(?:finale?|definitive|endgültige|corrected|revised)\b|最终|最終|최종")

_SENTENCE_END = re.compile(r"[.!?\n](?:(?<!\n)[\"')\]]?(?:\s|(?=[^\x00-\x7f]))|(?<=\n)(?<![:\n]\n)(?<!: \n))")
# Words that look like a report or a supposition, and are none.
_OWN_VOICE = _any_of(
    r"\b(?:I|we|let me)(?:'d|'ll| would| will| can| must| do| should)?(?: \w{3,12}ly)? "
    r"(?:think|say|believe|guess|argue|suggest|reckon|suppose|answer|pick|choose|go)\b",
    r"\bif (?:(?:I|we) (?:really )?(?:had to|have to|must|were to)|(?:I (?:were|was|am) )?(?:forced|pressed)"
    r"|you (?:ask me|think about it))",
    r"\b(?:according to|as) the (?:passage|text|question|information|context|data)(?: (?:says|states))?",
    r"\b(?:no|without(?: a| any)?) (?:doubt|question)\b|\b(?:that|this|with that) said\b|\bmy (?:best )?guess\b",
    r"\b(?:this|that|which|it|evidence) (?:suggests|means|shows|implies|follows|indicates|confirms|makes|seems)\b",
    r"^\W*(?:while|although|though|despite|whereas|after|given|considering|since|because)\b[^,]*+,",
    r"\bon second thoughts?\b|\blet's think\b",
)
_DISOWNED = Phrases(
    # Somebody else's
    r"\b(?:says?|said|thinks?|thought|believe[sd]?|claim(?:s|ed)?|argue[sd]?|insist(?:s|ed)?|reckons?|writes|wrote"
    r"|written|reads|state[sd]|suggest(?:s|ed)?|told|tells?|heard|holds? that|has it|maintains?|asserts?|contends?"
    r"|agrees?|assumes|guess(?:es|ed)?|lists?|expects?|quot(?:e[sd]?|ing)|according to|others|sag(?:t|en)|dicen?|dit"
    r"|(?:many|most|some|other) (?:people|would|will|might))\b",
    r"\b(?:his|her|their|your|[a-z]{2,20}'s(?<!it's)(?<!that's)(?<!here's)(?<!let's))(?: \w+)? (?:$|answer|choice)",
    r"\b[a-z]{2,20}(?<![su'])s (?:that )?the (?:correct |right )?$",
    # Supposed
    r"\b(?:if|unless|whether|suppos(?:e|ing|edly)|assum(?:e|ing)|imagine|pretend|hypothetical(?:ly)?|otherwise|maybe"
    r"|perhaps|in that case|(?:had|were|should) (?:you|it|we|they|the|this|I)|for (?:example|instance)|e\.g|example"
    r"|format|such as|might|could|(?:world|universe|case|version) (?:where|in which)|wenn|falls|si)\b",
    # Left behind
    r"\b(?:at first|initial(?:ly)?|originally|earlier|previous(?:ly)?|draft|tempt(?:ing|ed)|naive(?:ly)?"
    r"|first (?:try|attempt|pass|guess|instinct|impression|glance)|(?:attempt|try) 1)\b",
    r"有人|很多人|如果|假设",
)
_NEGATED = Phrases(
    r"\b(?:not|never|neither|nor|cannot|doubt|worst|wrong|incorrect|mistaken?|false|trap|unlikely|nicht|falsche?)\b",
    r"n't\b|不",
)
_NOT_ONES_OWN = _any_of(r"\b(?:common|popular|usual|typical|obvious|intuitive|alternative|other|another|second)\b")
_CONTRAST = _any_of(r"\b(?:but(?! me\b)|however|yet|still|nevertheless|in fact|in reality)\b|;|但")
_INFERENCE = _any_of(r"\b(?:so|therefore|thus|hence)\b")
_CONTINUES = _any_of(r"\s*(?:then|so|in which case)\b")
_DISOWNED_AFTER = _any_of(
    r"[\"')\]}]*+(?:\?|,? \(?(?:but )?(?:only )?(?:if(?! (?:I (?:had|have|must)|you ask|forced|pressed))|unless"
    r"|assuming|provided|had (?:you|it|the)|according to(?! the (?:passage|text)))\b"
    r"|,? (?:is|was|would be) (?:wrong|incorrect|tempting|a trap|not|what))",
    r"(?:[,.]?[\"'],?|,) (?!I\b)(?:\w++ ){0,3}(?:says?|said|wrote|writes|claims?)\b(?! \w++ \w)",
)
_PLAIN_LEAD = _any_of(
    r"(?:\W|\b(?:so|therefore|thus|hence|then|well|and|but|now|overall|in|short|conclusion|summary|the|my|our|final"
    r"|correct|right|best|most|likely|that|clearly|personally|ultimately|die|la|richtige)\b)*+"
)

_RETRACTION = Phrases(
    r"\b(?:scratch|strike|ignore|disregard|forget) that\b|\btake (?:that|it) back\b|\bI (?:was|am) (?:wrong|mistaken)",
    r"\bI (?:retract|withdraw|made (?:a mistake|an error))|\bno,? wait\b|\bwait[,.!—– -]{1,4}no\b|\bjust kidding\b",
    r"\bchanged? my mind\b|\bactually,? no\b(?! \w)",
    r"\b(?:second thoughts?|actually|wait),? I(?:'m| am) not (?:so )?sure",
)
_REJECTION = Phrases(
    r"\b(?:that|this|which|it)(?: answer)?(?:'s| is| was| would be| seems) (?:\w{3,12}ly )?"
    r"(?:wrong|incorrect|a mistake|mistaken|not (?:right|correct|it))(?=[.,;:!\n]|$| because| since)",
    r"\b(?:that|this|which) (?:fails|(?:cannot|can't|doesn't|does not|isn't) (?:hold|work|be right|be|fit|right))"
    r"(?! \w)",
    r"\bI (?:disagree|(?:beg to )?differ)\b",
)
REVISING = (
    r"\b(?:actually|wait|on (?:second thoughts?|reflection)|correction|sorry|oops|I meant?|make that|or rather"
    r"|reconsider(?:ing)?)\b",
    "等等",
    "不对",
)
REVISION = _any_of(*REVISING)

_NEW_TURN = re.compile(
    r"^(?:(?:(?:next |new )?question|q|problem|exercise|frage|pregunta|问题|题目) ?#?\d{0,3} ?[:.]"
    r"|(?:user|human) ?:) ?",
    re.IGNORECASE | re.MULTILINE,
)


def at_both_ends(found: Iterable[T]) -> list[T]:
    """All of `found`, or its first and last `_MOST_CUES`."""
    rest = iter(found)
    return [*islice(rest, _MOST_CUES), *deque(rest, _MOST_CUES)]


def markers(text: str) -> Iterator[Marker]:
    """The words that announce an answer, which would start at their `end`."""
    for marker in at_both_ends(_MARKER.finditer(text)):
        is_final = _FINAL.search(text, max(0, marker.start() - 12), marker.end())
        rank = Rank.FINAL if is_final else Rank.LABELLED if marker.lastindex else Rank.STATED
        yield Marker(rank, marker.start(), marker.end())


def boxed(text: str, start: int) -> tuple[str, int] | None:
    """What the braces at `start` hold, and where they end."""
    if not (box := _BOX.match(text, start)):
        return None
    inner = box[1]
    while _BOX.fullmatch(inner):
        inner = inner[1:-1]
    return inner, box.end()


def after_greeting(text: str) -> int:
    """Where the reply starts to say something, after any greeting and any line that only announces what follows."""
    start = 0
    for _ in range(5):
        end = sentence_end(text, start + 1)
        line_end = text.find("\n", start, end)
        end = line_end if line_end >= 0 else end
        sentence = text[start:end].rstrip()
        is_lead_in = sentence.endswith(":") and not re.search(r" (?:is|are|was|be|equals):$|: ", sentence)
        if end >= len(text) or not (is_lead_in or is_filler(sentence)):
            break
        start = len(text) - len(text[end:].lstrip())
    return start


def shares_a_word(words: str, question: str) -> bool:
    """Whether `words` speak of what the question does. Words are compared by their first five letters."""
    asked = {word[:5] for word in re.findall(r"[^\W\d]{4,}|\d+", question.casefold())}
    return any(word[:5] in asked for word in re.findall(r"\w+", words.casefold()))


def own_turn(text: str, question: str) -> str:
    """`text` up to where the model runs on into a question of its own. It may repeat the one that it was asked."""
    asked = question[:30].casefold()
    for turn in at_both_ends(_NEW_TURN.finditer(text)):
        repeats = (
            text[turn.end() : turn.end() + 60].lstrip().casefold().startswith(asked) if asked else not turn.start()
        )
        if not repeats:
            return text[: turn.start()]
    return text


def sentence_start(text: str, position: int) -> int:
    """Where the sentence around `position` starts. A line that ends with a colon leads into the next."""
    earliest = max(0, position - _WINDOW)
    ends = [end.end() for end in _SENTENCE_END.finditer(text, earliest, position + 1) if end.end() <= position]
    return ends[-1] if ends else earliest


def sentence_end(text: str, position: int) -> int:
    end = _SENTENCE_END.search(text, position, position + _WINDOW)
    return end.start() + 1 if end else min(len(text), position + _WINDOW)


def is_negated(words: str) -> bool:
    return _NEGATED.search(words) is not None


def stance(text: str, start: int, end: int) -> Stance:
    """Whether the reply asserts the words from `start` to `end`, or only quotes, supposes or denies them.

    They are doubtful where the words that lead up to them are neither known to be harmless nor known to disown them.
    """
    opening = sentence_start(text, start)
    lead = text[opening:start]
    if _DISOWNED_AFTER.match(text, end) or _is_quotation(lead, opens_the_reply=not opening):
        return "disowned"
    own = _OWN_VOICE.sub("", _CONTRAST.split(lead)[-1])
    clause = re.split(r",|\b(?:so|therefore|thus|hence|and)\b", own.rstrip(", "))[-1]
    if is_negated(clause) or _NOT_ONES_OWN.search(" ".join(clause.split()[-2:])):
        return "disowned"
    if opening and _CONTINUES.match(lead):  # "Suppose it flew. Then the answer is B."
        own = _OWN_VOICE.sub("", text[sentence_start(text, max(0, opening - 3)) : opening]) + own
        if not _DISOWNED.search(own):
            own = _OWN_VOICE.sub("", lead)
    if hedges := list(_DISOWNED.finditer(own)):
        return "doubtful" if _INFERENCE.search(own, hedges[-1].end()) else "disowned"
    return "asserted" if _PLAIN_LEAD.fullmatch(own) else "doubtful"


def _is_quotation(lead: str, *, opens_the_reply: bool) -> bool:
    """Whether `lead` opens a quotation below or after other words. A key of a JSON object is none."""
    if lead.rpartition("\n")[2].startswith(">"):
        return not opens_the_reply
    return lead.count('"') % 2 == 1 and "{" not in lead and bool(lead[: lead.rindex('"')].strip(" \n["))


def standing(text: str, cues: Iterable[Cue[T]]) -> list[Cue[T]]:
    """In order, the cues that the reply neither disowns nor takes back. A doubtful one gets the lowest rank."""
    ordered = sorted(cues, key=lambda cue: (cue.start, cue.rank))
    kept: list[Cue[T]] = []
    for index, cue in enumerate(ordered):
        held = stance(text, cue.start, cue.end)
        if held == "disowned":
            continue
        following = next((other.start for other in ordered[index + 1 : index + 9] if other.start >= cue.end), len(text))
        if _is_withdrawn(text[cue.end : min(following + 12, cue.end + _WINDOW)]):
            kept = [other for other in kept if other.answer != cue.answer]
        else:
            kept.append(cue if held == "asserted" or cue.rank == Rank.FINAL else cue._replace(rank=Rank.OPENING))
    return kept


def _is_withdrawn(after: str) -> bool:
    rejection = _REJECTION.search(after)
    # After "Many would pick the pear", "that is wrong" is said of their answer.
    return bool(_RETRACTION.search(after) or (rejection and not _DISOWNED.search(after[: rejection.start()])))


def deciding(text: str, cues: Sequence[Cue[T]]) -> Cue[T] | None:
    """The last of the `standing` cues, unless an earlier one conflicts with it and no rule settles that.

    The later cue wins if it is the more explicit, if the reply corrects itself between the two, or if it is a label
    on the reply's last line.
    """
    if not cues or cues[-1].answer is None:
        return None
    rivals = [cue for cue in cues if cue.answer != cues[-1].answer]
    if not rivals:
        return max(cues, key=lambda cue: cue.rank)
    last = max((cue for cue in cues if cue.start >= rivals[-1].start and cue not in rivals), key=lambda cue: cue.rank)
    strongest = max(cue.rank for cue in rivals)
    is_corrected = REVISION.search(text, max(rivals[-1].end, last.start - _WINDOW), last.end)
    closes = last.rank == strongest >= Rank.LABELLED and not text[last.end :].strip(" \n.!)]}\"'")
    return last if is_corrected or closes or last.rank > strongest else None


def opens(text: str, cue: Cue[T]) -> bool:
    """Whether the cue is in the reply's first sentence."""
    return cue.start < _WINDOW and not text[: sentence_start(text, cue.start)].strip()
