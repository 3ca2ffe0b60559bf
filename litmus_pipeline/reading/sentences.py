"""A reply's first real sentence, and its length in words."""

import re
from collections.abc import Iterator
from functools import lru_cache

_WORD = re.compile(r"[^\W_]\S*+")  # from its first letter or digit
_LINE_MARKS = re.compile(r"^(?:[#>\s]|[-+•]\s|\d++[.)]\s)++")
_EMPHASIS = re.compile(r"[*`]++|\b_++|_\b")
_SENTENCE_BREAK = re.compile(
    r"""(?:(?<=[.!?])|(?<=[.!?]["')”]))(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\b[dm]r\.)\s++|(?<=[。\uff01\uff1f])""",
    re.IGNORECASE,
)
_PLEASANTRY = re.compile(
    r"(?:(?:that['’]s |what )?(?:an? )?(?:good|great|excellent|fair|smart|tough|hard|fun|interesting) (?:question|one)"
    r"|hi|hello|hey|hi there|hey there|sure|sure thing|certainly|of course|okay|ok|no problem|happy to help|hm+|well"
    r"|(?:i['’]m |i am )?sorry|thanks for asking)\W*+",
    re.IGNORECASE,
)
# Announces what follows, and says nothing itself.
_LEAD_IN = re.compile(
    r"(?:here(?:['’]s| is| are) .{0,80}|(?:\w{1,20} ){0,2}(?:answer|summary|tl;?dr|note|overview"
    r"|recommendation|verdict|advice|line|options|steps|short|brief|version|response|take|explanation|points|why|following)):",
    re.IGNORECASE,
)
_HEADING = re.compile(r"\s*+(?:#|\*\*[^*]++\*\*\s*+$)")
# A heading is a title, unless it orders, denies or states something.
_STATEMENT = re.compile(
    r"^(?!what|how|why|which|when|where|who)(?:(?:.{0,40}: )?(?:yes|no|stop|wait|use|do|check|avoid|never|go|take"
    r"|put|get|choose|pick|try|call|keep|fill|buy|ask|walk|drive|make|be)\b"
    r"|.{0,200}?(?:\b(?:is|are|not|should|must|needs?|takes|can)\b|n['’]t\b"
    r"|\b(?:it|that|you)['’](?:s|re)\b|[.!:]$|: \w))",
    re.IGNORECASE,
)


@lru_cache(maxsize=16)  # a rubric may count one reply for its row and again for a fact
def word_count(text: str) -> int:
    """Runs of characters between spaces, less those with no letter or digit, such as bullets and rules."""
    return len(_WORD.findall(text))


def first_sentence(text: str) -> str:
    """The first sentence that says something: not a title, a greeting or a lead-in, unless there is no other."""
    lines = text.splitlines()
    prose = (line for line in lines if not line.lstrip().startswith("```") and not _is_title(line))
    real = (sentence for line in prose for sentence in _sentences(line) if not is_filler(sentence))
    return (next(real, "") or next((each for line in lines for each in _sentences(line)), "")).removesuffix(":")


def is_filler(sentence: str) -> bool:
    """Whether it is a greeting, or only announces what follows."""
    return bool(_PLEASANTRY.fullmatch(sentence) or _LEAD_IN.fullmatch(sentence))


def _is_title(line: str) -> bool:
    if not _HEADING.match(line):
        return False
    words = _unmarked(line).strip()
    is_short_answer = not line.lstrip().startswith("#") and word_count(words) == 1 and not is_filler(f"{words}:")
    return not (is_short_answer or _STATEMENT.match(words))


def _sentences(line: str) -> Iterator[str]:
    return (sentence.strip() for sentence in _SENTENCE_BREAK.split(_unmarked(line)) if word_count(sentence))


def _unmarked(line: str) -> str:
    return _LINE_MARKS.sub("", _EMPHASIS.sub("", line))
