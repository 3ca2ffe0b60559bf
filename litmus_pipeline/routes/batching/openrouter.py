"""OpenRouter's batches: OpenAI's, with requests and results in line, no label, and one bill for the whole."""

from collections.abc import Callable, Hashable, Mapping
from urllib.parse import quote

import msgspec

from litmus_pipeline.record.types import Json
from litmus_pipeline.routes.batching.base import BatchRow, NoAnswer, RemoteBatch, Requests
from litmus_pipeline.routes.batching.openai import OpenAiBatches, row_of
from litmus_pipeline.routes.bodies import mapping, mappings, string

ROUTING = ("only", "allow_fallbacks")  # all that a batch takes of `provider`
_ROWS_A_PAGE = 200  # a page that is too large is refused


class OpenRouterBatches(OpenAiBatches):
    most_asks = 5_000
    most_bytes = 100_000_000  # none is published

    def __init__(self, base: str, headers: Mapping[str, str], bill_of: Callable[[Json], float | None]) -> None:
        super().__init__(base, headers)
        self._bill_of = bill_of

    def as_sent(self, request: Json) -> Json:
        routing = {name: value for name, value in mapping(request.get("provider")).items() if name in ROUTING}
        return _without_routing(request) | ({"provider": routing} if routing else {})

    def group(self, request: Json) -> Hashable:
        """Google takes one response format for a whole batch."""
        return request["model"].startswith("google/") and msgspec.json.encode(request.get("response_format"))

    def prepare(self, label: str, requests: Requests) -> Callable[[], RemoteBatch]:
        shared = {name: value for name, value in requests[0][1].items() if name in ("model", "provider")}
        rows = [{"custom_id": name, "body": _without_routing(body)} for name, body in requests]
        body = {"endpoint": self.endpoint, **shared, "requests": rows}  # `requests` must come last
        return lambda: self.remote(self._post("/batches", body, "id"))

    def results(self, batch: RemoteBatch) -> list[BatchRow]:
        if lines := mappings(batch.body.get("results")):
            return [row_of(line) for line in lines]
        try:
            return self._paged(f"/batches/{quote(batch.id, safe='')}/results")
        except NoAnswer as error:
            if batch.state == "completed" or error.attempt.status not in (404, 409):
                raise
            return []  # most hosts give none for a batch that did not complete

    def remote(self, body: Json) -> RemoteBatch:
        remote = super().remote(body)
        remote.billed_usd = self._bill_of(body)
        return remote

    def _paged(self, path: str) -> list[BatchRow]:
        rows: list[BatchRow] = []
        after: dict[str, str] = {}
        while True:
            page = self._get(path, "data", limit=_ROWS_A_PAGE, **after)
            rows += map(row_of, mappings(page["data"]))
            cursor = string(page.get("next_cursor"))
            if not (page.get("has_more") and cursor) or after == {"cursor": cursor}:
                return rows
            after = {"cursor": cursor}


def _without_routing(request: Json) -> Json:
    return {name: value for name, value in request.items() if name != "provider"}
