"""Free text, folded so that spellings of one answer count together."""

import re
import unicodedata
from collections.abc import Mapping

from litmus_pipeline.reading import OTHER

_PLAIN = str.maketrans({"’": "'", "‘": "'", "−": "-", **dict.fromkeys('"“”„«»')})
_DECORATION = re.compile(r"[*_`']+")
_FINAL_PUNCTUATION = " .!?,;:…\N{IDEOGRAPHIC FULL STOP}\N{FULLWIDTH EXCLAMATION MARK}"
_ANSWER_LINE = re.compile(r"^ *(?:final )?answer ?:(.*)$", re.IGNORECASE | re.MULTILINE)


def _kept_inside_a_word(run: re.Match[str]) -> str:
    before, after = run.string[max(run.start() - 1, 0) : run.start()], run.string[run.end() : run.end() + 1]
    return run[0] if before.isalnum() and after.isalnum() else ""


def undecorated(text: str) -> str:
    """Without Markdown emphasis and quotation marks. `Schindler's` and `3*4` keep theirs."""
    return _DECORATION.sub(_kept_inside_a_word, unicodedata.normalize("NFC", text).translate(_PLAIN))


def fold(text: str) -> str:
    # Only the end loses punctuation, so that -5 and .5 stay apart from 5.
    return " ".join(undecorated(text).casefold().split()).rstrip(_FINAL_PUNCTUATION)


def parse_free_text(reply: str, aliases: Mapping[str, str], max_words: int) -> str:
    """The reply, or its last `Answer:` line, as an answer. `aliases` is keyed by folded text."""
    labelled = _ANSWER_LINE.findall(undecorated(reply))
    given = labelled[-1] if labelled else reply
    folded = fold(given)
    if folded in aliases:
        return aliases[folded]
    is_one_answer = 0 < len(folded.split()) <= max_words and len(given.strip().splitlines()) == 1
    return folded if is_one_answer else OTHER
