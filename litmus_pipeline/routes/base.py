"""The types that pass between a route and the rest of Litmus."""

from collections.abc import Awaitable, Callable
from typing import Literal

from msgspec import Struct

from litmus_pipeline.record.types import Ask, Attempt, Json

MAX_REPLY_BYTES = 4 * 1024 * 1024

Verdict = Literal[
    "reply",  # the model answered, even if with nothing, a refusal or a moderation block
    "retry",  # no answer, and another try may bring one
    "wait",  # a rate limit
    "error",  # this ask can never succeed
    "stop_model",  # an unknown model or a rejected setting: this model's asks stay unsent
    "stop_route",  # a bad key or no credit: the route's asks stay unsent
]


class Reading(Struct, kw_only=True):
    """What an attempt means. None is "not reported"."""

    verdict: Verdict
    text: str | None = None  # stripped; reasoning that came in a field of its own is left out
    truncated: bool = False
    refused: bool = False
    cause: str = ""  # for any verdict but a reply; read from an original, it may quote the provider
    failure: str | None = None  # a key of `failures.FAILURES`, when no answer came
    retry_after_s: float | None = None
    served_model: str | None = None
    input_tokens: int | None = None  # cached ones included
    cached_tokens: int | None = None
    surcharge_tokens: float = 0  # what writing to a cache adds to the bill, in tokens at the input price
    output_tokens: int | None = None  # reasoning included
    reasoning_tokens: int | None = None
    billed_usd: float | None = None


Send = Callable[[Ask, Json], Awaitable[Attempt]]
"""Sends one request. A failure is an attempt with a `fault`. The executor sets `at`, `seconds` and the deadline."""


class RouteUnavailable(Exception):
    """The route cannot be opened at all, so its asks stay unsent. The message gives the cause and the fix."""
