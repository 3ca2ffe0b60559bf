"""Ranks that models share unless a test separates them."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from litmus_pipeline.statistics.intervals import Difference
from litmus_pipeline.statistics.numbers import LEVEL

K = TypeVar("K", bound=Hashable)


class Place(NamedTuple, Generic[K]):
    rank: int  # one more than the number of models that are clearly ahead, and never better than a higher model's
    tied_with: list[K]  # those neither clearly ahead nor clearly behind


def shared_ranks(
    models: Iterable[K], differences: Mapping[tuple[K, K], Difference | None], tied_within: float | None = None
) -> dict[K, Place[K]]:
    """`models` come best first, and `differences` holds each pair once, as the first less the second.

    Benjamini and Hochberg's rule allows for the number of pairs: at most 5% of boards of equal models show any order,
    and on any board at most 5% of the separations are expected to be false.
    """
    from scipy.stats import false_discovery_control

    tested = {pair: found for pair, found in differences.items() if found}
    clear = false_discovery_control([found.p for found in tested.values()]) <= LEVEL if tested else []
    ahead = {
        pair if found.difference > 0 else pair[::-1]
        for (pair, found), is_clear in zip(tested.items(), clear, strict=True)
        if is_clear and abs(found.difference) > (tied_within or 0)
    }
    models = list(models)
    ranks = [1 + sum((other, model) in ahead for other in models) for model in models]
    return {
        model: Place(
            max(ranks[: place + 1]),
            [other for other in models if other != model and not {(other, model), (model, other)} & ahead],
        )
        for place, model in enumerate(models)
    }
