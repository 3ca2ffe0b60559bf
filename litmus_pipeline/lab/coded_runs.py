"""A study's coded calls, kept in one file, so that each run's calls are read once and not on every day."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
from msgspec import Struct

from litmus_pipeline.kinds import source_fingerprint
from litmus_pipeline.kinds.coded import Coded, Fields, as_first_met, coded
from litmus_pipeline.lab.kept import keep, recall


class _Book(Struct):
    rows: list[tuple[str | int | None, ...]] = []
    runs: dict[str, tuple[str, bytes]] = {}  # by id: the run's key, and its numbers


def coded_runs(
    path: Path, keys: Mapping[str, str | None], read: Callable[[str], Iterable[Fields]], *, keeps: bool
) -> Coded:
    """The runs that `keys` names, in that order. One that has no key is always read. Only `keeps` writes."""
    book = recall(path, source_fingerprint(), _Book) or _Book()
    new = [run for run, key in keys.items() if not key or book.runs.get(run, ("",))[0] != key]
    book.rows, numbers = coded(map(read, new), book.rows)
    book.runs |= {run: (keys[run] or "", own.tobytes()) for run, own in zip(new, numbers, strict=True)}
    if new and keeps:
        keep(path, source_fingerprint(), book)
    return as_first_met(book.rows, [np.frombuffer(book.runs[run][1], np.int32) for run in keys])
