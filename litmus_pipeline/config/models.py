"""Routes, and the models that are asked over them."""

import re
from datetime import date
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, JsonValue, field_validator, model_validator

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.errors import BadSetting

Tier = Literal["flagship", "standard", "lightweight"]

_PATH = re.compile(r"/|~/|[A-Za-z]:[/\\]|\\\\|file:/")
_NOT_EXTRA = {
    **dict.fromkeys(("messages", "contents", "system", "systemInstruction", "prompt"), "The study gives the prompt."),
    **dict.fromkeys(("input", "instructions", "previous_response_id"), "The study gives the prompt."),
    **dict.fromkeys(("model", "models"), "Name one model, with `id`."),
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "maxOutputTokens"), "Use the model's `max_tokens`."),
    "max_output_tokens": "Use the model's `max_tokens`.",
    **dict.fromkeys(("n", "candidateCount"), "Use the study's `repeats`."),
    **dict.fromkeys(
        ("tools", "functions", "web_search_options"),
        "An ask has no tools. For web search, set `search: true` in the study.",
    ),
    "max_tool_calls": "Use the study's `max_searches`.",
    **dict.fromkeys(("api_key", "key", "authorization"), "Use the route's `key_env`."),
    "temperature": "Use the model's `temperature`.",
    **dict.fromkeys(("stream", "background"), "Replies are stored whole."),
}


class Route(Settings):
    api: str
    """The protocol. `routes.settings` checks the name, and which of these settings it takes."""
    base_url: str | None = None
    """The address, if it is not the provider's own, without `/chat/completions` or `/messages`."""
    key_env: str | None = None
    """The variable that holds the key, in the environment or the lab's `.env`.

    The default is the provider's usual variable; with a `base_url`, it is to send no key.
    """
    concurrency: int = Field(default=8, ge=1, le=1024)
    """Calls in flight at once. A `local` route's default is 4."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    """The pace of calls, retries included. The default is no limit."""
    deadline_s: float = Field(default=600, gt=0)
    """The longest that one attempt may take, to its last byte. The default is 900 with `flex`, and 3600 for `local`."""
    max_wait_s: float = Field(default=600, ge=0)
    """How long one ask waits out rate limits before a 429 counts as an error. With `flex` the default is 3600."""
    retries: int = Field(default=1, ge=1, le=5)
    """How often a single call that failed on its own is tried again before it counts as an error."""
    outage_wait_s: float = Field(default=60, ge=0)
    """How long a route or model that is down is waited for. After that its asks stay unsent."""
    batch: bool = False
    """Ask through the provider's batch API, at half the price. Replies may take a day."""
    batch_wait_s: float = Field(default=600, ge=0)
    """How long one command waits for the route's batches in all. Those still open are left for the next."""
    batch_size: int | None = Field(default=None, ge=1)
    """The most asks in one batch. The default is the provider's limit."""
    flex: bool = False
    """OpenAI, OpenRouter and Gemini: ask on the flex tier, at half the price. Calls may wait for capacity."""
    limit_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    """`openai`: the name of the output limit.

    The default is `max_completion_tokens` for OpenAI, Azure and OpenAI's reasoning models, else `max_tokens`.
    """
    board: str | None = Field(default=None, min_length=1)
    """Plain API routes with the same `board` are ranked together. Otherwise each route is ranked by itself."""
    command: str = Field(default="claude", min_length=1)
    """`claude-code`: the program's name or absolute path."""
    min_version: str = Field(default="2.1.169", pattern=r"^[0-9]+(\.[0-9]+){0,2}$")
    """`claude-code`: the oldest version of the program that may be used."""
    seed: int = 0
    """`simulated`: another seed makes up other replies."""
    error_rate: float = Field(default=0, ge=0, le=1)
    """`simulated`: the share of asks that end as errors."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        """No message here repeats a value, which may be a key in the wrong place."""
        if self.key_env is not None and not _is_variable(self.key_env):
            fix = "Put the key in the lab's .env as MY_KEY=..., and write `key_env: MY_KEY`."
            raise BadSetting(f"this must be the name of a variable, not the key itself. {fix}", "key_env")
        if self.base_url is not None and (fault := _fault_of_address(self.base_url)):
            raise BadSetting(fault, "base_url")
        if self.batch and self.flex:
            raise BadSetting("a batch is already half price, and has no flex tier. Keep `batch` or `flex`.", "flex")
        return self


class Price(Settings):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    """For a million tokens of prompt."""
    output: float = Field(ge=0)
    """For a million tokens of reply, reasoning included."""
    cached_input: float | None = Field(default=None, ge=0)
    """For a million tokens of prompt read from a cache. The default is `input`."""


def _as_text(value: object) -> object:
    """YAML reads `2025` as a number and `2025-01-31` as a date."""
    return value if value is None or isinstance(value, bool | list | dict) else str(value)


class Model(Settings):
    route: str
    """The name of the route over which it is asked."""
    id: str | None = Field(default=None, min_length=1)
    """What the provider calls it. The default is the model's name. For `local`: a hub id, a folder or a GGUF file."""
    maker: str | None = None
    """Who made it. Panels and arenas keep makers apart."""
    tier: Tier = "standard"
    """An arena's judges include a `flagship`, and no `lightweight`."""
    knowledge_cutoff: Annotated[str | None, BeforeValidator(_as_text)] = None
    """Shown on the site, and never sent."""
    temperature: float | Literal["none"] | None = None
    """Replaces the study's temperature for this model's answers. `none` never sends one, even as a judge.

    A model that is known to reject or ignore a temperature always gets `none`.
    """
    max_tokens: int | None = Field(default=None, ge=1)
    """The output limit, reasoning included. It replaces the study's."""
    reasoning_effort: str | None = None
    """The provider's own word, such as `low` or `high`."""
    structured_output: bool = True
    """`false` never sends a JSON Schema, for a model that rejects one. The prompt still asks for JSON."""
    hosts: list[str] = Field(default=[])
    """`openrouter`: the slugs of the only hosts that may answer."""
    extra: dict[str, JsonValue] = Field(default={})
    """More fields for the request's body, merged object by object.

    It may not set the prompt, model, limit, temperature, tools, streaming or a key.
    """
    price: Price | None = None
    """In US dollars per million tokens. Over OpenRouter the default is the lab's price list."""
    retired: bool = False
    """A retired model is no longer asked. Its history stays, and it leaves every current figure."""
    succeeds: str | None = None
    """The name of the model whose place this one takes. The two are compared on the site, and never pooled."""
    released: date | None = None
    """The day of its release, which places it on a study's chart of releases."""

    @field_validator("temperature")
    @classmethod
    def _not_negative(cls, value: float | str | None) -> float | str | None:
        if isinstance(value, float) and value < 0:
            raise BadSetting("a temperature cannot be negative. Use 0 or more, or `none`.")
        return value

    @model_validator(mode="after")
    def _extra_adds_only(self) -> Self:
        config = self.extra.get("generationConfig")
        for name in [*self.extra, *(config if isinstance(config, dict) else ())]:
            if name in _NOT_EXTRA:
                raise BadSetting(f"`extra` may not set {name!r}. {_NOT_EXTRA[name]}", "extra", name)
        return self


class Member(Model):
    """A model as a study sees it and the site shows it."""

    id: str
    api: str
    board: str | None = None
    extra_digest: str = ""  # where some of `extra` is not published: enough to see a change, too short to reveal it


def check_name(name: str) -> None:
    """Refuse a model's name that is a path."""
    if _PATH.match(name):
        fix = "Give the model a short name, and write the path as its `id`."
        raise BadSetting(f"a model's name is published, so it may not be a path. {fix}", "models", name)


def _is_variable(name: str) -> bool:
    """Some keys are valid names too, but those have a long run of letters and digits."""
    looks_random = any(len(word) >= 20 and not (word.isalpha() and word.isupper()) for word in name.split("_"))
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)) and not looks_random and not name.startswith("AIza")


def _fault_of_address(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]+", url):
        return "this is not a web address. Write it like http://127.0.0.1:11434/v1."
    if "@" in parts.netloc or "?" in url or "#" in url:
        return "the address may not hold a login, a query or a fragment. Give a key with `key_env`."
    if ending := re.search(r"/(chat/completions|messages|responses)/?$", parts.path):
        return f"Litmus adds /{ending[1]} itself. Take it off the end."
    return None
