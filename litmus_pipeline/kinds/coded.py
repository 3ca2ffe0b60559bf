"""Some fields of many runs' calls, as numbers. Nearly every call of a long history looks like an earlier one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from litmus_pipeline.statistics.numbers import Ints

K = TypeVar("K", bound=Hashable)
Fields = tuple[Any, ...]


class CodedRows(NamedTuple):
    rows: list[Fields]  # the distinct ones, in the order first met
    runs: list[Ints]  # for each run: the place of each call's row


def coded(runs: Iterable[Iterable[Fields]], known: Sequence[Fields] = ()) -> CodedRows:
    """The `known` rows keep their places, and new ones follow."""
    places: dict[Fields, int] = defaultdict(count(len(known)).__next__, {row: n for n, row in enumerate(known)})
    numbers = [_numbers(places, rows) for rows in runs]
    return CodedRows(list(places), numbers)


def as_first_met(rows: Sequence[Fields], runs: Sequence[Ints]) -> CodedRows:
    """What `coded` gives for these runs alone, whatever others had a part in numbering `rows`."""
    met, order = np.zeros(len(rows), dtype=bool), list[int]()
    for numbers in runs:
        order += (new := list(dict.fromkeys(numbers[~met[numbers]].tolist())))
        met[new] = True
    places = np.zeros(len(rows), dtype=np.int32)
    places[order] = np.arange(len(order))
    return CodedRows([rows[number] for number in order], [places[numbers] for numbers in runs])


def numbered(keys: Iterable[K]) -> tuple[list[K], Ints]:
    """The distinct keys, and each key's place among them."""
    places: dict[K, int] = defaultdict(count().__next__)
    numbers = _numbers(places, keys)
    return list(places), numbers


def _numbers(places: dict[K, int], keys: Iterable[K]) -> Ints:
    return np.fromiter(map(places.__getitem__, keys), np.int32)
