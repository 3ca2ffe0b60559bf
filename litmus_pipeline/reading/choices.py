"""The reader for one option: which of the lettered options a reply finally chose."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from litmus_pipeline.reading import FoundAnswer, cues
from litmus_pipeline.reading.cues import Cue, Rank
from litmus_pipeline.reading.phrases import Phrases
from litmus_pipeline.reading.plain import PlainText

_LEAD_IN = re.compile(
    r"(?P<marks>[\s(\[{\"'<>•:#]{0,12}+(?:- )?)"
    r"(?P<word>(?:the )?(?:option|letter|choice|opción|opção|opzione|вариант|选项) ?[(\[{\"'#]{0,3}"
    r"|(?:the|an?|l[ae]|el) )?",
    re.IGNORECASE,
)
# A choice ends here. Running on into other words ("A good question", "No one knows") makes it part of a sentence.
_END = re.compile(
    r" ?(?:$|\n|[)\]}>]|</|[\U0001F300-\U0001FAFF]|选项$"
    r"|[.!,;:](?:[\s\"')\]}]|$|[^\x00-\x7f])|\.\.|…|[—–✓✔✅])|[\"'](?!\w)| [-(]|因为|です|입니다"
    r"| (?:because|since|I (?:would|will|do)|as(?! well)|which|given|for (?:my|the) answer|over|rather than)\b",
)
_GAP = re.compile(r"[)\]}{.:,—–\"'( -]{0,8}")
_ALTERNATIVE = re.compile(
    r"[)\]}\"']{0,3}(?:,? \(?(?:or|and|oder|und|ou|et|o|y|&)(?: (?:maybe|perhaps|possibly|also))? |[,;] ?| ?[/或和] ?)"
)
_NUMBER = re.compile(r"[1-9]\d?(?!\d|[.,]\d)")
_LINE = re.compile(
    r"^(?=.)(?:(?:so|therefore|thus|probably|definitely|clearly|it's|it is),? |选(?!项)){0,2}",
    re.IGNORECASE | re.MULTILINE,
)
_BLANK = re.compile(r"[ .!)\]}>\"']*+(?:选项)?(?:\n|$)")
_NO_MORE = r"(?=[.,;:!)\n]|$| because| since| here| as | too\b)"
_TICKS = (rf"[-–—(:] ?correct{_NO_MORE}", "[✓✔✅]")
_VERDICT = Phrases(
    r" (?:is|would be|seems)(?: also)?(?: the| my)? (?:correct|right|best|better|(?:final )?answer|choice|pick)"
    rf"(?: (?:answer|choice|option|one))?{_NO_MORE}",
    *(space + tick for tick in _TICKS for space in (" ", "")),
    "正确",
)
_CLAUSE_START = re.compile(r"[,;:\n] ?|\b(?:so|therefore|thus|hence|that|think|believe|but) ", re.IGNORECASE)
_CORRECTION = Phrases(
    *(rf"{words}[,:.!—– -]{{0,4}}(?:no[,.] )?(?:it(?:'s| is| should be| must be) )?" for words in cues.REVISING)
)
_NO_ANSWER = re.compile(r"\s*+(?:none|neither|unknown|unclear|undetermined|cannot|can't|n/a|I (?:do not|don't))", re.I)
_COPULA = re.compile(
    r"(?:\b(?:is|are|be|equals)|'s|=):?\s"
    r"(?:(?!hardly|rarely|unlikely)(?:[a-z]{3,12}ly|indeed|always|of course) )?"
)
_REASON = re.compile(r"\b(?:because|since|as)\b")
_NEW_LIST = re.compile(r"\?\n++\(?A[.)] (?=[^\n]{1,200}+\n++\(?B[.)] )")
_NOT_A_LETTER = re.compile(r"I ?[,—–-](?! ?(?:because|since))|[A-Z]\. [A-Z]\.(?! ?$)")  # the pronoun, and initials


class _Mention(NamedTuple):
    option: int | None  # None if it is not one option, as in "A or B", or "A. Lisbon" where A was Porto
    end: int
    by_letter: bool
    is_whole: bool  # it does not run on into a sentence


def lettered(options: Sequence[str]) -> str:
    return "\n".join(f"{letter}. {option}" for letter, option in zip(LETTERS, options, strict=False))


def find_choice(reply: str, options: Sequence[str], question: str = "") -> FoundAnswer | None:
    """The letter of the chosen option, with `options` in the order in which they were shown."""
    plain = PlainText(reply)
    reader = _ChoiceReader(cues.own_turn(plain.text, question), _spellings(tuple(options)))
    text, standing = reader.text, cues.standing(reader.text, reader.explicit_cues())
    standing = standing or cues.standing(text, reader.only_mention())
    cue = cues.deciding(text, standing)
    if cue is None or cue.answer is None or reader.wavers_after(standing[-1]):
        return None
    opens = standing[0].answer == cue.answer and cues.opens(text, standing[0]) and not reader.may_go_on(standing[0])
    return FoundAnswer(LETTERS[cue.answer], plain.quote(cue.start, cue.end), opens)


@lru_cache(maxsize=1024)
def _spellings(options: tuple[str, ...]) -> list[str]:
    return [PlainText(option).text.strip().rstrip(".!?") or option for option in options]


class _ChoiceReader:
    def __init__(self, text: str, options: Sequence[str]) -> None:
        self.text = text
        self.options = options
        self._lowered = [(index, len(option), option.lower()) for index, option in enumerate(options)]
        for new_list in cues.at_both_ends(_NEW_LIST.finditer(text)):
            if self._by_text(new_list.end()) is None:  # another question, with options of its own
                self.text = text[: text.rfind("\n", 0, new_list.start()) + 1]
                break

    def explicit_cues(self) -> list[Cue[int]]:
        lines = self._lines()
        listed = self._listed(lines)
        found = [*self._after_markers(), *self._verdicts(), *self._corrections()]
        for start, mention in lines.items():
            if mention.end in listed or not mention.is_whole:
                continue
            if _BLANK.match(self.text, mention.end):
                found.append(Cue(mention.option, Rank.STATED, start, mention.end))
            elif start == 0 and self._opens_with_a_choice(mention):
                found.append(Cue(mention.option, Rank.OPENING, start, mention.end))
        return found

    def only_mention(self) -> Iterator[Cue[int]]:
        """For "The capital is Lisbon.": one option is mentioned, and it completes a clause that nothing denies."""
        if cues.is_negated(self.text) or len(self._mentioned(self.text)) != 1:
            return
        for verb in cues.at_both_ends(_COPULA.finditer(self.text)):
            mention = self._mention(verb.end())
            if mention and mention.is_whole and mention.option in self._mentioned(self.text[verb.end() : mention.end]):
                yield Cue(mention.option, Rank.OPENING, verb.start(), mention.end)

    def wavers_after(self, cue: Cue[int]) -> bool:
        """Whether the reply goes on to reconsider, and speaks of another option without choosing it."""
        revision = cues.REVISION.search(self.text, cue.end)
        return bool(revision and self._mentioned(self.text[revision.end() :], letters=True) - {cue.answer})

    def may_go_on(self, cue: Cue[int]) -> bool:
        """Whether a cut could hide that this is the start of a longer option, or of the whole list said back."""
        assert cue.answer is not None
        own = self.options[cue.answer].lower()
        if cue.end < len(self.text.rstrip()):
            starts_the_list = cue.answer == 0 and cue.start == 0 and re.match(r"(?:Option |\()?A[.):]", self.text)
            return bool(starts_the_list) and not re.match(
                r"\.|\n\n(?!\(?B\b)|,? because", self.text[cue.end : cue.end + 12]
            )
        is_by_text = self.text.rstrip().lower().endswith(own)
        return is_by_text and any(other.lower().startswith(own) and other.lower() != own for other in self.options)

    def _lines(self) -> dict[int, _Mention]:
        """The lines that start with an option."""
        lines = cues.at_both_ends(_LINE.finditer(self.text))
        mentions = ((line.start(), self._mention(line.start()) or self._mention(line.end())) for line in lines)
        return {start: mention for start, mention in mentions if mention}

    def _listed(self, lines: dict[int, _Mention]) -> set[int]:
        """The ends of mentions that go through the options in order. That is the list said back, not a decision."""
        entries = [(start, each) for start, each in lines.items() if each.by_letter or each.is_whole]
        listed = set()
        for (_, above), (start, below) in pairwise(entries):
            in_order = above.option is None or below.option is None or above.option < below.option
            is_bare = above.by_letter and self.text[max(0, above.end - 2) : above.end].strip() in LETTERS
            is_apart = is_bare and _BLANK.match(self.text, above.end) and not _BLANK.match(self.text, below.end)
            if in_order and not is_apart and not cues.REVISION.search(self.text, above.end, start):
                listed |= {above.end, below.end}
        return listed

    def _after_markers(self) -> Iterator[Cue[int]]:
        for marker in cues.markers(self.text):
            mention = self._mention(marker.end)
            if mention and mention.is_whole:
                if not self._starts_the_list(mention):
                    yield Cue(mention.option, marker.rank, marker.start, mention.end)
            elif marker.rank >= Rank.LABELLED and _NO_ANSWER.match(self.text, marker.end):
                yield Cue(None, marker.rank, marker.start, cues.sentence_end(self.text, marker.end + 1))

    def _starts_the_list(self, mention: _Mention) -> bool:
        """For "Answer: A. Pear", with "B. Oak" alone on the next line."""
        below = self._mention(mention.end + 1) if self.text.startswith("\n", mention.end) else None
        is_next = below is not None and (mention.option, below.option) == (0, 1)
        return bool(below and is_next and _BLANK.match(self.text, below.end))

    def _verdicts(self) -> Iterator[Cue[int]]:
        """For "C is correct", and for an entry of the list that is ticked."""
        for verdict in cues.at_both_ends(_VERDICT.finditer(self.text)):
            earliest = cues.sentence_start(self.text, cues.sentence_start(self.text, verdict.start()) - 2)
            starts = [earliest, cues.sentence_start(self.text, verdict.start())]
            starts += [clause.end() for clause in _CLAUSE_START.finditer(self.text, earliest, verdict.start())]
            for start in sorted(starts)[-6:]:
                mention = self._mention(start)
                if mention and not self.text[mention.end : verdict.start()].strip(" )]}\"'"):
                    yield Cue(mention.option, Rank.STATED, start, verdict.end())
                    break

    def _corrections(self) -> Iterator[Cue[int]]:
        """For "Actually, it's C."."""
        for correction in cues.at_both_ends(_CORRECTION.finditer(self.text)):
            mention = self._mention(correction.end())
            if mention and _BLANK.match(self.text, mention.end) and not correction[0].startswith("wait"):
                yield Cue(mention.option, Rank.STATED, correction.start(), mention.end)

    def _opens_with_a_choice(self, mention: _Mention) -> bool:
        """For "B. It is the warmest." and "No, I would not", but not for "Pear, being a fruit, is no fish"."""
        rest = self.text[mention.end : cues.sentence_end(self.text, mention.end + 2)]
        if mention.option is not None and self.options[mention.option].lower() in ("yes", "no"):
            return not re.search(rf"(?<!\w){LETTERS[mention.option + 1]}[.)] ", rest)
        if mention.by_letter and re.match(r"\. (?!because|since|it\b)[a-z]", rest):  # "E. coli"
            return False
        claim = "" if rest.startswith(", not ") else _REASON.split(rest)[0]
        following = self.text[mention.end : mention.end + 300]
        is_a_list = mention.option == 0 and re.search(r"\s\(?B[.)] ", following)
        is_bare_letter = len(self.text[: mention.end].strip("( ")) == 1
        if rest.startswith(".") and not is_bare_letter:
            return not is_a_list
        others = self._mentioned(claim, letters=True) - {mention.option}
        return not (is_a_list or others or cues.is_negated(claim))

    def _mention(self, start: int) -> _Mention | None:
        """The option named at `start`, by its letter, its number or its text."""
        found = self._single(max(0, start))
        if found and (joint := _ALTERNATIVE.match(self.text, found.end)):
            second = self._single(joint.end())
            # In "B, I think" and "B, a tree", the second letter is a word.
            if second and second.option != found.option:
                is_subject = self.text.startswith((" is ", " are ", " and ", " or "), second.end)
                if second.is_whole or (is_subject and (not found.by_letter or second.by_letter)):
                    return _Mention(None, second.end, found.by_letter, second.is_whole)
        return found

    def _single(self, start: int) -> _Mention | None:
        lead = _LEAD_IN.match(self.text, start)
        assert lead
        places = dict.fromkeys([start + self.text.startswith(" ", start), lead.end("marks"), lead.end()])
        by_text = next(filter(None, map(self._by_text, places)), None)
        if by_text and by_text.is_whole and by_text.end > lead.end("marks") + 1 and self._by_text(lead.end("marks")):
            return by_text  # "A cat" is the option, and no letter
        word = lead["word"] or ""
        is_called_option = len(word) > len("the ")
        has_an_article = word.lower() in ("la ", "le ", "el ")  # "es la B"
        by_label = self._by_label(
            lead.end() if is_called_option or has_an_article else lead.end("marks"), is_called_option
        )
        if by_text and by_label:
            return by_text if by_text.end > by_label.end or (by_text.is_whole and not by_label.is_whole) else by_label
        return by_text or by_label

    def _by_label(self, start: int, is_called_option: bool) -> _Mention | None:
        """By a letter, or by a number that "option" or the option's own text bears out."""
        text, first = self.text, self.text[start : start + 1]
        if number := _NUMBER.match(text, start):
            position, end = int(number[0]) - 1, number.end()
        elif first.isascii() and first.isalpha() and not re.match(r"[A-Za-z0-9+#]|'[a-z]", text[start + 1 : start + 3]):
            position, end = LETTERS.index(first.upper()), start + 1
        else:
            return None
        gap = _GAP.match(text, end)
        assert gap
        spelled = self._by_text(gap.end()) if gap[0] else None
        if spelled and spelled.option is not None and self.options[spelled.option] == self._option(position):
            return _Mention(position, spelled.end, True, spelled.is_whole or gap[0] != " ")
        if position >= len(self.options) or (number and not is_called_option and not (spelled and gap[0][0] in ".)")):
            return None
        if first.islower() and not re.match(r"\)|[\]}.]? ?(?:$|\n)", text[end : end + 4]):
            return None
        if spelled and gap[0] == " " and spelled.is_whole and text[gap.end()].isupper():  # "A Lisbon", but "a trout"
            return _Mention(None, spelled.end, True, True) if first.isupper() else None
        if spelled and gap[0] not in (" ", ", ") and (spelled.is_whole or start <= 1):
            return _Mention(None, spelled.end, True, True)
        return _Mention(position, end, True, bool(_END.match(text, end)) and not _NOT_A_LETTER.match(text, start))

    def _option(self, position: int) -> str | None:
        return self.options[position] if position < len(self.options) else None

    def _by_text(self, start: int) -> _Mention | None:
        """The longest option that stands at `start`. Case matters only where it tells options apart."""
        matching = [
            index
            for index, length, option in self._lowered
            if self.text[start : start + length].lower() == option and not _continues(self.text, start + length)
        ]
        if not matching:
            return None
        end = start + max(len(self.options[index]) for index in matching)
        longest = [index for index in matching if start + len(self.options[index]) == end]
        if len({self.options[index] for index in longest}) > 1:
            longest = [index for index in longest if self.options[index] == self.text[start:end]]
        return _Mention(longest[0] if longest else None, end, False, _END.match(self.text, end) is not None)

    def _mentioned(self, words: str, *, letters: bool = False) -> set[int | None]:
        found: set[int | None] = {
            index
            for index, option in enumerate(self.options)
            if re.search(rf"(?<![A-Za-z0-9]){re.escape(option)}(?![A-Za-z0-9])", words, re.IGNORECASE)
        }
        if letters:
            found |= {LETTERS.index(letter) for letter in re.findall(r"\b(?![AI] [a-z]{3}|I\b)[A-Z]\b", words)}
        return {index for index in found if index is not None and index < len(self.options)}


def _continues(text: str, position: int) -> bool:
    """Whether the word or the number before `position` goes on after it."""
    return re.match(r"[A-Za-z0-9][A-Za-z0-9]|\d[.,]\d", text[position - 1 : position + 2]) is not None
