"""Finding a text in any case and spacing, also where JSON, HTML or CSV has escaped it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from litmus_pipeline.record.types import WITHHELD

SHORTEST_SOUGHT = 12  # characters. Shorter text, such as YES, stands in many places by chance.
_CLUES = 6
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}


@dataclass(frozen=True)
class Wording:
    """A withheld text. In a template, each placeholder of `blanks` also matches any of the words that fill it."""

    text: str
    blanks: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @property
    def is_long_enough(self) -> bool:
        return sum(map(len, self._pieces[::2])) >= SHORTEST_SOUGHT

    def may_be_in(self, lowered: str) -> bool:
        """Whether some text, in lower case, has the longest words of this one. This is far faster than `pattern`."""
        return all(any(form in lowered for form in forms) for forms in self._clues)

    def is_in(self, text: str) -> bool:
        return bool(found_in(text, [self]))

    @cached_property
    def phrase(self) -> re.Pattern[str]:
        """Finds the longest run of plain words in a text in lower case, several times as fast as `pattern`."""
        runs = (run for piece in self._pieces[::2] for run in re.findall(r"[A-Za-z0-9]+(?: [A-Za-z0-9]+){0,7}", piece))
        return re.compile(_spelled(max(runs, key=len, default="").lower()))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        fills = {blank: "|".join(map(_spelled, (blank, *sorted(words, reverse=True)))) for blank, words in self.blanks}
        parts = (f"(?:{fills[piece]})" if at % 2 else _spelled(piece) for at, piece in enumerate(self._pieces))
        end = "(?![a-z0-9])" if re.search(r"[A-Za-z0-9]\Z", self._pieces[-1]) else ""
        return re.compile("".join(parts) + end, re.IGNORECASE)

    @cached_property
    def _pieces(self) -> list[str]:
        """Plain text and placeholders, by turns."""
        placeholders = "|".join(re.escape(blank) for blank, _ in self.blanks)
        return re.split(f"({placeholders})", self.text.strip()) if placeholders else [self.text.strip()]

    @cached_property
    def _clues(self) -> list[set[str]]:
        words = sorted({word for piece in self._pieces[::2] for word in re.findall(r"\w+", piece)}, key=len)
        # Where JSON has escaped a word, the first escape stands for it.
        return [{word.lower(), *re.findall(r"\\u\w{4}", json.dumps(word))[:1]} for word in reversed(words[-_CLUES:])]


def found_in(text: str, wordings: Iterable[Wording]) -> list[Wording]:
    lowered = text.lower()
    likely = (each for each in wordings if each.may_be_in(lowered) and each.phrase.search(lowered))
    return [each for each in likely if each.pattern.search(text)]


def without(value: Any, wordings: Sequence[Wording], field: str = "") -> Any:
    """A JSON value with `[withheld]` in place of each of the wordings, in every string however deep."""

    if isinstance(value, dict):
        return {without(name, wordings): without(each, wordings, name) for name, each in value.items()}
    if isinstance(value, list):
        return [without(each, wordings, field) for each in value]
    if isinstance(value, str):
        # In a regular expression, plain brackets would match nearly every reply.
        stand_in = re.escape(WITHHELD) if field == "pattern" else WITHHELD
        # The longest goes first, since one may hold another.
        for wording in sorted(found_in(value, wordings), key=lambda each: -len(each.text)):
            value = wording.pattern.sub(lambda _: stand_in, value)
    return value


def strings_in(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Every string of a JSON value, each after the name of the field that holds it. A field's own name has none."""
    if isinstance(value, str):
        yield name, value
    elif isinstance(value, dict):
        for field, each in value.items():
            yield "", field
            yield from strings_in(each, field)
    elif isinstance(value, list | tuple):
        for each in value:
            yield from strings_in(each, name)


def plain(text: str) -> str:
    """In lower case, with one space between words."""
    return " ".join(text.lower().split())


def words_of(text: str) -> list[str]:
    """In lower case, without punctuation."""
    return re.findall(r"[^\W_]+", text.casefold())


def _spelled(text: str) -> str:
    """A pattern for `text`, however often and in whichever way it was escaped."""
    return "".join(map(_spelled_run, re.findall(r"[A-Za-z0-9]+|\s+|\\+|.", text)))


def _spelled_run(run: str) -> str:
    if run.isspace():
        return r"[*_]*(?:\s|\\+[nrt])+[*_]*"  # with any emphasis, which a page would show without its marks
    if run[0] == "\\":
        return r"\\+"
    if run.isascii() and run.isalnum():
        return run
    escapes = run.encode("utf-16-be").hex(" ", 2).split()
    forms = [
        r'\\*"{1,2}?' if run == '"' else re.escape(run),
        "".join(rf"\\+u{unit}" for unit in escapes),
        *([f"&(?:{_ENTITIES[run]}|#{ord(run)}|#x{ord(run):x});"] if run in _ENTITIES else []),
    ]
    return f"(?:{'|'.join(reversed(forms))})"
