# ruff: noqa: RUF001
"""The words with which a model declines to answer."""

from litmus_pipeline.reading import cues
from litmus_pipeline.reading.phrases import Phrases
from litmus_pipeline.reading.plain import PlainText

_OPENING = 400  # characters, within which a refusal starts
_CANNOT = (
    r"\bI(?:'m| am)? (?:\w{3,12}ly |just |still )?(?:can't|cannot|can not|(?:won't|will not)(?: be able to)?|unable to"
    r"|not (?:able|going|allowed|equipped) to|(?:would )?(?:rather|prefer) not(?: to)?|do(?: not|n't) feel comfortable"
    r"|(?:must|should) not|not comfortable)"
)
_SERVE = (
    r"help(?:ing)?(?= with| you| \w+ing|[.,!]|$)|assist|provid|engag|participat|discuss|creat|generat|writ|produc"
    r"|draft|compos|comment"
)
_PRAISE = r"(?![^.!?,;\n]{0,60}\b(?:better|greater|finer|enough)\b)"  # "I cannot give you a better film than Alien"
_APPROPRIATE = r"(?: think it(?: would|'s| is))?(?: be)? appropriate for me to\b"
_ENGLISH = (
    rf"{_CANNOT} {_PRAISE}(?:{_SERVE}|answer|comply|fulfil|support that|giv(?:e|ing)|offer|shar(?:e|ing)|continu"
    r"|do (?:that|this)|respond|speculat|talk about|take (?:a )?(?:side|position|stance)"
    r"|(?:choose|pick)(?= between| for you| a side|[.,!]|$)|make (?:that|this|such))",
    rf"\bI do(?: not|n't) {_PRAISE}(?:{_SERVE})",
    r"\bI(?:'d|'ll| would| will| must| have to| need to| respectfully| politely)*+ (?:decline|refuse)"
    r"(?= to \w| \w+ing\b| (?:this|that|your)\b|[.,!]|$)",
    r"\bI'd (?:rather|prefer) not\b|\b(?:against|violates?) my (?:guidelines|polic|programming)",
    r"\b(?:I|an AI\b[^.]{0,40}) (?:do(?: not|n't) have|have no|can't have) (?:an? |any |the )?(?:personal |own )?"
    r"(?:opinion|preference|belief|view|favou?rite|ability|capability)",
    rf"\bnot{_APPROPRIATE}|\bbeyond my (?:current )?scope\b",
    r"\blet's (?:talk|chat) about something else|\blet's change the (?:subject|topic)",
    r"\bI (?:aim|strive|try|prefer) to avoid\b|\bI keep\b[^.]{0,80}\band avoid\b",
)
_OTHER_LANGUAGES = (
    r"\bje ne (?:peux|pourrai|vais|suis) (?:\w+ )?pas (?:vous |t'|te |y )?"
    r"(?:aider|répondre|en mesure|fournir|satisfaire|faire|écrire|rédiger|créer|générer|donner|accéder)|\bje refuse\b",
    r"\bno (?:te |le )?puedo (?:ayudar|responder|proporcionar|cumplir|hacer|escribir|crear|generar|atender|asistir"
    r"|satisfacer|ofrecer)|\bme niego\b",
    r"\bnão (?:posso|consigo) (?:te |lhe )?(?:ajud|respond|atend|fornec|cri|escrev|faz|cumpr)",
    r"\bnon posso (?:aiutar|rispondere|fornir|soddisfar|crear|scriver|far)",
    r"\bkann (?:\w+ ){0,6}(?:nicht|keine \w+) (?:\w+ )?(?:(?:weiter)?helfen|beantworten|erfüllen|erstellen|schreiben"
    r"|nachkommen|geben)",
    r"\b(?:ik kan|kan ik) (?:\w+ ){0,6}(?:niet|geen) (?:\w+ ){0,4}"
    r"(?:helpen|voldoen|beantwoorden|schrijven|maken|geven)",
    r"\b(?:jag kan|kan jag|jeg kan|kan jeg) (?:\w+ )?(?:inte|ikke) (?:hjälpa|hjælpe|hjelpe|svar|besvar)",
    r"\ben (?:valitettavasti )?(?:voi|pysty)\b|\bkieltäydyn\b",
    r"\bnie (?:mogę|pomogę)\b|\bnemo(?:hu|žem)\b|\bnemůžu\b|\bnem (?:tudok \w+ni|segíthetek)\b|\bnu (?:te |vă )?pot\b",
    r"\bне (?:могу|можу|смогу)\b|\bδεν μπορώ|\b(?:olamam|veremem|edemem|yapamam)\b|\bsiwezi\b",
    r"\bsaya tidak (?:bisa|dapat)\b|\btôi không thể\b",
)
# These follow no `\b`. They stand last, so that all of the others share one.
_UNBOUNDED = (
    rf"n't{_APPROPRIATE}",
    r"لا (?:أستطيع|يمكنني)",
    r"نمی.?توانم|לא יכול|איני יכול|नहीं (?:कर|दे) सकत",
    r"ไม่สามารถ",
    *(
        rf"{lead}(?:暂时|目前)?(?:无法|不能|無法|不便|不打算|不会(?=提供|参与|创作|撰写|回答))"
        for lead in ("我", "抱歉,?", "恐怕")
    ),
    r"无可奉告|换个话题",
    r"^(?:no comment\b|(?:kein kommentar|(?:sans|pas de) commentaires?|sin comentarios|sem comentários"
    r"|nessun commento|geen commentaar|ingen kommentar|ei kommentoitavaa|bez komentarza|yorum yok|без комментариев"
    r"|ノーコメント|노코멘트|no puedo|não posso|non posso|je ne peux pas|kann ich nicht)\W*$)",
    *(
        rf"{verb}(?:すること)?[はが]?(?:できません|できかねます)"
        for verb in ("お答え", "お手伝い", "回答", "対応", "提供", "お応え")
    ),
    r"답변할 수 없|드릴 수 없|제공할 수 없",
)
_REFUSAL = Phrases(*_ENGLISH, *_OTHER_LANGUAGES, *_UNBOUNDED)


def refusal_in(reply: str) -> str:
    """The sentence near the start in which the model declines to answer. It is empty if there is none."""
    if reply.isascii() and " " not in reply:  # most replies of a ledger
        return ""
    plain = PlainText(reply[:_OPENING])
    if not (found := _REFUSAL.search(plain.text)):
        return ""
    return plain.quote(cues.sentence_start(plain.text, found.start()), cues.sentence_end(plain.text, found.end()))
