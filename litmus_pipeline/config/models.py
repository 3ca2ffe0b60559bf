"""Routes, and the models that are asked over them."""

from typing import Literal

from pydantic import Field, JsonValue

from litmus_pipeline.config.fields import Settings

ApiName = Literal["openrouter", "openai", "anthropic", "gemini", "claude-code", "local", "simulated", "recorded"]
Tier = Literal["flagship", "standard", "lightweight"]


class Route(Settings):
    api: ApiName
    """The protocol. `openai` also serves its compatibles; `recorded` is never called."""
    base_url: str | None = None
    """The address, if it is not the provider's own."""
    key_env: str | None = None
    """The variable that holds the key, in the environment or the lab's `.env`. Without it no key is sent."""
    concurrency: int = Field(default=8, ge=1, le=1024)
    """Calls in flight at once."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    deadline_s: float = Field(default=300, gt=0)
    """The longest that one attempt may take, from sending to its last byte."""
    max_wait_s: float = Field(default=600, ge=0)
    """How long one ask waits out rate limits before a 429 counts as an error."""


class Price(Settings):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)


class Model(Settings):
    route: str
    id: str | None = None
    """What the provider calls it. The default is the model's name."""
    maker: str | None = None
    tier: Tier = "standard"
    knowledge_cutoff: str | None = None
    temperature: float | Literal["none"] | None = None
    """Replaces the study's temperature for this model's answers. `none` never sends one, even as a judge."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The output limit, reasoning included. It replaces the study's."""
    reasoning_effort: str | None = None
    extra: dict[str, JsonValue] = {}
    """More fields for the request's body."""
    price: Price | None = None


class Member(Model):
    """A model as a study sees it and the site shows it."""

    id: str
    api: ApiName
