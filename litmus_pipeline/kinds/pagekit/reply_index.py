"""Which of a run's pages shows which call, known without reading the run again."""

from msgspec import Struct


class RunPage(Struct, frozen=True):
    """What one page holds. A run's calls are in order of item and model, each followed by its reviews."""

    path: str
    last: tuple[str, str]  # the item and model of its last call
    calls: str  # the ids, joined by spaces: a million of them must load quickly
