"""The steps of reading that every API shares."""

from abc import abstractmethod

from litmus_pipeline.record.types import Attempt, Json
from litmus_pipeline.routes.base import Api, Reading
from litmus_pipeline.routes.bodies import loads, mapping, string
from litmus_pipeline.routes.failures import FAILURES, error_in, fix_for, message_of, retry_after_s

FAILURE_FIELD = "litmus_failure"
"""In a redacted body, the category that stands for the error text."""

_MOST_QUOTED = 400


class JsonApi(Api):
    def parse(self, body: str) -> Json:
        return mapping(loads(body))

    @abstractmethod
    def reply(self, body: Json) -> Reading:
        """The body read as a reply."""

    @abstractmethod
    def failure(self, attempt: Attempt, body: Json) -> str | None:
        """The category of failure, if the attempt holds no answer."""

    def explanation(self, attempt: Attempt, body: Json) -> str:
        """What the provider said about a failure."""
        return message_of(error_in(body) or body)

    def read(self, attempt: Attempt) -> Reading:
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
        if reading.verdict != "reply":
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
