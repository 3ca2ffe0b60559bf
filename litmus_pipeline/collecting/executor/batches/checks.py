"""What is refused before a batch, or any other call, is sent."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from litmus_pipeline.collecting.executor.batches.accounts import Accounts
from litmus_pipeline.collecting.executor.budget import is_capped
from litmus_pipeline.config.models import Price
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.types import Ask
from litmus_pipeline.routes import prices
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.batching.base import NoAnswer

_NO_SUCH_API = (200, 404, 405, 501)  # a 200 here is one that holds no list


def check_batch_apis(lab: Lab, routes: Iterable[str]) -> None:
    """Have each server that is not the provider's own list its batches. One that is down is left to the asking."""
    unknown = {name for name in routes if lab.settings.routes[name].batch and lab.settings.routes[name].base_url}
    with Accounts(lab) as accounts, suppress(RouteUnavailable):
        for name in sorted(unknown):
            try:
                next(accounts.of_route(name).pages())
            except NoAnswer as error:
                if error.attempt.status in _NO_SUCH_API:
                    raise BadInput(
                        f"route {name!r} cannot send batches: its server gives no list of them "
                        f"(HTTP {error.attempt.status}). Remove `batch`, or check `base_url`.",
                        read_yaml(lab.root / "litmus.yaml").where("routes", name, "batch"),
                    ) from None


def check_bounds(lab: Lab, asks: Iterable[Ask], max_usd: float | None) -> None:
    """Under a cap, refuse a batch whose cost has no upper bound."""
    if is_capped(lab, max_usd):
        price = cache(prices.PriceList(lab.root, lab.settings).price)
        for ask in asks:
            if lab.settings.routes[ask.slot.route].batch and (fault := unbounded(ask, price(ask.slot.model))):
                raise BadInput(fault, Where(lab.root / "litmus.yaml"))


def unbounded(ask: Ask, price: Price | None) -> str:
    """Why a cap cannot hold for this ask in a batch, if it cannot. A batch is not stopped once it costs too much."""
    if price and (ask.max_tokens or not price.output):
        return ""
    needed = "`max_tokens`" if price else "`price: {input: X, output: Y}`, in US dollars per million tokens,"
    return (
        f"a spending cap cannot hold for batches to model {ask.slot.model!r}, since nothing bounds their cost. "
        f"Give the model {needed} in litmus.yaml, or remove `batch` from route {ask.slot.route!r}."
    )
