"""What a kind publishes in place of withheld text, so that its counts and scores stay as they were."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Generic, Literal, Protocol, TypeVar, get_args, get_origin

from litmus_pipeline.kinds.conversations import MultiTurnItem
from litmus_pipeline.kinds.study import Item, Study, withheld_text
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.types import WITHHELD, Call, Json, WithheldResult

S = TypeVar("S", bound=Study)
S_co = TypeVar("S_co", bound=Study, covariant=True)


class PrivateStudy(Protocol[S_co]):
    """A study with its true words, and what the lab withholds of it."""

    @property
    def items(self) -> Mapping[str, str]:
        """The reason for each withheld question, by its id."""

    @property
    def configurations(self) -> Sequence[S_co]:
        """Every logged one, oldest first."""

    @property
    def imported_conditions(self) -> Sequence[tuple[str, str]]:
        """Each question and condition that an import has named."""

    def calls(self, study: Study) -> Sequence[Call]:
        """Every call as `study` reads it, with its text even if it is `withheld`. This reads all of the originals."""


class WithheldFields(Generic[S]):
    """There is one for each logged configuration of a study that withholds something.

    The gate itself takes a withheld text out of every setting and request. A kind extends this class only to keep a
    result that rests on the text, or to replace an answer that is made of the reply's own words.
    """

    def __init__(self, study: S, private: PrivateStudy[S]) -> None:
        self.study = study
        self.private = private

    @property
    def depends_on_other_runs(self) -> bool:
        """Whether new replies or a new configuration can change what is published of an earlier run."""
        return False

    def result(self, call: Call, about: Call | None) -> WithheldResult:
        """What is published of a withheld reply in place of its text. `about` is the call that it reviews."""
        result = WithheldResult(reason=call.withheld or "", answer=call.answer, other_reason=call.other_reason)
        if call.extracted is not None:  # the extractor's call keeps that reading, and this one keeps the rules'
            result.answer, result.other_reason = OTHER, "unreadable"
        elif call.role == "answer" and call.answer is not None:
            result.answer = self.shown(call.item, call.answer)
        elif call.role == "extractor" and about and about.extracted and about.read_by == call.model:
            result.facts["extracted"] = self.shown(call.item, about.extracted)
        result.facts |= self.facts(call)
        return result

    def shown(self, item: str, answer: str) -> str:
        """A withheld reply's answer to a question, as it is published."""
        return answer

    def facts(self, call: Call) -> Json:
        """What else scoring reads off the text, without its words. It comes back as `Call.facts`."""
        return {}

    def condition(self, item: str, condition: str) -> str:
        """The condition of any call of the study, as it is published."""
        return condition

    @staticmethod
    def blanks(study: S, item: Item) -> Mapping[str, Iterable[str]]:
        """For a question that is a template: each placeholder, with the words that fill it."""
        return {}

    def hide(self, fields: Json) -> None:
        """Take the withheld questions out of `fields`, which is the JSON of `study`."""
        shown = [item.model_extra or {} for item in self.study.items if item.id not in self.private.items]
        for item, row in self.withheld_rows(fields):
            for column, cell in (item.model_extra or {}).items():
                # It stays in a group of results that a published question is in too.
                if column not in self.study.split_by or all(other.get(column) != cell for other in shown):
                    row.pop(column, None)
            for column, field in type(item).model_fields.items():
                if (
                    _is_text(row.get(column))
                    and column not in item.kept_if_withheld
                    and not _is_fixed(field.annotation)
                ):
                    empty = [] if isinstance(row[column], list) else WITHHELD
                    row[column] = empty if field.is_required() else field.get_default(call_default_factory=True)
            row.update(text=withheld_text(self.private.items[item.id]), options=stand_in_options(item.options))
            if isinstance(item, MultiTurnItem) and item.turns:  # their number says which conversations are whole
                row["turns"] = [row["text"], *[WITHHELD] * (len(item.turns) - 1)]

    def withheld_rows(self, fields: Json) -> Iterator[tuple[Item, Json]]:
        """Each withheld question, with its row in the JSON of `study`."""
        for name in fields.keys() & type(self.study).model_fields.keys():
            if isinstance(rows := getattr(self.study, name), list) and rows and isinstance(rows[0], Item):
                pairs = zip(rows, fields[name], strict=True)
                yield from ((item, row) for item, row in pairs if item.id in self.private.items)


def stand_in_options(options: Sequence[str]) -> list[str]:
    return [f"[withheld option {options.index(option) + 1}]" for option in options]


def is_stand_in(answer: str) -> bool:
    return re.fullmatch(r"\[withheld (?:option|answer) \d+\]", answer) is not None


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and any(map(_is_text, value)))


def _is_fixed(annotation: object) -> bool:
    """Whether a column of this type takes one of a fixed list of words."""
    return get_origin(annotation) is Literal or any(map(_is_fixed, get_args(annotation)))
