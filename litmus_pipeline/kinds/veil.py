"""What stands in for withheld text: the results that a call keeps, and a configuration without the words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, Protocol, TypeVar

import msgspec

from litmus_pipeline.kinds.study import Item, Study, withheld_text
from litmus_pipeline.record.types import WITHHELD, Call, Json, Kept

S = TypeVar("S", bound=Study)

SHORTEST_SOUGHT = 12  # characters. Shorter text, such as YES, stands in many places by chance.


class Taken(Protocol):
    """What a lab has withheld of one study."""

    @property
    def items(self) -> Mapping[str, str]:
        """The reason for each question."""

    @property
    def texts(self) -> Sequence[str]:
        """The words of the questions and replies that were named."""

    @property
    def calls(self) -> Sequence[Call]:
        """Every call of the study, with its text even if it is `withheld`. This reads all of the originals."""


class Veil(Generic[S]):
    """A kind whose results rest on a reply's text, beyond its `answer`, extends this. `study` has its true words."""

    def __init__(self, study: S, taken: Taken) -> None:
        self.study = study
        self.taken = taken

    @property
    def spans_runs(self) -> bool:
        """Whether what a call keeps depends on `taken.calls`, so that new replies can change it."""
        return False

    def kept(self, call: Call, about: Call | None) -> Kept:
        """What is published of a withheld reply in place of its text. `about` is the call that it reviews."""
        return Kept(reason=call.withheld or "", answer=call.answer, other_reason=call.other_reason)

    def hide(self, then: S, fields: Json) -> None:
        """Take the withheld words out of `fields`, the JSON of the logged configuration `then`."""
        for item, row in rows_of_items(then, fields):
            if reason := self.taken.items.get(item.id):
                for column in item.model_extra or ():
                    row.pop(column, None)
                row.update(text=withheld_text(reason), options=stand_in_options(item.options))
        for prose, name in ((fields, "title"), (fields, "about"), (fields.get("plan") or {}, "text")):
            for text in self.taken.texts if prose.get(name) else ():
                prose[name] = wording_of(text).sub(WITHHELD, prose[name])


def rows_of_items(study: Study, fields: Json) -> Iterator[tuple[Item, Json]]:
    """Each question of a configuration, with its row in that configuration's JSON."""
    for name in fields.keys() & type(study).model_fields.keys():
        if isinstance(rows := getattr(study, name), list) and rows and isinstance(rows[0], Item):
            yield from zip(rows, fields[name], strict=True)


def stand_in_options(options: Sequence[str]) -> list[str]:
    return [f"[withheld option {options.index(option) + 1}]" for option in options]


def is_stand_in(answer: str) -> bool:
    return re.fullmatch(r"\[withheld (?:option|answer) \d+\]", answer) is not None


def wording_of(text: str) -> re.Pattern[str]:
    """Finds `text` in any case and spacing. Text that is too short to tell from chance is never found."""
    words = text.split() if len(text.strip()) >= SHORTEST_SOUGHT else ()
    return re.compile(r"\s+".join(map(re.escape, words)) or r"(?!)", re.IGNORECASE)


def kept_facts(call: Call) -> Json:
    """The `facts` that `Veil.kept` gave a withheld reply."""
    facts: Json = msgspec.json.decode(call.kept or "{}")
    return facts
