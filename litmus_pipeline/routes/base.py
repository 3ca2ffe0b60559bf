"""The types that pass between a route and the rest of Litmus."""

from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from msgspec import Struct

from litmus_pipeline.record.types import Ask, Attempt, Json

MAX_REPLY_BYTES = 4 * 1024 * 1024
USD_PER_SEARCH = 0.01  # at Anthropic and OpenAI

Verdict = Literal[
    "reply",  # the model answered, even if with nothing, a refusal or a moderation block
    "retry",  # no answer, and another try may bring one
    "wait",  # a rate limit
    "error",  # the request was rejected, and the same request would be again
    "stop_model",  # it reads as an unknown model or a spent quota
    "stop_route",  # it reads as a bad key or no credit
]
"""What a response says of itself. Whether a failure is the ask's own is decided by the executor, from other calls."""


class Citation(NamedTuple):
    url: str
    title: str | None


class Reading(Struct, kw_only=True):
    """What an attempt means. None is "not reported"."""

    verdict: Verdict
    text: str | None = None  # stripped; reasoning that came in a field of its own is left out
    truncated: bool = False
    refused: bool = False
    cause: str = ""  # of a failure; read from an original, it may quote the provider
    failure: str | None = None  # a key of `failures.FAILURES`, when no answer came
    retry_after_s: float | None = None
    served_model: str | None = None
    host: str | None = None  # who served the call, for a gateway that says so
    input_tokens: int | None = None  # cached ones included
    cached_tokens: int | None = None
    surcharge_tokens: float = 0  # what writing to a cache adds to the bill, in tokens at the input price
    output_tokens: int | None = None  # reasoning included
    reasoning_tokens: int | None = None
    searches: int = 0
    citations: list[Citation] = []
    fees_usd: float = 0  # what the bill holds besides tokens, such as searches
    billed_usd: float | None = None

    @property
    def rejected(self) -> bool:
        """Whether the provider turned the request away, or blocked it. Waiting would not change that."""
        return self.failure is not None and self.verdict not in ("retry", "wait")

    @property
    def may_pass(self) -> bool:
        """Whether the same request might get a reply later, once the provider or the account has recovered."""
        return self.verdict not in ("reply", "error")


Send = Callable[[Ask, Json], Awaitable[Attempt]]
"""Sends one request. A failure is an attempt with a `fault`. The executor sets `at`, `seconds` and the deadline."""


class RouteUnavailable(Exception):
    """The route cannot be opened at all, so its asks stay unsent. The message gives the cause and the fix."""
