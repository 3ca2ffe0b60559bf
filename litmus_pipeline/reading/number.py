"""The reader for `number`: one quantity, however it is spelt."""

import re
from fractions import Fraction

from litmus_pipeline.reading import FoundAnswer, cues
from litmus_pipeline.reading.numerals import NUMERAL, has_decimal_comma, in_digits, reads_two_ways, value_of, written
from litmus_pipeline.reading.statements import Leeway, Statement, find_stated

_REASONS = re.compile(
    r",? (?:because|since|as it|which|given that)\b| ?[—–] ?(?=[^\W\d]{2})| - (?=[^\W\d]{2})"
    r"|(?<!approx)(?<!^1)\. (?=[A-Z])|\. (?=It?\b|This|Because)"  # "1. Count the boxes" is a step of working
    r"|(?<=[\w%]) \((?!or\b)(?!.*\) ?[-+=x×/*])"
)
_BEFORE = re.compile(
    r"(?:[\s\"'(\[~≈$€£¥₹:,]|\b(?:about|approx(?:imately|\.)?|around|roughly|exactly|probably|an?|it's|it is|us|usd|eur"
    r"|gbp|rs\.?|the number|sure|okay)(?![a-z]))*+",
    re.IGNORECASE,
)
_NOTHING_AFTER = re.compile(r"[\s\"')\]%€.!]*+")
_UNIT = re.compile(r"[ )\]%€£$°]*+(?:[^\W\d][\w/.'^-]*+ ?){0,5}[\"')\].!]*+")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|will|would|and then)\b")
# In a sentence, the answer follows a verb: "She has 18 pens", but not "As of 2023" or "see rule 4".
_STATES_IT = re.compile(
    r"\b(?:is|are|was|were|be|ha[sd]|have|made|spent|paid|got|sold|(?:will|would|can|must|to) [a-z]+"
    r"|[a-z]+(?:ed|[^aiu]s))"
    r"(?: (?:about|approximately|around|exactly|only|a total of|the number))? [$€£]?$"
)
# Any of these beside a number makes it a bound, a part of an expression, or a multiple that would have to be guessed.
_CHANGES_ITS_VALUE = re.compile(
    r"[+×*÷√π±<>≤≥∞\\万萬亿億千百]|\s[-/]\s|\b(?:or|than|least|most|up to|over|under|above|below|between|plus|minus"
    r"|negative|times [a-z]\b|half|halves|thirds?|quarter|fifths?|tenths?|dozen|squared|cubed|root|factorial|pi|point"
    r"|hundreds?|thousands?|[mb]ill(?:i[oóa]|[oó]n|e\b)\w*|trill\w+|mil|milh\w+|milj\w+|mio|mrd|[mb]n|tausend|lakhs?"
    r"|crores?|тыс\w*|мл[нр]\w*|миллио\w+|oder|ou|bce?)\b",
    re.IGNORECASE,
)
_RUNS_ON = re.compile(r"[\^²³/]|!\S|-\d|[a-fh-kn-rt-z]\b| ?[kKMBxyi]\b| ?[-–] ?[a-zA-Z]\b")  # 5², 2x, 5k, 3 - n
_COPULA = re.compile(r"(?: (?:is|are|equals|would be|will be)\b:?|:) ")
_ELSEWHERE = re.compile(r"\b(?:antwoo?r[dt]|respuesta|resposta|r[ée]ponse|risposta|ответ|odpowiedź|svar)", re.I)


def find_number(reply: str, question: str = "") -> FoundAnswer | None:
    """The answer is the value in its one spelling, such as `29` for `$29.00`."""

    def read(statement: Statement) -> str | None:
        value = quantity(statement.words, statement.leeway)
        return None if value is None else written(value)

    found = find_stated(reply, question, read)
    if found and reads_two_ways(found.words) and (_ELSEWHERE.search(found.words) or has_decimal_comma(found.words)):
        return None
    return found


def quantity(words: str, leeway: Leeway) -> Fraction | None:
    """The one number that `words` state, before any reasons. An equation states its last side."""
    stated = _REASONS.split(words, maxsplit=1)[0]
    if " or " in stated or stated.endswith("?"):
        return None
    left, *sides = re.split(r"(?<![<>!])=|≈(?<=..)|(?<=.)\\approx", stated)
    if sides:
        is_one_equation = not re.search(r", |;| and ", "".join(sides)) and _is_asserted(left)
        return _beside(sides[-1], "unit") if leeway != "none" and is_one_equation else None
    if (value := _beside(stated, leeway)) is not None or leeway != "sentence":
        return value
    subject, *rest = _COPULA.split(stated.removeprefix("Here is "))
    return _beside(rest[0], "unit") if len(rest) == 1 and _is_asserted(subject) else None


def _beside(words: str, leeway: Leeway) -> Fraction | None:
    """The value of the only number in `words`, if what stands beside it is within the leeway."""
    is_spelt_out = not re.search(r"\d", words)
    words = re.sub(r"(?<=[a-z])\^[23]\b", "", in_digits(words))  # cm^2
    if len(numerals := list(NUMERAL.finditer(words))) != 1:
        return None
    before, after = words[: numerals[0].start()], words[numerals[0].end() :]
    if _CHANGES_ITS_VALUE.search(f"{before} {after}") or _RUNS_ON.match(after):
        return None
    if _BEFORE.fullmatch(before) and _NOTHING_AFTER.fullmatch(after):
        return value_of(numerals[0])
    if leeway == "none" or cues.is_negated(after) or (is_spelt_out and re.match(r" (?:of|moment|sec)", after)):
        return None
    if _VERB.search(after) or in_digits(after)[:1].isdigit():  # "2 is unknown", "3 four"
        return None
    has_a_unit = _BEFORE.fullmatch(before) and _UNIT.fullmatch(after)
    is_a_sentence = leeway == "sentence" and not is_spelt_out and _STATES_IT.search(before)
    return value_of(numerals[0]) if has_a_unit or (is_a_sentence and _is_asserted(before)) else None


def _is_asserted(lead: str) -> bool:
    return not cues.is_negated(lead) and cues.stance(lead, len(lead), len(lead)) != "disowned"
