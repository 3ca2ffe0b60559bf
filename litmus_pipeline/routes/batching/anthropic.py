"""Anthropic's message batches. They carry no label."""

from collections.abc import Callable, Iterator
from urllib.parse import quote

from litmus_pipeline.record.types import Json
from litmus_pipeline.routes.batching.base import BatchApi, BatchRow, RemoteBatch, Requests, failed_row, seconds_of
from litmus_pipeline.routes.bodies import count, mapping, string

_PATH = "/v1/messages/batches"
_NOT_RUN = {"expired": "expired", "canceled": "cancelled"}


class AnthropicBatches(BatchApi):
    most_asks = 100_000
    most_bytes = 256_000_000

    def prepare(self, label: str, requests: Requests) -> Callable[[], RemoteBatch]:
        body = {"requests": [{"custom_id": name, "params": request} for name, request in requests]}
        return lambda: _remote(self._post(_PATH, body, "id"))

    def status(self, batch_id: str) -> RemoteBatch:
        return _remote(self._get(_path(batch_id), "processing_status"))

    def results(self, batch: RemoteBatch) -> list[BatchRow]:
        """From the route's own address. `results_url` is the same, but the key goes to no address that a body names."""
        return [_row(line) for line in self._lines(f"{_path(batch.id)}/results")]

    def cancel(self, batch_id: str) -> None:
        self._post(f"{_path(batch_id)}/cancel", {})

    def pages(self) -> Iterator[list[RemoteBatch]]:
        return ([_remote(item) for item in page] for page in self._listed(_PATH, "after_id"))


def _path(batch_id: str) -> str:
    return f"{_PATH}/{quote(batch_id, safe='')}"


def _remote(body: Json) -> RemoteBatch:
    """An ended batch has a row for every request, even if it expired or was cancelled."""
    counts = mapping(body.get("request_counts"))
    return RemoteBatch(
        id=string(body.get("id")),
        state="completed" if body.get("processing_status") == "ended" else "running",
        created=seconds_of(body.get("created_at")),
        asks=sum(count(each) or 0 for each in counts.values()),
        answered=count(counts.get("succeeded")) or 0,
    )


def _row(line: Json) -> BatchRow:
    row_id, result = string(line.get("custom_id")), mapping(line.get("result"))
    if not_run := _NOT_RUN.get(string(result.get("type"))):
        return BatchRow(row_id, result, failure=not_run)
    if error := mapping(result.get("error")):
        return failed_row(row_id, mapping(error.get("error")) or error)
    return BatchRow(row_id, mapping(result.get("message")) or line)
