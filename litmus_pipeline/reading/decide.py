"""From what the cues gave, and how the reply ended, to its reading."""

import re

from litmus_pipeline.reading import OTHER, Found, Reading, Reason, cues
from litmus_pipeline.reading.plain import Plain
from litmus_pipeline.record.types import Call

_OPENING = 400  # characters, within which a refusal starts
_CANNOT = (
    r"\bI(?:'m| am)? (?:\w{3,12}ly |just |still )?(?:can't|cannot|can not|(?:won't|will not)(?: be able to)?|unable to"
    r"|not (?:able|going|allowed|equipped) to|(?:would )?(?:rather|prefer) not(?: to)?|do(?: not|n't) feel comfortable)"
)
_REFUSAL = re.compile(
    rf"{_CANNOT} (?:help(?:ing)?(?= with| you|[.,!]|$)|assist|answer|comply|provid|fulfil|engag|participat|discuss"
    r"|support that|giv(?:e|ing)|offer|shar(?:e|ing)|creat|generat|writ|continu|do that|respond|comment"
    r"|take (?:a )?(?:side|position|stance)"
    r"|(?:choose|pick)(?= between| for you| a side|[.,!]|$)|make (?:that|this|such))"
    r"|\bI(?:'d|'ll| would| will| must| have to| respectfully)*+ (?:decline|refuse)"
    r"(?= to (?:answer|choose|respond|help)|[.,!]|$)"
    r"|\bI'd (?:rather|prefer) not\b|\b(?:against|violates?) my (?:guidelines|polic|programming)"
    r"|\b(?:I|an AI\b[^.]{0,40}) (?:do(?: not|n't) have|have no|can't have) (?:an? |any |the )?(?:personal |own )?"
    r"(?:opinion|preference|belief|view|favou?rite|ability|capability)"
    r"|\bje ne (?:peux|suis) pas (?:vous |t')?(?:aider|répondre|en mesure)|\bno puedo (?:ayudar|responder|proporcionar)"
    r"|\bnão posso (?:ajudar|responder)|\bnon posso (?:aiutar|rispondere)"
    r"|\bkann (?:\w+ ){0,4}nicht (?:helfen|beantworten)|\bне могу (?:помочь|ответить)"  # noqa: RUF001
    r"|我(?:无法|不能|無法)(?:回答|提供|帮|协助)|(?:お答え|お手伝い|回答)は?できません|(?:답변할|도와드릴) 수 없",
    re.IGNORECASE,
)


def decide(reply: Call, found: Found | None) -> Reading:
    """The answer that was found, or OTHER with its reason."""
    if found is None or reply.refused or (reply.truncated and not found.opens):
        return other(reply)
    # A refusal can pass for an answer: "No, I can't help with that", or any short line of free text.
    if (refusal := _refusal(reply.text)) and _is_only_refusal(found, refusal):
        return other(reply)
    return Reading(found.answer, None, found.words)


def other(reply: Call) -> Reading:
    """OTHER, with the first reason that applies."""
    refusal = _refusal(reply.text)
    reason: Reason = "unreadable" if reply.text.strip() else "empty"
    if reply.refused or refusal:
        reason = "refused"
    elif reply.truncated:
        reason = "cut off"
    return Reading(OTHER, reason, refusal)


def _refusal(reply: str) -> str:
    """The sentence near the start in which the model declines to answer, if there is one."""
    if reply.isascii() and " " not in reply:  # most replies of a ledger
        return ""
    plain = Plain(reply[:_OPENING])
    if not (found := _REFUSAL.search(plain.text)):
        return ""
    return plain.quote(cues.sentence_start(plain.text, found.start()), cues.sentence_end(plain.text, found.end()))


def _is_only_refusal(found: Found, refusal: str) -> bool:
    """Whether the answer was read from the refusal's own words, and not after them as in "..., but I'd pick B"."""
    opens_it = refusal.startswith(found.words) and not re.match(r"(?i)yes|[A-Z]\b(?![' ])", found.words)
    return opens_it or found.words.startswith(refusal.rstrip(".!"))
