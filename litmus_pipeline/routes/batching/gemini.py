"""Gemini's batches, with requests in line. A batch is a long-running operation, described in its `metadata`."""

from collections.abc import Callable, Iterator
from urllib.parse import quote

from litmus_pipeline.record.types import Json
from litmus_pipeline.routes.batching.base import (
    PAGE,
    BatchApi,
    BatchRow,
    RemoteBatch,
    Requests,
    State,
    failed_row,
    seconds_of,
)
from litmus_pipeline.routes.bodies import count, mapping, mappings, string

_ENDED: dict[str, State] = {
    "SUCCEEDED": "completed",
    "PARTIALLY_SUCCEEDED": "completed",
    "EXPIRED": "expired",
    "CANCELLED": "cancelled",
    "FAILED": "failed",
}
# A row's error has a code of gRPC's.
_CANCELLED = 1
_HTTP_STATUS = {3: 400, 4: 504, 5: 404, 7: 403, 8: 429, 9: 400, 11: 400, 16: 401}


class GeminiBatches(BatchApi):
    most_asks = 100_000  # only the size is limited
    most_bytes = 20_000_000

    def prepare(self, label: str, requests: Requests) -> Callable[[], RemoteBatch]:
        rows = [{"request": request, "metadata": {"key": name}} for name, request in requests]
        body = {"batch": {"displayName": label, "inputConfig": {"requests": {"requests": rows}}}}
        return lambda: _remote(self._post(f"/{quote(requests[0][1]['model'])}:batchGenerateContent", body, "name"))

    def status(self, batch_id: str) -> RemoteBatch:
        return _remote(self._get(_path(batch_id), "name"))

    def results(self, batch: RemoteBatch) -> list[BatchRow]:
        output = mapping(mapping(batch.body.get("metadata")).get("output")) or mapping(batch.body.get("response"))
        if file := string(output.get("responsesFile")).removeprefix("files/"):
            return [_row(line) for line in self._lines(f"/files/{quote(file, safe='')}:download", alt="media")]
        return [_row(line) for line in mappings(mapping(output.get("inlinedResponses")).get("inlinedResponses"))]

    def cancel(self, batch_id: str) -> None:
        self._post(f"{_path(batch_id)}:cancel", {})

    def pages(self) -> Iterator[list[RemoteBatch]]:
        after: dict[str, str] = {}
        while True:
            page = self._get("/batches", "", pageSize=PAGE, **after)
            yield [_remote(item) for item in mappings(page.get("operations"))]
            if not (token := string(page.get("nextPageToken"))):
                return
            after = {"pageToken": token}


def _path(batch_id: str) -> str:
    return f"/batches/{quote(batch_id.removeprefix('batches/'), safe='')}"


def _remote(body: Json) -> RemoteBatch:
    batch = mapping(body.get("metadata"))
    counts = mapping(batch.get("batchStats"))
    return RemoteBatch(
        id=string(body.get("name")),
        state=_ENDED.get(string(batch.get("state")).partition("_STATE_")[2], "running"),
        label=string(batch.get("displayName")),
        created=seconds_of(batch.get("createTime")),
        asks=_count(counts.get("requestCount")),
        answered=_count(counts.get("successfulRequestCount")),
        error=string(mapping(body.get("error")).get("message")),
        body=body,
    )


def _count(value: object) -> int:
    """Google writes a 64-bit number as a string."""
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 19 else count(value) or 0


def _row(line: Json) -> BatchRow:
    """A row is never matched by its position: the order is not to be relied on."""
    row_id = string(mapping(line.get("metadata")).get("key") or line.get("key"))
    if not (error := mapping(line.get("error"))):
        return BatchRow(row_id, mapping(line.get("response")) or line)
    if (code := count(error.get("code")) or 0) == _CANCELLED:
        return BatchRow(row_id, {"error": error}, failure="cancelled")
    return failed_row(row_id, error, code if code >= 400 else _HTTP_STATUS.get(code, 500))
