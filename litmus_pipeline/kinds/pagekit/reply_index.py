"""Which of a run's pages shows which call, known without reading the run again."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from msgspec import Struct

from litmus_pipeline.kinds.pagekit import links


class RunPage(Struct, frozen=True):
    """What one page holds. A run's calls are in order of item and model, each followed by its reviews."""

    path: str
    last: tuple[str, str]  # the item and model of its last call
    calls: str  # the ids, joined by spaces: a million of them must load quickly


@dataclass(frozen=True)
class ReplyIndex:
    run_pages: Mapping[str, Sequence[RunPage]]  # by run

    def call(self, run: str, call: str) -> str:
        for run_page in self.run_pages[run]:
            if call in run_page.calls:
                return f"{run_page.path}#c-{call}"
        raise KeyError(f"run {run} has no call {call}")

    def group(self, run: str, item: str | None, model: str | None) -> str:
        if item is None:
            return links.run(run) + ("" if model is None else "?" + urlencode({"calls.model": model}))
        run_pages = self.run_pages[run]
        place = bisect_left(run_pages, (item, model or ""), hi=len(run_pages) - 1, key=lambda run_page: run_page.last)
        return f"{run_pages[place].path}#{links.group_anchor(item, model)}"
