"""A round of asks, divided by route and study so that the parts together keep to each route's limits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from litmus_pipeline.config.models import Route
from litmus_pipeline.record.types import Ask


class Share(Struct):
    route: str
    asks: list[Ask]
    concurrency: int
    requests_per_minute: float | None

    @property
    def studies(self) -> list[str]:
        return sorted({ask.slot.study for ask in self.asks})


def divide(asks: Sequence[Ask], routes: Mapping[str, Route], most: int) -> list[Share]:
    """One share for each study and route. Studies go together where a route would have more than `most` shares."""
    by_route = defaultdict[str, list[Ask]](list)
    for ask in asks:
        by_route[ask.slot.route].append(ask)
    return [share for name, its_asks in by_route.items() for share in _of_route(name, routes[name], its_asks, most)]


def _of_route(name: str, route: Route, asks: list[Ask], most: int) -> list[Share]:
    # Each share of a local route would load the models into memory again.
    groups = _groups(asks, 1 if route.api == "local" else min(most, route.concurrency))
    seats = [1] * len(groups)
    for _ in range(route.concurrency - len(groups)):
        seats[max(range(len(groups)), key=lambda number: len(groups[number]) / seats[number])] += 1
    rate = route.requests_per_minute
    return [
        Share(name, group, its_seats, rate and rate * len(group) / len(asks))
        for group, its_seats in zip(groups, seats, strict=True)
    ]


def _groups(asks: list[Ask], most: int) -> list[list[Ask]]:
    by_study = defaultdict[str, list[Ask]](list)
    for ask in asks:
        by_study[ask.slot.study].append(ask)
    groups: list[list[Ask]] = [[] for _ in range(min(most, len(by_study)))]
    for its_asks in sorted(by_study.values(), key=len, reverse=True):
        min(groups, key=len).extend(its_asks)
    return groups
