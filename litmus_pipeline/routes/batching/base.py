"""A batch protocol: its requests, and its answers in a common form. It never sends a request twice."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from litmus_pipeline.record.types import Attempt, Json
from litmus_pipeline.routes.bodies import loads, mappings, string
from litmus_pipeline.routes.failures import http_failure

State = Literal["running", "completed", "expired", "cancelled", "failed"]
Requests = Sequence[tuple[str, Json]]  # each with its id

READ_S = 60  # the longest silence while reading
SEND_S = 600  # and while a provider takes a batch in
PAGE = 100

_STATUS_OF_TYPE = {
    **dict.fromkeys(("invalid_request_error", "invalid_request", "invalid_prompt", "unprocessable"), 400),
    **dict.fromkeys(("context_length_exceeded", "content_policy_violation", "string_too_long", "refusal"), 400),
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "timeout_error": 504,
}


class RemoteBatch(Struct, kw_only=True):
    """A batch as its provider describes it."""

    id: str
    state: State
    label: str = ""
    created: float = 0.0  # in seconds since 1970
    asks: int = 0  # 0 where they have not been counted yet
    answered: int = 0
    error: str = ""  # why the whole batch failed
    too_large: bool = False  # it failed because the account may not queue that much at once
    billed_usd: float | None = None
    body: Json = {}


class BatchRow(Struct):
    """One result. `body` is what a single call would have returned."""

    id: str
    body: Json
    status: int | None = None
    failure: str | None = None  # a key of `FAILURES`, for an error that came with no HTTP status


class NoAnswer(Exception):
    """A request about batches failed."""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt.fault or attempt.status)
        self.attempt = attempt

    @property
    def changed_nothing(self) -> bool:
        """Whether the request is known to have had no effect: it was never sent, or it was turned away."""
        status = self.attempt.status or 0
        return self.attempt.fault == "unreachable" or (300 <= status < 500 and status not in (408, 409, 499))

    @property
    def is_gone(self) -> bool:
        return self.attempt.status in (404, 410)


class BatchApi(ABC):
    """Open it with `with`. Any request may raise `NoAnswer`."""

    most_asks: int
    most_bytes: int

    def __init__(self, base: str, headers: Mapping[str, str]) -> None:
        self._base = base
        self._headers = {"user-agent": "litmus", **headers}

    def __enter__(self) -> Self:
        from litmus_pipeline.routes.http import client_for

        self._client = client_for(self._base, READ_S)  # it follows no redirect, which could carry the key off
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def as_sent(self, request: Json) -> Json:
        """A single call's request, as a batch takes it."""
        return request

    def group(self, request: Json) -> Hashable:
        """Requests to one model share a batch only if they agree in this."""
        return None

    @abstractmethod
    def prepare(self, label: str, requests: Requests) -> Callable[[], RemoteBatch]:
        """Do all that costs nothing. Calling the result makes the batch, and must be done at most once."""

    @abstractmethod
    def status(self, batch_id: str) -> RemoteBatch: ...

    @abstractmethod
    def results(self, batch: RemoteBatch) -> list[BatchRow]:
        """Of a batch that has ended, as `status` gave it."""

    @abstractmethod
    def cancel(self, batch_id: str) -> None: ...

    @abstractmethod
    def pages(self) -> Iterator[list[RemoteBatch]]:
        """The account's batches. There is at least one page."""

    def _get(self, path: str, needs: str = "", **query: str | int) -> Json:
        """`needs` is a field without which the answer is not the one that was asked for."""
        return _object(self._request("GET", path, params=query), needs)

    def _post(self, path: str, body: Json, needs: str = "") -> Json:
        content, headers = msgspec.json.encode(body), {"content-type": "application/json"}
        return _object(self._request("POST", path, headers, content=content, timeout=SEND_S), needs)

    def _lines(self, path: str, **query: str) -> list[Json]:
        """A line that is no JSON object becomes a row with no id."""
        lines = self._request("GET", path, params=query).body.split("\n")  # a reply may hold other line breaks
        return [row if isinstance(row := loads(line), dict) else {"line": line} for line in lines if line.strip()]

    def _listed(self, path: str, cursor: str) -> Iterator[list[Json]]:
        """Pages that go on from the id of the last item."""
        after: dict[str, str] = {}
        while True:
            page = self._get(path, "data", limit=PAGE, **after)
            yield (items := mappings(page["data"]))
            if not (items and page.get("has_more")):
                return
            after = {cursor: string(items[-1].get("id"))}

    def _request(self, method: str, path: str, headers: Mapping[str, str] | None = None, **options: Any) -> Attempt:
        import httpx

        sent = {**self._headers, **(headers or {})}
        try:
            response = self._client.request(method, self._base + path, headers=sent, **options)
        except httpx.HTTPError as error:
            never_sent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
            raise NoAnswer(Attempt(fault="unreachable" if never_sent else "connection")) from None
        body = response.content.decode("utf-8-sig", "replace")
        attempt = Attempt(status=response.status_code, headers=dict(response.headers.items()), body=body)
        if not response.is_success:
            raise NoAnswer(attempt)
        return attempt


def failed_row(row_id: str, error: Json, status: int | None = None) -> BatchRow:
    """A row that has an error object in place of a response. Its category is the one that a single call would get."""
    kinds = (string(error.get(name)) for name in ("error_type", "type", "code"))
    status = status or next((_STATUS_OF_TYPE[kind] for kind in kinds if kind in _STATUS_OF_TYPE), 500)
    described = {"error": {"metadata": {"error_type": error.get("error_type")}, **error}}
    return BatchRow(row_id, {"error": error}, failure=http_failure(status, {}, described))


def seconds_of(time: object) -> float:
    """Of a Unix time or an RFC 3339 one; 0 for anything else."""
    if isinstance(time, int | float):
        return float(time)
    with suppress(ValueError):
        return datetime.fromisoformat(string(time)).timestamp()
    return 0.0


def _object(attempt: Attempt, needs: str) -> Json:
    body = loads(attempt.body)
    if not isinstance(body, dict) or (needs and body.get(needs) in (None, "")):
        raise NoAnswer(attempt)
    return body
