"""A protocol as one object: its settings, its request, how its responses read, and what may be published of them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import AbstractAsyncContextManager
from types import MappingProxyType

from litmus_pipeline.config.models import Member, Route
from litmus_pipeline.record.types import Ask, Attempt, Json
from litmus_pipeline.redaction.allow import SafeFields
from litmus_pipeline.routes.base import Reading, Send
from litmus_pipeline.routes.batching.base import BatchApi
from litmus_pipeline.routes.bodies import first, loads, mapping, string
from litmus_pipeline.routes.failures import FAILURES, error_in, fix_for, message_of, retry_after_s

FAILURE_FIELD = "litmus_failure"
"""In a redacted body, the category that stands for the error text."""

# The settings that only some protocols take. A lab that gives one to any other is refused.
OPTIONAL_ROUTE_SETTINGS = (
    *("base_url", "key_env", "limit_field", "flex"),
    *("command", "min_version", "seed", "error_rate"),
)
OPTIONAL_MODEL_SETTINGS = ("hosts", "extra", "reasoning_effort")

_MOST_QUOTED = 400


class Api(ABC):
    """Everything that reads a response is pure, and never raises, whatever the body holds."""

    safe: SafeFields
    """What may be published. Publishing reads the copy, so it must allow every field that `reply` reads."""
    route_settings: Collection[str] = ()
    """Those of `OPTIONAL_ROUTE_SETTINGS` that it takes."""
    model_settings: Collection[str] = ()
    """Those of `OPTIONAL_MODEL_SETTINGS` that it takes."""
    route_defaults: Mapping[str, object] = MappingProxyType({})
    """Its own defaults for a route's settings."""
    key_env: str | None = None
    """The usual variable for its key. It is the default of a route that has no `base_url`."""
    free: bool = False
    """True when no money is spent, whatever price a model is given."""
    one_process: bool = False
    """True when a cluster must not spread a route's asks over several workers."""

    # Settings

    def check_model(self, model: Member) -> None:
        """Raise `BadSetting` for a model that this protocol cannot ask."""
        return

    def check_batched(self, model: Member) -> None:
        """Raise `BadSetting` for a model that it can ask, but not in a batch."""
        return

    def takes_temperature(self, route: Route, model: Member) -> bool:
        """False where the model is known to reject or ignore one. None is then sent, and the site says so."""
        return True

    def takes_pictures(self, route: Route, model: Member) -> bool:
        """True only if `request` sends a message's pictures, and the model is not known to take none."""
        return False

    def why_no_search(self, model: Member) -> str:
        """Why this model cannot be asked with web search, and what to do. Empty if `request` turns search on."""
        return f"the `{model.api}` api has no web search. Use `openrouter`, `anthropic` or `openai-responses`."

    def catalogue_base(self, route: Route) -> str | None:
        """The address under which `/models` lists the route's models and prices, in OpenRouter's form."""
        return None

    def bills(self, route: Route) -> bool:
        """Whether the route's replies are known to state their cost."""
        return False

    def may_bill(self, route: Route) -> bool:
        """Whether they might, so that a cap can try one call to a model that has no price."""
        return self.bills(route)

    def may_batch(self, route: Route) -> bool:
        """Whether the route has a batch API that Litmus speaks. Of an unknown server, only a request can show it."""
        return False

    def discounts_flex(self, route: Route) -> bool:
        """Whether the route's flex tier costs half."""
        return True

    def served_flex(self, attempt: Attempt) -> bool:
        """For a call that asked for the flex tier: False if the response names another."""
        return True

    # Asking

    @abstractmethod
    def request(self, route: Route, model: Member, ask: Ask) -> Json:
        """The body to record and to send. It never holds a key, and has `pictures.marker` for a picture's bytes."""

    @abstractmethod
    def connect(self, route: Route, key: str | None) -> AbstractAsyncContextManager[Send]:
        """Open the route for up to `route.concurrency` calls at once. May raise `RouteUnavailable`, as may a send."""

    def batches(self, route: Route, key: str | None) -> BatchApi:
        """The batch API of a route that `may_batch`. May raise `RouteUnavailable`."""
        raise NotImplementedError

    # Publishing

    def private_words(self, attempt: Attempt, body: Json) -> list[str]:
        """Details of this machine that the model was told, to be masked where its reply repeats them."""
        return []

    def state_cost(self, copy: Json, usd: float | None) -> None:
        """Put the bill into a redacted body that does not hold it as it came. None means no cost may show."""
        return

    # Reading

    def parse(self, body: str) -> Json:
        """Google's OpenAI-compatible API wraps an error in a list."""
        return mapping(value := loads(body)) or first(value)

    @abstractmethod
    def reply(self, body: Json) -> Reading:
        """The body read as a reply."""

    @abstractmethod
    def failure(self, attempt: Attempt, body: Json) -> str | None:
        """The category of failure, a key of `FAILURES`, if the attempt holds no answer."""

    def explanation(self, attempt: Attempt, body: Json) -> str:
        """What the provider said about a failure."""
        return message_of(error_in(body) or body)

    def read(self, attempt: Attempt) -> Reading:
        """Interpret an attempt, original or redacted."""
        return self.interpret(attempt, self.parse(attempt.body))

    def interpret(self, attempt: Attempt, body: Json) -> Reading:
        """`read`, for a body that is already parsed."""
        reading = self.reply(body)
        stated = string(body.get(FAILURE_FIELD))
        failure = attempt.fault or (stated if stated in FAILURES else self.failure(attempt, body))
        if failure is None:
            return reading
        reading.failure, reading.verdict = failure, FAILURES[failure].verdict
        reading.text, reading.truncated, reading.refused = None, failure == "cut_off", failure == "moderation"
        reading.citations = []
        reading.retry_after_s = retry_after_s(attempt.headers, body)
        reading.cause = public_cause(failure, attempt)
        # A refusal of a key often repeats part of it.
        words = "" if failure == "bad_key" else self.explanation(attempt, body)
        reading.cause += f": {quoted}" if (quoted := _shortened(words)) else ""
        if fix := fix_for(failure, body):
            reading.cause = f"{reading.cause.rstrip('.')}. {fix}"
        return reading


def public_cause(failure: str, attempt: Attempt) -> str:
    phrase = FAILURES[failure].phrase
    return f"{phrase} (HTTP {attempt.status})" if attempt.status and attempt.status >= 300 else phrase


def _shortened(text: str) -> str:
    """Cut between words: half a key would escape being masked."""
    text = " ".join(text.split())
    return text if len(text) <= _MOST_QUOTED else text[:_MOST_QUOTED].rpartition(" ")[0] + " ..."
