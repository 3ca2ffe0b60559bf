"""OpenAI's batches: requests go up as a file, and results come back as two."""

from collections.abc import Callable, Iterator
from urllib.parse import quote

import msgspec

from litmus_pipeline.record.types import Json
from litmus_pipeline.routes.batching.base import (
    SEND_S,
    BatchApi,
    BatchRow,
    NoAnswer,
    RemoteBatch,
    Requests,
    State,
    failed_row,
    seconds_of,
)
from litmus_pipeline.routes.bodies import count, loads, mapping, mappings, string

_ENDED: dict[str, State] = {
    "completed": "completed",
    "expired": "expired",
    "cancelled": "cancelled",
    "failed": "failed",
}
_NOT_RUN = {"batch_expired": "expired", "batch_cancelled": "cancelled"}


class OpenAiBatches(BatchApi):
    endpoint = "/v1/chat/completions"
    most_asks = 50_000
    most_bytes = 200_000_000

    def prepare(self, label: str, requests: Requests) -> Callable[[], RemoteBatch]:
        lines = [{"custom_id": name, "method": "POST", "url": self.endpoint, "body": body} for name, body in requests]
        file = (f"{label}.jsonl", msgspec.json.Encoder().encode_lines(lines), "application/jsonl")
        uploaded = self._request("POST", "/files", data={"purpose": "batch"}, files={"file": file}, timeout=SEND_S)
        if not (file_id := string(mapping(loads(uploaded.body)).get("id"))):
            raise NoAnswer(uploaded)
        body = {
            "input_file_id": file_id,
            "endpoint": self.endpoint,
            "completion_window": "24h",
            "metadata": {"name": label},
        }
        return lambda: self.remote(self._post("/batches", body, "id"))

    def status(self, batch_id: str) -> RemoteBatch:
        return self.remote(self._get(f"/batches/{quote(batch_id, safe='')}", "status"))

    def results(self, batch: RemoteBatch) -> list[BatchRow]:
        files = filter(None, (string(batch.body.get(name)) for name in ("output_file_id", "error_file_id")))
        return [row_of(line) for file in files for line in self._lines(f"/files/{quote(file, safe='')}/content")]

    def cancel(self, batch_id: str) -> None:
        self._post(f"/batches/{quote(batch_id, safe='')}/cancel", {})

    def pages(self) -> Iterator[list[RemoteBatch]]:
        return ([self.remote(item) for item in page] for page in self._listed("/batches", "after"))

    def remote(self, body: Json) -> RemoteBatch:
        counts = mapping(body.get("request_counts"))
        errors = [*mappings(mapping(body.get("errors")).get("data")), mapping(body.get("error"))]
        return RemoteBatch(
            id=string(body.get("id")),
            state=_ENDED.get(string(body.get("status")), "running"),
            label=string(mapping(body.get("metadata")).get("name")),
            created=seconds_of(body.get("created_at")),
            asks=count(counts.get("total")) or 0,
            answered=count(counts.get("completed")) or 0,
            error=string(errors[0].get("message")),
            too_large=any(error.get("code") == "token_limit_exceeded" for error in errors),
            body=body,
        )


def row_of(line: Json) -> BatchRow:
    row_id, response, error = string(line.get("custom_id")), mapping(line.get("response")), mapping(line.get("error"))
    if body := mapping(response.get("body")):
        return BatchRow(row_id, body, count(response.get("status_code")))
    if not_run := _NOT_RUN.get(string(error.get("code") or error.get("type"))):
        return BatchRow(row_id, {"error": error}, failure=not_run)
    return failed_row(row_id, error, count(response.get("status_code"))) if error else BatchRow(row_id, line)
