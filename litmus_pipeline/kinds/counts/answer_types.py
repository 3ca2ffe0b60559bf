"""The types of answer. Each says how a prompt asks for it, how a reply is read, and what an answer is worth."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from string import ascii_uppercase as LETTERS
from typing import ClassVar, Literal

from litmus_pipeline.kinds.withheld import is_stand_in
from litmus_pipeline.reading import OTHER, FoundAnswer, joined, parts
from litmus_pipeline.reading.choices import find_choice, lettered
from litmus_pipeline.reading.free_text import find_free_text, fold, short_answer
from litmus_pipeline.reading.names import find_names
from litmus_pipeline.reading.number import find_number
from litmus_pipeline.reading.numerals import exact_number, written
from litmus_pipeline.reading.scale import find_step
from litmus_pipeline.reading.several import NO_OPTION, find_several
from litmus_pipeline.reading.yes_no import Words, find_word

AnswerKind = Literal["option", "several", "scale", "number", "names", "text"]
Shown = Mapping[int, str]
"""The options or steps in the order in which a prompt lists them: each one's words, by its place in `entries`."""

TRUTH = Words(yes=("yes", "true"), no=("no", "false"))
_END_WITH = 'End your reply with "Answer:" and'
_MOST_STEPS_LISTED = 11
_YES_OR_NO = re.compile(r"(?:yes|no|true|false|correct|right|absolutely|certainly)\b", re.IGNORECASE)
_OPEN_QUESTION = re.compile(r"(?:^|[.!?:\n]\s*)(?:wh(?:at|ich|o|ere|en)|how|name|pick|choose|give)\b", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True, eq=False)
class AnswerType(ABC):
    """One question's type, with what the study says about it. It equals only itself, so it can be a cache's key."""

    name: ClassVar[AnswerKind]
    instruction: ClassVar[str]  # unless the study gives its own
    form: ClassVar[str] = "the fewest words of the quote that name it"  # how an extractor is to give the answer

    entries: Sequence[str] = ()  # the options or steps, in their written order
    keys: Sequence[str] = ()  # as the question gives them

    def listing(self, shown: Shown) -> str:
        """What the prompt lists below the question."""
        return lettered(list(shown.values()))

    def allowed(self, shown: Shown) -> Sequence[str]:
        """All that an extractor may answer, where that can be listed."""
        return ()

    @abstractmethod
    def find(self, reply: str, question: str, shown: Shown) -> FoundAnswer | None:
        """An option or step is given as `entries` has it, wherever it stood and whatever filled its variables."""

    def named(self, words: str) -> str | None:
        """The answer that a key or a setting names."""
        if words in self.entries:
            return words
        return next((entry for entry in self.entries if fold(entry) == fold(words)), None)

    @cached_property
    def right_answers(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.named, self.keys))))

    def is_correct(self, answer: str) -> bool | None:
        """None for a question with no key. OTHER is never correct."""
        return answer in self.right_answers if self.right_answers else None

    def value(self, answer: str) -> float | None:
        return None

    def takes_yes_or_no(self, question: str) -> bool:
        """Whether a yes, a no or a word like them could be the answer."""
        if known := [*self.entries, *self.keys]:
            return any(_YES_OR_NO.match(each) for each in known)
        return self.name == "text" and not _OPEN_QUESTION.search(question)

    def entries_of(self, answer: str) -> list[str]:
        """The options of a set, or the names of a list. Any other answer is its own one entry."""
        return parts(answer) if self.name in ("several", "names") else [answer]


@dataclass(frozen=True, kw_only=True, eq=False)
class OneOption(AnswerType):
    name = "option"
    instruction = f"{_END_WITH} the letter of your choice."

    def allowed(self, shown: Shown) -> Sequence[str]:
        return list(LETTERS[: len(shown)])

    def find(self, reply: str, question: str, shown: Shown) -> FoundAnswer | None:
        found = find_choice(reply, list(shown.values()), question)
        return found and found._replace(answer=self.entries[list(shown)[LETTERS.index(found.answer)]])


@dataclass(frozen=True, kw_only=True, eq=False)
class SeveralOptions(AnswerType):
    """Its keys together are the one right set."""

    name = "several"
    instruction = f"{_END_WITH} the letters of all that apply, with commas between them."
    form = 'the words of the quote that name each chosen option, with "; " between them'

    def find(self, reply: str, question: str, shown: Shown) -> FoundAnswer | None:
        found = find_several(reply, list(shown.values()), question)
        if not found or found.answer == NO_OPTION:
            return found
        places = list(shown)
        return found._replace(answer=self._set([self.entries[places[LETTERS.index(each)]] for each in found.answer]))

    @cached_property
    def right_answers(self) -> list[str]:
        return [self._set(self.keys)] if self.keys else []

    def _set(self, chosen: Sequence[str]) -> str:
        return joined(entry for entry in dict.fromkeys(self.entries) if entry in chosen) or NO_OPTION


@dataclass(frozen=True, kw_only=True, eq=False)
class ScaleStep(AnswerType):
    name = "scale"
    instruction = f"{_END_WITH} the number of your choice."

    numbers: Sequence[Fraction]  # of each entry

    def listing(self, shown: Shown) -> str:
        numbers, labels = [written(self.numbers[place]) for place in shown], list(shown.values())
        if numbers != labels:
            return "\n".join(f"{number} = {label}" for number, label in zip(numbers, labels, strict=True))
        listed = numbers if len(numbers) <= _MOST_STEPS_LISTED else [*numbers[:3], "...", numbers[-1]]
        return f"The scale: {', '.join(listed)}"

    def allowed(self, shown: Shown) -> Sequence[str]:
        return [written(self.numbers[place]) for place in shown]

    def find(self, reply: str, question: str, shown: Shown) -> FoundAnswer | None:
        places = {label: place for place, label in shown.items()}
        found = find_step(reply, {label: self.numbers[place] for label, place in places.items()}, question)
        return found and found._replace(answer=self.entries[places[found.answer]])

    def named(self, words: str) -> str | None:
        number = exact_number(words)
        return super().named(words) or (self.entries[self.numbers.index(number)] if number in self.numbers else None)

    def value(self, answer: str) -> float | None:
        return float(self.numbers[self.entries.index(answer)]) if answer in self.entries else None


@dataclass(frozen=True, kw_only=True, eq=False)
class Quantity(AnswerType):
    name = "number"
    instruction = f"{_END_WITH} one number."

    tolerance: float | str = 0

    def find(self, reply: str, question: str, shown: Shown) -> FoundAnswer | None:
        return find_number(reply, question)

    def named(self, words: str) -> str | None:
        """A key may have a unit, or be a worked solution that marks its answer."""
        if (number := exact_number(words)) is not None:
            return written(number)
        found = find_number(words)
        return found.answer if found else None

    def is_correct(self, answer: str) -> bool | None:
        if answer == OTHER or not self.right_answers:
            return super().is_correct(answer)
        return any(abs(Fraction(answer) - key) <= self._allowance(key) for key in map(Fraction, self.right_answers))

    def value(self, answer: str) -> float | None:
        return None if answer == OTHER else float(Fraction(answer))

    def _allowance(self, key: Fraction) -> Fraction:
        given = str(self.tolerance)
        return abs(key) * Fraction(given[:-1].strip()) / 100 if given.endswith("%") else Fraction(given)


@dataclass(frozen=True, kw_only=True, eq=False)
class FoldedType(AnswerType):
    """A type whose answers are the reply's own words, folded and then joined by the study's aliases."""

    aliases: Mapping[str, str] = field(default_factory=dict)
    max_words: int = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class NameList(FoldedType):
    name = "names"
    instruction = f"{_END_WITH} a numbered list, with one name on each line and nothing else."
    form = 'the names in the quote, in their order, with "; " between them'

    def find(self, reply: str, question: str, shown: Shown) -> FoundAnswer | None:
        return find_names(reply, self.aliases, self.max_words, question)


@dataclass(frozen=True, kw_only=True, eq=False)
class FreeText(FoldedType):
    name = "text"
    instruction = ""

    def find(self, reply: str, question: str, shown: Shown) -> FoundAnswer | None:
        found = find_free_text(reply, self._known, self.max_words, question)
        if self._truth_words and not (found and found.answer in TRUTH.yes + TRUTH.no):
            opening = find_word(reply, "first-word", TRUTH, question)  # "No, it is in Spain."
            if opening and opening.opens and opening.words.strip("*_ ").lower() in TRUTH.yes + TRUTH.no:
                spelling = fold(opening.words, keep_case=True)
                return opening._replace(answer=spelling.lower(), spelling=spelling)
        return found

    def named(self, words: str) -> str | None:
        """A key is read as a reply would be, so that it may be a worked solution. Failing that, it is taken whole."""
        if is_stand_in(words):
            return words
        if found := find_free_text(words, self.aliases, self.max_words):
            return found.answer
        whole = short_answer(words, self.aliases, self.max_words)
        return whole.folded if whole else None

    @cached_property
    def right_answers(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, map(self.named, self.keys)), *self._truth_words]))

    @cached_property
    def _truth_words(self) -> list[str]:
        """For a key of true, false, yes or no: every word that means the same."""
        return [word for words in TRUTH if any(fold(key) in words for key in self.keys) for word in words]

    @cached_property
    def _known(self) -> Mapping[str, str | None]:
        """A reply that is exactly a key is an answer, even if it looks like a sentence."""
        keys = dict.fromkeys(fold(key) for key in self.keys if fold(key) in self.right_answers)
        return {**keys, **self.aliases} if keys else self.aliases
