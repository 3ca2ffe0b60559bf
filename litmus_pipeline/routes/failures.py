"""Why no answer came: a closed list of categories, so that no provider's error text need ever be published.

The wordings here choose a message, and tell a block from an error. They never settle an ask.
"""

import json
import re
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from litmus_pipeline.record.types import Json
from litmus_pipeline.routes.base import MAX_REPLY_BYTES, Verdict
from litmus_pipeline.routes.bodies import count, first, mapping, mappings, string


class Failure(NamedTuple):
    verdict: Verdict
    phrase: str  # published
    fix: str = ""  # shown to the lab's owner


FAILURES = {
    "timeout": Failure("retry", "the call timed out"),
    "connection": Failure("retry", "the connection failed"),
    "unreachable": Failure("retry", "the server could not be connected to"),
    "lost": Failure("retry", "the call was sent, but its result was lost"),
    "unreadable": Failure("retry", "the response held no readable answer"),
    "provider": Failure("retry", "the provider failed"),
    "expired": Failure("retry", "its batch expired before it was answered"),
    "cancelled": Failure("retry", "its batch was cancelled before it was answered"),
    "batch_failed": Failure("retry", "the provider failed its whole batch"),
    "rate_limit": Failure("wait", "the rate limit was reached"),
    "moderation": Failure("reply", "moderation blocked the ask"),
    "cut_off": Failure("reply", "the output limit was reached, and no text was given", "Raise `max_tokens`"),
    "too_large": Failure("error", f"the response was larger than {MAX_REPLY_BYTES // 2**20} MiB"),
    "too_long": Failure("error", "the prompt is too long for the model"),
    "prompt_cut": Failure(
        "error", "the server left out part of the prompt", "Raise OLLAMA_CONTEXT_LENGTH where the server runs"
    ),
    "setting": Failure("error", "the provider rejected a setting"),
    "forbidden": Failure("error", "the account may not use the model"),
    "bad_request": Failure("error", "the provider rejected the request"),
    "imported": Failure("error", "the imported row is an error"),
    "simulated": Failure("error", "a simulated outage"),
    "unknown_model": Failure("stop_model", "the provider does not know the model"),
    "responses_only": Failure(
        "stop_model",
        "the provider serves the model through its Responses API, and not as a chat",
        "Ask it over an `openrouter` route",
    ),
    "quota": Failure("stop_model", "the model's quota for the day is used up"),
    "bad_key": Failure("stop_route", "the key or login was refused"),
    "no_credit": Failure("stop_route", "the account has no credit left or has reached its usage limit"),
    "account": Failure("stop_route", "the provider has put the account on hold", "Ask the provider to restore it"),
    "workspace": Failure("stop_route", "the key belongs to no workspace", "Use a key that was made for one workspace"),
    "address": Failure("stop_route", "the address redirects, is barred by a proxy or is not a chat API"),
    "tool": Failure("stop_route", "the command-line tool rejected its options"),
}

_MOST_WORDS = 4000
_LONGEST_WAIT_S = 86_400


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Messages about passing rate limits mention quotas and billing too, so those words alone prove nothing.
_NO_CREDIT = _any_of(
    r"insufficient[_ ](quota|balance|credits|funds)|credit[_ ]balance|billing_(error|hard_limit|not_active)",
    r"(spend|spending|usage)[_ ](limit|cap)|key limit exceeded|(used all|out of|have any|no) (available )?credits",
    r"prepayment credits|credits are depleted|openrouter_(guardrail_budget|workspace_budget|key_limit)",
)
_ON_HOLD = _any_of(
    r"organization_on_hold|organization has been (disabled|suspended)|account_deactivated|organization_restricted"
)
_RESPONSES_ONLY = _any_of(r"only (supported|available) (in|on|through) .{0,10}responses|not a chat model")
_NO_WORKSPACE = _any_of(r"anthropic-workspace-id")
_CUT_OFF = _any_of(r"could not finish the message because max_tokens")
_BAD_KEY = _any_of(
    r"api_key_invalid|authentication_error|(invalid|incorrect|missing)[_ ](x-)?api[_ -]?key|consumer_suspended",
    r"api key (not valid|expired|was reported)|has been suspended|unregistered callers|/login|not logged in",
    r"pass a valid api key",
)
_MODERATION = _any_of(
    r"content[_ ](exists risk|policy|filter|management policy|violates)|moderation|\bflagged\b|guardrail",
    r"usage polic|safety system|safety_check|data_inspection_failed|prohibited_content|invalid_prompt.*safety",
)
_TOO_LONG = _any_of(
    r"context[_ ](length|window|size|limit)|(prompt|input|request|string)[_ ](is )?too[_ ](long|large)",
    r"maximum (prompt length|number of tokens)|too many (input )?tokens|string_above_max_length",
)
_UNKNOWN_MODEL = _any_of(
    r"model_not_found|(invalid|unknown|no such)[_ ]model|not a valid model|no endpoints found|selected model",
    r"model\b.{0,120}\b(not found|not exist|decommissioned)",
)
_SETTING = _any_of(
    r"unsupported|not support|unrecognized|unknown (name|field|parameter)|extra inputs|not permitted|deprecated",
    r"temperature|top_[pk]|max_?(completion_|output_?)?tokens|reasoning|thinking|effort|response_format|schema",
)
_NO_HOST = _any_of(r"no endpoints found that (can handle|support) .{0,30}parameter")
_UNKNOWN_FIELD = r"(?=.*(unsupported|not support|unrecognized|unknown|extra.(inputs|forbidden|param)))"
_FIXES_OF_SETTINGS = {
    _NO_HOST: (
        "Run `litmus models`, which learns what each model takes, or give the model `temperature: none` "
        "(a judge may need `structured_output: false`) in litmus.yaml"
    ),
    _any_of(r"use .{0,2}max_completion_tokens", rf"^{_UNKNOWN_FIELD}(?!.*max_completion_tokens).*max_tokens"): (
        "Give the route `limit_field: max_completion_tokens` in litmus.yaml"
    ),
    _any_of(rf"^{_UNKNOWN_FIELD}.*max_completion_tokens"): "Give the route `limit_field: max_tokens` in litmus.yaml",
    _any_of(r"temperature"): "Give the model `temperature: none` in litmus.yaml",
    _any_of(r"response_?format|json_?schema|structured output|output_config\.format"): (
        "Give the model `structured_output: false` in litmus.yaml"
    ),
}
_OVER_THE_RATE = _any_of(r"request too large")  # one ask that is larger than a whole minute's allowance
_DAILY = _any_of(r"per[-_ ]?day")


def category(status: int, words: str) -> str:
    """The category of an error, from its effective HTTP status and what it says."""
    if 300 <= status < 400 or status in (405, 407) or (status == 404 and not words.strip()):
        return "address"
    if status == 401:
        return "bad_key"
    if status == 402:
        return "rate_limit" if "openrouter_in_flight_budget" in words else "no_credit"
    if status in (408, 504):
        return "timeout"
    if status == 498:  # Groq's flex tier is full
        return "rate_limit"
    if status >= 500:
        return "too_long" if _TOO_LONG.search(words) else "provider"
    if _NO_CREDIT.search(words):
        return "no_credit"
    if status == 429:
        return "too_long" if _OVER_THE_RATE.search(words) else "quota" if _DAILY.search(words) else "rate_limit"
    return _rejection(status, words)


def _rejection(status: int, words: str) -> str:
    if _BAD_KEY.search(words):
        return "bad_key"
    if _ON_HOLD.search(words):
        return "account"
    if _NO_WORKSPACE.search(words):
        return "workspace"
    if _CUT_OFF.search(words):
        return "cut_off"
    if _RESPONSES_ONLY.search(words):
        return "responses_only"
    if _NO_HOST.search(words):
        return "setting"
    if status in (404, 410) or _UNKNOWN_MODEL.search(words):
        return "unknown_model"
    if _MODERATION.search(words):
        return "moderation"
    if status == 413 or _TOO_LONG.search(words):
        return "too_long"
    if status == 403:
        return "forbidden"
    if status == 422 or _SETTING.search(words):
        return "setting"
    return "bad_request" if status >= 400 and status not in (409, 425) else "provider"


def fix_for(failure: str, body: Json) -> str:
    """What the lab's owner can do about a failure, if that is known."""
    if failure != "setting":
        return FAILURES[failure].fix
    error = error_in(body) or body
    # A validation error names its field only in a list of details.
    places = [[each.get("type"), each.get("loc")] for each in mappings(error.get("detail"))]
    words = " ".join(f"{words_of(error)} {json.dumps(places)[:_MOST_WORDS]}".split())
    return next((fix for named, fix in _FIXES_OF_SETTINGS.items() if named.search(words)), "")


def error_in(body: Json) -> Json:
    """The error object, wherever this provider keeps it. Empty if there is none."""
    error = body.get("error") or first(body.get("choices")).get("error")
    if isinstance(error, dict):
        return error
    if error:
        return {"message": error, "code": body.get("code")}
    return body if body.get("object") == "error" else {}


def words_of(error: Json) -> str:
    """What an error says of itself. The prompt, which some errors quote in other fields, stays out."""
    metadata = mapping(error.get("metadata"))
    found = [error.get(name) for name in ("code", "type", "status", "param", "message", "detail")]
    found += [metadata.get(name) for name in ("error_type", "limit_source", "raw")]
    found.append("flagged" if "flagged_input" in metadata else "")
    found.append(mapping(error.get("details")).get("error_code"))
    for detail in mappings(error.get("details")):
        found += [detail.get("reason"), *(each.get("quotaId") for each in mappings(detail.get("violations")))]
    return " ".join(string(each)[:_MOST_WORDS] for each in found)


def message_of(error: Json) -> str:
    """The provider's own explanation, for the lab's owner."""
    parts = (error.get("message"), error.get("detail"), mapping(error.get("metadata")).get("raw"))
    return " ".join(string(part) for part in parts)


def http_failure(status: int, headers: Mapping[str, str], body: Json) -> str | None:
    """The category of an HTTP response that is an error, even inside a 200."""
    error = error_in(body)
    if mapping(error.get("metadata")).get("error_type") == "refusal":
        return "moderation"
    if not 200 <= status < 300:
        return category(status, words_of(error or body))
    if not error:
        return None
    code = count(error.get("code")) or 0
    found = category(code if 400 <= code < 600 else status, words_of(error))
    # Inside a 200 it gets the one retry of any error, unless the provider says how long to wait.
    return "provider" if found == "rate_limit" and retry_after_s(headers, body) is None else found


def retry_after_s(headers: Mapping[str, str], body: Json) -> float | None:
    """The longest of the waits that a response asks for: Azure has sent 0 in one header and 1 in the other."""
    waits = [_seconds(headers.get("retry-after-ms"), 0.001), _seconds(headers.get("retry-after")), _until(headers)]
    details = mappings(error_in(body).get("details"))
    waits += [_seconds(string(detail.get("retryDelay")).removesuffix("s")) for detail in details]
    return max((wait for wait in waits if wait is not None), default=None)


def _seconds(text: str | None, unit: float = 1) -> float | None:
    if text and re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", text):
        return min(float(text) * unit, _LONGEST_WAIT_S)
    return None


def _until(headers: Mapping[str, str]) -> float | None:
    """A `Retry-After` that is a date, by the server's own clock."""
    try:
        wait = parsedate_to_datetime(headers["retry-after"]) - parsedate_to_datetime(headers["date"])
    except (KeyError, ValueError, TypeError, OverflowError):
        return None
    return min(max(wait.total_seconds(), 0), _LONGEST_WAIT_S)
