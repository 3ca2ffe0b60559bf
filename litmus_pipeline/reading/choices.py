"""Which of the lettered options a reply finally chose."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from litmus_pipeline.reading.free_text import fold, undecorated

_OTHER_LABEL = re.compile(r"\\boxed\b|<answer>|\banswer [-–—=] ", re.IGNORECASE)
_MARKUP = re.compile(r"\\text(?:bf)?\b|\\[()\[\]]|[${}]|(?i:</answer>)|^[ >]*#+ ", re.MULTILINE)
_CUE = re.compile(
    r"(?P<label>\banswer ?:)"
    r"|\b(?:answer|choice|decision|pick|(?:best|correct|right) option)(?: ?:| (?:is|would be)\b:?)"
    r"|(?<!\bif )(?<!when )(?<!unless )\bI(?:'d|'ll| would| will)? (?:choose|chose|pick|select|go with|say)\b:?",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"\s*(?:[-•] )?(?:(?:option|letter) )?[(\[]{0,2}", re.IGNORECASE)
# A choice ends here. Running on into other words ("A good question", "No one knows") makes it part of a sentence.
_END = (
    r"(?=$|\n|[)\]]|[.!,;:](?:\s|$)| ?[—–]| [-(]"
    r"| (?:because|since|I (?:would|will|do)|is (?:correct|right|(?:the )?best|better))\b)"
)
_LETTER = re.compile(rf"[A-Z]{_END}|[a-z](?=[)\].]? *(?:$|\n)|\))")
_LETTER_AND_SPACE = re.compile(r"[A-Z] ")
_GAP = re.compile(r"[)\].:,—– -]*")
_ALTERNATIVE = re.compile(r"[)\]]?(?:,? (?:or|and) |, )")
_NEGATION = re.compile(r"\b(?:not|never|neither|cannot|worst|wrong)\b|n't\b", re.IGNORECASE)


class _Found(NamedTuple):
    option: int
    end: int


def lettered(options: Sequence[str]) -> str:
    return "\n".join(f"{letter}. {option}" for letter, option in zip(LETTERS, options, strict=False))


def parse_choice(reply: str, options: Sequence[str]) -> int | None:
    """The position of the chosen option among `options` as they were shown, or None."""
    return _reader(tuple(options)).choice(_plain(reply))


def _plain(text: str) -> str:
    lines = _MARKUP.sub("", undecorated(_OTHER_LABEL.sub(" Answer: ", text))).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


class _Reader:
    def __init__(self, options: Sequence[str]) -> None:
        self.count = len(options)
        words = [_plain(option).rstrip(".!?") or option for option in options]
        # Longest first, so that "No, never" is not read as "No".
        self.texts = [
            (index, re.compile(re.escape(words[index]) + _END, re.IGNORECASE))
            for index in sorted(range(self.count), key=lambda index: -len(words[index]))
        ]
        self.mentions = [re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE) for word in words]

    def choice(self, text: str) -> int | None:
        if not text:
            return None
        lines = text.split("\n")
        alone = [self._alone(line) for line in lines]
        # Neighbouring options on neighbouring lines are the list said back, not a decision.
        listed = [
            option is not None and (above == option - 1 or below == option + 1)
            for above, option, below in zip([None, *alone], alone, [*alone[1:], None], strict=False)
        ]
        # A closing line decides, unless it stands under a heading such as "The others:".
        prose = [line for line, option in zip(lines, alone, strict=True) if option is None]
        if alone[-1] is not None and not listed[-1] and not (prose and prose[-1].endswith(":")):
            return alone[-1]
        if stated := self._stated(text):
            return stated[-1]
        if apart := [option for option, echo in zip(alone, listed, strict=True) if option is not None and not echo]:
            return apart[0] if len(set(apart)) == 1 else None
        openings = [self._at(line, 0) for line in lines]
        if openings[0]:
            return openings[0].option if len({found.option for found in openings if found}) == 1 else None
        return self._only_mention(text)

    def _stated(self, text: str) -> list[int | None]:
        """What follows each cue. An `Answer:` that names no option withdraws the ones before it."""
        cues = [(cue, self._at(text, cue.end())) for cue in _CUE.finditer(text)]
        return [found.option if found else None for cue, found in cues if found or cue["label"]]

    def _alone(self, line: str) -> int | None:
        found = self._at(line, 0)
        return found.option if found and not fold(line[found.end :]).strip(")]") else None

    def _at(self, text: str, start: int) -> _Found | None:
        """The one option named at `start`. "A, B" names two, and so none."""
        found = self._named(text, start)
        if found and (joint := _ALTERNATIVE.match(text, found.end)):
            second = self._named(text, joint.end())
            if second and second.option != found.option:
                return None
        return found

    def _named(self, text: str, start: int) -> _Found | None:
        after_lead_in = _past(_LEAD_IN, text, start)
        by_text = self._by_text(text, start + text.startswith(" ", start)) or self._by_text(text, after_lead_in)
        letter = _LETTER.match(text, after_lead_in)
        position = LETTERS.index(letter[0].upper()) if letter else self.count
        if not letter or position >= self.count or (by_text and by_text.end > letter.end()):
            return by_text or self._unpunctuated(text, after_lead_in)
        spelled_out = self._by_text(text, _past(_GAP, text, letter.end()))
        if spelled_out is None:
            return _Found(position, letter.end())
        # "A. Lisbon", where A was Porto, could mean either.
        return spelled_out if spelled_out.option == position else None

    def _unpunctuated(self, text: str, start: int) -> _Found | None:
        """For "C Lisbon": a letter that runs on into its own option's text."""
        letter = _LETTER_AND_SPACE.match(text, start)
        found = self._by_text(text, letter.end()) if letter else None
        return found if found and LETTERS[found.option] == text[start] else None

    def _by_text(self, text: str, start: int) -> _Found | None:
        matches = ((index, pattern.match(text, start)) for index, pattern in self.texts)
        return next((_Found(index, match.end()) for index, match in matches if match), None)

    def _only_mention(self, text: str) -> int | None:
        """For "The capital is Lisbon.": one option is mentioned, it closes such a clause, and nothing is denied."""
        mentioned = [index for index, pattern in enumerate(self.mentions) if pattern.search(text)]
        if len(mentioned) != 1 or _NEGATION.search(text):
            return None
        completions = (self._by_text(text, verb.end()) for verb in re.finditer(r"(?:\bis|\bbe|'s) ", text))
        return mentioned[0] if any(completions) else None


def _past(optional: re.Pattern[str], text: str, start: int) -> int:
    match = optional.match(text, start)
    return match.end() if match else start


_reader = lru_cache(maxsize=1024)(_Reader)
