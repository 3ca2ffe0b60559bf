"""Which of a run's pages shows which call, known without reading the run again."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from msgspec import Struct

from litmus_pipeline.site.kit import links


class Shelf(Struct, frozen=True):
    """What one page holds. A run's calls are in order of item and model, each followed by its reviews."""

    path: str
    last: tuple[str, str]  # the item and model of its last call
    calls: str  # the ids, joined by spaces: a million of them must load quickly


@dataclass(frozen=True)
class ReplyIndex:
    shelves: Mapping[str, Sequence[Shelf]]  # by run

    def call(self, run: str, call: str) -> str:
        for shelf in self.shelves[run]:
            if call in shelf.calls:
                return f"{shelf.path}#c-{call}"
        raise KeyError(f"run {run} has no call {call}")

    def group(self, run: str, item: str | None, model: str | None) -> str:
        if item is None:
            return links.run(run) + ("" if model is None else "?" + urlencode({"calls.model": model}))
        shelves = self.shelves[run]
        place = bisect_left(shelves, (item, model or ""), hi=len(shelves) - 1, key=lambda shelf: shelf.last)
        return f"{shelves[place].path}#{links.group_anchor(item, model)}"
