"""Reaching the account that holds a batch, whatever has become of its route since."""

from contextlib import ExitStack

from litmus_pipeline import redaction
from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.models import Route
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.batches import Batch
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.batching.base import BatchApi, NoAnswer


def key_check(key: str | None) -> str:
    """Too short to give the key away."""
    return sha256(key.encode())[:6] if key else ""


class Accounts(ExitStack):
    """Keeps one connection for each address and key. Opening one may raise `RouteUnavailable`."""

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self._lab = lab
        self._open: dict[tuple[str, str | None, str | None], BatchApi] = {}

    def of_route(self, name: str) -> BatchApi:
        return self._connect(self._lab.settings.routes[name], self._lab.key(name))

    def of_batch(self, batch: Batch) -> BatchApi:
        key = self.key(batch)
        if batch.key_env and not key:
            raise RouteUnavailable(f"its key was in {batch.key_env}, which is not set. Set it again.")
        return self._connect(Route(api=batch.api, base_url=batch.base_url, key_env=batch.key_env), key)

    def key(self, batch: Batch) -> str | None:
        """The key that sent it if the lab still has that one, and else another that the lab has for its address."""
        routes = self._lab.settings.routes.values()
        alike = [route.key_env for route in routes if (route.api, route.base_url) == (batch.api, batch.base_url)]
        keys = [key for variable in (batch.key_env, *alike) if variable and (key := self._lab.secret(variable))]
        return min(keys, key=lambda key: key_check(key) != batch.key_check, default=None)

    def keys(self, batch: Batch | None = None) -> list[str]:
        """All that must be masked."""
        own = self.key(batch) if batch else None
        return [*self._lab.all_keys(), *([own] if own else [])]

    def mask(self, text: str, batch: Batch | None = None) -> str:
        return redaction.mask_text(text, self.keys(batch), [])

    def cause(self, api: str, error: NoAnswer | RouteUnavailable, batch: Batch | None = None) -> str:
        """Why a request failed, in the provider's words too."""
        if isinstance(error, RouteUnavailable):
            cause = str(error)
        elif error.is_gone and batch:
            cause = f"the provider no longer has it, or not for this key (HTTP {error.attempt.status})"
        else:
            cause = api_named(api).read(error.attempt).cause or "the response was not that of a batch API"
        return self.mask(cause, batch).rstrip(".")

    def _connect(self, route: Route, key: str | None) -> BatchApi:
        if (account := (route.api, route.base_url, key)) not in self._open:
            self._open[account] = self.enter_context(api_named(route.api).batches(route, key))
        return self._open[account]
